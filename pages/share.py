"""Sharing a result: as a report, a link, a study file, tables, charts or a script."""

from functools import partial
from time import sleep
from typing import Any

import streamlit as st

from assess_core.data.limits import MEGABYTE
from assess_core.output.files import file_stem
from assess_core.output.sections import charts_of, checklist, data_table_keys, exports_of
from assess_core.output.sections.methods import methods_text
from assess_core.output.sections.section import REPORT, View
from assess_core.output.study.answer_key import check_keyless
from assess_core.output.study.contents import Contents, has_values
from assess_core.output.study.privacy import outgoing
from assess_core.output.study.study import LONGEST_NOTES, LONGEST_TITLE, Study
from assess_core.output.writers.figures import IMAGE_FORMATS, image_bytes
from assess_core.output.writers.html import html_bytes
from assess_core.output.writers.report import Report
from assess_core.output.writers.report_files import word_bytes
from assess_core.output.writers.script import script_text
from assess_core.output.writers.table_files import FORMATS, overlong_cell
from assess_core.storage.links import Link, LinkStore
from assess_core.storage.studies import compact
from assess_core.storage.studies.file import SUFFIX, check_size, study_bytes
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header
from pages._shared.results.header import download
from pages._shared.results.sections import draw_block
from pages._shared.session import shared_study, visit
from pages._shared.shell import frame

frame.enter()
CATCH_UP_SECONDS = 0.5
REPORTS = {
    "html": (
        "Web page",
        "-report.html",
        "One file to send or print: the answer first, then the evidence. It opens in any browser, "
        "offline.",
    ),
    "brief": (
        "Word brief",
        "-brief.docx",
        "The answer and its caveats on one page, for a manager.",
    ),
    "paper": (
        "Word paper",
        "-paper.docx",
        "Methods, results, references and a supplement, with tables that you can edit.",
    ),
}


def latest_study() -> Study:
    """A download can start before the text typed just before it arrives, so wait for it."""
    sleep(CATCH_UP_SECONDS)
    return shared_study.study_of(entry)


def choice_for(name: str) -> dict[str, Any]:
    """What the report, the file or the link is to hold. Only the file starts with the data."""
    with_data = store.get(f"{name}_data", name == "file")
    return {"with_data": with_data, "keep": store.get(f"{name}_columns", []) if with_data else []}


def data_tick(label: str, name: str) -> bool:
    help_text = (
        "The data are the columns that the result uses, and any that you add. Without them there "
        "are no named categories or subgroups, and a measurement that serves as a score goes out "
        "as ranks. No verdict changes."
    )
    if study.result.recipe.has_key:
        label += ", with the answer key"
        help_text = "Without the answer key, the leaderboard and its verdicts are the same."
    ticked = choice_for(name)["with_data"]
    return has_values(study) and widgets.tick(
        label, store, f"{name}_data", ticked, help=help_text, wrap=True
    )


def more_columns(name: str) -> list[str]:
    """Of those that the result does not use, the ones that the user adds."""
    if not (unused := Contents.of(study, with_data=True).left_out):
        return []
    return widgets.several(
        "Add columns that are left out", unused, store, f"{name}_columns", placeholder="None",
        help="Such as an ID to find a row by, or a column for subgroups later on.",
    )  # fmt: skip


def rows_choice(name: str) -> list[str]:
    """For a report or a table that lists rows."""
    keep = more_columns(name)
    ui.say(Contents.of(study, with_data=True, keep=keep).of_columns, "small")
    return keep


def contents_choice(label: str, name: str) -> None:
    """What a study file or a link will hold: in a line, and in full behind it."""
    with_data, line = data_tick(label, name), st.container()
    if name == "link" and study.result.recipe.has_key and not with_data:
        ui.say("It opens the report, which holds totals and not the answer key.", "detail")
        return
    with st.expander(f"See or change what the {name} holds"):
        if with_data:
            more_columns(name)
        contents = Contents.of(study, **choice_for(name))
        for each in contents.details:
            ui.say(each, "small")
    with line:
        ui.say(contents.summary, "detail")


