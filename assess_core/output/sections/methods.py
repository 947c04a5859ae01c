"""The methods: what was done, in the words of a paper."""

from collections.abc import Iterable, Iterator

from assess_core._version import __version__
from assess_core.data.phrases import count, join, quote
from assess_core.data.reading.bundled import EVERY_BUNDLED
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.sources import TableOrigin
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details.curves import with_curves
from assess_core.findings.details.external import validated_twice
from assess_core.findings.findings import Findings
from assess_core.findings.marks.standings import Standings
from assess_core.findings.planning import rows_to_learn
from assess_core.findings.rankings import Rankings
from assess_core.output.sections import references, subgroups
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.cohorts import name_of_test_file
from assess_core.output.sections.references import bracket, cited
from assess_core.output.sections.section import REPORT, Topic, View
from assess_core.output.sections.training_methods import runs_of, training_steps
from assess_core.output.study.study import Study
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import Ints

TOPIC = Topic("Methods", paper="methods")
_MOST_NAMED = 30  # learners evaluated
_ALSO_TOLD = ("time_blocks", "tries", "broken_file")  # kinds of notice, beside the decisions


def _learner(name: str, spec: str | None) -> str:
    """A name that the user chose is followed by what it stands for."""
    if spec is None:
        return f"{name} (the authors' own classifier)"
    kind = LEARNERS.get(spec.partition(":")[0])
    return name if kind and name.startswith(kind.title) else f"{name} ({spec})"


def _rows(evaluation: Evaluation, sizes: Ints, *more: str) -> str:
    sized = zip(evaluation.classes, sizes, strict=True)
    each = [f"{quote(label)}: {size:,}" for label, size in sized if size]
    classes = count(len(each), "class", "classes") + bracket(*each if len(each) <= 6 else ())
    return wording.listed([count(int(sizes.sum()), "row"), *more, classes])


def _learnt_from(evaluation: Evaluation) -> Ints:
    """The size of each class, without the rows of a test file."""
    if not evaluation.recipe.has_test_file:
        return evaluation.class_sizes
    return evaluation.class_sizes - evaluation.validated_sizes.round().astype(int)


def _data(evaluation: Evaluation) -> str:
    sizes = _learnt_from(evaluation)
    if not evaluation.design_info.has_classes:
        return f"The data were counts of errors in {count(len(evaluation.truth), 'row')}."
    inputs = [count(len(evaluation.features), "input column")] if evaluation.features else []
    if not evaluation.recipe.has_test_file:
        return f"The data ({evaluation.name}) had {_rows(evaluation, sizes, *inputs)}."
    tested = evaluation.class_sizes - sizes
    return (
        f"The training data ({evaluation.name}) had {_rows(evaluation, sizes, *inputs)}. "
        f"The test data ({name_of_test_file(evaluation)}) had {_rows(evaluation, tested)}."
    )


def _size(evaluation: Evaluation) -> str:
    """How the rows to learn from compare with the inputs."""
    sizes, parameters = _learnt_from(evaluation), evaluation.parameters
    if not parameters:
        return ""
    each = wording.measure(sizes[sizes > 0].min() / parameters)
    return (
        f"The smallest class had {each} rows to learn from for each parameter. "
        f"{rows_to_learn(parameters, sizes)[1]} (Riley et al., 2019)."
    )


def _validation(found: Findings, view: View) -> Iterator[str]:
    if validated_twice(found):
        assert found.evaluation.training_folds is not None
        yield (
            f"Internal validation was by {found.evaluation.training_folds.max() + 1}-fold "
            "cross-validation of the training rows, and external validation on the test rows."
        )
    if with_curves(found, probabilities=True) and not view.study.hides_key:
        yield (
            "Calibration was judged by observed over expected, by the intercept and slope of a "
            "logistic regression on the log odds (Cox, 1958), and by a curve with restricted cubic "
            "splines where the rows allowed one (Van Calster et al., 2019). Net benefit was shown "
            "as a decision curve (Vickers and Elkin, 2006)."
        )


def _scoring(found: Findings) -> Iterator[str]:
    question, evaluation = found.question, found.evaluation
    level = wording.level(question.confidence)
    methods = dict.fromkeys(found.score(name).method for name in found.ranking)
    how = bracket(f"method: {' or '.join(methods)}", *cited(*methods)) if methods else ""
    yield f"We report {found.subject()} with {level} confidence intervals{how}."
    if found.metric.setting == "costs":
        costs, classes = question.costs_of(evaluation), evaluation.classes
        cells = (
            f"{costs[true, said]:g} for taking {quote(classes[true])} for {quote(classes[said])}"
            for true, said in zip(*costs.nonzero(), strict=True)
        )
        yield f"The costs were {join(cells) or 'all zero'}."
    if found.cutoff_text:
        yield found.cutoff_text
    if question.prevalence:
        share = wording.level(question.prevalence)
        what = "Predictive values and costs" if question.costs else "Predictive values"
        yield f"{what} were restated by Bayes' rule for a prevalence of {share}."


def _testing(found: Answer) -> Iterator[str]:
    tested = [verdict for verdict in found.verdicts if verdict.p_value is not None]
    if not any(verdict.p_adjusted is not None for verdict in tested):
        yield from ["No difference was decided by a test."] if tested else []
        return
    question, names = found.question, " or ".join(dict.fromkeys(each.test for each in tested))
    adjusted = ""
    if len(tested) > 1:
        how = ADJUSTMENTS[question.adjust][0]
        adjusted = "no adjustment" if question.adjust == "none" else f"the {how} adjustment"
        adjusted = f", with {adjusted} for {len(tested):,} pairs{bracket(*cited(adjusted))}"
    yield (
        f"Differences were tested at the {wording.level(1 - question.confidence)} level "
        f"({'; '.join(['two-sided', names, *cited(names)])}){adjusted}."
    )
    if question.margin:
        yield (
            "A pair was called practically equivalent when the interval of its difference lay "
            f"within ±{wording.gap(found.metric, question.margin)}."
        )


