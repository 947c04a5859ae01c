"""The methods paragraph: what was done, in the words of a paper."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import PureWindowsPath

from assess_core._version import __version__
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.reading.bundled import BUNDLED, EVERY_BUNDLED
from assess_core.data.table import Kind
from assess_core.errors import AssessError
from assess_core.experiment import recipes
from assess_core.experiment.evaluation import Evaluation, Explanation, Input, LearnerResult
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.encoding import MOST_CATEGORIES, MOST_TERMS, MOST_WORDS
from assess_core.experiment.learners.learner import Learner, parse_learner
from assess_core.experiment.learners.preprocessing import TEXT_LENGTH
from assess_core.experiment.learners.settings import CLASS_WEIGHT
from assess_core.experiment.sources import TableOrigin
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.marks.standings import Standings
from assess_core.findings.rankings import Rankings
from assess_core.output.sections import subgroups
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.section import REPORT, Topic, View
from assess_core.output.study.study import Study
from assess_core.output.tables.kinds import capitalised
from assess_core.stats.metrics import METRICS
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import Ints

TOPIC = Topic("Methods")
_MOST_NAMED = 30  # learners evaluated
_MOST_LISTED = 40  # columns, and learners with the same settings
_MOST_CANDIDATES_NAMED = 8
_ALSO_TOLD = ("time_blocks", "tries", "broken_file")  # kinds of notice, beside the decisions
_MEDIAN = "were filled with the median"
# For each kind of column: its adjective, what becomes of its gaps, and how it is coded.
_KINDS: dict[Kind, tuple[str, str, str]] = {
    "number": ("numeric", _MEDIAN, "numbers were standardised to mean 0 and variance 1"),
    "category": (
        "categorical",
        "formed a category of their own",
        f"categories were one-hot coded (up to {MOST_CATEGORIES} a column, and any other as zeros)",
    ),
    "date": (
        "dates",
        _MEDIAN,
        "each date was coded as its day, the sine and cosine of its day of the year, and its "
        "weekday, all standardised",
    ),
    "text": (
        "free text",
        "counted as empty text",
        f"text was coded as a bag of words (the presence of up to {MOST_WORDS:,} words that occur "
        "in two rows or more)",
    ),
}
_TFIDF = (
    f"sublinear tf-idf of up to {MOST_TERMS:,} words and pairs of words that occur in two rows or "
    f"more, scaled to a length of {TEXT_LENGTH}"
)


def _gaps(inputs: Sequence[Input]) -> str:
    remedies: dict[str, list[str]] = {}
    for each in (each for each in inputs if each.gaps):
        named = f"{quote(each.name)} ({count(each.gaps, 'row')})"
        remedies.setdefault(_KINDS[each.kind][1], []).append(named)
    said = (f"in {join(names, most=_MOST_LISTED)} {how}" for how, names in remedies.items())
    return f"Missing values {'; those '.join(said)}." if remedies else "No input value was missing."


def _preparation(evaluations: Sequence[Evaluation]) -> Iterator[str]:
    """Of several data sets, the columns are too many to name."""
    inputs = [each for evaluation in evaluations for each in evaluation.inputs]
    kinds = [kind for kind in _KINDS if any(each.kind == kind for each in inputs)]
    single = len(evaluations) == 1 and not evaluations[0].design_info.separate
    if any(notice.kind == "no_class" for each in evaluations for notice in each.notices):
        yield "Rows without a class were left out."
    if single and inputs:
        groups = (
            f"{listing((e.name for e in inputs if e.kind == kind), most=_MOST_LISTED)} "
            f"({_KINDS[kind][0]})"
            for kind in kinds
        )
        yield f"The {agree(len(inputs), 'input was', 'inputs were')} {'; '.join(groups)}."
        yield _gaps(inputs)
    else:  # an older study knows the names alone
        if single:
            yield f"The inputs were {listing(evaluations[0].features, most=_MOST_LISTED)}."
        yield "Where needed, gaps were filled with the median, or formed a category of their own."
    results = list({e.name: e for each in evaluations for e in each.working}.values())
    encodings = {each.name: each.encoding for each in results if each.encoding}
    if encodings and any(each.gaps and _KINDS[each.kind][1] == _MEDIAN for each in inputs):
        yield "A filled-in value was marked in an indicator column."
    steps = {kind: _KINDS[kind][2] for kind in kinds or ("number", "category")}
    sparse = [name for name, each in encodings.items() if each.tfidf and "text" in kinds]
    if len(sparse) == len(results):
        steps["text"] = f"text was coded as {_TFIDF}"
    elif sparse:
        steps["text"] += f", but for {join(sparse, most=_MOST_LISTED)} as {_TFIDF}"
    yield f"{capitalised(join(steps.values()))}."
    yield "All preprocessing was fitted on each training set alone."
    if any(each.ranks for each in encodings.values()):
        yield "Trees received the ranks of any column whose values standardising would merge."
    if any(each.counted for each in encodings.values()):
        yield (
            "Naive Bayes had WEKA's floor on the variance, and Laplace-smoothed counts for "
            "categories and words."
        )
    if any(each.spec is None for each in results):
        yield "A classifier that selects its own columns received them unchanged."


def _parsed(result: LearnerResult) -> Learner | None:
    with suppress(AssessError):  # a study may come from a later version, with other learners
        return parse_learner(result.spec) if result.spec else None
    return None


def _settings(learner: Learner) -> str:
    """What kind of model it is, with every setting that was not tuned."""
    assert learner.kind is not None
    fixed = (each for each in learner.kind.parameters if each.key not in learner.tuned)
    words = [
        f"{each.label[0].lower()}{each.label[1:]}: {each.spell(value)}"
        for each in fixed
        if (value := learner.candidates[0][each.key]) is not None or each is not CLASS_WEIGHT
    ]
    return f"{learner.kind.method} ({'; '.join(words)})" if words else learner.kind.method


def _learner_settings(results: Sequence[LearnerResult]) -> Iterator[str]:
    known = {result: learner for result in results if (learner := _parsed(result))}
    alike: dict[str, list[str]] = {}
    for result, learner in known.items():
        alike.setdefault(_settings(learner), []).append(result.name)
    for settings, names in alike.items():
        yield f"{join(names, most=_MOST_LISTED)} used {settings}."
    for result, learner in known.items():
        if choice := learner.columns:
            which = "only" if choice.only else "all the inputs but"
            yield f"{result.name} was given {which} {listing(choice.names, most=_MOST_LISTED)}."
    if any(CLASS_WEIGHT.key in learner.values for learner in known.values()):
        yield "Balanced weights were inversely proportional to the classes' training counts."
    for result in results:
        if search := result.search:
            tried = join(search.labels, most=_MOST_CANDIDATES_NAMED)
            if len(search.labels) > _MOST_CANDIDATES_NAMED and result in known:
                tried = f"all combinations of these values ({known[result].tuning_text})"
            yield f"For {result.name}, the candidates were {tried}."


def fitted_rows(explanation: Explanation) -> str:
    return "the training rows" if explanation.training_only else "all rows"


def _drivers(results: Sequence[LearnerResult]) -> Iterator[str]:
    if any(each.permuted for each in results):
        yield (
            "Permutation importance (Breiman, 2001) was the loss in score when a column was "
            "permuted among held-out rows, with Bonferroni intervals over each model's columns."
        )
    if odds := [e.explanation for e in results if e.explanation and e.explanation.terms]:
        yield (
            "Odds ratios, with Wald intervals, come from an unpenalised logistic regression on "
            f"{fitted_rows(odds[0])}."
        )


def _runs(study: Study) -> list[recipes.Evaluate]:
    """Those that were trained here."""
    return [each for each in study.result.recipe.parts if isinstance(each, recipes.Evaluate)]


def _learner(name: str, spec: str | None) -> str:
    """A name that the user chose is followed by what it stands for."""
    if spec is None:
        return f"{name} (the authors' own classifier)"
    kind = LEARNERS.get(spec.partition(":")[0])
    return name if kind and name.startswith(kind.title) else f"{name} ({spec})"


def _rows(evaluation: Evaluation, sizes: Ints, *more: str) -> str:
    each = (
        f"{quote(label)}: {size:,}" for label, size in zip(evaluation.classes, sizes, strict=True)
    )
    classes = f"{len(sizes)} classes" + (f" ({'; '.join(each)})" if len(sizes) <= 6 else "")
    return wording.listed([count(int(sizes.sum()), "row"), *more, classes])


def _file_name(origin: TableOrigin) -> str:
    if entry := BUNDLED.get(origin.bundled or ""):
        return entry.title
    return PureWindowsPath(origin.file).name if origin.file else "a separate table"


def _data(evaluation: Evaluation) -> str:
    sizes, recipe = evaluation.class_sizes, evaluation.recipe
    if not evaluation.design_info.has_classes:
        return f"The data were counts of errors in {count(len(evaluation.truth), 'row')}."
    inputs = [count(len(evaluation.features), "input column")] if evaluation.features else []
    if not (isinstance(recipe, recipes.Evaluate) and recipe.test_data):
        return f"The data ({evaluation.name}) had {_rows(evaluation, sizes, *inputs)}."
    tested = evaluation.validated_sizes.round().astype(int)
    return (
        f"The training data ({evaluation.name}) had {_rows(evaluation, sizes - tested, *inputs)}. "
        f"The test data ({_file_name(recipe.test_data)}) had {_rows(evaluation, tested)}."
    )


def _training(study: Study) -> Iterator[str]:
    runs, evaluations = _runs(study), study.evaluations
    if not runs:
        return
    if any(each.scheme.stratified for each in runs):
        yield "Splits were stratified by class."
    grouped = dict.fromkeys(each.roles.group for each in runs if each.roles.group)
    if grouped or any(n.kind == "duplicates" for each in evaluations for n in each.notices):
        related = f"Rows that share a value of {listing(grouped)}" if grouped else "Duplicated rows"
        yield f"{related} were kept on one side of every split, and not counted as independent."
    yield from _preparation(evaluations)
    results = list({e.name: e for each in evaluations for e in each.working}.values())
    yield from _learner_settings(results)
    tuning, ordered = runs[0].tuning, runs[0].scheme.ordered
    inner = f"an inner {tuning.folds}-fold cross-validation"
    if ordered or tuning.inner == "holdout":
        which = "the last " if ordered else ""
        inner = f"an inner hold-out of {which}{tuning.test_share:.0%} of its rows"
    if any(each.search for each in results):
        refit = "then refitted on" if tuning.retrain else "not refitted on"
        yield (
            f"The winner was chosen within each training set by {METRICS[tuning.metric].noun} in "
            f"{inner}, and was {refit} the whole training set."
        )
    yield from _drivers(results)


def _scoring(found: Findings) -> Iterator[str]:
    question, evaluation = found.question, found.evaluation
    level = wording.level(question.confidence)
    methods = dict.fromkeys(found.score(name).method for name in found.ranking)
    how = f" (method: {' or '.join(methods)})" if methods else ""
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
        adjusted = f", with {adjusted} for {len(tested):,} pairs"
    yield (
        f"Differences were tested at the {wording.level(1 - question.confidence)} level "
        f"(two-sided; {names}){adjusted}."
    )
    if question.margin:
        yield (
            "A pair was called practically equivalent when the interval of its difference lay "
            f"within ±{wording.gap(found.metric, question.margin)}."
        )


def _learners(study: Study) -> list[str]:
    trained_here = _runs(study)
    described = {
        each.name: _learner(each.name, each.spec) if trained_here else each.name
        for evaluation in study.evaluations
        for each in evaluation.learners
    }
    return list(described.values())


def _provenance(study: Study) -> Iterator[str]:
    parts, runs = study.result.recipe.parts, _runs(study)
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
    origins = (getattr(each, "data", TableOrigin()).bundled or "" for each in parts)
    for entry in filter(None, map(EVERY_BUNDLED.get, dict.fromkeys(origins))):
        yield f"The {entry.title} data are by {entry.credit} ({entry.source}; {entry.licence})."


def _paragraph(view: View, opening: list[str], scoring: Iterable[str]) -> Iterator[Block]:
    study = view.study
    steps = [*opening, *_training(study), *scoring, *_testing(study.findings)]
    yield Text(" ".join([*steps, *subgroups.methods(view), *_provenance(study)]))


@TOPIC.section(shown=REPORT)
def methods(found: Findings, view: View) -> Iterator[Block]:
    study, evaluation = view.study, found.evaluation
    learners = _learners(study)
    evaluated = f"We evaluated {join(learners, most=_MOST_NAMED)} using {evaluation.description}"
    if len(learners) > 1 and found.baseline is not None:
        evaluated += f", all on the same {'splits' if _runs(study) else 'rows'}"
    decided = [each.text for each in found.notices if each.choices or each.kind in _ALSO_TOLD]
    return _paragraph(view, [_data(evaluation), *decided, f"{evaluated}."], _scoring(found))


@TOPIC.section(of=Rankings, shown=REPORT)
def methods_of_many(found: Rankings, view: View) -> Iterator[Block]:
    study = view.study
    names = join(_learners(study) or found.learners, most=_MOST_NAMED)
    sets = f"{len(found.datasets):,} data sets ({join(found.datasets)})"
    designs = " or ".join(dict.fromkeys(each.description for each in study.evaluations))
    compared = f"We compared {names} on {sets}, using {designs or 'scores made elsewhere'}."
    by = f"{found.metric.noun} ({found.metric.direction} is better)"
    ranking = [f"The learners were ranked on each set by {by}."]
    if len(found.learners) > 2:
        ranking.append(
            f"The ranks were compared by {found.overall_method}, which had to find a difference "
            "before any pair was decided."
        )
    return _paragraph(view, [compared], ranking)


@TOPIC.section(of=Standings, shown=REPORT)
def methods_of_marks(found: Standings, view: View) -> Iterator[Block]:
    sheet, level = found.sheet, wording.level(found.question.confidence)
    opening = [
        f"The data ({sheet.name}) were marks of {join(found.names, most=_MOST_NAMED)} on the same "
        f"{count(found.size, 'item')}.",
        *(each.text for each in found.notices if each.choices or each.kind in _ALSO_TOLD),
    ]
    scoring = [
        f"We report the {found.subject()} ({found.metric.direction} is better) with {level} "
        f"confidence intervals (method: {found.score(found.ranking[0]).method})."
    ]
    if found.groups:
        scoring.append(
            f"Standard errors were cluster-robust (CR3) over the {found.groups:,} groups of "
            f"{quote(sheet.recipe.group)}, with Bell and McCaffrey's degrees of freedom."
        )
    return _paragraph(view, opening, scoring)


def methods_text(study: Study) -> str:
    view = View(study, REPORT)
    blocks = (
        block for each in TOPIC.sections if each.suits(view) for block in each.blocks_for(view)
    )
    return " ".join(block.text for block in blocks if isinstance(block, Text))
