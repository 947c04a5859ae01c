"""Verdicts on marks: `python -m benchmarks.marks rates [TRIALS]` and `... speed`.

`rates` measures false alarms and coverage on items that come in groups of unequal size. `speed`
times a million marks beside pandas and statsmodels, and exits with 1 if memory grows faster than
the marks do.
"""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

import assess_core as ac
from benchmarks.speed.timing import Row, Stopwatch

GROUPS, RATES = (10, 30, 100), (0.02, 0.1, 0.5, 0.9, 0.98)
# On the probit scale: how much the groups differ for all models, and for each model alone.
KINDS = {"unrelated": (0.0, 0.0), "related": (0.5, 0.5), "strongly related": (0.7, 1.0)}
_ITEM = 0.7


def simulated(
    rng: np.random.Generator, groups: int, rates: list[float], kind: str, tries: int
) -> ac.MarkSheet:
    """Group sizes are log-normal with a mean of 10, so one in ten has over 20 items."""
    shared, own = KINDS[kind]
    sizes = np.maximum(rng.lognormal(np.log(10) - 0.32, 0.8, groups).round().astype(int), 1)
    group, spread = np.repeat(np.arange(groups), sizes), np.sqrt(1 + shared**2 + own**2 + _ITEM**2)
    ease = shared * rng.normal(size=groups)[group] + _ITEM * rng.normal(size=len(group))
    skill = special.ndtri(rates) * spread + own * rng.normal(size=(groups, len(rates)))
    marks = rng.binomial(tries, special.ndtr(ease[:, None] + skill[group])) / tries
    again = tries > 1
    return ac.MarkSheet(
        name="simulated",
        models=tuple("abc"[: len(rates)]),
        marks=marks,
        pass_or_fail=True,
        tries=np.full(marks.shape, tries) if again else None,
        try_variances=marks * (1 - marks) * tries / (tries - 1) if again else None,
        groups=group,
        row_numbers=np.arange(len(group)) + 1,
    )


def trial(rng: np.random.Generator, groups: int, rate: float, kind: str, tries: int) -> list[bool]:
    """Whether equals get a winner, and whether the mean's and a real gap's intervals hold."""
    gap = np.copysign(0.03 if min(rate, 1 - rate) < 0.05 else 0.05, rate - 0.5 + 1e-9)
    sheet = simulated(rng, groups, [rate, rate, rate - gap], kind, tries)
    found = ac.summarize(sheet, adjust="none")
    equals, apart, _ = found.verdicts
    assert apart.low is not None and apart.high is not None
    return [bool(equals.winner), found.score("a").holds(rate), apart.low <= gap <= apart.high]


def rates(trials: int) -> None:
    print("False alarms (highest) / coverage of the mean / of the gap (lowest), in percent")
    print("| Groups | Tries | " + " | ".join(f"{rate:.0%}" for rate in RATES) + " |")
    for groups, tries in product(GROUPS, (1, 3)):
        cells = []
        for rate in RATES:
            rng = np.random.default_rng([groups, tries, round(100 * rate)])
            runs = [
                [trial(rng, groups, rate, kind, tries) for _ in range(trials)] for kind in KINDS
            ]
            alarms, *held = 100 * np.mean(runs, axis=1).T
            cells.append(" / ".join(f"{e:.1f}" for e in (alarms.max(), *map(min, held))))
        print(f"| {groups} | {tries} | {' | '.join(cells)} |", flush=True)


def long_form(marks: int) -> pd.DataFrame:
    """Five prompts, two tries, and ten questions to a passage."""
    rng, line = np.random.default_rng(0), np.arange(marks)
    item, prompt = line // 10, line % 5
    return pd.DataFrame(
        {
            "question_id": pd.Series(item).map("q{}".format),
            "passage": pd.Series(item // 10).map("p{}".format),
            "prompt": pd.Series(prompt).map("prompt {}".format),
            "sample": line // 5 % 2,
            "correct": (rng.random(marks) < 0.6 + prompt / 500).astype(int),
        }
    ).sample(frac=1, random_state=0)


def by_assess(path: Path) -> list[float]:
    return sorted(
        abs(v["difference"]) for v in ac.summarize(ac.from_marks(path)).to_dict()["verdicts"]
    )


def by_hand(path: Path) -> list[float]:
    import statsmodels.api as sm

    wide = pd.read_csv(path).pivot_table("correct", ["passage", "question_id"], "prompt")
    groups = {"groups": wide.index.codes[0]}
    gaps = [wide[a] - wide[b] for a, b in combinations(wide, 2)]
    fits = (
        sm.OLS(e, np.ones(len(e))).fit("pinv", "cluster", groups) for e in [*gaps, *wide.T.values]
    )
    return sorted(abs(float(np.asarray(fit.params)[0])) for fit in list(fits)[: len(gaps)])


def peak_megabytes(path: Path) -> float:
    """Of a process of its own, as Linux records it."""
    code = "import sys, benchmarks.marks as marks; marks.by_assess(sys.argv[1])"
    code += "; print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def speed() -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.csv") for size in (1000, 1_000_000, 2_000_000)]
        for path in paths:
            long_form(int(path.stem)).to_csv(path, index=False)
        first, second = np.diff(list(map(peak_megabytes, paths)))
        works = partial(by_assess, paths[1]), partial(by_hand, paths[1])
        assert np.allclose(works[0](), works[1]())
        ours, theirs = Stopwatch(5).medians(*works)
    rows = [
        Row("A million marks: Assess against pandas and statsmodels", ours, theirs),
        Row("Peak memory: the second million against the first", second, first, "MB", at_most=1.5),
    ]
    print(*rows, sep="\n")
    return int(not all(row.met for row in rows))


if __name__ == "__main__":
    if sys.argv[1:2] == ["speed"]:
        sys.exit(speed())
    rates(int(sys.argv[2]) if sys.argv[2:] else 2000)