def _learners(study: Study) -> list[str]:
    trained_here = runs_of(study)
    described = {
        each.name: _learner(each.name, each.spec) if trained_here else each.name
        for evaluation in study.evaluations
        for each in evaluation.learners
    }
    return list(described.values())


def _provenance(study: Study) -> Iterator[str]:
    parts, runs = study.result.recipe.parts, runs_of(study)
    if seeds := dict.fromkeys(str(each.seed) for each in runs):
        others = [str(each.seed) for each in study.shuffles]
        again = f"; the experiment was repeated with {join(others, most=20)}" if others else ""
        yield f"The random seed was {join(seeds)}{again}."
    versions = dict(study.result.versions)
    made_with = versions.pop("Assess", __version__)
    libraries = ", ".join(f"{name} {number}" for name, number in versions.items())
    used = f"We used Assess {made_with} ({libraries})"
    if made_with != __version__:
        used += f"; the statistics were computed with Assess {__version__}"
    yield f"{used}."
    if runs:
        yield "The learners were built on scikit-learn (Pedregosa et al., 2011)."
    origins = (getattr(each, "data", TableOrigin()).bundled or "" for each in parts)
    for entry in filter(None, map(EVERY_BUNDLED.get, dict.fromkeys(origins))):
        yield f"The {entry.title} data are by {entry.credit} ({entry.source}; {entry.licence})."


def _paragraphs(view: View, opening: list[str], scoring: Iterable[str]) -> Iterator[Block]:
    study = view.study
    analysis = [*scoring, *_testing(study.findings), *subgroups.methods(view)]
    paragraphs = opening, training_steps(study), [*analysis, *_provenance(study)]
    return map(Text, filter(None, (wording.sentences(*each) for each in paragraphs)))


@TOPIC.section(shown=REPORT)
def methods(found: Findings, view: View) -> Iterator[Block]:
    study, evaluation = view.study, found.evaluation
    learners = _learners(study)
    evaluated = f"We evaluated {join(learners, most=_MOST_NAMED)} using {evaluation.description}"
    if len(learners) > 1 and found.baseline is not None:
        evaluated += f", all on the same {'splits' if runs_of(study) else 'rows'}"
    decided = [each.text for each in found.notices if each.choices or each.kind in _ALSO_TOLD]
    opening = [_data(evaluation), *decided, _size(evaluation), f"{evaluated}."]
    return _paragraphs(view, opening, [*_scoring(found), *_validation(found, view)])


@TOPIC.section(of=Rankings, shown=REPORT)
def methods_of_many(found: Rankings, view: View) -> Iterator[Block]:
    study = view.study
    names = join(_learners(study) or found.learners, most=_MOST_NAMED)
    sets = f"{len(found.datasets):,} data sets ({join(found.datasets)})"
    designs = " or ".join(dict.fromkeys(each.description for each in study.evaluations))
    compared = f"We compared {names} on {sets}, using {designs or 'scores made elsewhere'}."
    by = f"{found.metric.noun} ({found.metric.direction} is better)"
    ranking = [
        f"The learners were ranked on each set by {by}, and compared over the sets (Demšar, 2006)."
    ]
    if len(found.learners) > 2:
        ranking.append(
            f"The ranks were compared by {found.overall_method}, which had to find a difference "
            "before any pair was decided."
        )
    return _paragraphs(view, [compared], ranking)


@TOPIC.section(of=Standings, shown=REPORT)
def methods_of_marks(found: Standings, view: View) -> Iterator[Block]:
    sheet, level = found.sheet, wording.level(found.question.confidence)
    opening = [
        f"The data ({sheet.name}) were marks of {join(found.names, most=_MOST_NAMED)} on the same "
        f"{count(found.size, 'item')}.",
        *(each.text for each in found.notices if each.choices or each.kind in _ALSO_TOLD),
    ]
    method = found.score(found.ranking[0]).method
    scoring = [
        f"We report the {found.subject()} ({found.metric.direction} is better) with {level} "
        f"confidence intervals{bracket(f'method: {method}', *cited(method))}."
    ]
    if found.groups:
        scoring.append(
            f"Standard errors were cluster-robust (CR3) over the {found.groups:,} groups of "
            f"{quote(sheet.recipe.group)}, with adjusted degrees of freedom "
            "(Bell and McCaffrey, 2002)."
        )
    return _paragraphs(view, opening, scoring)


_WORDED = tuple(TOPIC.sections)


def _text(view: View) -> str:
    blocks = (block for each in _WORDED if each.suits(view) for block in each.blocks_for(view))
    return "\n\n".join(block.text for block in blocks if isinstance(block, Text))


def _cited(view: View) -> list[str]:
    return references.entries(_text(view))


@TOPIC.section("References", of=Answer, when=_cited, shown=REPORT, paper="references")
def sources(found: Answer, view: View) -> Iterator[Block]:
    return (Text(each, "reference") for each in _cited(view))


def methods_text(study: Study) -> str:
    """The paragraphs, and then their references."""
    text = _text(View(study, REPORT))
    return "\n\n".join([text, *references.entries(text)])
