"""The menu, and the way from each page to the next."""

import subprocess
import sys

import pandas as pd

import assess_core as ac
from pages._shared.menu import HIDDEN, LEARN, PAGES
from tests.pages.visitor import ROOT, Visitor


def links(visitor):
    return {each.proto.label: each.proto.page for each in visitor.app.get("page_link")}


def way_from(visitor, stem):
    """The pages that a reader passes by following "Next" to its end."""
    onward = [page for label, page in links(visitor.open(stem)).items() if label.startswith("Next")]
    return [stem, *(way_from(visitor, onward[0]) if onward else [])]


def test_the_menu_is_short_and_every_page_has_an_entry():
    assert sum(entry.section not in (LEARN, HIDDEN) for entry in PAGES.values()) <= 17
    assert {path.stem for path in PAGES["start"].path.parent.glob("*.py")} == set(PAGES)


def test_one_page_lists_the_lessons_and_the_calculator():
    listed = set(links(Visitor("lessons")).values())
    assert listed == {"calculator", *(stem for stem in PAGES if stem.startswith("learn_"))}


def test_next_passes_every_result_page_in_the_order_of_the_menu():
    stems = list(PAGES)
    visitor = Visitor.showing(ac.evaluate("iris", learners=["lda", "stump"], scheme=ac.HoldOut()))
    assert way_from(visitor, "summary") == stems[stems.index("summary") : stems.index("share") + 1]


def test_next_skips_the_pages_that_a_table_of_scores_leaves_empty():
    scores = pd.DataFrame({"set": list("abcdef"), "x": [0.7, 0.8, 0.9] * 2, "y": [0.6, 0.75] * 3})
    visitor = Visitor("many").set("button_group", "Source", "table").upload(scores)
    assert way_from(visitor.click("Rank").finish(), "summary") == ["summary", "verdicts", "share"]


def test_the_start_page_of_a_new_visit_imports_nothing_heavy():
    """So it draws at once, and imports nothing that the warm-up thread is importing."""
    script = """
import sys
from streamlit.testing.v1 import AppTest
from pages._shared.session import background
background.warm_up = lambda: None
assert not AppTest.from_file(sys.argv[1], default_timeout=120).run().exception
print(*sorted({"pandas", "pyarrow", "scipy", "sklearn"} & sys.modules.keys()), end="")
"""
    command = [sys.executable, "-c", script, ROOT / "app.py"]
    assert subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout == b""
