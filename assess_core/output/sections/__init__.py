"""Everything that a result says, as one list. The pages, the report and the command draw it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

import pandas as pd

from assess_core.errors import AssessError
from assess_core.output.sections import (
    applied,
    benefits,
    context,
    curves,
    decisions,
    drivers,
    intervals,
    listed_rows,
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
from assess_core.output.sections.blocks import Block, Chart, TableBlock, Text
from assess_core.output.sections.section import DOWNLOADS, REPORT, Export, Medium, Section, View
from assess_core.output.study.contents import Keep
from assess_core.output.study.privacy import without_data, without_unused
from assess_core.output.study.study import Study

SECTIONS = [
    *drivers.HELPS.sections,
    *summary.TOPIC.sections,
    *context.TOPIC.sections,
    *scores.TOPIC.sections,
    *verdicts.TOPIC.sections,
    *mistakes.TOPIC.sections,
    *subgroups.TOPIC.sections,
    *intervals.TOPIC.sections,
    *curves.TOPIC.sections,
    *decisions.TOPIC.sections,
    *benefits.TOPIC.sections,
    *drivers.TOPIC.sections,
    *applied.TOPIC.sections,
    *training.TOPIC.sections,
    *notes.TOPIC.sections,
    *methods.TOPIC.sections,
    *listed_rows.TOPIC.sections,
    *rows.TOPIC.sections,
]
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

    @property
    def blocks(self) -> list[Block]:
        return list(self.section.blocks_for(self.view))

    def titled(self, title: str) -> str:
        return f"{title}: {self.subject}" if title and self.subject else title


def _repeated(run: Sequence[Section], view: View) -> Iterator[Part]:
    """Sections that are repeated for the same things, with all that is said of each together."""
    each, found = run[0].each, view.found
    assert each is not None
    labels = each.options(found)
    values = list(labels)
    if view.medium is REPORT:
        values = sorted(values, key=partial(each.rank, found))[: each.most_in_report]
    parts = [
        Part(section, about, labels[value])
        for value in values
        for about in [view.choosing(**{each.name: value})]
        for section in run
        if section.when(about)
    ]
    yield from parts
    if parts and len(values) < len(labels):
        every = f"{len(labels):,} {view.word_for(each.name)}s"
        cut = Text(f"Only {len(values)} of {every} are shown here.", "small")
        yield Part(replace(run[0], heading="", blocks=lambda *_: [cut]), view)


def parts_of(study: Study, medium: Medium, **chosen: object) -> Iterator[Part]:
    """All that applies to a study, for a medium in which the reader chooses nothing."""
    view = View(study, medium, chosen)
    suited = (section for section in SECTIONS if section.suits(view))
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


def _export(part: Part, shared: Callable[[], View]) -> Export:
    """`shared` makes the view of what may go out, which can be slow."""
    full = part.section.export
    assert full is not None

    def view() -> View:
        return shared().choosing(**part.view.chosen)

    def worded() -> pd.DataFrame:
        """The section's own table, if that holds the whole of it."""
        blocks = [] if part.subject else replace(part, view=view()).blocks
        whole = (each.make() for each in blocks if isinstance(each, TableBlock) and not each.long)
        table = next(whole, None)
        return full.make(view()) if table is None else table

    size = full.size(view() if full.lists_data else part.view)
    return Export(full.key, full.title, lambda: full.make(view()), worded, *size)


def exports_of(
    study: Study, keys: Sequence[str] = (), *, with_data: bool = False, keep: Keep = ()
) -> list[Export]:
    """The tables that are named, or else all; those that list the data only if they are wanted.

    Those hold the columns that the result uses, and those to `keep`. Without the data, no other
    table quotes a cell or gives a marker's values.
    """
    parts = {p.section.export.key: p for p in parts_of(study, DOWNLOADS) if p.section.export}
    offered = [key for key in table_keys() if key in parts]
    for key in keys:
        if key not in offered:
            raise AssessError(
                f"This result has no table “{key}”. Choose from: {', '.join(offered)}.",
                setting="only_tables",
            )
    private = data_table_keys()
    usual = [key for key in offered if with_data or key not in private]
    with_cells = cache(lambda: View(without_unused(study, keep), DOWNLOADS))
    without_cells = cache(partial(_without_cells, study))
    return [
        _export(parts[key], with_cells if with_data or key in private else without_cells)
        for key in dict.fromkeys(keys) or usual
    ]
