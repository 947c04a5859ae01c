"""Intervals and tests on many rows, against pROC and scipy's bootstrap."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import assess_core as ac
from assess_core.stats import bootstrap, contingency, roc
from benchmarks.speed.timing import Row, Stopwatch

# It times itself, so neither starting R nor reading the numbers counts against it.
_PROC = """
suppressMessages(library(pROC))
given <- commandArgs(TRUE)
x <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), ncol = 3, byrow = TRUE)
truth <- x[, 1]; a <- x[, 2]; b <- x[, 3]
for (round in seq_len(as.integer(given[2]))) {
  seconds <- system.time({
    of_a <- roc(truth, a, levels = 0:1, direction = "<")
    of_b <- roc(truth, b, levels = 0:1, direction = "<")
    found <- c(ci.auc(of_a), ci.auc(of_b), roc.test(of_a, of_b, method = "delong")$statistic)
  })
  cat(format(c(seconds[[given[3]]], found), digits = 15), "\\n")
}
"""


def predictions(rows: int) -> pd.DataFrame:
    """Two models' probabilities, nearly all of them different."""
    rng = np.random.default_rng(0)
    truth, shared = (rng.random(rows) < 0.3).astype(int), rng.normal(size=rows)
    a, b = (shift * truth + shared + rng.normal(size=rows) - 1 for shift in (1.5, 1.49))
    return pd.DataFrame({"truth": truth, "a": 1 / (1 + np.exp(-a)), "b": 1 / (1 + np.exp(-b))})


def delong(watch: Stopwatch) -> Iterator[Row]:
    if not shutil.which("Rscript"):
        print("Left out: R is not installed (Debian's package is r-cran-proc).")
        return
    frame = predictions(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        numbers, script = Path(folder, "numbers"), Path(folder, "delong.R")
        frame.to_numpy(float).tofile(numbers)
        script.write_text(_PROC, "utf-8")
        clock = "elapsed" if watch.clock is Stopwatch.clock else "user.self"
        command = ["Rscript", str(script), str(numbers), str(min(watch.rounds, 3)), clock]
        said = np.loadtxt(subprocess.check_output(command, encoding="utf-8").splitlines(), ndmin=2)
    theirs, expected = median(said[:, 0]), said[0, 1:]

    def statistics() -> None:
        a, b = (roc.Ranking(frame["truth"], frame[name]).auc for name in "ab")
        reach = np.array([-1, 0, 1]) * stats.norm.ppf(0.975)
        found = [each.value + reach * each.variance**0.5 for each in (a, b)]
        np.testing.assert_allclose(np.append(found, roc.paired_delong(a, b).statistic), expected)

    def whole() -> ac.Findings:
        findings = ac.summarize(ac.from_predictions(frame, target="truth"), metric="auc")
        found = [(s.low, s.value, s.high) for s in map(findings.score, "ab")]
        # Assess's interval is on the logit scale, which at this size moves the sixth decimal.
        np.testing.assert_allclose(np.ravel(np.array(found)), expected[:6], atol=1e-5)
        p_value = 2 * stats.norm.sf(abs(expected[6]))
        np.testing.assert_allclose(findings.verdicts[0].p_value or 0, p_value, rtol=1e-6)
        return findings

    bare, asked, everything = watch.medians(statistics, whole, lambda: whole().to_dict())
    yield Row("Two AUCs and DeLong, 1 million rows: pROC / Assess", theirs, bare, at_least=15)
    yield Row("  from_predictions and summarize, the same answers", theirs, asked, at_least=4)
    yield Row("  with every other metric too (to_dict)", theirs, everything, at_least=6)


def f1_bootstrap(watch: Stopwatch) -> Iterator[Row]:
    frame, found = predictions(10_000), {}
    truth, said = frame["truth"].to_numpy(), (frame["a"] >= 0.5).to_numpy(int)

    def f1(truth: Any, said: Any, axis: int = -1) -> Any:
        return 2 * (truth & said).sum(axis) / (truth.sum(axis) + said.sum(axis))

    def scipy_with(statistic: Any, **options: Any) -> None:
        found["scipy"] = stats.bootstrap(
            (truth, said), statistic, n_resamples=2000, paired=True, method="percentile", **options
        ).confidence_interval

    def ours() -> None:
        cells = contingency.contingency_table(truth, said, 2).astype(float)
        (draws,) = bootstrap.resampled_counts(np.argwhere(cells), cells.ravel(), 2, len(truth))
        interval = bootstrap.percentile_interval(contingency.f_beta(draws)[:, 1])
        # Two sets of random draws agree to about a thousandth.
        np.testing.assert_allclose((interval.low, interval.high), found["scipy"], atol=0.003)

    from sklearn.metrics import f1_score

    usual, by_hand, mine = watch.medians(
        lambda: scipy_with(f1_score, vectorized=False, rng=0),
        lambda: scipy_with(f1, rng=0),
        ours,
        most_rounds=3,
    )
    yield Row("Bootstrap of F1: scipy with f1_score / Assess", usual, mine, at_least=500)
    yield Row("  scipy with F1 vectorised by hand", by_hand, mine)
