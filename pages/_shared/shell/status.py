"""What the top of every page says of the visit: its run, and any trouble."""

import streamlit as st

from assess_core.storage.settings import FullError
from pages._shared import ui
from pages._shared.menu import PAGES
from pages._shared.session import background, keeping
from pages._shared.session.visit import Visit


def _interruption(owner: Visit, stem: str, signature: object) -> None:
    ui.say(
        "Your run was interrupted when Assess stopped. Your files and settings are here.", "note"
    )
    label = "Start it again" if signature else f"Start it again from {PAGES[stem].title}"
    if st.button(label, type="primary"):
        background.wait_for_warm_up()
        from pages._shared.controls import runs, workspace

        owner.interrupted = None
        if signature and signature == workspace.signature(owner):
            with ui.showing_errors():
                runs.start_experiment()
        else:
            ui.go_to(stem)
    st.button(
        "Dismiss", "dismiss interruption", on_click=setattr, args=(owner, "interrupted", None)
    )


def _trouble(owner: Visit) -> object:
    """A warning that was dismissed comes back with the next file or result that is not kept."""
    return str(owner.unsaved), owner.refused


def _unsaved(owner: Visit, stem: str) -> None:
    if isinstance(owner.unsaved, FullError):
        ui.say(
            f"{owner.unsaved} What you have just done is not kept, and ends when Assess stops. "
            "Nothing was deleted. To make room, delete older work, a result or a file.",
            "warning",
        )
        if stem != "start":
            ui.link("start", "Choose work to delete")
        if owner.browser.is_owner:
            st.button(
                "Keep it anyway",
                on_click=keeping.try_again,
                args=(owner,),
                kwargs={"past_cap": True},
            )
    else:
        ui.say(
            f"{owner.unsaved} You can go on, but what you do now is lost when Assess stops. "
            "Download a study from the Share page to keep a result.",
            "warning",
        )
    st.button("Try again", on_click=keeping.try_again, args=(owner,))
    st.button(
        "Dismiss", "dismiss unsaved", on_click=st.session_state.update,
        kwargs={"told_unsaved": _trouble(owner)},
    )  # fmt: skip


def show(owner: Visit, stem: str) -> None:
    def row() -> st.delta_generator.DeltaGenerator:
        return st.container(horizontal=True, vertical_alignment="center")

    with st.container():  # always there, so that the page below is not drawn anew when a run ends
        background.progress(owner, stem)
        if owner.message:
            with row():
                ui.say(owner.message, "error")
                st.button("Dismiss", on_click=setattr, args=(owner, "message", ""))
        if owner.notice:
            with row():
                ui.say(owner.notice, "note")
                st.button("Dismiss", "dismiss notice", on_click=setattr, args=(owner, "notice", ""))
        if owner.interrupted:
            with row():
                _interruption(owner, *owner.interrupted)
        if not owner.unsaved:
            st.session_state.pop("told_unsaved", None)
        elif _trouble(owner) != st.session_state.get("told_unsaved"):
            with row():
                _unsaved(owner, stem)
    if owner.news:
        st.toast(owner.news)
        owner.news = ""
