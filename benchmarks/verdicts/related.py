"""Predictions made elsewhere on related rows, such as 20 patients with 25 rows each.

A model's log-odds have a part that belongs to the group and a part that belongs to the row. Half
of each is shared by the two models. In a null cell they are equally skilled.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import isnan, sqrt
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import signal, special

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.stats.intervals import z_value
from assess_core.stats.results import Floats
from benchmarks.verdicts.cells import group_codes
from benchmarks.verdicts.real.study import COSTS, OTHER_METRICS
from benchmarks.verdicts.study import kept
from benchmarks.verdicts.trials import MEASURED

DATASETS, POPULATION = 1000, 1_000_000
FOLDS, SPELL = 5, 0.9  # the second is the correlation of neighbours in time


@dataclass(frozen=True)
class RelatedCell:
    rows: int
    groups: int
    related: float = 0.5  # the group's share of the variance of the log-odds
    unequal: bool = False
    one_class: bool = False  # in each group
    share: float = 0.5  # of positives
    skills: tuple[float, float] = (0.85, 0.85)  # in standard deviations: 0.85 is right 80%
    layout: str = ""  # or "whole groups in folds", "folds cut the groups", "spells in time"

    @property
    def null(self) -> bool:
        return self.skills[0] == self.skills[1]

    @property
    def name(self) -> str:
        right = (f"{special.ndtr(skill):.0%}" for skill in dict.fromkeys(self.skills))
        parts = (
            f"{self.rows} rows in {self.groups}{' unequal' * self.unequal} groups",
            f"{self.related:.0%} related",
            "one class a group" * self.one_class,
            f"{self.share:.0%} positive" * (self.share != 0.5),
            f"{' against '.join(right)} right",
            self.layout,
        )
        return ", ".join(filter(None, parts))

    def evaluation(self, rng: np.random.Generator) -> Evaluation:
        groups = group_codes(self.rows, self.groups, self.unequal)

        def normal(related: float, count: int) -> Floats:
            of_row, of_group = rng.standard_normal((2, count, self.rows))
            if "spells" in self.layout:
                first = SPELL * rng.standard_normal((count, 1))
                of_group = signal.lfilter([sqrt(1 - SPELL**2)], [1, -SPELL], of_group, zi=first)[0]
            else:
                of_group = of_group[:, groups]
            return sqrt(related) * of_group + sqrt(1 - related) * of_row

        truth = np.zeros(self.rows, np.intp)
        while np.ptp(truth) == 0:
            (risk,) = normal(1 if self.one_class else self.related / 2, 1)
            truth = (special.ndtr(risk) < self.share).astype(np.intp)
        shared, *own = normal(self.related, 3)
        margins = np.array(self.skills)[:, None] + (shared + np.array(own)) / sqrt(2)
        scores = special.expit(1.7 * margins * (2 * truth - 1))
        folds = FOLDS if "folds" in self.layout else 1
        fold_of = (groups if "whole" in self.layout else np.arange(self.rows)) % folds
        rows = np.argsort(fold_of, kind="stable")
        return Evaluation(
            name="related",
            target="class",
            classes=("no", "yes"),
            positive="yes",
            design="kfold" if folds > 1 else "single",
            description="predictions made elsewhere",
            truth=truth,
            row_numbers=np.arange(self.rows),
            rows=rows,
            split_of=fold_of[rows],
            repeat_of=np.zeros(folds, np.intp),
            training_sizes=self.rows - np.bincount(fold_of) * 1.0,
            learners=tuple(
                LearnerResult(name, (each[rows] > 0.5).astype(np.intp), each[rows], True)
                for name, each in zip("ab", scores, strict=True)
            ),
            clusters=groups,
        )


_PATIENTS, _AHEAD = RelatedCell(500, 20), (1.2, 0.7)
RELATED_CELLS = (
    _PATIENTS,
    replace(_PATIENTS, related=0.0),
    replace(_PATIENTS, related=0.2, one_class=True),
    replace(_PATIENTS, related=0.9, one_class=True),
    replace(_PATIENTS, one_class=True, share=0.25),
    replace(_PATIENTS, share=0.1),
    replace(_PATIENTS, skills=(1.6, 1.6)),
    replace(_PATIENTS, unequal=True),
    replace(_PATIENTS, unequal=True, one_class=True, related=0.2),
    RelatedCell(200, 5),
    RelatedCell(300, 8, unequal=True),
    RelatedCell(200, 10, one_class=True),
    RelatedCell(600, 60, 0.2, unequal=True),
    RelatedCell(300, 100, one_class=True),
    replace(_PATIENTS, layout="whole groups in folds"),
    replace(_PATIENTS, layout="folds cut the groups"),
    replace(_PATIENTS, groups=10, layout="spells in time"),
    replace(_PATIENTS, skills=_AHEAD),
    replace(_PATIENTS, skills=_AHEAD, unequal=True),
    replace(_PATIENTS, skills=_AHEAD, one_class=True, related=0.9),
)


def _findings(evaluation: Evaluation, metric: str) -> Findings:
    return Findings(evaluation, Question(metric=metric, costs=COSTS if metric == "cost" else None))


def _read(cell: RelatedCell, seed: int, share: float) -> dict[str, Floats]:
    """By metric: a's score and the gap, each with its interval, and the outcome."""
    rng, lines = np.random.default_rng([seed, crc32(cell.name.encode())]), defaultdict(list)
    for _ in range(round(share * DATASETS)):
        evaluation = cell.evaluation(rng)
        for metric in MEASURED + OTHER_METRICS:
            found = _findings(evaluation, metric)
            score, (gap,) = found.score("a"), found.verdicts
            decided = {"a_better": 1, "b_better": -1}.get(gap.outcome, 0)
            line = score.value, score.low, score.high, gap.difference, gap.low, gap.high, decided
            lines[metric].append(line)
    # Rows of different groups are independent, so groups of one row make the population.
    everyone = replace(cell, rows=POPULATION, groups=POPULATION, unequal=False, layout="")
    population = replace(everyone.evaluation(rng), clusters=None)
    true = [[_findings(population, m).estimate(name).value for name in "ab"] for m in lines]
    return {"true": np.array(true)} | {m: np.array(each, float) for m, each in lines.items()}


