"""A class that occurs once, and may be a typing slip for a common one."""

import re
from collections.abc import Callable

from assess_core.data.labels import label_key, yes_or_no
from assess_core.data.phrases import agree, count, join, quote
from assess_core.data.roles import PredictionRoles, Roles
from assess_core.data.table import Table
from assess_core.data.targets import Labels
from assess_core.errors import Choice, Notice

_COMMON = 5  # rows
_SHORTEST_WORD = 4  # "cat" and "car" are as likely to be two words


def _words(label: str) -> list[str]:
    """With the digits and signs between them. A capital starts a word, as in "typeA"."""
    return re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|.", label)


def _one_letter_apart(a: str, b: str) -> bool:
    """One is added, lost or changed, or two have changed places."""
    while a and a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    return a != b and (a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:])


def _is_slip(label: str, common: str) -> bool:
    """Whether that letter is inside a word, and does not mark a place in a series or a scale."""
    ours, theirs = _words(label), _words(common)
    if len(ours) != len(theirs):
        return False
    unlike = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.casefold() != b.casefold()]
    if len(unlike) != 1:
        return False
    typed, meant = (word.casefold() for word in unlike[0])
    # The first letter seldom slips, and often makes another word, such as "atypical".
    if typed[0] != meant[0] or not (typed + meant).isalpha():
        return False
    if yes_or_no(meant) is not None:
        return len(meant) > 1 and len(typed + meant) > 4 and typed != "not"
    abbreviation = unlike[0][1].isupper() and len(meant) <= _SHORTEST_WORD
    lettered = typed[:-1] == meant[:-1] and abs(ord(typed[-1]) - ord(meant[-1])) == 1
    numeral = re.fullmatch("[ivx]+", meant)
    is_word = len(meant) >= _SHORTEST_WORD and meant.islower()  # of a script that has letters
    return is_word and not (abbreviation or lettered or numeral)


def typing_slips(
    table: Table,
    labels: Labels,
    roles: Roles | PredictionRoles,
    known: Callable[[str], bool] = lambda _: False,
) -> list[Notice]:
    """Correct them: one more class changes every averaged score, and a wrong guess only one row.

    `known` says whether the rest of the table shows a label to be a class.
    """
    name, sizes = str(roles.target), dict(zip(labels.names, labels.sizes().tolist(), strict=True))
    stated = {*map(label_key, roles.class_labels)}
    single = [
        label for label, size in sizes.items() if size == 1 and label_key(label) not in stated
    ]
    common = [label for label, size in sizes.items() if size >= _COMMON]
    slips = {}
    for label in () if name in table.declared_labels else single:
        near = [other for other in common if _one_letter_apart(label.casefold(), other.casefold())]
        # Two such neighbours make it one of a family of names.
        if len(near) == 1 and _is_slip(label, near[0]) and not known(label):
            slips[label] = near[0]
    # Where many classes occur once, one more is no surprise.
    if not slips or len(single) - len(slips) > len(common):
        return []
    size = len(slips)
    pairs = (
        f"{quote(label)} occurs once and is one letter from {quote(meant)} "
        f"({count(sizes[meant], 'row')})"
        for label, meant in slips.items()
    )
    done = agree(size, "it was corrected as a typing slip", "they were corrected as typing slips")
    text = f"In the column {quote(name)}, {join(pairs, most=5)}, so {done}."
    undo = Choice(agree(size, "It is a class", "They are classes"), {"class_labels": list(slips)})
    applied = {"same_labels": slips}
    return [Notice(text, "slip", (name,), values=tuple(slips), choices=(undo,), applied=applied)]
