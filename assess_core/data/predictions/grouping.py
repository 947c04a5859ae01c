"""Which columns make up one model, and which only restate what other columns say."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, permutations, product
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from assess_core.data import column_names
from assess_core.data.checks.probe import RELATED, kappa, same_order, separation
from assess_core.data.predictions.outputs import AN_INPUT, Outputs, Unused, in_unit_range
from assess_core.data.roles import ModelColumns
from assess_core.data.table import Codes

_ROUNDING = 0.0051
_FEWEST_ROWS = 12  # with fewer, two columns agree by chance too often
_NEARLY = 0.9
_TOP_ROWS, _MOST_COMPARED = 2000, 20
# A way to join a label with numbers: its rank (lowest first), the two, and the joined model.
_Link = tuple[tuple[float, ...], str, ModelColumns, ModelColumns]


def _known(found: Outputs, label: str, model: ModelColumns) -> tuple[Codes, NDArray[np.float64]]:
    """The label and the scores, in the rows that have both."""
    codes, values = found.answers[label].codes, found.values(model)
    both = (codes >= 0) & (codes < len(found.classes)) & ~np.isnan(values).any(axis=1)
    return (codes, values) if both.all() else (codes[both], values[both])


def _stems(found: Outputs, target: str, *columns: str) -> list[frozenset[str]]:
    return [column_names.stem(name, [target, *found.classes]) for name in columns]


def _directed(
    found: Outputs, model: ModelColumns, codes: Codes, values: NDArray[np.float64]
) -> ModelColumns:
    """Give each score whose class is unknown the class in whose rows it is high."""
    if model.score is None and model not in found.by_position:
        return model
    centred, columns = values - values.mean(axis=0), model.score_columns
    excess = np.array([np.bincount(codes, each, len(found.classes)) for each in centred.T])
    pairs = zip(*linear_sum_assignment(excess, maximize=True), strict=True)
    return replace(model, score=None, scores={found.classes[c]: columns[p] for p, c in pairs})


def _follows(
    classes: Sequence[str], model: ModelColumns, codes: Codes, values: NDArray[np.float64]
) -> tuple[bool, bool]:
    """Whether the label follows from the scores always, and whether nearly always."""
    if len(classes) > 2 or values.shape[1] > 2:
        column_of = np.array([list(model.scores).index(label) for label in classes])
        highest = values[np.arange(len(codes)), column_of[codes]] >= values.max(axis=1)
        return bool(highest.all()), bool(highest.mean() >= _NEARLY)
    own = codes == classes.index(next(iter(model.scores)))
    score = values[:, 0] if values.shape[1] == 1 else values[:, 0] - values[:, 1]
    if own.all() or not own.any():  # a model that always gives one answer
        always = values.shape[1] == 2 and bool(((score >= 0) == own).all())
        return always, always
    # Rounding may leave a few rows of both kinds at the threshold itself.
    lowest, highest = score[own].min(), score[~own].max()
    cut = lowest > highest or (lowest == highest and np.mean(score == lowest) <= 0.3)
    return bool(cut), cut or separation(own[:_TOP_ROWS], score[:_TOP_ROWS]) >= _NEARLY


def _related_pairs(found: Outputs) -> Iterator[tuple[ModelColumns, str]]:
    """Scores with each label that could follow from them. The top rows rule out most pairs."""
    lone = [model for model in found.scores if len(model.score_columns) == 1]
    yield from product((model for model in found.scores if model not in lone), found.answers)
    if len(found.classes) > 2 or not lone or not found.answers:
        return
    top = found.table.frame[[model.score_columns[0] for model in lone]].head(_TOP_ROWS)
    ranks = top.rank(pct=True).fillna(0.5).to_numpy()
    for label, answers in found.answers.items():
        sides = [ranks[answers.codes[:_TOP_ROWS] == code] for code in (0, 1)]
        # Mean ranks lie half the range apart where a threshold separates the rows.
        apart = np.ones(len(lone))
        if all(map(len, sides)):
            apart = np.abs(sides[0].mean(axis=0) - sides[1].mean(axis=0))
        yield from ((model, label) for model in compress(lone, apart > 0.25))


def _score_links(found: Outputs, target: str, truth: Codes | None) -> Iterator[_Link]:
    """Labels that follow from scores, by the highest of them or by a threshold."""
    place = {name: position for position, name in enumerate(found.table.kinds)}
    scored = column_names.scored_columns(found.table.kinds)
    for model, label in _related_pairs(found):
        first, answers = model.score_columns[0], found.answers[label]
        codes, values = _known(found, label, model)
        if not len(codes):
            continue
        directed = _directed(found, model, codes, values)
        always, nearly = _follows(found.classes, directed, codes, values)
        mine, theirs = _stems(found, target, label, first)
        alike = mine == theirs or bool(mine and mine < theirs)
        # A short or perfect column can follow another model's scores by chance.
        telling = comb(min(len(codes), 60), min(len(codes) - np.bincount(codes).max(), 30)) > 200
        perfect = truth is not None and np.array_equal(answers.codes, truth)
        written_here = label == "predicted" and first not in scored and len(model.scores) > 1
        if (
            (scored and written_here)
            or (always and (len(model.scores) > 1 or (telling and not perfect)))
            or (nearly and alike and (telling or bool(mine)))
        ):
            rank = not always, not alike, perfect, abs(place[label] - place[first])
            yield rank, label, model, replace(directed, name=label, label=label)


def _confidence_links(found: Outputs, target: str, truth: Codes | None) -> Iterator[_Link]:
    """Numbers that could be the confidence in a label, whichever class that is."""
    place = {name: position for position, name in enumerate(found.table.kinds)}
    for model in (each for each in found.scores if each.score and found.answers):
        column, values = str(model.score), found.values(model)[:, 0]
        values = values[~np.isnan(values)]
        shares = values / 100 if values.max() > 1 else values
        high = len(values) >= _FEWEST_ROWS and shares.min() >= 1 / len(found.classes) - _ROUNDING
        named = column_names.says(column, column_names.CONFIDENCE)
        # An age, too, may run from 50 to 100, but it is no higher where a label is right.
        scaled = (
            values.max() <= 1
            or named
            or column_names.says(column, column_names.PERCENT | column_names.SCORE)
        )
        if not (in_unit_range(shares) and (high or named)):
            continue
        for label, answers in found.answers.items():
            if not scaled and (
                truth is None
                or separation(answers.codes == truth, found.values(model)[:, 0]) < RELATED
            ):
                continue
            mine, theirs = _stems(found, target, label, column)
            rank = (
                2,  # after every link of the other kind
                not (mine and mine == theirs),
                not column_names.says(label, column_names.OUTPUT),
                truth is not None and kappa(answers.codes, truth) < RELATED,
                abs(place[column] - place[label] - 0.75),  # it mostly stands just after its label
            )
            yield rank, label, model, ModelColumns(label, label, confidence=column)


def group_outputs(found: Outputs, target: str, truth: Codes | None = None) -> list[ModelColumns]:
    """The models, in the order of their columns. A label joins the scores that it follows from."""
    links = [*_score_links(found, target, truth), *_confidence_links(found, target, truth)]
    labels, scores, models = list(found.answers), list(found.scores), []
    for _, label, model, joined in sorted(links, key=lambda link: link[0]):
        if label in labels and model in scores:
            labels.remove(label)
            scores.remove(model)
            models.append(joined)
    models += [*scores, *(ModelColumns(label, label) for label in labels)]
    place = {name: position for position, name in enumerate(found.table.kinds)}
    return sorted(models, key=lambda model: min(place[name] for name in model.columns))


def _flags(found: Outputs, truth: Codes) -> Iterator[tuple[str, str]]:
    """Columns that say whether another is right. Of two such, the model agrees with the truth."""

    def cells(flag: str, label: str, rows: slice) -> Codes:
        """How often each mark stands beside a wrong answer (first row) and a right one."""
        marks, said = found.answers[flag].codes[rows], found.answers[label].codes[rows]
        known, width = (marks >= 0) & (said >= 0) & (truth[rows] >= 0), len(found.classes) + 1
        places = (marks + width * (said == truth[rows]))[known]
        return np.bincount(places, minlength=2 * width).reshape(2, width)

    for flag, label in permutations(found.answers, 2):
        if np.count_nonzero(cells(flag, label, slice(50))) > 2:
            continue
        table = cells(flag, label, slice(None))
        one_each = np.count_nonzero(table) == np.count_nonzero(table.sum(axis=0)) == 2
        if one_each and table.any(axis=1).all() and table.sum() >= _FEWEST_ROWS:
            flag_rank, label_rank = (
                (
                    column_names.says(name, column_names.FLAG),
                    -kappa(found.answers[name].codes, truth),
                )
                for name in (flag, label)
            )
            if flag_rank > label_rank:
                yield flag, "says whether a prediction is right"


def _copies(
    found: Outputs, models: Sequence[ModelColumns], target: str, truth: Codes
) -> Iterator[tuple[str, str]]:
    """Labels that a tool has written twice, under names made from the truth's."""
    joined = [found.answers[m.label].codes for m in models if m.label and len(m.columns) > 1]
    for label in (model.label for model in models if model.label and len(model.columns) == 1):
        codes, derived = found.answers[label].codes, column_names.mentions(label, target)
        if np.array_equal(codes, truth):
            if (derived or column_names.mentions(target, label)) and not column_names.says(
                label, column_names.OUTPUT
            ):
                yield label, "repeats the truth"
        elif derived and any(np.array_equal(codes, other) for other in joined):
            yield label, "repeats another column"


