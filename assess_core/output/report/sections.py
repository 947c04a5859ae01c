"""What a report says, section by section. The figures and the wording are those of the pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from assess_core.data.phrases import join, quote
from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.learner import distinct_names
from assess_core.findings import details, training, wording
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts import Verdict
from assess_core.output import sentences, tables
from assess_core.output.report.gallery import MOST_PAIRS_DRAWN, Chart, charts_of
from assess_core.output.report.methods import methods_text
from assess_core.output.study.study import Study

MOST_DETAILED = 6  # learners
MOST_CLASSES_DRAWN = 30
MOST_DATA_ROWS, MOST_DATA_COLUMNS = 50, 15
_MOST_CAVEATS = 8
_PRESSING = ("failure", "threshold", "pooling", "left_out")


@dataclass(frozen=True)
class Text:
    text: str
    # heading, label, question, answer, plain, evidence, small, note, warning, notes or code
    tone: str = "plain"


Block: TypeAlias = Text | Chart | pd.DataFrame


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Iterable[Block]  # made as they are read, so that what cannot fit costs no time
    essential: bool = False  # gets its room before the others


def question_text(found: Findings | Rankings) -> str:
    if isinstance(found, Rankings):
        names, subject = list(found.learners), found.metric.noun
        task = f"over {wording.counted(len(found.datasets), 'data set')}"
    else:
        evaluation, subject = found.evaluation, found.subject()
        names = [each.name for each in evaluation.learners]
        typed = "counts" in evaluation.recipe
        task = "on new rows" if typed else f"at predicting {quote(evaluation.target)}"
    if len(names) == 1:
        return f"How good is {names[0]} {task}, judged by {subject}?"
    rivals = join(names) if len(names) <= 4 else f"{len(names):,} learners"
    best = "better" if len(names) == 2 else "best"
    return f"Which of {rivals} does {best} {task}, judged by {subject}?"


def _notices(notices: Iterable[Notice]) -> Iterator[Text]:
    return (Text(each.text, "warning" if each.serious else "note") for each in notices)


def _leaders(found: Findings | Rankings) -> list[Verdict]:
    """The verdicts on the best scorer, its nearest rival first."""
    order = found.ranking
    by_pair = {frozenset((verdict.a, verdict.b)): verdict for verdict in found.verdicts}
    return [by_pair[frozenset((order[0], rival))] for rival in order[1:]]


def _how_sure(study: Study) -> Iterator[Text]:
    found, leaders = study.findings, _leaders(study.findings)
    if isinstance(found, Findings) and leaders:
        yield Text(found.score_text(found.ranking[0]))
    for verdict in leaders[:2]:
        statement = verdict.statement * (len(leaders) > 1)  # of a lone pair, it is the answer
        if text := f"{statement} {verdict.advice * (verdict is leaders[0])}".strip():
            yield Text(text)
    if leaders and study.reshuffled:
        yield Text(details.shuffle_text(study.reshuffled, leaders[0]))
    about = found.about if isinstance(found, Findings) else leaders[0].about
    level = wording.level(found.question.confidence)
    yield Text(
        f"A {level} interval is the range in which the true figure plausibly lies: about {level} "
        f"of such intervals hold it. The results are about {about}.",
        "small",
    )


def _doubtful_test(found: Findings | Rankings) -> Iterator[Notice]:
    """A test that cries wolf must not be left to the small print."""
    if found.test_caution:
        yield Notice(found.test_caution, "test")


def _summary(study: Study) -> Iterator[Block]:
    found = study.findings
    yield from (Text("The question", "label"), Text(question_text(found), "question"))
    yield from (Text("The answer", "label"), Text(found.headline, "answer"))
    yield Text("How sure", "label")
    yield from _how_sure(study)
    yield Text("Caveats", "label")
    pressing = [each for each in found.notices if each.serious or each.kind in _PRESSING]
    pressing = sorted(pressing, key=lambda each: not each.serious)[:_MOST_CAVEATS]
    caveats = [*pressing, *_doubtful_test(found), *found.caveats]
    yield from _notices(caveats)
    rest = len(found.notices) - len(pressing)
    calm = "The automatic checks found nothing serious. " * (not caveats)
    more = f"“Notes on the data”, below, has {wording.counted(rest, 'further remark')}."
    if calm or rest:
        yield Text(calm + more * bool(rest))
    yield Text("The results hold only as far as new cases resemble those tested.", "small")
    if study.notes.strip():
        yield from (Text("Notes from the author", "label"), Text(study.notes.strip(), "notes"))


def _of_kind(charts: Sequence[Chart], *kinds: str, learner: str | None = None) -> list[Chart]:
    return [each for each in charts if each.kind in kinds and each.learner == learner]


def _scores(found: Findings | Rankings, charts: Sequence[Chart]) -> Iterator[Block]:
    yield from _of_kind(charts, "scores")
    yield tables.leaderboard(found) if isinstance(found, Findings) else tables.rank_table(found)


def _verdicts(study: Study, charts: Sequence[Chart]) -> Iterator[Block]:
    found = study.findings
    if not found.verdicts:
        return
    yield from _of_kind(charts, "gaps")
    few, table = len(found.verdicts) <= MOST_PAIRS_DRAWN, tables.verdict_table(found)
    if not few and (leaders := _leaders(found)):
        places = {(verdict.a, verdict.b): place for place, verdict in enumerate(found.verdicts)}
        table = table.iloc[[places[verdict.a, verdict.b] for verdict in leaders]]
        yield Text(f"Of {len(places):,} pairs, these are those of the best scorer.", "small")
    yield table
    yield Text(
        "p is how often luck alone would give a gap this large between equally good learners. A "
        "pair is decided when its adjusted p is below "
        f"{wording.significance(found.question.confidence)}.",
        "small",
    )
    yield Text("In words" if few else "The best against its nearest rivals", "heading")
    for verdict in found.verdicts if few else _leaders(found)[:MOST_DETAILED]:
        yield Text(verdict.statement)
        if working := f"{verdict.evidence} {verdict.advice}".strip():
            yield Text(working, "evidence")
    if isinstance(found, Findings) and (overall := details.overall_text(found)):
        yield Text(overall)
    if 3 < len(found.ranking) <= 12:  # the table says as much of fewer; more need a wide screen
        yield from _of_kind(charts, "pairs")
    yield from _of_kind(charts, "shuffles")


def _curves(study: Study, found: Findings, charts: Sequence[Chart]) -> Iterator[Block]:
    yield from _of_kind(charts, "roc", "precision", "calibration")
    for best in study.thresholds:
        yield Text(f"The best threshold for {best.learner}", "heading")
        yield from (Text(best.text), tables.threshold_table(best, found))


def _detailed(found: Findings) -> list[str]:
    return list(dict.fromkeys([*found.ranking, *(e.name for e in found.evaluation.working)]))


def _only_the_best(learners: int) -> Iterator[Text]:
    if learners > MOST_DETAILED:
        yield Text(f"The best {MOST_DETAILED} of {learners:,} learners are shown here.", "small")


def _mistakes(found: Findings, charts: Sequence[Chart]) -> Iterator[Block]:
    names = [name for name in _detailed(found) if found.contingency(name) is not None]
    yield from _only_the_best(len(names))
    classes = len(found.evaluation.classes)
    for place, name in enumerate(names[:MOST_DETAILED]):
        yield from (Text(name, "heading"), Text(sentences.contingency_text(found, name)))
        if classes <= MOST_CLASSES_DRAWN:
            yield from _of_kind(charts, "contingency", learner=name)
        if 2 < classes <= MOST_CLASSES_DRAWN and place == 0:
            yield tables.class_table(found, name)


def _metrics(found: Findings) -> Iterator[Block]:
    names = _detailed(found)[:MOST_DETAILED]
    titles = [tables.capitalised(found.subject(metric)) for metric in found.metrics]
    scores = [[found.score(name, metric.key) for name in names] for metric in found.metrics]
    rows = [
        [title, *(tables.with_interval(metric, score) for score in row)]
        for title, metric, row in zip(titles, found.metrics, scores, strict=True)
    ]
    yield from _only_the_best(len(found.evaluation.working))
    yield pd.DataFrame(rows, columns=distinct_names(["Metric", *names]))
    yield Text(f"In brackets is the {wording.level(found.question.confidence)} interval.", "small")
    notes = (
        score.note if name in score.note else f"{name}, {metric.noun}: {score.note}"
        for metric, row in zip(found.metrics, scores, strict=True)
        for name, score in zip(names, row, strict=True)
        if score.note
    )
    yield from (Text(note, "small") for note in dict.fromkeys(notes))
    meanings = [[metric.title, metric.help] for metric in found.metrics]
    yield pd.DataFrame(meanings, columns=["Metric", "What it means"])


def _training(found: Findings, charts: Sequence[Chart], with_data: bool) -> Iterator[Block]:
    if not training.trained(found.evaluation):
        return
    yield from (*_of_kind(charts, "overfitting"), tables.training_table(found))
    for place, name in enumerate(_detailed(found)):
        learner = found.evaluation.learner(name)
        if learner.search:
            yield Text(f"Tuning {name}", "heading")
            yield Text(training.tuning_outcome(found, name).text)
        if place < MOST_DETAILED:
            yield from _of_kind(charts, "tuning", "learning", learner=name)
            if with_data and learner.model_text:
                yield Text(f"{name}: the model of the first split", "heading")
                yield Text(learner.model_text, "code")


def _data_rows(evaluation: Evaluation) -> Iterator[Block]:
    if evaluation.data is None:
        return
    inputs = evaluation.data.drop(columns=evaluation.target, errors="ignore")
    first = inputs.iloc[:MOST_DATA_ROWS, :MOST_DATA_COLUMNS].reset_index(drop=True)
    cells = first.map(
        lambda v: "" if pd.isna(v) else f"{v:.10g}" if isinstance(v, float) else str(v)
    )
    known = {
        "Row": evaluation.row_numbers[:MOST_DATA_ROWS],
        "True class": np.array(evaluation.classes, object)[evaluation.truth[:MOST_DATA_ROWS]],
    }
    table = pd.concat([pd.DataFrame(known), cells], axis=1)
    yield Text(
        f"{evaluation.name}: the first {len(first):,} of {wording.counted(len(inputs), 'row')}, "
        f"and {first.shape[1]:,} of {wording.counted(inputs.shape[1], 'column')}.",
        "small",
    )
    yield table.set_axis(distinct_names(table.columns), axis=1)


def sections_of(study: Study, *, with_data: bool) -> list[Section]:
    found, charts = study.findings, charts_of(study)
    if isinstance(found, Findings):
        evidence = [
            Section("Mistakes", _mistakes(found, charts)),
            Section("Every metric", _metrics(found)),
            Section(
                "Curves and thresholds" if study.thresholds else "Curves",
                _curves(study, found, charts),
            ),
            Section("Training", _training(found, charts, with_data)),
        ]
    else:
        evidence = [Section("On each data set", [tables.dataset_table(found)])]
    rows = (block for each in study.evaluations if with_data for block in _data_rows(each))
    return [
        Section("Summary", _summary(study), essential=True),
        Section("Scores", _scores(found, charts)),
        Section("Verdicts", _verdicts(study, charts)),
        *evidence,
        Section("Notes on the data", _notices(found.notices), essential=True),
        Section("Methods", [Text(methods_text(study))], essential=True),
        Section("Rows of the data", rows),
    ]
