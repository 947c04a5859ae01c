"""Putting things on a page. Users' text goes through here, never through Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

import streamlit as st

from assess_core.errors import AssessError, Notice
from assess_core.server.addresses import is_loopback
from pages._shared.menu import PAGES

if TYPE_CHECKING:
    import pandas as pd

    from assess_core.output.charts.kinds import ChartData
    from assess_core.output.sections.blocks import Tone

PageTone = Literal["error", "question", "projected", "projected-code"]
_STACKED_COLUMNS = range(4, 41)  # fewer fit a phone, and more are a grid to scroll in
# Plotly answers a touch by selecting what it last hovered over, and keeps the page from scrolling.
# A touch that it never sees becomes the browser's usual move and click of a mouse.
_TAPS = """<script>
window.assessTaps ??= (event) => event.target.closest(".nsewdrag") && event.stopPropagation();
window.addEventListener("touchstart", window.assessTaps, true);
</script>"""


def say(text: str, tone: "Tone | PageTone" = "plain") -> None:
    """A paragraph of literal text."""
    role = ' role="alert"' if tone in ("error", "question") else ""
    st.html(f'<p class="assess-text assess-{tone}"{role}>{escape(text)}</p>')


def notices(found: Iterable[Notice]) -> None:
    for notice in found:
        say(notice.text, "warning" if notice.serious else "note")


@contextmanager
def showing_errors() -> Iterator[None]:
    """Show an error that the user can fix, in place of the rest of the block."""
    try:
        yield
    except AssessError as error:
        say(str(error), "error")


def every(seconds: float, stem: str, draw: Callable[[], None]) -> None:
    """Draw part of this page again and again, without running the rest."""
    address, query = st.context.url, st.query_params.to_dict()

    @st.fragment(run_every=seconds)
    def tick() -> None:
        # A tick names the page that the browser had when it was sent. Streamlit takes a late one
        # for a move back to that page, and clears the screen without drawing either.
        if st.context.url != address:
            st.switch_page(PAGES[stem].path, query_params=query)
        draw()

    tick()


def confirm(title: str, text: str, label: str, action: Callable[[], None]) -> None:
    """Ask before doing something that undoes the user's work. The shell shows the question."""
    st.session_state.confirmation = title, text, label, action
    st.rerun()


def pending_confirmation() -> None:
    if "confirmation" not in st.session_state:
        return
    title, text, label, action = st.session_state.confirmation

    def close() -> None:
        st.session_state.pop("confirmation", None)

    @st.dialog(title, on_dismiss=close)
    def ask() -> None:
        say(text)
        with st.container(horizontal=True):
            kept, agreed = st.button("Keep my work", type="primary"), st.button(label)
        if kept or agreed:
            close()
            if agreed:
                action()
            st.rerun()

    ask()


def chart(data: "ChartData", alt: str, **options: Any) -> Any:
    """`alt` says what the chart shows, for a screen reader, and keeps it steady across reruns."""
    from assess_core.output.charts.plotly_renderer import CONFIG, figure

    if "on_select" in options:
        with st.container(key=f"unseen-taps {alt}"):
            st.html(_TAPS, unsafe_allow_javascript=True)
    place: Any = st
    if width := getattr(data, "least_width", 0):
        place = st.container(key=f"sideways-{width}-{alt}")
        place.html(f'<style>[class*="st-key-sideways-{width}-"] {{ --least: {width}px }}</style>')
    return place.plotly_chart(figure(data), config=CONFIG, alt=alt, key=f"chart {alt}", **options)


def clicked_cells(alt: str) -> list[tuple[int, int]]:
    """The row and column of each cell that is selected in this heat map."""
    points = st.session_state[f"chart {alt}"].selection.points
    return [tuple(point["customdata"]) for point in points]


def table(frame: "pd.DataFrame", **options: Any) -> None:
    st.dataframe(frame, hide_index=True, placeholder="", **options)


def clicked_row(frame: "pd.DataFrame", key: str) -> int | None:
    """A short grid. Gives the place of the row in which a cell is selected."""
    picking: dict[str, Any] = {"on_select": "rerun", "selection_mode": "single-cell", "key": key}
    table(frame, height=min(283, 38 + 35 * len(frame)), **picking)
    return next((row for row, _ in st.session_state[key]["selection"]["cells"]), None)


def _cell(text: object) -> str:
    """An interval is not broken across lines."""
    return re.sub(
        r"\(?−?\d[\d.,]{0,20}%? to −?\d[\d.,]{0,20}%?\)?", r"<span>\g<0></span>", escape(str(text))
    )


def text_table(frame: "pd.DataFrame") -> None:
    """A table of words and formatted numbers, which wraps to fit. A long one scrolls.

    On a phone, each row of a wide table is shown as a list, with the columns' names beside it.
    """
    names = [escape(str(name)) for name in frame.columns]
    stacked = len(names) in _STACKED_COLUMNS
    head = "".join(f'<th scope="col">{name}</th>' for name in names)
    tags = [f'<td data-name="{name}">' if stacked else "<td>" for name in names]
    rows = (
        "".join(f"{tag}{_cell(cell)}</td>" for tag, cell in zip(tags, row, strict=True))
        for row in frame.to_numpy()
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    classes = "assess-table assess-stacked" if stacked else "assess-table"
    st.html(
        f'<div class="{classes}" tabindex="0"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def board(heading: str, rows: Iterable[tuple[bool, Sequence[str]]]) -> None:
    """A ranking in large type. Each row says whether it is marked, and has its cells."""

    def line(marked: bool, cells: Sequence[str]) -> str:
        spans = "".join(f"<span>{escape(cell)}</span>" for cell in cells)
        return f'<li class="first">{spans}</li>' if marked else f"<li>{spans}</li>"

    lines = "".join(line(*row) for row in rows)
    st.html(f'<div class="assess-board"><p>{escape(heading)}</p><ol>{lines}</ol></div>')


def link(stem: str, label: str = "", **options: Any) -> None:
    page = PAGES[stem]
    st.page_link(page.path, label=label or page.title, icon=f":material/{page.icon}:", **options)


def go_to(stem: str) -> None:
    st.switch_page(PAGES[stem].path)


def reach() -> str:
    """The address in the browser decides, since a proxy can pass on a server on loopback."""
    host = urlsplit(st.context.url or "").hostname or "localhost"
    if not is_loopback(host):
        return f"Anyone who has the address and can reach {host} can open it."
    alone = f"The address starts with {host}, so it opens on this computer alone."
    if is_loopback(st.get_option("server.address") or ""):
        return f"{alone} For others to open it, start Assess with --classroom."
    return f"{alone} For others, put this computer's name or network address in its place."