def _figures(cell: RelatedCell, read: dict[str, Floats]) -> Iterator[dict[str, Any]]:
    for metric, (a, b) in zip(MEASURED + OTHER_METRICS, read["true"], strict=True):
        lines = read[metric][[not isnan(gap) for gap in read[metric][:, 3]]]
        row = {"metric": metric, "datasets": len(lines)}
        kinds = ("score", a, lines[:, :3]), ("gap", 0 if cell.null else a - b, lines[:, 3:6])
        for what, true, found in kinds:
            value, low, high = found.T
            covered, narrowest = (low <= true) & (true <= high), 2 * z_value(0.95) * value.std()
            ratio = np.median(high - low) / narrowest
            yield row | {"what": what, "rate": covered.mean(), "ratio": ratio}
        decided = lines[:, 6] != 0 if cell.null else lines[:, 6] > 0
        yield row | {"what": "verdict", "rate": decided.mean()}


def run_related(seed: int, share: float, cache: Path) -> pd.DataFrame:
    """A row for each cell, metric and thing measured."""
    rows = []
    for cell in RELATED_CELLS:
        print(f"related: {cell.name}", file=sys.stderr, flush=True)
        path = cache / f"{seed}-related-{crc32(cell.name.encode()):08x}-{share}.npz"
        read = kept(path, partial(_read, cell, seed, share))
        about = {"cell": cell.name, "null": cell.null, "folds": "folds" in cell.layout}
        rows += [about | row for row in _figures(cell, read)]
    return pd.DataFrame(rows)
