"""The whole equation of a logistic regression, so that a reader can apply it."""

from collections.abc import Iterator
from dataclasses import replace

from assess_core.data.phrases import quote
from assess_core.experiment.explanation import Equation
from assess_core.findings import wording
from assess_core.findings.details import equation as equations
from assess_core.findings.findings import Findings
from assess_core.output.sections import drivers
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.cohorts import NUMBERED
from assess_core.output.sections.section import DOWNLOADS, Exported, Topic, View, place_of
from assess_core.output.tables.equation import coefficients
from assess_core.output.tables.table import stacked

TOPIC = Topic(drivers.TOPIC.title, drivers.TOPIC.page, drivers.TOPIC.paper)


def regressions(view: View) -> list[str]:
    """The one that is looked at or was chosen for use comes first, and then the best."""
    wanted = view.chosen.get("equation") or view.chosen.get("learner") or view.study.chosen_learner
    names = equations.with_equation(view.found.evaluation)
    return sorted(names, key=lambda each: (each != wanted, place_of(view.found, each)))


def equation_of(found: Findings, name: str) -> Equation:
    whole = equations.with_equation(found.evaluation)[name]
    return equations.for_class(whole, found.evaluation.classes[found.positive_index])


@TOPIC.section("The whole equation", when=regressions, shown=~DOWNLOADS, folded=True)
def equation(found: Findings, view: View) -> Iterator[Block]:
    made = equation_of(found, name := regressions(view)[0])
    how = (
        f"The sum s is the log odds of {quote(made.classes[0])}, and the risk is 1 / (1 + exp(−s))."
    )
    if made.classes[1:]:
        how = (
            "That gives a sum s for each class. A class's probability is its exp(s), divided by "
            "the total of exp(s) over the classes."
        )
    yield Text(
        f"To apply {name} to a case, start with the intercept. Add each number times its "
        f"coefficient, and the coefficient of each statement that is true. {how}"
    )
    yield replace(coefficients(made, name), title=f"The equation of {name}", whole=True)
    roles = {each.role for each in made.summands}
    fitted = "This is the validated learner, fitted on all the rows."
    if found.evaluation.recipe.has_test_file:
        fitted = "This is the very model that was validated on the test rows."
    yield Text(
        wording.sentences(
            fitted,
            "It has a penalty, which pulls its coefficients towards 0. The odds ratios have none.",
            "A missing number adds only the line that says so." * ("missing" in roles),
            NUMBERED * (not view.named and "category" in roles),
        ),
        "small",
    )


TOPIC.add_table(
    Exported("equation", "Equation", lists_data=True),
    lambda view: stacked([coefficients(equation_of(view.found, e), e) for e in regressions(view)]),
    when=regressions,
)
