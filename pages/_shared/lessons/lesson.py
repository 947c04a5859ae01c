"""The layout that every lesson shares: a question, controls beside a picture, then the formula."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from assess_core.lessons import textbook
from assess_core.working.steps import Step
from pages._shared import ui
from pages._shared.lessons import controls as lesson_controls
from pages._shared.lessons import drag
from pages._shared.lessons.drag import Scene
from pages._shared.results.working import show_steps

P = ParamSpec("P")
T = TypeVar("T")
Container = AbstractContextManager[Any]


@dataclass(frozen=True)
class Stage:
    """The parts of the page around a lesson's controls."""

    question: str
    above: Container
    pictures: Container

    def setting(self, text: str) -> None:
        """What is being simulated."""
        with self.above:
            ui.say(text, "small")

    def show(self, draw: Callable[..., Scene], widths: Sequence[int] = (), **sliders: Any) -> None:
        """Draw the scene from these sliders' values. It follows them as they are dragged.

        A slider that needs a new simulation is left out, and takes effect on its release.
        """

        def scene(**values: Any) -> Scene:
            answer, pictures = draw(**values)
            return answer.replace(" = ", "\u00a0=\u00a0"), pictures

        with self.pictures:
            answer, pictures = scene(**sliders)
            ui.say(answer, "answer")
            places = st.columns(list(widths) or len(pictures), gap="xsmall")
            for place, (alt, picture) in zip(places, pictures.items(), strict=True):
                with place:
                    ui.chart(picture, alt)
        drag.follow(self.question, scene, sliders)


def begin(
    question: str, views: Mapping[str, str], key: str = "view", *, shared: bool = False
) -> tuple[str, Container, Stage]:
    """The chosen part of the lesson, the place for its controls, and the place for its picture.

    With `shared`, the parts are views of one simulation, and its settings hold for them all.
    """
    st.html(Path(__file__).with_name("lesson.css"))
    with st.container(key="lesson-head"):
        st.title(question)
        view = lesson_controls.part(key, views, shared=shared)
    with st.container(key="lesson-stage"):
        above, controls, pictures = (
            st.container(key=f"lesson-{part}", gap="xsmall")
            for part in ("setting", "controls", "pictures")
        )
    return view, controls, Stage(question, above, pictures)


def show_methods(methods: Sequence[textbook.Method]) -> None:
    """Every test's p-value, then the recommended working beside the textbook's."""
    in_full = lesson_controls.toggle("exact", "Show exact p-values, not rounded")
    ui.text_table(textbook.table(methods, in_full=in_full))
    worked = [method for method in methods if method.steps]
    for place, method in zip(st.columns(len(worked), gap="large"), worked, strict=True):
        with place:
            st.markdown(f"#### {method.name}")
            if method.remark:
                ui.say(f"{method.remark.capitalize()}.", "small")
            show_steps(method.steps)


def explain(
    idea: str,
    steps: Iterable[Step],
    tries: Sequence[str],
    care: str = "",
    methods: Sequence[textbook.Method] = (),
) -> None:
    """`steps` lead up to the `methods`, where the lesson is about a test."""
    ui.say(idea)
    left, right = (st.container(), st.container()) if methods else st.columns([17, 10], gap="large")
    with left, st.container(key="lesson-working"):
        st.subheader("The formula, with these numbers")
        show_steps(steps)
        if methods:
            show_methods(methods)
    with right:
        st.subheader("Try this")
        st.markdown("\n".join(f"1. {each}" for each in tries))
        if care:
            st.subheader("Reading the slides")
            ui.say(care, "note")


def end() -> None:
    ui.say(f"The address of this page carries its settings. {ui.reach()}", "small")


def remembered(simulation: Callable[P, T], busy: str = "") -> Callable[P, T]:
    """A simulation whose results are kept for all visitors, since a class asks for the same."""
    return st.cache_resource(max_entries=32, show_spinner=busy or False)(simulation)
