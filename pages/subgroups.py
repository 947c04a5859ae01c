"""Whom the models work for, and the rows on which they differ or all fail."""

from collections.abc import Callable

import pandas as pd

from assess_core.data.reading.columns import lookup
from assess_core.findings.details import listed_rows
from assess_core.findings.findings import Findings
from assess_core.findings.subgroups.subgroup import columns_of
from assess_core.output.sections.section import View
from assess_core.output.writers.table_files import FORMATS, Export
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header, sections
from pages._shared.shell import frame

frame.enter()
page = header.begin("Subgroups and rows", metric="look", one_data_set=True)
findings = page.found


def subgroups_tab() -> None:
    if not (columns := columns_of(findings.result)):
        ui.say(
            "This result holds no table, so it has no subgroups. If the data were left out, run "
            "again to see this.",
            "note",
        )
        return
    # A saved question may spell a column otherwise, or name one that this result lacks.
    asked = header.question()
    shown = widgets.scratch(asked)
    shown["by"] = [lookup(name, columns) or name for name in findings.question.by]
    chosen = widgets.several(
        "Subgroups by",
        columns,
        shown,
        "by",
        then=lambda names: asked.change(by=names),
        placeholder="Choose a column",
        help="Any column of your table, an input or not. Numbers and dates are cut into bands.",
        width=480,
    )
    if not chosen:
        ui.say(
            "A good overall score can hide a group for which the model fails. "
            "Choose a column, such as a site, an age or a topic, to see the scores and verdicts "
            "for each of its values."
        )
        return
    sections.draw("subgroups", page)


def download(key: str, make: Callable[[], pd.DataFrame]) -> None:
    header.download(
        f"Download these {findings.unit}s",
        lambda: FORMATS[".csv"].content([Export(key, key, make)]),
        f"-{key}.csv",
        key=f"download {key}",
    )


def rows_tab() -> None:
    def differing(view: View) -> None:
        pair = view.pair
        download("differences", lambda: listed_rows.rows_that_differ(findings, pair.a, pair.b))

    def all_wrong(_: View) -> None:
        download("all-wrong", lambda: listed_rows.rows_all_get_wrong(findings))

    if page.is_of(Findings) and (obstacle := listed_rows.obstacle(findings)):
        ui.say(obstacle, "note")
        return
    below = {"differing": differing, "all_wrong": all_wrong}
    sections.draw(
        "subgroups/rows", page, below=below | {"differing_items": differing, "all_fail": all_wrong}
    )


tabs = {"subgroups": "By subgroup", "rows": f"{findings.unit.title()} by {findings.unit}"}
{"subgroups": subgroups_tab, "rows": rows_tab}[
    widgets.switch("View", tabs, sections.choices(), "closer_look")
]()
