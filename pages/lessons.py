"""The lessons and the calculator, which share one entry of the menu."""

import streamlit as st

from pages._shared import ui
from pages._shared.menu import LEARN, PAGES
from pages._shared.shell import frame

frame.enter()

st.title("Lessons")
ui.say("Short lessons with sliders, and a calculator for your own numbers. None needs an upload.")
for entry in PAGES.values():
    if entry.section == LEARN:
        ui.link(entry.stem, f"**{entry.title}** · {entry.purpose}")
