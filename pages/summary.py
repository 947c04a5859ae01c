"""The answer in words, then the leaderboard."""

from assess_core.findings.findings import Findings
from pages._shared import results, sections, shell, ui

shell.enter()
view = sections.draw("summary", results.begin("Summary"))
if view.is_of(Findings):
    ui.onward("contingency", "to see which mistakes are made")
else:
    ui.onward("verdicts", "to compare every pair")
