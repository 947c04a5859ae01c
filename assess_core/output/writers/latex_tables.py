"""Tables laid out for a paper. Widths are in em, so they hold at any size of type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from numbers import Real
from unicodedata import east_asian_width

from assess_core.cache import cached_property
from assess_core.findings import wording
from assess_core.output.tables.kinds import Measured
from assess_core.output.tables.table import TEXT, Column, Export
from assess_core.output.writers.latex_text import BREAK, DEFINITION, DIGIT_SPACE, DOT_SPACE, escaped

MOST_CELLS = 5000
_TEXT_WIDTH, _GAP = 38.5, 0.8  # the standard classes' line in \footnotesize; between columns
_NARROWEST_TEXT, _WIDEST_WORD = 6.5, 9.0  # a longer word may be broken
_PAGE_LINES, _TOP_LINES = 48, 8  # of a page's rows, and of the caption and titles above them
_HEADING_LINES, _ROW_GAP = 1.5, 0.3
_MOST_LINES, _MOST_LABELS = 2 * _PAGE_LINES, 4
_SMALL = rf"\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2}em}}"
# A longtable leaves a stray rule behind if its first rows do not fit on the page.
_NEED_LINES = r"\par\ifdim\dimexpr\pagegoal-\pagetotal\relax<%.0f\baselineskip\newpage\fi"

# In Computer Modern, rounded up. Any other sign counts as 0.8, or as 1 if it is East Asian.
_WIDTHS = {
    sign: width
    for signs, width in {
        BREAK: 0.0, f".,:;'!il{DOT_SPACE}": 0.28, " fjI-": 0.37, "()rst": 0.4,
        f"0123456789acegoz_/“”{DIGIT_SPACE}": 0.5, "bdhknpquvxyJS": 0.56, "m%": 0.84, "MW—…": 1.03,
    }.items()
    for sign in signs
}  # fmt: skip
_STARTS_AS_NUMBER = re.compile(r"([<>≤≥] )?[-+−]?\d")
_NUMBER = re.compile(r"(?:[<>≤≥] )?[+−]?[\d,]+(\.\d+|)%?")
_WITH_INTERVAL = re.compile(r"(\S+) \((\S+?)%? to (\S+?)%?\)")


def _width(text: str) -> float:
    def of_sign(sign: str) -> float:
        return _WIDTHS.get(sign, 1 if east_asian_width(sign) in "WF" else 0.8)

    return max(sum(map(of_sign, line)) for line in text.split("\n"))


def _breakable(text: str, width: float) -> str:
    """A word that is too wide may break after a sign such as `_`, or failing that anywhere."""

    def broken(word: re.Match[str]) -> str:
        if _width(word[0]) <= width:
            return word[0]
        parts = filter(None, re.split(r"(?<=[-_/.])", word[0]))
        return BREAK.join(part if _width(part) <= width else BREAK.join(part) for part in parts)

    return re.sub(r"[^ \n]+", broken, text)


def _height(text: str, width: float) -> int:
    """The lines that it takes."""
    lines = 0
    for line in _breakable(text, width).split("\n"):
        lines, used = lines + 1, 0.0
        for word in re.split(f"(?= )|{BREAK}", line):
            used += _width(word)
            if used > width + 1e-6:
                lines, used = lines + 1, _width(word.lstrip(" "))
    return lines


def _set(text: str, width: float) -> str:
    return r"\linebreak{}".join(map(escaped, _breakable(text, width).split("\n")))


@dataclass(frozen=True)
class _Printed:
    """A column in words. A line feed in a cell starts a new line."""

    title: str
    cells: list[str]
    numeric: bool = False
    width: float = 0

    @property
    def full_width(self) -> float:
        return max(map(_width, [self.title, *self.cells]))

    def narrowest(self) -> "_Printed":
        """Words wrap, and numbers do not."""
        words = (word for text in [self.title, *self.cells] for word in text.split())
        word = min(max(map(_width, words), default=1), _WIDEST_WORD)
        if self.numeric:
            whole = max(_width(cell) for cell in self.cells if _STARTS_AS_NUMBER.match(cell))
        else:
            whole = min(self.full_width, _NARROWEST_TEXT)
        return replace(self, width=max(word, whole))


def _words(column: Column) -> list[str]:
    return [" ".join(column.kind.words(cell).split()) for cell in column.cells]


def _printed(column: Column) -> _Printed:
    """Numbers line up at the decimal point, with an interval below and a unit in the title."""
    title, cells = " ".join(column.title.split()), _words(column)
    numbers = [cell for cell in cells if _STARTS_AS_NUMBER.match(cell)]
    is_text = column.kind is TEXT and not all(isinstance(cell, Real) for cell in column.cells)
    if is_text or not numbers:
        return _Printed(title, cells)
    unit = numbers[0].rpartition(" ")[2]
    if unit.isalpha() and all(cell.endswith(f" {unit}") for cell in numbers):
        title, cells = f"{title} ({unit})", [cell.removesuffix(f" {unit}") for cell in cells]
    cells = [_WITH_INTERVAL.sub(r"\1\n(\2, \3)", re.sub("^-", "−", cell)) for cell in cells]
    lines = [cell.partition("\n") for cell in cells]
    found = [_NUMBER.fullmatch(first) for first, _, _ in lines]
    longest = max((len(each[1]) for each in found if each), default=0)
    room = DOT_SPACE + DIGIT_SPACE * longest
    cells = [
        first + (room[len(number[1]) : longest] if number else "") + feed + below
        for (first, feed, below), number in zip(lines, found, strict=True)
    ]
    return _Printed(title, cells, numeric=True)


def _label_count(columns: Sequence[_Printed], headings: Sequence[str]) -> int:
    """The fewest columns from the left that tell the rows apart. An estimate is no label."""
    for count in range(1, min(len(columns), _MOST_LABELS)):
        rows = set(zip(headings, *(each.cells for each in columns[:count]), strict=True))
        if len(rows) == len(headings) or any("\n" in cell for cell in columns[count].cells):
            return count
    return min(len(columns), _MOST_LABELS)


def _spare(columns: Sequence[_Printed]) -> float:
    return _TEXT_WIDTH - sum(each.width for each in columns) - _GAP * (len(columns) - 1)


def _fitted(columns: Sequence[_Printed]) -> list[_Printed]:
    """Spare room goes to the cells that wrap, and then to the titles."""
    if (spare := _spare(columns)) < 0:
        scale = 1 + spare / sum(each.width for each in columns)
        return [replace(each, width=each.width * scale) for each in columns]
    for titled in (False, True):
        wishes = [(each if titled else replace(each, title="")).full_width for each in columns]
        wanted = [max(wish - each.width, 0) for each, wish in zip(columns, wishes, strict=True)]
        share = min(_spare(columns) / (sum(wanted) or 1), 1)
        columns = [
            replace(each, width=each.width + share * more)
            for each, more in zip(columns, wanted, strict=True)
        ]
    return list(columns)


def _line(cells: Sequence[str], columns: Sequence[_Printed]) -> str:
    return " & ".join(_set(cell, each.width) for cell, each in zip(cells, columns, strict=True))


@dataclass(frozen=True)
class _Piece:
    """The columns of a table that fit side by side."""

    columns: list[_Printed]
    headings: list[str]  # for each row, what it stands under

    @cached_property
    def _heights(self) -> list[float]:
        """Of each row, in lines. If any takes several, all are set apart."""
        each = ([_height(cell, column.width) for cell in column.cells] for column in self.columns)
        lines = list(map(max, zip(*each, strict=True)))
        apart = _ROW_GAP if max(lines, default=1) > 1 else 0
        return [count + apart for count in lines]

    @cached_property
    def blocks(self) -> list[list[int]]:
        """The rows that stay on one page, since they need the heading above them."""
        blocks: list[list[int]] = []
        for heading, run in groupby(range(len(self.headings)), self.headings.__getitem__):
            rows, room = list(run), _PAGE_LINES if heading else 0
            if self.lines([rows]) > room:  # two halves fill a page, each with the heading
                room //= 2
            blocks.append(rows[:1])
            for row in rows[1:]:
                if self.lines([[*blocks[-1], row]]) > room:
                    blocks.append([])
                blocks[-1].append(row)
        return blocks

    def lines(self, blocks: Sequence[list[int]]) -> float:
        heading = _HEADING_LINES if any(self.headings) else 0
        return sum(heading + sum(self._heights[row] for row in block) for block in blocks)

    @property
    def alignment(self) -> str:
        column = r">{{\ragged{}\arraybackslash}}p{{{:.2f}em}}".format
        # Rounding a width down would wrap its widest cell.
        each = (column("left" if c.numeric else "right", c.width + 0.01) for c in self.columns)
        return f"{{@{{}}{''.join(each)}@{{}}}}"

    @property
    def head(self) -> list[str]:
        titles = _line([each.title for each in self.columns], self.columns)
        return [r"\toprule", rf"{titles} \\", r"\midrule"]

    @property
    def body(self) -> Iterator[str]:
        width = _TEXT_WIDTH - _spare(self.columns)
        across = rf"\multicolumn{{{len(self.columns)}}}{{@{{}}p{{{width:.2f}em}}@{{}}}}"
        end = rf" \addlinespace[{_ROW_GAP}em]" if max(self._heights, default=1) > 1 else ""
        for block in self.blocks:
            if heading := self.headings[block[0]]:
                if block[0]:
                    yield r"\addlinespace"
                yield rf"{across}{{\raggedright\itshape {_set(heading, width)}}} \\*"
            for row in block:
                line = _line([each.cells[row] for each in self.columns], self.columns)
                yield rf"{line} \\{'' if row == block[-1] else '*'}{end}"


def _pieces(columns: Sequence[_Printed], headings: list[str]) -> list[_Piece]:
    """Each starts with the columns that identify the rows."""
    narrow, count = [each.narrowest() for each in columns], _label_count(columns, headings)
    pieces = [narrow[: count + 1]]
    for column in narrow[count + 1 :]:
        if _spare([*pieces[-1], column]) < 0:
            pieces.append(narrow[:count])
        pieces[-1].append(column)
    return [_Piece(_fitted(each), headings) for each in pieces]


def _laid_out(export: Export) -> tuple[str, list[_Piece]]:
    """The caption, and the pieces. What is said of a whole run of rows is said above them."""
    table = export.table()
    shown = [each for each in table.columns if each.shown]
    above = [
        [f"{each.title}: {word}" for word in _words(each)]
        for each in shown
        if each.constant or each.of_part
    ]
    said = [each[0] for each in above if len(set(each)) == 1]
    varying = [each for each in above if len(set(each)) > 1]
    headings = ["; ".join(each[row] for each in varying) for row in range(table.row_count)]
    own = [each for each in shown if not (each.constant or each.of_part)]
    columns = [each for each in map(_printed, own) if any(each.cells) or not headings]
    metrics = {c.metric for each in own for c in each.cells if isinstance(c, Measured)}
    named = " ".join([*said, *(each.title for each in columns)]).lower()
    if len(metrics) == 1 and (metric := metrics.pop()).noun.lower() not in named:
        said.append(f"Metric: {metric.title}")
    if any("\n" in cell for each in columns for cell in each.cells):
        level = f"{wording.level(export.confidence)} " if export.confidence else ""
        said.append(f"In parentheses: {level}intervals")
    return ". ".join([export.title, *said]) + ".", _pieces(columns, headings)


def _floating(piece: _Piece, caption: str) -> str:
    """It shrinks to fit a narrower line, as in a page of two columns."""
    return "\n".join(
        [
            r"\begin{table}[!htbp]",
            r"\centering",
            caption,
            rf"\smallskip{_SMALL}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{piece.alignment}",
            *piece.head,
            *piece.body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


def _running(pieces: Sequence[_Piece], caption: str, title: str) -> str:
    """Over pages and in pieces, all under one number."""
    continued = rf"\caption[]{{{title}, continued.}}"
    tables = (
        [
            _NEED_LINES % (_TOP_LINES + piece.lines(piece.blocks[:1])),
            rf"\begin{{longtable}}{piece.alignment}",
            *[rf"{continued if place else caption} \\", *piece.head, r"\endfirsthead"],
            *[rf"{continued} \\", *piece.head, r"\endhead", r"\bottomrule", r"\endfoot"],
            *piece.body,
            r"\end{longtable}",
        ]
        for place, piece in enumerate(pieces)
    )
    joined = "\n\\addtocounter{table}{-1}\n".join(map("\n".join, tables))
    return f"\\begingroup{_SMALL}\n{joined}\n\\endgroup"


def document(exports: Sequence[Export]) -> bytes:
    """The first table is given whatever its length, and the others if they are short."""
    parts, left_out, floats_wait = [], [], False
    for place, export in enumerate(exports):
        if export.rows * export.columns > MOST_CELLS:
            left_out.append(export.title)
            continue
        text, pieces = _laid_out(export)
        lines, title = sum(piece.lines(piece.blocks) for piece in pieces), escaped(export.title)
        caption = rf"\caption[{title}]{{{_set(text, _TEXT_WIDTH / 2)}}}\label{{tab:{export.key}}}"
        if place and lines + _TOP_LINES * (len(pieces) - 1) > _MOST_LINES:
            left_out.append(export.title)
        elif len(pieces) == 1 and lines <= _PAGE_LINES:
            parts.append(_floating(pieces[0], caption))
            floats_wait = True
        else:
            if floats_wait:  # they would come after it, or push it off its page
                parts.append(r"\clearpage")
            parts.append(_running(pieces, caption, title))
            floats_wait = False
    if left_out:
        names = wording.listed([f"“{title}”" for title in left_out])
        note = f"Too long to print here: {names}. The Excel and CSV exports have every row."
        parts.append(rf"\noindent {escaped(note)}")
    head = [r"% Needs \usepackage{array,booktabs,graphicx,longtable}"]
    if any(r"\assessletter" in part for part in parts):
        head.append(DEFINITION)
    return "\n\n".join([*head, *parts]).encode() + b"\n"
