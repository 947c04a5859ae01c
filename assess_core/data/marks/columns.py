"""Which columns hold the marks that are compared."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from assess_core.data import column_names
from assess_core.data.column_names import is_saved_index, name_words
from assess_core.data.marks import names
from assess_core.data.marks.roles import MarkRoles
from assess_core.data.marks.values import MarkColumn, read_marks, stated_words
from assess_core.data.phrases import agree, listing, quote
from assess_core.data.reading.columns import text_of
from assess_core.data.table import Codes, Table
from assess_core.errors import AssessError, Choice, Notice

Columns = dict[str, MarkColumn]
_MOST_CHOICES = 4
_RUNNING = 8  # so many lines that count up by one hold no marks
_LEEWAY = 1.5  # by which one model's highest mark may pass the others'


def _stated(table: Table, wanted: Sequence[str], roles: MarkRoles) -> Columns:
    found = {}
    for name in wanted:
        if (column := read_marks(table, name, stated_words(roles.words), insist=True)) is None:
            cells = text_of(table, name).dropna().unique()[:3]
            holds = f"holds {listing(cells)}, which are no marks" if len(cells) else "is empty"
            raise AssessError(
                f"The column {quote(name)} {holds}. Choose another, or say which number each word "
                "stands for.",
                setting="words" if len(cells) else "models",
            )
        found[name] = column
    return found


def _numbers_lines(values: np.ndarray) -> bool:
    """Whether they count up by one, or would from 0 or 1 if they were sorted."""
    runs = [values[:_RUNNING], np.sort(values) if values.min() in (0, 1) else values]
    return len(values) >= _RUNNING and any((np.diff(each) == 1).all() for each in runs)


def readable(table: Table, free: Sequence[str], roles: MarkRoles) -> Columns:
    """The columns whose cells could be marks. A running number is none."""
    words, found = stated_words(roles.words), {}
    for name in (n for n in free if not is_saved_index(n, table.kinds)):
        column = read_marks(table, name, words)
        if column and not _numbers_lines(column.values):
            found[name] = column
    return found


def candidates(columns: Columns) -> Columns:
    """Where a name leaves it open, a column is a model's if it is marked as the others are.

    Costs are marks only where nothing else is.
    """
    found = {name: each for name, each in columns.items() if not names.describes_items(name)}
    plain = {name: each for name, each in found.items() if not names.may_describe_items(name)}
    if not plain:
        return {n: each for n, each in found.items() if names.cost_rank(n) is None} or found
    scales = {each.scale for each in plain.values()} - {"numbers"}
    owners = [set(), *map(names.model_words, plain)]  # the cost of one of these is no rival
    return {
        name: each
        for name, each in found.items()
        if name in plain or (each.scale in scales and names.model_words(name) not in owners)
    }


def _truth(table: Table, free: Sequence[str], found: Columns, chosen: list[str]) -> str | None:
    """Answers such as yes and no would pass for marks, and a model would gain by saying yes."""
    truth = column_names.called_truth(free)
    if truth is None or list(found) == [truth]:
        return None
    classes = set(text_of(table, truth).dropna().str.casefold())
    others = [n for n in chosen if n != truth and not column_names.says(n, column_names.FLAG)]
    answers = [n for n in others if names.mark_rank(n) is None or truth in found]
    if any(text_of(table, n).dropna().str.casefold().isin(classes).mean() > 0.8 for n in answers):
        also = [Choice("It is a model too", {"models": list(found)})] if truth in found else []
        raise AssessError(
            f"{quote(truth)} seems to hold true classes, and the other columns answers to hold "
            "against it. If so, they are predictions made elsewhere (assess predictions). Are "
            "they marks all the same?",
            choices=[Choice("The others are marks", {"exclude": [truth]}), *also],
        )
    return truth


def _of_one_measure(found: Columns, *, stacked: bool) -> tuple[list[str], list[list[str]]]:
    """The columns of the clearest measure, such as "a_correct" and "b_correct", and the others."""
    measures = defaultdict(list)
    for name in sorted(found, key=lambda name: len(name_words(name)) * stacked):
        if (rank := names.mark_rank(name)) is not None:
            measures[rank, name if stacked else ""].append(name)
    ordered = [measures[key] for key in sorted(measures, key=lambda key: key[0])]
    whole = [each for each in ordered if stacked or len(each) > 1]
    if not (stacked or whole or any(column_names.says(name, names.RIVALS) for name in found)):
        # One model, measured in several ways.
        whole = [each for each in ordered if not names.model_words(each[0])]
    if not whole:
        return list(found), []
    return whole[0], whole[1:] + [[n] for n in found if stacked and names.mark_rank(n) is None]


def _within(found: Columns, rivals: Sequence[MarkColumn]) -> list[str]:
    """The columns whose marks keep to the range that the rivals' scale allows."""
    low, high = min(e.known.min() for e in rivals), max(1, *(e.known.max() for e in rivals))

    def fits(column: MarkColumn) -> bool:
        least = min(low, 1 if column.scale == "pass or fail" else 0)
        return bool(least <= column.known.min() and column.known.max() <= _LEEWAY * high)

    return [name for name, each in found.items() if fits(each)]


