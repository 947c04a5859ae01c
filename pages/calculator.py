from typing import Any

from assess_core.experiment.design import DESIGNS
from assess_core.findings import planning
from assess_core.lessons import calculator
from assess_core.lessons.accuracy import Cells
from assess_core.output.charts.planning import precision_chart
from assess_core.output.tables.planning import criteria
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.results.working import lesson_link, show_steps, show_working
from pages._shared.shell import frame

MOST = 1_000_000
TOOLS = {
    "interval": "Interval",
    "counts": "Four counts",
    "mcnemar": "Same test set",
    "rates": "Two test sets",
    "folds": "Fold scores",
    "size": "Test size",
    "plan": "Plan a study",
}


def count(key: str, label: str, default: int, least: int = 0) -> int:
    return ask.number(key, label, least, MOST, default, advice=widgets.COUNT_ADVICE)


def percentage(key: str, label: str, low: float, high: float, default: float) -> float:
    typed = ask.number(key, f"{label} (%)", low, high, default, step=1.0, format="%g")
    return round(typed / 100, 12)  # or 99.9 would land just past the limit of 0.999


def confidence() -> float:
    return percentage("confidence", "Confidence", 50.0, 99.9, 95.0)


def interval() -> calculator.CalculatorAnswer:
    stage.setting("How sure is an error rate? Give the errors and the size of the test set.")
    errors, rows = count("errors", "Errors", 66), count("rows", "Test rows", 600, 1)
    return calculator.error_interval(errors, rows, confidence())


def counts() -> calculator.CalculatorAnswer:
    stage.setting("Every metric of a contingency table (confusion matrix), with its interval.")
    cells = Cells(
        count("tp", "True positives (tp)", 30),
        count("fp", "False positives (fp)", 20),
        count("fn", "False negatives (fn)", 10),
        count("tn", "True negatives (tn)", 940),
    )
    beta = ask.number(
        "beta", "β, the weight of recall in F", 0.01, 100.0, 1.0, step=0.5, format="%g"
    )
    return calculator.four_counts(cells, beta, confidence())


def mcnemar() -> calculator.CalculatorAnswer:
    stage.setting("McNemar's test, for two rules h1 and h2 that were tested on the same rows.")
    first = count("only_h1", "Rows that only h1 gets wrong", 6)
    second = count("only_h2", "Rows that only h2 gets wrong", 18)
    return calculator.same_sample(first, second, count("rows", "Test rows", 600, 1), confidence())


def rates() -> calculator.CalculatorAnswer:
    stage.setting("Two error rates, where rules h1 and h2 were tested on different rows.")
    first, second = (
        (
            count(f"errors_{name}", f"Errors of {name}", errors),
            count(f"rows_{name}", f"Test rows of {name}", 600, 1),
        )
        for name, errors in (("h1", 66), ("h2", 42))
    )
    return calculator.two_error_rates(first, second, confidence())


def folds() -> calculator.CalculatorAnswer:
    stage.setting("Paste the scores of algorithms A1 and A2, split by split in the same order.")
    first = ask.text("a1", "Scores of A1", "91 94 89 92 95 90 93 92 88 94", height=68)
    second = ask.text("a2", "Scores of A2", "88 90 89 87 93 91 88 90 86 89", height=68)
    design = ask.choice("design", "The scores come from", calculator.DESIGN_NAMES)
    repeats, held = 1, 0.3
    if DESIGNS[design].partition:
        repeats = ask.number("repeats", "Repeats of the cross-validation", 1, 500, 1)
    elif DESIGNS[design].overlapping:
        held = percentage("held", "Share held out", 1.0, 95.0, 30.0)
    return calculator.fold_scores(
        first, second, design, repeats=repeats, test_share=held, confidence=confidence()
    )


def size() -> calculator.CalculatorAnswer:
    stage.setting("How many test rows does it take to know an error rate closely enough?")
    error = percentage("error", "The error that you expect", 0.0, 100.0, 10.0)
    margin = percentage("margin", "Margin to each side", 0.01, 50.0, 2.0)
    return calculator.rows_needed(error, margin, confidence())


def prevalence() -> float:
    return percentage("prevalence", "Cases with the outcome", 0.01, 99.99, 20.0)


def expected_auc() -> float:
    label, about = "The AUC that you expect", planning.AUC
    return ask.number("auc", label, about.lowest, about.highest, 0.8, format="%g", help=about.help)


def develop() -> planning.Goal:
    stage.setting("How many cases does it take to fit a model that also works on new ones?")
    given: dict[str, Any] = {"prevalence": prevalence()}
    label, about = "Inputs that you will try", planning.PARAMETERS
    given["parameters"] = ask.number("parameters", label, 1, 10_000, 12, help=about.help)
    if ask.toggle("by_r2", "I know its R², not its AUC"):
        limits = planning.R2.lowest, planning.R2.highest
        return planning.Develop(
            r2=ask.number("r2", "Cox-Snell R²", *limits, 0.15, format="%g"), **given
        )
    return planning.Develop(auc=expected_auc(), **given)


def validate() -> planning.Goal:
    stage.setting("How many new cases does it take to know a model's AUC closely enough?")
    given, about = {"prevalence": prevalence(), "auc": expected_auc()}, planning.WIDTH
    limits, label = (about.lowest, about.highest), "Width of its interval"
    width = ask.number("width", label, *limits, 0.1, format="%g", help=about.help)
    return planning.Validate(width=width, confidence=confidence(), **given)


def compare() -> planning.Goal:
    stage.setting("How many cases does it take to show that one of two models is more accurate?")
    return planning.Compare(
        gap=percentage("gap", "The smallest gap that matters", 0.01, 50.0, 5.0),
        disagree=percentage("disagree", "Cases that only one gets right", 0.01, 100.0, 15.0),
        power=percentage("power", "Chance of finding the gap", 50.0, 99.9, 80.0),
        confidence=confidence(),
    )


def show_plan() -> None:
    goals = {
        "develop": "Develop a model",
        "validate": "Validate a model",
        "compare": "Tell two apart",
    }
    with controls:
        asking = {each.__name__: each for each in (develop, validate, compare)}
        goal = asking[ask.choice("goal", "I want to", goals)]()
    widgets.require_whole_numbers()
    needed = goal.size()
    ui.say(needed.text, "answer")
    ui.chart(precision_chart(needed), "Rows against precision")
    ui.text_table(criteria(needed).words())
    ui.say(needed.remark, "small")


def show_calculation() -> None:
    with controls:
        tools = {each.__name__: each for each in (interval, counts, mcnemar, rates, folds, size)}
        found = tools[tool]()
    widgets.require_whole_numbers()
    ui.say(found.answer, "answer")
    if found.methods:
        show_steps(found.working.steps)
        lesson.show_methods(found.methods)
        lesson_link(found.working)
    else:
        ui.text_table(found.table)
        show_working(found.working, "The working", opened=True)


frame.enter()
tool, controls, stage = lesson.begin("Calculator", TOOLS, "tool")
with stage.pictures, ui.showing_errors():
    (show_plan if tool == "plan" else show_calculation)()
lesson.end()
