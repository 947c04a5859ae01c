"""Metrics and designs declare what they are, so no other code may tell them apart by name."""

import ast
import re
from pathlib import Path

from assess_core.experiment.design import DESIGNS
from assess_core.stats.metrics import METRICS

ROOT = Path(__file__).parents[1]
NAMES = {*METRICS, *DESIGNS, "repeated_kfold", "grouped"}
SUBJECT = re.compile("key|metric|design|rule|scheme|name")


def compared_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare) and SUBJECT.search(ast.unparse(node.left)):
            for side in node.comparators:
                for value in getattr(side, "elts", [side]):
                    if isinstance(value, ast.Constant) and value.value in NAMES:
                        yield node.lineno, value.value


def test_the_search_finds_comparisons_but_not_look_ups():
    source = 'm.key == "auc"\ndesign in ("loo", "x")\nmetric is METRICS["f1"]'
    assert list(compared_names(source)) == [(1, "auc"), (2, "loo")]


def test_no_code_compares_a_metric_or_a_design_by_name():
    files = [*ROOT.glob("assess_core/**/*.py"), *ROOT.glob("pages/**/*.py")]
    found = [
        f"{path.relative_to(ROOT)}:{line}: {name}"
        for path in files
        for line, name in compared_names(path.read_text("utf-8"))
    ]
    assert found == []