def report() -> None:
    def make() -> bytes:
        made = Report.of(latest_study(), **choice_for(name), one_page=kind == "brief")
        return html_bytes(made) if kind == "html" else word_bytes(made)

    st.subheader("A report")
    kind = widgets.switch("Kind", {k: each[0] for k, each in REPORTS.items()}, store, "report_kind")
    (_, ending, about), name = REPORTS[kind], "report" if kind == "html" else kind
    ui.say(about)
    label = "Name the subgroups and categories" if study.question.by else "Name the categories"
    if kind == "html" and data_tick(f"{label}, and show the first rows of the data", "report"):
        rows_choice("report")
    elif kind == "paper":
        named = data_tick(f"{label} (no rows are listed)", "paper")
        if named and not study.result.recipe.trained:  # then Table 1 has no inputs to describe
            more_columns("paper")
    download("Download the report", make, ending, type="primary")


def study_file() -> None:
    def make() -> bytes:
        return study_bytes(outgoing(latest_study(), **choice_for("file")))

    st.subheader("A study file")
    ui.say(
        "Keep the result. Open it from the Start page later, and ask new questions without "
        "running again."
    )
    contents_choice("Keep the data in the file", "file")
    with ui.showing_errors():
        check_size(study)
        if not choice_for("file")["with_data"]:
            check_keyless(study)
        download("Download the study", make, SUFFIX, mime="application/zip")


def one_link(links: LinkStore, link: Link) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        data = "with the data" if link.has_data else "without the data"
        ui.say(f"{link.title} · {link.made.day} {link.made:%b %Y, %H:%M} · {data}", "small")
        with st.popover("Delete", type="tertiary", key=f"ask {link.token}"):
            ui.say("The link will stop working for everyone.")
            if st.button("Delete the link", key=f"delete {link.token}"):
                with ui.showing_errors():
                    links.delete(link.token, owner.browser)
                    st.rerun()
    st.code(shared_study.address(link.token), language=None, wrap_lines=True)


def link_panel() -> None:
    st.subheader("A link")
    links, maker = LinkStore.from_settings(), owner.browser
    ui.say(
        f"Opens these results, read-only and with no password. {ui.reach()} For anyone "
        "else, send the report or the study file."
    )
    contents_choice("Let visitors see and download the data", "link")
    linked = study
    if (small := compact.without_scores(study)) and not widgets.tick(
        f"Include every class's scores (up to {compact.scores_mb(study):,.0f} MB)", store,
        "link_scores", help="Without them the link has the same verdicts and confusion matrices, "
        "but no ROC curves, cut-offs or metrics of probabilities.",
    ):  # fmt: skip
        linked = small
    if st.button("Make a link", icon=":material/link:"):
        with ui.showing_errors():
            links.add(outgoing(linked, **choice_for("link")), maker)
    for link in links.links_of(maker):
        one_link(links, link)
    st.caption(
        "A link works whenever Assess is running, until you delete it here. Your links use "
        f"{links.used(maker) / MEGABYTE:,.1f} of {links.room_mb(maker):,g} MB."
    )


def table_panel() -> None:
    every = exports_of(study, with_data=True, keep=True)
    with_data = has_values(study) and widgets.tick(
        "Let the tables hold cells of the data", store, "table_data",
        help="Without it, notes quote no cell, a measurement that serves as a score goes out as "
        "ranks, and a table of rows or categories goes out only if you choose it by name. "
        "Subgroups keep their names.",
    )  # fmt: skip
    titles = {"": "All tables", **{each.key: each.title for each in every}}
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        key = widgets.select("Table", titles, store, "table", width=260)
    keep = rows_choice("table") if (key in data_table_keys() if key else with_data) else []
    if (
        not with_data
        and (ranks := Contents.of(study, with_data=False).of_ranks)
        and key not in data_table_keys()
    ):
        ui.say(ranks, "small")
    with row:
        chosen = exports_of(study, [key] if key else [], with_data=with_data, keep=keep)
        formats = [FORMATS[suffix] for suffix in (".xlsx", ".csv" if key else ".zip", ".tex")]
        excel, overlong = formats[0], ""
        if key and excel.holds(chosen[0]):
            shown = study.result, study.question, study.scored, key, with_data, tuple(keep)
            overlong = owner.cache.get("overlong", shown, lambda: overlong_cell(chosen[0].frame()))
        for each in formats:
            refused = bool(key and not each.holds(chosen[0])) or bool(overlong and each is excel)
            make, ending = partial(each.content, chosen), f"-{key or 'tables'}{each.suffix}"
            download(each.title, make, ending, disabled=refused, mime="application/octet-stream")
    if overlong:
        ui.say(overlong, "small")
    for table in chosen:
        if small := [each.title for each in formats if not each.holds(table)]:
            st.caption(f"“{table.title}” is too large for {' or '.join(small)}. CSV holds it all.")