def _on_one_scale(found: Columns) -> list[str]:
    """Those on the commonest scale, and any whose marks lie within theirs."""
    times = Counter(each.scale for each in found.values())
    options = [
        _within(found, [each for each in found.values() if each.scale == scale])
        for scale in times
        if times[scale] == max(times.values())
    ]
    if options[1:] and len(max(options, key=len)) < len(found):
        raise AssessError(
            f"{listing(found, most=6)} do not seem to be on one scale. Which are the marks?",
            choices=[
                *(Choice("These", {"models": each}, listing(each, most=3)) for each in options),
                Choice("All of them", {"models": list(found)}),
            ],
        )
    return max(options, key=len)


def _telling_apart(found: Columns, items: Codes) -> Columns:
    """Without a "correct_answer" or the like, which is the same for every model."""
    first = np.unique(items, return_index=True)[1][items]
    return {
        name: each
        for name, each in found.items()
        if not names.model_words(name) or (np.abs(each.values - each.values[first]) > 0).any()
    } or found


def _none_found(table: Table, free: Sequence[str], found: Columns) -> None:
    """A column that is named as marks but cannot be read must not give way to the costs."""
    called = [n for n in free if names.mark_rank(n) is not None and table.kinds[n] == "category"]
    if not found or (called and all(names.cost_rank(name) is not None for name in found)):
        raise AssessError(
            "No column holds marks: right or wrong, grades, or numbers. If the table has answers "
            "beside a truth, they are predictions made elsewhere (assess predictions). Or say "
            "which number each word stands for.",
            setting="words",
        )


def mark_columns(
    table: Table, free: Sequence[str], roles: MarkRoles, items: Codes | None = None
) -> tuple[Columns, list[Notice]]:
    """`items` gives each line's item where the models are stacked, and one column has the marks."""
    stacked = items is not None
    if wanted := roles.models or (roles.lower if stacked else ()):
        return _stated(table, wanted, roles), []
    columns = readable(table, free, roles) | (lower := _stated(table, roles.lower, roles))
    found = candidates(columns) | lower
    found = {name: found[name] for name in free if name in found}
    _none_found(table, free, found)
    rivals = _telling_apart(found, items) if items is not None and len(found) > 1 else found
    truth = _truth(table, free, found, _of_one_measure(rivals, stacked=stacked)[0])
    rivals = {name: each for name, each in rivals.items() if name != truth} or rivals
    chosen, others = _of_one_measure(rivals, stacked=stacked)
    if stacked and chosen[1:]:
        raise AssessError(
            f"Which column holds the marks? {listing(chosen, most=6)} could each be it.",
            choices=[Choice("This one", {"models": [name]}, name) for name in chosen[:5]],
        )
    kept = {*_on_one_scale({name: found[name] for name in chosen}), *lower}
    marks = {name: each for name, each in found.items() if name in kept}
    # A column that was passed over for its name alone is mentioned if it looks like the marks.
    alike = [] if stacked else _within(columns, list(marks.values()))
    alike = [name for name in alike if name in marks or names.cost_rank(name) is None]
    notices = []
    if rest := [name for name in columns if name not in marks and name in (*found, *alike)]:
        text = (
            f"The marks are those of {listing(marks, most=4)}. {listing(rest, most=4)} "
            f"{agree(len(rest), 'is', 'are')} taken to measure something else."
        )
        choices = [Choice("Judge by", {"models": e}, listing(e, most=2)) for e in others]
        choices = choices[:_MOST_CHOICES] or [
            Choice("Compare them all", {"models": [*marks, *rest]})
        ]
        notices.append(Notice(text, "other_measures", tuple(rest), choices=tuple(choices)))
    return marks, notices
