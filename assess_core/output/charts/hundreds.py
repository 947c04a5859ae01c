"""A hundred cases as a hundred dots."""

from collections.abc import Sequence

import numpy as np

from assess_core.findings.details.in_practice import Hundred
from assess_core.output.charts.kinds import ACCENT, WARNING, Axis, Look, Plot, Series, wrapped

_SIDE, _STEP = 10, 13  # dots in a row, and from one square to the next
_PIXELS, _LINE = 13, 1.45  # from dot to dot, and the height of a line of text in dots
_GOOD, _BAD = Look(ACCENT, size=9), Look(WARNING, size=7, hollow=True)


def _title(hundred: Hundred) -> str:
    return wrapped(f"100 {hundred.cases}", 18)


def _square(hundred: Hundred, left: int) -> list[Series]:
    rows, columns = np.divmod(np.arange(_SIDE**2), _SIDE)
    x, good, middle = left + columns, hundred.whole, [left + (_SIDE - 1) / 2]
    counts = f"● {good} {hundred.good}\n○ {_SIDE**2 - good} {hundred.bad}"
    return [
        Series(x[:good], rows[:good], _GOOD, style="points"),
        Series(x[good:], rows[good:], _BAD, style="points"),
        Series(middle, [-0.8], style="labels", labels=[_title(hundred)]),
        Series(middle, [_SIDE - 0.2], style="labels", labels=[counts], label_side="bottom"),
    ]


def hundreds_chart(hundreds: Sequence[Hundred]) -> Plot:
    marks = [mark for n, each in enumerate(hundreds) for mark in _square(each, n * _STEP)]
    right = (len(hundreds) - 1) * _STEP + _SIDE
    lines = max(len(_title(each).splitlines()) for each in hundreds)
    top, bottom = -1 - _LINE * (lines - 1), _SIDE + 2.6  # the margin above holds one line
    x, y = Axis(limits=(-1, right), ticks=()), Axis(limits=(bottom, top), ticks=())
    return Plot(x, y, marks, round(38 + _PIXELS * (bottom - top)), legend="none", square=True)