def _derived_numbers(
    found: Outputs, models: Sequence[ModelColumns], target: str, truth: Codes
) -> Iterator[tuple[str, str]]:
    """Another model's scores on a new scale, its confidence, or its residuals."""
    if len(truth) < _FEWEST_ROWS or len(found.classes) > 2:
        return
    rows = np.linspace(0, len(truth) - 1, min(len(truth), 200)).astype(np.intp)
    scored = [model for model in models if model.score_columns][:_MOST_COMPARED]
    tops = [found.table.frame[model.score_columns[0]].to_numpy()[rows] for model in scored]
    for (model, values), (source, scores) in permutations(zip(scored, tops, strict=True), 2):
        name, shares, rescaled = model.columns[0], in_unit_range(scores), not in_unit_range(values)
        if len(model.columns) > 1:
            continue
        misses = [np.abs((truth[rows] == code) - scores) for code in (0, 1)]
        if rescaled and (
            same_order(values, scores)
            if len(source.columns) > 1
            else np.allclose(expit(values), scores, atol=0.011, equal_nan=True)
        ):
            yield name, "holds another column's scores on a different scale"
        elif shares and np.allclose(values, np.maximum(scores, 1 - scores), atol=0.011):
            if not same_order(values, scores):
                yield name, "holds the confidence that another column gives"
        elif shares and rescaled and any(same_order(np.abs(values), each) for each in misses):
            yield name, "holds another column's residuals"


