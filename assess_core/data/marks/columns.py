"""Which columns hold the marks that are compared, and which their costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from assess_core.data import column_names
from assess_core.data.cells import lookup
from assess_core.data.checks.inputs import exclusion_reason
from assess_core.data.column_names import is_saved_index, name_words
from assess_core.data.marks import names
from assess_core.data.marks.roles import MarkRoles
from assess_core.data.marks.values import MarkColumn, read_marks, stated_words
from assess_core.data.phrases import agree, listing, quote
from assess_core.data.reading.columns import find_column, text_of
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice, Notice

Columns = dict[str, MarkColumn]
_MOST_CHOICES = 4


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


def candidates(table: Table, free: Sequence[str], roles: MarkRoles) -> Columns:
    """The columns that could hold marks. Costs are marks only where nothing else is."""
    words, found = stated_words(roles.words), {}
    for name in free:
        if names.describes_items(name) or is_saved_index(name, table.kinds):
            continue
        column = read_marks(table, name, words)
        counting = (
            column
            and table.kinds[name] == "number"
            and column.scale == "numbers"
            and names.mark_rank(name) is None
        )
        if column and not (
            counting and exclusion_reason(name, table.frame[name], "number") == "id"
        ):
            found[name] = column
    return {n: c for n, c in found.items() if names.cost_rank(n) is None} or found


def _check_no_truth(table: Table, free: Sequence[str], found: Columns) -> None:
    """Answers such as yes and no would pass for marks, and a model would gain by saying yes."""
    truth = column_names.plainly_called(free, (*column_names.TRUTH, *column_names.CLASS_OR_TRUTH))
    if truth is None or not (others := [name for name in found if name != truth]):
        return
    classes = set(text_of(table, truth).dropna().str.casefold())
    answers = [n for n in others if names.mark_rank(n) is None or truth in found]
    if any(text_of(table, n).dropna().str.casefold().isin(classes).mean() > 0.8 for n in answers):
        also = [Choice("It is a model too", {"models": list(found)})] if truth in found else []
        raise AssessError(
            f"{quote(truth)} seems to hold true classes, and the other columns answers to hold "
            "against it. If so, they are predictions made elsewhere (assess predictions). Are "
            "they marks all the same?",
            choices=[Choice("The others are marks", {"exclude": [truth]}), *also],
        )


def _of_one_measure(found: Columns, *, stacked: bool) -> tuple[list[str], list[list[str]]]:
    """The columns of the clearest measure, such as "a_correct" and "b_correct", and the others."""
    measures = defaultdict(list)
    for name in sorted(found, key=lambda name: len(name_words(name)) * stacked):
        if (rank := names.mark_rank(name)) is not None:
            measures[rank, name if stacked else ""].append(name)
    ordered = [measures[key] for key in sorted(measures, key=lambda key: key[0])]
    whole = [each for each in ordered if stacked or len(each) > 1]
    if not (stacked or whole) and (plain := [n for n in found if not names.model_words(n)]):
        whole = [
            each for each in ordered if each[0] in plain
        ]  # one model, measured in several ways
    if not whole:
        return list(found), []
    return whole[0], whole[1:] + [[n] for n in found if stacked and names.mark_rank(n) is None]


def _on_one_scale(found: Columns) -> list[str]:
    """Those on the commonest scale, and any whose marks lie within theirs."""
    ranges = {name: (each.known.min(), each.known.max()) for name, each in found.items()}
    scales = {name: each.scale for name, each in found.items()}

    def around(scale: str) -> list[str]:
        lows, highs = zip(*(ranges[n] for n in found if scales[n] == scale), strict=True)
        low, high = min(*lows, 1), max(*highs, 1)
        low = 0 if 0 < low < 1 else low
        return [n for n in found if low <= ranges[n][0] and ranges[n][1] <= high]

    (first, most), *rest = Counter(scales.values()).most_common()
    options = [around(scale) for scale, times in [(first, most), *rest] if times == most]
    if options[1:] and len(max(options, key=len)) < len(found):
        raise AssessError(
            f"{listing(found, most=6)} do not seem to be on one scale. Which are the marks?",
            choices=[
                *(Choice("These", {"models": each}, listing(each, most=3)) for each in options),
                Choice("All of them", {"models": list(found)}),
            ],
        )
    return max(options, key=len)


def mark_columns(
    table: Table, free: Sequence[str], roles: MarkRoles, *, stacked: bool
) -> tuple[Columns, list[Notice]]:
    """If the models are `stacked` one under another, one column holds all their marks."""
    if wanted := roles.models or (roles.lower if stacked else ()):
        return _stated(table, wanted, roles), []
    found = candidates(table, free, roles) | _stated(table, roles.lower, roles)
    found = {name: found[name] for name in free if name in found}
    if not found:
        raise AssessError(
            "No column holds marks: right or wrong, grades, or numbers. If the table has answers "
            "beside a truth, they are predictions made elsewhere (assess predictions). Or say "
            "which number each word stands for.",
            setting="words",
        )
    _check_no_truth(table, free, found)
    chosen, others = _of_one_measure(found, stacked=stacked)
    if stacked and chosen[1:]:
        raise AssessError(
            f"Which column holds the marks? {listing(chosen, most=6)} could each be it.",
            choices=[Choice("This one", {"models": [name]}, name) for name in chosen[:5]],
        )
    chosen = _on_one_scale({name: found[name] for name in chosen})
    notices = []
    if rest := [name for name in found if name not in chosen]:
        text = (
            f"The marks are those of {listing(chosen, most=4)}. {listing(rest, most=4)} "
            f"{agree(len(rest), 'measures', 'measure')} something else."
        )
        choices = [Choice("Judge by", {"models": e}, listing(e, most=2)) for e in others]
        choices = choices[:_MOST_CHOICES] or [Choice("Compare them all", {"models": list(found)})]
        notices.append(Notice(text, "other_measures", tuple(rest), choices=tuple(choices)))
    return {name: found[name] for name in chosen}, notices


def _paired(marks: Sequence[str], costs: Sequence[str]) -> dict[frozenset[str], list[str]]:
    """Each set of columns that holds a cost for every model, by the words that they share."""
    families: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for cost in costs:
        owners = [m for m in marks if names.model_words(m) <= set(name_words(cost))]
        if owner := max(owners, key=lambda m: len(names.model_words(m)), default=None):
            families[frozenset(name_words(cost)) - names.model_words(owner)][owner] = cost
    return {
        shared: [own[name] for name in marks]
        for shared, own in families.items()
        if len(own) == len(marks)
    }


def cost_columns(
    table: Table, free: Sequence[str], marks: Sequence[str], wanted: str | None
) -> tuple[str, tuple[str, ...]]:
    """What the cost is called, and its column for each column of marks. Money comes before time."""
    numbers = [name for name in free if table.kinds[name] == "number" and name not in marks]
    families: Mapping[str, Sequence[str]] = {name: [name] for name in numbers}
    if marks[1:]:
        families = {
            " ".join(word for word in name_words(own[0]) if word in shared): own
            for shared, own in _paired(marks, numbers).items()
        }
    if wanted:
        for title, own in families.items():
            if lookup(wanted, [title]) or lookup(wanted, own):
                return title, tuple(own)
        name = find_column(table, wanted, setting="cost")
        raise AssessError(
            f"The column {quote(name)} does not give a cost for each model. Choose a column of "
            "numbers, or give each model its own, named like “short_cost” for “short”.",
            setting="cost",
        )
    ranks = {title: rank for title in families if (rank := names.cost_rank(title)) in (0, 1)}
    title = min(ranks, key=lambda each: ranks[each] or 0, default="") if wanted is None else ""
    return title, tuple(families[title]) if title else ()