def chart_panel() -> None:
    shown = study
    if parts := getattr(study.findings, "parts", ()):
        names = dict(enumerate(["All together", *(part.evaluation.name for part in parts)]))
        if place := widgets.select("Data set", names, store, "data_set", width=260):
            shown = Study(parts[place - 1].evaluation, parts[place - 1].question)
    charts = charts_of(shown)
    if not charts:
        ui.say("This result has no chart.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = widgets.select("Chart", list(charts), store, "chart", width=380)
        image_format = widgets.switch("Format", IMAGE_FORMATS, store, "image_format")
        chart = charts[title].draw()
        make, ending = (
            partial(image_bytes, chart, image_format),
            f"-{file_stem(title)}.{image_format}",
        )
        download(f"Download as {IMAGE_FORMATS[image_format]}", make, ending)
    ui.say(
        "For print, also in grey. A PNG has 300 dpi; in SVG and PDF the text can be edited.",
        "small",
    )
    st.image(
        image_bytes(chart, "png"), width=520 if getattr(chart, "square", False) else 720, alt=title
    )


def methods_panel() -> None:
    st.code(methods_text(study), language=None, wrap_lines=True)
    if checklist.applies(view := View(study, REPORT)):
        with st.expander("What TRIPOD+AI asks for, and where the report answers it"):
            for block in checklist.checklist(study.findings, view):
                draw_block(block, {})


def script_panel() -> None:
    ui.say(
        "A short Python file that gives the same verdict and numbers. Keep any data file of yours "
        "beside it. Its first lines say how to run it."
    )
    text = script_text(study)
    download("Download the script", lambda: text, ".py", mime="text/x-python")
    st.code(text, wrap_lines=True)


def only_links() -> None:
    """Links outlive the results that they came from, and must still be there to delete."""
    links = LinkStore.from_settings()
    if mine := links.links_of(owner.browser):
        st.title("Share")
        ui.say("There are no results open to share. These are the links that you made earlier.")
        for link in mine:
            one_link(links, link)
        ui.link("start", "Go to the start")
        st.stop()


owner = visit.current()
if owner.current is None and owner.job is None:
    with ui.showing_errors():
        only_links()
header.begin("Share")
entry = header.entry()
store = entry.settings.setdefault("share", {})
if not owner.read_only:
    for_title, for_notes = st.columns(2)
    with for_title:
        usual = shared_study.study_of(entry).heading
        widgets.text("Title", store, "title", placeholder=usual, max_chars=LONGEST_TITLE)
    with for_notes:
        hint = "What should a reader know? Optional."
        options: dict[str, Any] = {
            "placeholder": hint,
            "max_chars": LONGEST_NOTES,
            "height": "content",
        }
        widgets.kept(st.text_area, "Notes", store, "notes", store.get("notes", ""), **options)
study = shared_study.study_of(entry)

for column, panel in zip(st.columns(2, border=True), (report, study_file), strict=True):
    with column:
        panel()
if not owner.read_only:
    with st.container(border=True), ui.showing_errors():
        link_panel()

st.subheader("For a paper or a slide")
PANELS = {
    "Tables": table_panel,
    "Charts": chart_panel,
    "Methods": methods_panel,
    "Script": script_panel,
}
with ui.showing_errors():
    PANELS[widgets.switch("Take", {name: name for name in PANELS}, store, "panel")]()