def _strength(found: Outputs, model: ModelColumns, truth: Codes) -> float:
    if model.label:
        return kappa(found.answers[model.label].codes, truth)
    return abs(separation(truth == 0, found.values(model)[:, 0]))


def _inputs(
    found: Outputs, models: Sequence[ModelColumns], target: str, truth: Codes
) -> Iterator[tuple[str, str]]:
    """Many tools write their predictions beside the inputs, which are no models."""
    place = {name: position for position, name in enumerate(found.table.kinds)}

    def is_marker(model: ModelColumns) -> bool:
        return model.label is None and not in_unit_range(found.values(model))

    def is_export(model: ModelColumns) -> bool:
        if len(model.columns) > 1:
            return bool(model.confidence or model.scores) and not (
                len(model.scores) == 1 and not in_unit_range(found.values(model))
            )
        return column_names.mentions(model.name, target) and column_names.says(
            model.name, column_names.OUTPUT
        )

    def is_named(model: ModelColumns) -> bool:
        rival = column_names.says(model.name, {"marker", "biomarker"})
        # Numbers called x1 or v2 are inputs as often as not.
        stand_in = column_names.is_model_like(model.name) and not (
            is_marker(model) or model.name in scored
        )
        return (
            rival
            or stand_in
            or column_names.says(model.name, column_names.OUTPUT | column_names.LEARNER)
        )

    exported, scored = any(map(is_export, models)), column_names.scored_columns(found.table.kinds)
    single = [m for m in models if len(m.columns) == 1 and not m.scores and not is_named(m)]
    plain = [model for model in single if column_names.says(model.name, column_names.INPUT)]
    worded = any(each.values for each in found.unused.values())
    predictions = [
        m for m in models if column_names.says(m.name, column_names.PREDICTION) and not is_marker(m)
    ]

    def is_prediction(model: ModelColumns) -> bool:
        if model.label:
            telling = len(model.columns) == 1 and _strength(found, model, truth) >= 0.4
            return is_named(model) or (telling and model not in plain)
        # A probability is often compared with markers, so there must be more to show inputs.
        return is_named(model) and not is_marker(model) and bool(worded or plain)

    def is_input(model: ModelColumns) -> bool:
        if is_marker(model) or model in plain or (predictions and not model.label):
            return True
        # Tools add their predictions after the table that they were given.
        before = any(place[model.name] < place[target] < place[m.columns[0]] for m in predictions)
        among_inputs = before or (exported and (worded or any(map(is_marker, single))))
        return among_inputs and _strength(found, model, truth) < 0.4

    if exported or predictions or any(map(is_prediction, models)):
        inputs = [m for m in models if m in single and (m.name in scored or is_input(m))]
        yield from ((model.columns[0], AN_INPUT.reason) for model in inputs)


def propose_models(
    found: Outputs, target: str, truth: Codes, stated: Sequence[str]
) -> list[ModelColumns]:
    """The models among the outputs. `found.unused` gains the reason for each other column."""
    found.unused |= {name: Unused(why) for name, why in _flags(found, truth) if name not in stated}
    found.answers = {n: answers for n, answers in found.answers.items() if n not in found.unused}
    models = group_outputs(found, target, truth)
    for rule in (_copies, _derived_numbers, _inputs):
        reasons = {n: why for n, why in rule(found, models, target, truth) if n not in stated}
        found.unused |= {name: Unused(reason) for name, reason in reasons.items()}
        models = [model for model in models if model.columns[0] not in reasons]
    if len(found.classes) > 2:
        found.unused |= {m.score: too_few_scores(found.classes) for m in models if m.score}
        models = [model for model in models if not model.score]
    return models


def too_few_scores(classes: Sequence[str]) -> Unused:
    """Why one column of scores is no model of three or more classes."""
    return Unused(
        f"holds scores, and with {len(classes)} classes a model needs a column for each class"
    )
