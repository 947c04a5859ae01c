"""The answer in words, then the leaderboard."""

from pages._shared.results import header, sections
from pages._shared.shell import frame

frame.enter()
sections.draw("summary", header.begin("Summary"))
