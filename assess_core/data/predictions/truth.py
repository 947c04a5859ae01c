"""Which column of finished predictions holds the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assess_core.data import column_names
from assess_core.data.checks.probe import RELATED, kappa, separation
from assess_core.data.column_names import CLASS_OR_TRUTH, TRUTH, name_words, plainly_called
from assess_core.data.labels import conventional_positive, label_key, yes_and_no
from assess_core.data.predictions.grouping import group_outputs
from assess_core.data.predictions.outputs import Outputs, find_outputs, in_unit_range, total_of
from assess_core.data.reading.columns import text_of, with_rows
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import Codes, Table
from assess_core.data.targets import Labels, as_classes
from assess_core.errors import AssessError, Choice

_TRUTH_WORDS = ("true", "truth", "actual", "gold", "observed", "expected", "reference")
_LOOSE_NAMES = ("observed", "obs", "reference", "expected")
_EITHER_NAMES = ("answer", "response", "output")  # as often the truth as a prediction
_MOST_ROWS, _MOST_COLUMNS, _MOST_CANDIDATES = 3000, 200, 40
_FEW_CLASSES = 12
_CHANCE = 0.15  # a strength below this is no prediction at all


@dataclass(frozen=True)
class _TruthCandidate:
    name: str
    evidence: tuple[int, ...]  # for its being the truth, the strongest first
    strength: float  # how closely another column predicts it
    hints: tuple[bool, ...]  # weak evidence, used only to break ties
    credible: bool  # by its name, by words that no input would have, or by calibration


def sample_of(table: Table, columns: Sequence[str]) -> Table:
    """Enough rows and columns to find the roles. Predictions are at either end of the inputs."""
    half = _MOST_COLUMNS // 2
    columns = list(dict.fromkeys([*columns[:half], *columns[-half:]]))
    size = len(table.frame)
    rows = np.sort(np.random.default_rng(0).choice(size, min(size, _MOST_ROWS), replace=False))
    kinds = {name: table.kinds[name] for name in columns}
    written = {name: text for name, text in table.written.items() if name in kinds}
    return with_rows(replace(table, frame=table.frame[columns], kinds=kinds, written=written), rows)


def _is_calibrated(found: Outputs, own: Codes) -> bool:
    """Whether some probabilities are roughly calibrated to these classes.

    A model follows its strongest input more closely than the truth, but not in that way.
    """
    for model in (m for m in found.scores if len(m.scores) > 1 and m not in found.by_position):
        values, events = found.values(model), own[:, None] == np.arange(len(found.classes))
        known = (own >= 0) & ~np.isnan(values).any(axis=1)
        if not (known.any() and total_of(values) == 1 and model.scores.keys() == {*found.classes}):
            continue
        shares = values[known]
        events = events[known][:, [found.classes.index(label) for label in model.scores]]
        centred = shares - shares.mean(axis=0)
        slope = np.sum(centred * events) / max(np.sum(centred**2), 1e-12)
        if 0.5 <= slope <= 1.5 and np.abs((events - shares).mean(axis=0)).max() <= 0.15:
            return True
    return False


def _weigh(found: Outputs, name: str, labels: Labels, joined: dict[str, bool]) -> _TruthCandidate:
    """`joined` has the labels that belong with scores, and whether they follow from them."""
    peers = [other for other in found.answers if other != name]
    own = found.answers[name].codes if name in found.answers else labels.codes
    # Where some column is known to be a prediction, the truth is what that one predicts.
    witnesses = [other for other in peers if joined.get(other)] or peers
    strengths = [kappa(found.answers[other].codes, own) for other in witnesses]
    scores = [found.values(model)[:, 0] for model in found.scores]
    scores = [each for each in scores if in_unit_range(each)] or ([] if peers else scores)
    strengths += [abs(separation(own == 0, each)) for each in scores[:20]]
    strength = max(strengths, default=0.0)
    # A prediction may be named like a class column too.
    named = plainly_called([name], CLASS_OR_TRUTH) is not None and not (peers and name in joined)
    either = plainly_called([name], _EITHER_NAMES) is not None
    predictions = [
        other for other in peers if other in joined or column_names.says(other, column_names.ANSWER)
    ]
    families = any(len(m.scores) > 1 and m not in found.by_position for m in found.scores)
    said = {
        code
        for other in peers
        for code in np.flatnonzero(np.bincount(found.answers[other].codes + 1)[1:])
    }
    calibrated = _is_calibrated(found, own)
    distinctive = found.table.kinds[name] == "category" and not yes_and_no(labels.names)
    return _TruthCandidate(
        name,
        (
            named or families or strength >= RELATED,
            not (peers and joined.get(name)),
            named or either or not column_names.says(name, column_names.OUTPUT | column_names.FLAG),
            name not in joined and any(column_names.mentions(other, name) for other in predictions),
            -CLASS_OR_TRUTH.index("".join(name_words(name))) if named else -len(CLASS_OR_TRUTH),
            calibrated,
        ),
        strength,
        (name not in joined, not either, bool((own >= 0).all()), len(labels.names) < len(said) + 2),
        named or calibrated or distinctive,
    )


def _is_measurement(table: Table, name: str, labels: Labels) -> bool:
    """Whether a column has many numbers, which no other column repeats."""
    if table.kinds[name] != "number" or len(labels.names) <= _FEW_CLASSES:
        return False
    numbers = table.frame.select_dtypes("number").head(200)
    return bool((numbers.eq(numbers[name], axis=0).mean() >= RELATED).sum() < 2)


def _candidates(table: Table, free: Sequence[str], roles: PredictionRoles) -> list[_TruthCandidate]:
    by_classes: dict[tuple[str, ...], dict[str, Labels]] = {}
    possible = [
        (name, labels)
        for name in table.kinds
        if name in free and (labels := as_classes(table, name))
    ]
    possible = [each for each in possible if not _is_measurement(table, *each)]
    for name, labels in possible[: _MOST_CANDIDATES // 2] + possible[-_MOST_CANDIDATES // 2 :]:
        by_classes.setdefault(labels.names, {})[name] = labels
    candidates = []
    for classes, members in by_classes.items():
        found = find_outputs(table, list(table.kinds), classes, roles)
        models = group_outputs(found, "")
        joined = {m.label: bool(m.scores) for m in models if m.label and len(m.columns) > 1}
        # The truth follows from residuals, but a prediction's name is made from it.
        joined = {
            n: v for n, v in joined.items() if not any(column_names.mentions(o, n) for o in joined)
        }
        # A copy of a prediction is a prediction too.
        for label in [label for label, follows in joined.items() if follows]:
            codes = found.answers[label].codes
            twins = [n for n, each in found.answers.items() if np.array_equal(each.codes, codes)]
            joined |= dict.fromkeys(twins, True)
        candidates += [_weigh(found, name, labels, joined) for name, labels in members.items()]
    return candidates


def named_truth(table: Table, free: Sequence[str]) -> str | None:
    """The column of classes whose name says that it is the truth."""
    for name in TRUTH:
        column = plainly_called(free, [name])
        if column and (as_classes(sample_of(table, [column]), column) or as_classes(table, column)):
            return column
    worded = [name for name in free if column_names.says(name, _TRUTH_WORDS)]
    worded = [
        name
        for name in worded
        if not column_names.says(name, column_names.SCORE | column_names.FLAG)
    ]
    worded = [name for name in worded if as_classes(table, name)]
    return worded[0] if len(worded) == 1 else None


def rival_truths(table: Table, truth: str, free: Sequence[str]) -> list[str]:
    """Other columns of its classes whose names could as well mean the truth.

    A "reference" may be a model to beat, and beside what is "expected", "actual" is an output.
    """
    loose = plainly_called([truth], _LOOSE_NAMES)
    names = (*TRUTH, *CLASS_OR_TRUTH) if loose else [n for n in TRUTH if n not in _LOOSE_NAMES]
    names = [*names, "expected"] if column_names.says(truth, {"actual"}) else names
    own = text_of(table, truth).str.lower()

    def rivals(name: str) -> bool:
        theirs = text_of(table, name).str.lower()
        return theirs.dropna().isin(own).mean() > 0.9 and not theirs.equals(own)

    return [n for n in free if n != truth and plainly_called([n], names) and rivals(n)]


def answered_class(table: Table) -> str | None:
    """A column named like a class, whose own words two or more others mostly repeat."""
    name = plainly_called(list(table.kinds), CLASS_OR_TRUTH)
    labels = as_classes(table, name) if name and table.kinds[name] == "category" else None
    # Inputs, too, are often yes or no.
    if labels is None or conventional_positive(labels.names):
        return None
    answers = find_outputs(table, list(table.kinds), labels.names, PredictionRoles()).answers
    agreeing = [
        other for other, each in answers.items() if kappa(each.codes, labels.codes) >= RELATED
    ]
    return name if len({*agreeing} - {name}) >= 2 else None


def _among_inputs(table: Table, candidates: list[_TruthCandidate], last: str) -> list[str]:
    """The truth among rows that were scored here. They need not have one."""
    said = {*map(label_key, text_of(table, "predicted").dropna().unique())}
    candidates = [
        each
        for each in sorted(candidates, key=lambda each: each.evidence, reverse=True)
        if said & {*map(label_key, text_of(table, each.name).dropna().unique())}
    ]
    if sure := [e.name for e in candidates if e.credible and e.evidence == candidates[0].evidence]:
        return [last] if last in sure else sure
    raise AssessError(
        "No column is clearly the true class of these predictions. Add the true classes to the "
        "file, or name their column if it has one.",
        setting="target",
        choices=[truth_choice(each.name) for each in candidates[:5]],
    )


def truth_choice(name: str) -> Choice:
    return Choice("This is the truth", {"target": name}, name)


def propose_truth(
    table: Table, columns: Sequence[str], free: Sequence[str], roles: PredictionRoles
) -> list[str]:
    """Of the `free` columns, judged beside all `columns`, the truth; several if they tie."""
    if named := named_truth(table, free):
        return [named]
    candidates = _candidates(sample_of(table, columns), free, roles)
    if (scored := column_names.scored_columns(table.kinds))[1:]:
        return _among_inputs(
            table, [each for each in candidates if each.name in scored], scored[-1]
        )
    if not candidates:
        return [column_names.called_truth(free) or free[-1]]
    first = max(candidates, key=lambda each: each.evidence)
    called = [each for each in candidates if plainly_called([each.name], CLASS_OR_TRUTH)]
    # A better name does not outweigh that nothing predicts it, while something predicts another.
    predicted = [each.name for each in called if each.strength >= RELATED]
    if predicted and first in called and first.strength < _CHANCE:
        return [*predicted, first.name]
    level = [each for each in candidates if each.evidence == first.evidence]
    strongest = max(each.strength for each in level)
    level = [each for each in level if each.strength > strongest - RELATED]
    chosen = max(level, key=lambda each: (each.hints, free.index(each.name))).name
    # It makes no difference which of two copies is taken.
    rivals = [each.name for each in level if not table.frame[each.name].equals(table.frame[chosen])]
    return [chosen, *rivals]
