"""The answer in words, then the leaderboard."""

from pages._shared import results, sections, shell

shell.enter()
sections.draw("summary", results.begin("Summary"))
