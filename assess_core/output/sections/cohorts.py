"""What reviewers ask of the rows: their flow, Table 1, and internal beside external validation."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.bundled import BUNDLED
from assess_core.data.table import Intake, Kind
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.recipes import Evaluate
from assess_core.findings import wording
from assess_core.findings.details import external
from assess_core.findings.details.characteristics import described, groups_of
from assess_core.findings.details.curves import for_one_class
from assess_core.findings.findings import Findings
from assess_core.findings.marks.standings import Standings
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.section import (
    DOWNLOADS,
    Each,
    Exported,
    Topic,
    View,
    place_of,
)
from assess_core.output.sections.subgroups import breakdown_of
from assess_core.output.tables import cohorts as tables
from assess_core.output.tables.kinds import with_interval
from assess_core.output.tables.table import ResultTable

VALIDATION = Topic("Internal and external validation", page="summary", paper="results")
TOPIC = Topic("The rows", page="summary", paper="results")
LEARNER = Each(
    "learner",
    lambda found: {n: n for n in external.validated_twice(found)},
    place_of,
    4,
    VALIDATION.title,
)
NUMBERED = (
    "The categories are numbered in alphabetical order, as their names were left out with the data."
)
_MOST_COLUMNS = 60  # but for an exported table


def name_of_test_file(evaluation: Evaluation) -> str:
    """Empty if there is no test file."""
    recipe = evaluation.recipe
    if not (isinstance(recipe, Evaluate) and (origin := recipe.test_data)):
        return ""
    if entry := BUNDLED.get(origin.bundled or ""):
        return entry.title
    return PureWindowsPath(origin.file).name if origin.file else "a separate table"


def _read(intake: Intake | None, name: str, kept: int, unit: str = "row") -> str:
    """An older study did not count what it read."""
    if intake is None:
        return f"{name} gave {count(kept, unit)}."
    lost, several = sum(intake.left_out.values()), len(intake.left_out) > 1
    reasons = (f"{why}: {size:,}" if several else why for why, size in intake.left_out.items())
    left = f"{lost:,} {agree(lost, 'was', 'were')} left out ({'; '.join(reasons)})"
    left = left if lost else "none was left out"
    cases = "" if intake.read - lost == kept else f" That makes {count(kept, 'case')}."
    return f"Of the {count(intake.read, unit)} read from {name}, {left}.{cases}"


def _used(evaluation: Evaluation) -> str:
    rows, validated = len(evaluation.truth), evaluation.validated_rows
    if not evaluation.recipe.trained:
        return f"The models were made elsewhere, and validated on {count(validated, 'row')}."
    if evaluation.split_count > 1:
        sizes = evaluation.training_sizes
        trained = " to ".join(dict.fromkeys(f"{each:,.0f}" for each in (sizes.min(), sizes.max())))
        return (
            f"In each of {evaluation.split_count:,} splits the learners were trained on {trained} "
            f"rows, and {validated:,} different rows were validated in all."
        )
    trained_on = int(evaluation.training_sizes[0])
    text = (
        f"The learners were trained on {count(trained_on, 'row')} and validated on {validated:,}."
    )
    if unused := rows - trained_on - validated:
        text += f" Groups that lay across the cut in time cost {count(unused, 'further row')}."
    return text


def flow_text(evaluation: Evaluation) -> str:
    """How many rows were read, left out and why, trained on and validated."""
    first, second, *_ = *evaluation.intakes, None, None
    rows, tested = len(evaluation.truth), evaluation.validated_rows
    if not (name := name_of_test_file(evaluation)):
        return f"{_read(first, evaluation.name, rows)} {_used(evaluation)}"
    read = _read(first, evaluation.name, rows - tested), _read(second, name, tested)
    return wording.sentences(*read, _used(evaluation))


def has_flow(view: View) -> bool:
    evaluation = view.found.evaluation
    return evaluation.recipe.has_rows and not evaluation.design_info.separate


def columns_of(view: View) -> dict[str, Kind]:
    """Those of Table 1."""
    if view.study.hides_key:
        return {}
    by = breakdown_of(view).columns if view.found.question.by else ()
    return described(view.counted.evaluations[0], by, named=view.named)


def _by_cohort(view: View) -> bool:
    return view.found.evaluation.recipe.has_test_file and view.chosen.get("split") != "class"


def _table_one(view: View, kinds: dict[str, Kind]) -> ResultTable:
    evaluation, cohorts = view.counted.evaluations[0], _by_cohort(view)
    table = tables.table_one(evaluation, kinds, cohorts=cohorts, named=view.named)
    apart = ", by class" if groups_of(evaluation, cohorts=cohorts)[1:] else ""
    return table.titled(f"Characteristics of the rows{', by cohort' if cohorts else apart}")


@TOPIC.section("Rows used, and Table 1", when=has_flow, shown=~DOWNLOADS, folded=True)
def participants(found: Findings, view: View) -> Iterator[Block]:
    yield Text(flow_text(found.evaluation))
    if not (kinds := columns_of(view)):
        return
    yield _table_one(view, dict(list(kinds.items())[:_MOST_COLUMNS]))
    yield Text(
        wording.sentences(
            "A count has its share of the rows in brackets, and SD is the standard deviation. A "
            "column with no line for missing values has none.",
            f"These are the first {_MOST_COLUMNS} of {len(kinds):,} columns; the exported table "
            "has them all." * (len(kinds) > _MOST_COLUMNS),
            NUMBERED * (not view.named and "category" in kinds.values()),
        ),
        "small",
    )


@TOPIC.section("Items used", of=Standings, shown=~DOWNLOADS, folded=True)
def items(found: Standings, view: View) -> Iterator[Block]:
    read = _read(found.sheet.intake, found.sheet.name, found.size, "item")
    yield Text(f"{read} Every {found.result.noun} was judged on the same {found.size:,}.")


TOPIC.add_table(
    Exported("characteristics", "Table 1", lists_data=True),
    lambda view: _table_one(view, columns_of(view)),
    when=columns_of,
)


def _inner(view: View) -> Findings | None:
    return external.internal(view.found, view.learner)


@VALIDATION.section(
    each=LEARNER,
    when=_inner,
    export=Exported("validation", "Internal and external"),
)
def both_validations(found: Findings, view: View) -> Iterator[Block]:
    inner, name = _inner(view), view.learner
    assert inner is not None
    metric = inner.metric
    before, after = (with_interval(metric, each.score(name, metric.key)) for each in (inner, found))
    yield Text(
        f"The {inner.subject()} of {name} is {before} in {inner.evaluation.description} on "
        f"{found.evaluation.name}, and {after} on {name_of_test_file(found.evaluation)}."
    )
    yield tables.side_by_side(inner, found, name)
    learner, one = found.evaluation.learner(name), for_one_class(found)
    yield Text(
        wording.sentences(
            f"In brackets is the {wording.level(found.question.confidence)} interval.",
            f"The positive class is {quote(one.positive)}.",
            "Observed over expected and the slope are best at 1, and the intercepts at 0. The "
            "calibration intercept holds the slope at 1, and the recalibrated one goes with the "
            "fitted slope." * learner.probabilities,
            "The settings were tuned on all the training rows, which flatters the internal "
            "figures a little." * bool(learner.search),
        ),
        "small",
    )
