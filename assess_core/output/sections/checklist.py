"""The items of TRIPOD+AI: where a report answers each, and what is left to its author."""

from collections.abc import Iterator

from assess_core.findings.details.external import validated_twice
from assess_core.findings.findings import Findings
from assess_core.output.sections import cohorts, decisions, equation, methods, scores, subgroups
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.section import REPORT, Topic, View
from assess_core.output.tables.table import Column, result_table

TOPIC = Topic("TRIPOD+AI checklist")
_ALL = "All of it"
# Its number, what it asks, the part that answers it, and what is left even then.
_ITEMS = (
    ("1", "A title that names the population and the outcome", "", ""),
    ("2", "Abstract", "summary", "The setting, and the journal's form"),
    ("3a–c", "Why the model is needed, for whom, and known inequalities", "", ""),
    ("4", "The aim", "summary", "Whether it is development or validation"),
    ("5a–b", "Where the data came from, and when", "", ""),
    ("6a–c", "The setting, who was eligible, and their treatment", "", ""),
    ("7", "Cleaning and preparing the data", "methods", "Any steps before Assess"),
    ("8a–c", "How the outcome was defined and assessed, and any blinding", "", ""),
    ("9a–c", "The predictors", "training", "Why these, and how and when they were measured"),
    ("10", "The size of the study", "training", "How it was decided beforehand"),
    ("11", "Missing values", "training", "Why they are missing"),
    ("12a–c", "Splitting, coding, fitting, tuning and internal validation", "training", ""),
    ("12d", "Differences between clusters, such as hospitals", "", ""),
    ("12e", "The measures and plots, and how models were compared", "methods", ""),
    ("12f", "How the model was updated", "recalibration", "Whether it was"),
    ("12g", "How the predictions were calculated", "equation", ""),
    ("13", "Any remedy for unequal classes", "training", "Any sampling before Assess"),
    ("14", "Fairness", "subgroups", "Why these groups"),
    ("15", "What the model gives, and its cut-off", "cutoff", "Why that cut-off"),
    ("16", "How the two cohorts differ", "cohorts", "Their settings and definitions"),
    ("17", "Ethical approval and consent", "", ""),
    ("18a–f", "Funding, interests, protocol, registration, data and code", "", ""),
    ("19", "The part that patients and the public played", "", ""),
    ("20a", "The flow of participants", "flow", "Any exclusions before Assess"),
    ("20b", "Their characteristics and missing values", "table one", ""),
    ("20c", "The validation cohort beside the development cohort", "cohorts", ""),
    ("21", "The cases and events in each analysis", "methods", ""),
    ("22", "The model in full", "equation", ""),
    ("23a", "Performance, with intervals", "scores", ""),
    ("23b", "Performance across clusters", "", ""),
    ("24", "The updated model", "recalibration", "Its own validation"),
    ("25", "What the results mean", "", ""),
    ("26", "Limitations", "summary", "Those of the design and the data"),
    ("27a–c", "Use in practice, and the next steps", "", ""),
)


def _places(found: Findings, view: View) -> dict[str, str]:
    """The heading of each part that this report has."""
    recipe, shown = found.evaluation.recipe, not view.study.hides_key
    described = bool(cohorts.columns_of(view))
    recalibrated = shown and decisions.recalibrated(view)
    scored = [scores.TOPIC.title, *[cohorts.VALIDATION.title] * bool(validated_twice(found))]
    return {
        "summary": "Summary",
        "methods": methods.TOPIC.title,
        "training": methods.TOPIC.title * recipe.trained,
        "cutoff": methods.TOPIC.title * bool(found.cutoff_text),
        "flow": cohorts.TOPIC.title,
        "table one": cohorts.TOPIC.title * described,
        "cohorts": cohorts.TOPIC.title * (described and recipe.has_test_file),
        "scores": "; ".join(scored),
        "recalibration": decisions.CALIBRATION.title * recalibrated,
        "equation": equation.TOPIC.title * bool(equation.regressions(view)),
        "subgroups": subgroups.TOPIC.title * bool(subgroups.breakdown_of(view).columns),
    }


@result_table
def _table(found: Findings, view: View) -> Iterator[Column]:
    places = _places(found, view)
    numbers, asks, parts, left = zip(*_ITEMS, strict=True)
    where = [places.get(each, "") for each in parts]
    yield Column("Item", numbers)
    yield Column("What it asks for", asks)
    yield Column("Answered under", [each or "–" for each in where])
    rest = ((own or "–") if place else _ALL for place, own in zip(where, left, strict=True))
    yield Column("Left to the author", list(rest))


def applies(view: View) -> bool:
    return view.is_of(Findings) and cohorts.has_flow(view)


@TOPIC.section(when=applies, shown=REPORT)
def checklist(found: Findings, view: View) -> Iterator[Block]:
    yield _table(found, view)
    yield Text(
        "The numbers are those of the reporting guideline for clinical prediction models (Collins "
        "GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement. BMJ 2024;385:e078378). The wording "
        "is a short version, so check your paper against the original.",
        "small",
    )
