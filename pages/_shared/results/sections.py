"""Drawing the sections that belong on a page, with the page's own controls among them."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import streamlit as st

from assess_core.output.sections import SECTIONS
from assess_core.output.sections.blocks import Block, Chart, Formulas, Text
from assess_core.output.sections.section import Each, Section, View
from assess_core.output.tables.table import MOST_ROWS_LISTED, ResultTable
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import undoing
from pages._shared.results.working import show_working
from pages._shared.session import visit

# It draws widgets, and may return the view that they ask for.
Control = Callable[[View], View | None]
Controls = Mapping[str, Control]  # by the key of the section that each stands beside


def choices() -> dict[str, Any]:
    """How the result on screen is being looked at: which learner, which tab."""
    entry = visit.current().current
    assert entry is not None
    return entry.settings.setdefault("view", {})


def pick(view: View, name: str, options: Any, best: Any = None) -> Any:
    """The learner or pair that a page looks at; the choice carries over between pages."""
    label, usual = view.word_for(name).title(), view.chosen.get(f"usual {name}", best)
    return widgets.select(label, options, choices(), name, usual, width=300)


def _opens_on(each: Each, view: View) -> Any:
    """The model that the user chose to use, or else the best learner or pair."""
    found, chosen = view.found, view.study.chosen_learner
    return min(each.options(found), key=lambda e: (e != chosen, each.rank(found, e)))


def draw_block(block: Block, chosen: Mapping[str, Any]) -> None:
    match block:
        case Text(_, "label"):
            pass
        case Text(text, "code"):
            st.code(text, language=None, wrap_lines=True)
        case Text(text, tone, offered) if offered:
            undoing.line(text, tone, offered)
        case Text(text, tone):
            ui.say(text, tone)
        case ResultTable(scrolls=True):
            rows = block.words(MOST_ROWS_LISTED, keep_types=True)
            ui.table(rows, height=min(283, 38 + 35 * len(rows)))
            if len(rows) < block.row_count:
                ui.say(f"The first {len(rows):,} of {block.row_count:,} rows are shown.", "small")
        case ResultTable():
            ui.text_table(block.words())
        case Formulas(working, label):
            show_working(working, label)
        case Chart(title, draw_figure, caption):
            on_click = chosen.get(f"click on {title}")
            clicks = {"on_select": on_click, "selection_mode": "points"} if on_click else {}
            ui.chart(draw_figure(), title, **clicks)
            if caption:
                ui.say(caption, "small")


def _holds(declared: bool | Callable[[View], bool], view: View) -> bool:
    return declared(view) if callable(declared) else declared


def _run(control: Control | None, view: View) -> View:
    return (control and control(view)) or view


def _section(section: Section, view: View, above: Control | None, below: Control | None) -> View:
    place: Any = nullcontext()
    if _holds(section.folded, view):
        place = st.expander(section.heading, key=f"fold {section.key}", on_change="rerun")
        if not place.open:
            return view
    elif section.heading:
        st.subheader(section.heading)
    with place, ui.showing_errors():
        view = _run(above, view)
        for block in section.blocks_for(view):
            draw_block(block, view.chosen)
        view = _run(below, view)
    return view


def draw(
    page: str, view: View, *, above: Controls | None = None, below: Controls | None = None
) -> View:
    """Returns the view with all that the reader chose on the way.

    The choice of learner or pair comes before the first section that needs it, and that section's
    `above` control stands in the same row.
    """
    waiting = dict(above or {})
    free_columns: list[Any] = []
    for section in (each for each in SECTIONS if each.page == page and each.suits(view)):
        if each := section.each:
            options = each.options(view.found)
            if options and each.name not in view.chosen:
                if each.heading:
                    st.subheader(each.heading)
                with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
                    picked = pick(view, each.name, options, _opens_on(each, view))
                    view = view.choosing(**{each.name: picked})
                    view = _run(waiting.pop(section.key, None), view)
            if view.chosen.get(each.name) not in options:
                continue
        if not section.when(view):
            continue
        halved = _holds(section.half_width, view)
        free_columns = (free_columns or list(st.columns(2, gap="large"))) if halved else []
        with free_columns.pop(0) if halved else nullcontext():
            view = _section(section, view, waiting.get(section.key), (below or {}).get(section.key))
    return view
