"""The sentences of the methods paragraph on how the learners were prepared for, and trained."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.table import Kind
from assess_core.errors import AssessError
from assess_core.experiment import recipes
from assess_core.experiment.evaluation import Evaluation, Input, LearnerResult
from assess_core.experiment.explanation import Explanation
from assess_core.experiment.learners.encoding import MOST_CATEGORIES, MOST_TERMS, MOST_WORDS
from assess_core.experiment.learners.learner import Learner, parse_learner
from assess_core.experiment.learners.preprocessing import TEXT_LENGTH
from assess_core.experiment.learners.settings import CLASS_WEIGHT
from assess_core.output.sections.references import bracket, cited
from assess_core.output.study.study import Study
from assess_core.output.tables.kinds import capitalised
from assess_core.stats.metrics import METRICS

_MOST_LISTED = 40  # columns, and learners with the same settings
_MOST_CANDIDATES_NAMED = 8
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
    if evaluations[0].recipe.has_test_file and any(each.gaps for each in inputs):
        yield "Gaps had an indicator or a category only in columns where training rows had gaps."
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
    return learner.kind.method + bracket(*words, *cited(learner.kind.method))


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


def runs_of(study: Study) -> list[recipes.Evaluate]:
    """Those that were trained here."""
    return [each for each in study.result.recipe.parts if isinstance(each, recipes.Evaluate)]


def training_steps(study: Study) -> Iterator[str]:
    runs, evaluations = runs_of(study), study.evaluations
    if not runs:
        return
    if any(each.scheme.stratified for each in runs):
        yield "Splits were stratified by class."
    if ordering := dict.fromkeys(each.roles.order for each in runs if each.roles.order):
        yield f"The rows were ordered by {listing(ordering)}, and any with a gap there came first."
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
