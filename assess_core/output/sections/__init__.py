"""Everything that a result says, as one list. The pages, the report and the command draw it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

from assess_core.cache import cached_property
from assess_core.errors import AssessError
from assess_core.output.charts.kinds import ChartData
from assess_core.output.sections import (
    applied,
    checklist,
    cohorts,
    curves,
    decisions,
    drivers,
    equation,
    marks,
    methods,
    mistakes,
    notes,
    rows,
    scores,
    subgroups,
    summary,
    training,
    verdicts,
)
from assess_core.output.sections.blocks import Block, Chart, Text, remark_of
from assess_core.output.sections.section import DOWNLOADS, REPORT, Medium, Section, View
from assess_core.output.study.contents import Keep
from assess_core.output.study.privacy import without_data, without_unused
from assess_core.output.study.study import Study
from assess_core.output.tables.table import Export, ResultTable, stacked

_TOPICS = (
    drivers.HELPS,
    summary.TOPIC,
    notes.CONTEXT,
    scores.TOPIC,
    cohorts.VALIDATION,
    cohorts.TOPIC,
    marks.COSTS,
    verdicts.TOPIC,
    mistakes.TOPIC,
    subgroups.TOPIC,
    scores.INTERVALS,
    curves.TOPIC,
    decisions.TOPIC,
    decisions.CALIBRATION,
    decisions.BENEFITS,
    drivers.TOPIC,
    equation.TOPIC,
    applied.TOPIC,
    training.TOPIC,
    notes.TOPIC,
    methods.TOPIC,
    checklist.TOPIC,
    rows.LISTED,
    marks.ITEMS,
    rows.TOPIC,
    marks.EVERY_ITEM,
)
# These list the truth row by row, or against scores that a model's maker knows.
_TELL_THE_KEY = (
    curves.TOPIC,
    decisions.TOPIC,
    decisions.CALIBRATION,
    decisions.BENEFITS,
    rows.LISTED,
    rows.TOPIC,
)
_KEY_CHAPTERS = {topic.title for topic in _TELL_THE_KEY}
_MOST_IN_BRIEF = 3  # of more learners or pairs, the command's short text tells of the best alone
SECTIONS = [section for topic in _TOPICS for section in topic.sections]
# The order of a workbook's sheets. Tables that are not named here come after them.
_FIRST_TABLES = (
    *("scores", "verdicts", "ranks", "contingency", "splits"),
    *("training", "tuning", "thresholds", "notices", "predictions"),
)


@dataclass(frozen=True)
class Part:
    """A section, with the learner or pair that it is about if it is repeated."""

    section: Section
    view: View
    subject: str = ""
    earlier: "Part | None" = None  # the same section, about the learner or pair before

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(self.section.blocks_for(self.view))

    @cached_property
    def _said(self) -> frozenset[str]:
        """The notes and captions of this part and of those before it."""
        said = frozenset(map(remark_of, self._blocks))
        return said | self.earlier._said if self.earlier else said

    @property
    def blocks(self) -> list[Block]:
        """A note or a caption that fits several learners is given with the first."""
        said = self.earlier._said - {""} if self.earlier else frozenset()
        return [
            replace(block, caption="") if isinstance(block, Chart) and repeats else block
            for block in self._blocks
            if not (repeats := remark_of(block) in said) or isinstance(block, Chart)
        ]

    def titled(self, title: str) -> str:
        return f"{title}: {self.subject}" if title and self.subject else title


def _repeated(run: Sequence[Section], view: View) -> Iterator[Part]:
    """Sections that are repeated for the same things, with all that is said of each together."""
    each, found = run[0].each, view.found
    assert each is not None
    labels = each.options(found)
    values = list(labels)
    if view.medium is REPORT or view.brief:
        most = each.most_in_report
        if view.brief and len(values) > _MOST_IN_BRIEF:
            most = 1
        values = sorted(values, key=partial(each.rank, found))[:most]
    parts, latest = [], dict[str, Part]()
    for value in values:
        about = view.choosing(**{each.name: value})
        for section in (section for section in run if section.when(about)):
            latest[section.key] = Part(section, about, labels[value], latest.get(section.key))
            parts.append(latest[section.key])
    yield from parts
    if parts and len(values) < len(labels):
        shown, word = len({part.subject for part in parts}), view.word_for(each.name)
        cut = Text(f"“{run[0].chapter}” shows {shown} of the {len(labels):,} {word}s.", "small")
        yield Part(replace(run[0], heading="", blocks=lambda *_: [cut]), view)


def parts_of(study: Study, medium: Medium, **chosen: object) -> Iterator[Part]:
    """All that applies to a study, for a medium in which the reader chooses nothing."""
    view = View(study, medium, chosen)
    hidden = _KEY_CHAPTERS if study.hides_key else ()
    suited = (each for each in SECTIONS if each.suits(view) and each.chapter not in hidden)
    for each, run in groupby(suited, lambda section: section.each):
        if each:
            yield from _repeated(list(run), view)
        else:
            yield from (Part(section, view) for section in run if section.when(view))


def charts_of(study: Study) -> dict[str, Chart]:
    """Every chart that can be downloaded, by its full title."""
    return {
        part.titled(block.title): block
        for part in parts_of(study, DOWNLOADS)
        for block in part.blocks
        if isinstance(block, Chart)
    }


def figures_of(
    study: Study, keys: Sequence[str] = (), *, with_data: bool = False
) -> dict[str, ChartData]:
    """Those that are named, or else all that have a name. One of a learner is of the best."""
    offered: dict[str, Chart] = {}
    study = study if with_data else without_data(study)
    for part in parts_of(study, REPORT):
        for block in part.blocks:
            if isinstance(block, Chart) and block.key:
                offered.setdefault(block.key, block)
    keys = keys or list(offered) or ["forest"]
    if absent := [key for key in keys if key not in offered]:
        choice = f" Choose from: {', '.join(offered)}." * bool(offered)
        choice += " Curves give away the answer key, so they need the data." * study.hides_key
        text = f"This result has no figure “{absent[0]}”.{choice}"
        raise AssessError(text, setting="only_figures")
    return {key: offered[key].draw() for key in keys}


def table_keys() -> list[str]:
    declared = (section.export.key for section in SECTIONS if section.export)
    return list(dict.fromkeys([*_FIRST_TABLES, *declared]))


def data_table_keys() -> set[str]:
    """Those of the tables that list cells of the data."""
    return {each.export.key for each in SECTIONS if each.export and each.export.lists_data}


def _without_cells(study: Study) -> View:
    """Subgroups that were asked for keep their names, since a table of them needs those."""
    chosen = {"breakdown": study.breakdown} if study.breakdown else {}
    return View(without_data(study), DOWNLOADS, chosen)


def _export(parts: Sequence[Part], shared: Callable[[], View]) -> Export:
    """`parts` are of one section. `shared` makes the view of what may go out, which can be slow."""
    section, declared = parts[0].section, parts[0].section.export
    assert declared is not None

    def table_of(part: Part) -> ResultTable:
        blocks = section.blocks_for(shared().choosing(**part.view.chosen))
        return next(each for each in blocks if isinstance(each, ResultTable))

    def table() -> ResultTable:
        return stacked(list(map(table_of, parts))) if section.each else table_of(parts[0])

    size = declared.size(shared() if declared.lists_data else parts[0].view)
    return Export(
        declared.key, declared.title, table, *size, parts[0].view.found.question.confidence
    )


def exports_of(
    study: Study, keys: Sequence[str] = (), *, with_data: bool = False, keep: Keep = ()
) -> list[Export]:
    """The tables that are named, or else all; those that list the data only if they are wanted.

    Those hold the columns that the result uses, and those to `keep`. Without the data, no other
    table quotes a cell or gives a marker's values.
    """
    parts: dict[str, list[Part]] = {}
    for part in parts_of(study, DOWNLOADS):
        if part.section.export:
            parts.setdefault(part.section.export.key, []).append(part)
    offered = [key for key in table_keys() if key in parts]
    for key in keys:
        if key not in offered:
            raise AssessError(
                f"This result has no table “{key}”. Choose from: {', '.join(offered)}.",
                setting="only_tables",
            )
    private = data_table_keys()
    if study.result.recipe.has_key:
        private |= {key for key, own in parts.items() if own[0].section.chapter in _KEY_CHAPTERS}
    with_cells = cache(lambda: View(without_unused(study, keep), DOWNLOADS))
    without_cells = cache(partial(_without_cells, study))

    def goes_unasked(key: str) -> object:
        declared = parts[key][0].section.export
        rest = declared and declared.without_cells
        return with_data or key not in private or (rest and rest(without_cells()))

    return [
        _export(parts[key], with_cells if with_data or key in private & {*keys} else without_cells)
        for key in dict.fromkeys(keys) or filter(goes_unasked, offered)
    ]
