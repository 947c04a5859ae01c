"""Every chart that a study has, by name. Each is drawn only when it is asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import plotly.graph_objects as go

from assess_core.findings import curves, details, training
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output import captions
from assess_core.output.charts import curves as lines
from assess_core.output.charts import scores, verdicts
from assess_core.output.charts.base import CONFIG
from assess_core.output.files import file_stem
from assess_core.output.study.study import Study

MOST_PAIRS_DRAWN = 15
MOST_CURVES = 8
MOST_IN_MATRIX = 30
IMAGE_FORMATS = {"png": "PNG", "svg": "SVG"}


@dataclass(frozen=True)
class Chart:
    kind: str
    title: str
    caption: str
    draw: Callable[[], go.Figure]
    learner: str | None = None  # where it is about one

    @property
    def name(self) -> str:
        return self.title if self.learner is None else f"{self.title}: {self.learner}"

    def on_paper(self) -> go.Figure:
        """Dark on white whatever the screen's theme, since a saved image leaves the screen."""
        font = {"color": "#1f2a30", "family": "Helvetica, Arial, sans-serif"}
        figure = self.draw().update_layout(paper_bgcolor="white", font=font)
        if figure.layout.xaxis.side != "top":  # or the axis title touches the image's edge
            breaks = (figure.layout.xaxis.title.text or "").count("<br>")
            figure.update_layout(margin_b=62 + 22 * breaks, height=figure.layout.height + 14)
        return figure

    def config(self, image_format: str, height: int) -> dict[str, Any]:
        """Plotly's settings, with what its download button saves."""
        image = {
            "format": image_format,
            "filename": file_stem(self.name),
            "width": 800,
            "height": height,
        }
        return CONFIG | {
            "toImageButtonOptions": image | {"scale": 3 if image_format == "png" else 1}
        }


def _comparisons(found: Findings | Rankings) -> Iterator[Chart]:
    order = found.ranking
    if len(order) > 1:
        only = None if len(found.verdicts) <= MOST_PAIRS_DRAWN else order[0]
        yield Chart(
            "gaps",
            "Gaps, with their intervals",
            captions.GAPS + (f" Only the pairs of {only} are drawn." if only else ""),
            partial(verdicts.gap_forest, found, only),
        )
    if 2 < len(order) <= MOST_IN_MATRIX:
        yield Chart("pairs", "Every pair", captions.MATRIX, partial(verdicts.verdict_matrix, found))


def _curves(found: Findings) -> Iterator[Chart]:
    one, order = curves.for_one_class(found), found.ranking

    def drawn(names: list[str]) -> tuple[list[str], str]:
        ranked = [name for name in order if name in names] or names
        best = ranked[:MOST_CURVES] if len(names) > MOST_CURVES else names
        cut = f" The best {len(best)} learners are drawn." * (len(best) < len(names))
        return best, f" The positive class is “{one.positive}”.{cut}"

    names, remark = drawn(curves.with_curves(one))
    if names:
        yield Chart(
            "roc",
            "ROC curves",
            captions.roc(banded=curves.roc_line(one, names[0]).low is not None) + remark,
            partial(lines.roc_chart, one, names),
        )
        yield Chart(
            "precision",
            "Precision against recall",
            captions.PRECISION + remark,
            partial(lines.precision_recall_chart, one, names),
        )
    names, remark = drawn(curves.with_curves(one, probabilities=True))
    if names:
        yield Chart(
            "calibration",
            "Calibration",
            captions.CALIBRATION + remark,
            partial(lines.calibration_chart, one, names),
        )


def _of_learner(found: Findings, name: str) -> Iterator[Chart]:
    evaluation = found.evaluation
    learner, repeats = evaluation.learner(name), evaluation.repeat_count
    if (table := found.contingency(name)) is not None:
        draw = partial(scores.contingency_map, table, evaluation.classes, repeats=repeats)
        yield Chart("contingency", "Contingency table", captions.contingency(repeats), draw, name)
    if learner.search:
        yield Chart(
            "tuning",
            "Validation curve",
            captions.TUNING,
            lambda: lines.validation_curve(found, name, training.tuning_outcome(found, name)),
            name,
        )
    if learner.rounds_curve:
        draw = partial(lines.learning_curve, found, learner, learner.rounds_curve, "Rounds")
        yield Chart("learning", "Error as rounds are added", captions.ROUNDS, draw, name)
    if learner.size_curve:
        draw = partial(lines.learning_curve, found, learner, learner.size_curve, "Training rows")
        yield Chart("learning", "Error as the training set grows", captions.SIZES, draw, name)


def _one_data_set(study: Study, found: Findings) -> Iterator[Chart]:
    evaluation = found.evaluation
    if found.ranking:
        caption = captions.scores(found.about, baseline=bool(found.baseline))
        title = "Scores, with their intervals"
        yield Chart("scores", title, caption, partial(scores.score_forest, found))
    yield from _comparisons(found)
    for verdict in found.verdicts:
        if study.reshuffled and {verdict.a, verdict.b} == set(found.ranking[:2]):
            by_seed = details.shuffle_verdicts(study.reshuffled, verdict)
            caption = f"{verdict.a} minus {verdict.b}, with the rows shuffled in different ways."
            draw = partial(verdicts.shuffle_forest, found, by_seed)
            yield Chart("shuffles", "The gap under each seed", caption, draw)
    yield from _curves(found)
    if training.trained(evaluation):
        yield Chart(
            "overfitting",
            "Training and validation error",
            captions.OVERFITTING,
            partial(scores.training_and_validation, found),
        )
    for name in dict.fromkeys([*found.ranking, *(each.name for each in evaluation.working)]):
        yield from _of_learner(found, name)
    if evaluation.design != "counts":
        draw = partial(scores.class_balance, evaluation.classes, evaluation.truth)
        yield Chart("classes", "Rows of each class", "", draw)


def charts_of(study: Study) -> list[Chart]:
    found = study.findings
    if isinstance(found, Findings):
        return list(_one_data_set(study, found))
    draw = partial(verdicts.critical_difference_chart, found)
    return [Chart("scores", "Mean ranks", captions.RANKS, draw), *_comparisons(found)]
