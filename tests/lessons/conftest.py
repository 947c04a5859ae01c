"""A reader of the formulas, which redoes their arithmetic from the printed numbers alone."""

import math
import re
from functools import cache
from itertools import pairwise

import pytest
from scipy.stats import binom

REWRITES = [
    (r"\{,\}", ""),
    (r"\\left|\\right", ""),
    (r"\\sum_\{i=0\}\^\{(\d+)\} \\binom\{(\d+)\}\{i\} 0\.5\^\{\2\}", r"*cdf(\1,\2,0.5)"),
    (r"\\binom\{(\d+)\}\{(\d+)\} 0\.5\^\{\1\}", r"(pmf(\2,\1,0.5))"),
    (r"\\binom\{(\d+)\}\{(\d+)\}", r"(comb(\1,\2))"),
    (r"\^\{([^{}]*)\}", r"**(\1)"),
    (r"\\ln\\frac\{([^{}]*)\}\{([^{}]*)\}", r"log((\1)/(\2))"),
    (r"\\sqrt\{([^{}]*)\}", r"(sqrt(\1))"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\times", "*"),
    (r"\^", "**"),
    (r"\\%", "/100"),
    (r"([\d)])\s*\(", r"\1*("),
]
NAMES = {"sqrt": math.sqrt, "log": math.log, "comb": math.comb, "cdf": binom.cdf, "pmf": binom.pmf}


@cache
def values_of(latex):
    """One number, or the two ends of an interval; None where it holds symbols."""
    if r"\text{ to }" in latex:
        return [values_of(end)[0] for end in latex.split(r"\text{ to }")]
    before = None
    while before != latex:
        before = latex
        for pattern, python in REWRITES:
            latex = re.sub(pattern, python, latex)
    if not latex.strip() or re.search(r"[A-Za-z|]", re.sub("|".join([*NAMES, r"\\pm"]), "", latex)):
        return None
    signs = "-+" if r"\pm" in latex else "+"
    return [eval(latex.replace(r"\pm", sign).strip(), dict(NAMES)) for sign in signs]


def check_steps(steps):
    """Fails if an equals sign is untrue beyond rounding. Gives how many were checked."""
    checked = 0
    for step in steps:
        assert step.text and not re.search(r"\bnan\b|\binf\b|None|[a-z]_[a-z]", step.text), step
        assert not re.search(r"nan|inf\b|\$|(?<!\\)%", step.formula), step
        assert step.formula.count("{") == step.formula.count("}"), step
        for chain in step.formula.split(r",\qquad"):
            if "undefined" in chain:
                continue
            parts = re.split(r"<|\\ge|\\le\b", chain)[0].replace("{i=0}", "{i@0}").split("=")
            sides = [(values_of(part.replace("@", "=")), part) for part in parts]
            for (left, _), (right, text) in pairwise(s for s in sides if s[0] is not None):
                decimals = min(len(d) for d in re.findall(r"\d+\.?(\d*)", text.replace("{,}", "")))
                digit = 10.0 ** -max(decimals, 1 if "%" in text else 3)
                slack = 0.6 * digit / (100 if "%" in text else 1) + 3e-4 * max(map(abs, right))
                assert left == pytest.approx(right, rel=2e-3, abs=max(slack, 2e-5)), step
                checked += 1
    return checked


@pytest.fixture
def arithmetic():
    return check_steps
