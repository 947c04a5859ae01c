"""What the top of every page says of the visit: its run, any problem, and a shared study."""

from functools import partial

import streamlit as st

from assess_core.errors import AssessError
from assess_core.storage.settings import FullError
from pages._shared import ui
from pages._shared.menu import PAGES
from pages._shared.session import background, keeping, shared_study
from pages._shared.session.visit import Visit

# A browser redraws after a lost connection only if the page has a timer. Without that, its controls
# would belong to a server that is gone, and the first upload or choice would be dropped.
_IDLE = 24 * 3600
_WATCH_SECONDS = 5
_row = partial(st.container, horizontal=True, vertical_alignment="center")


def _progress(visit: Visit, stem: str) -> None:
    """Drawn on every page, with or without a run, so that a late tick always finds it."""
    job = visit.job

    def draw() -> None:
        if job is None:
            return
        if job.run.done:
            st.rerun()
        state = job.run.progress()
        with _row(border=True):
            st.progress(state.share, state.text)
            if st.button("Cancel", icon=":material/close:"):
                background.cancel(visit)
                st.rerun()

    # A whole class that asked twice a second would take half a core from the fits.
    ui.every(_IDLE if job is None else 2 if job.run.progress().ahead > 2 else 0.5, stem, draw)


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
            f"{owner.unsaved} What you have just done is not kept, and is lost when Assess stops. "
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
    with st.container():  # always there, so that the page below is not drawn anew when a run ends
        _progress(owner, stem)
        if owner.message:
            with _row():
                ui.say(owner.message, "error")
                st.button("Dismiss", on_click=setattr, args=(owner, "message", ""))
        if owner.notice:
            with _row():
                ui.say(owner.notice, "note")
                st.button("Dismiss", "dismiss notice", on_click=setattr, args=(owner, "notice", ""))
        if owner.interrupted:
            with _row():
                _interruption(owner, *owner.interrupted)
        if not owner.unsaved:
            st.session_state.pop("told_unsaved", None)
        elif _trouble(owner) != st.session_state.get("told_unsaved"):
            with _row():
                _unsaved(owner, stem)
    if owner.news:
        st.toast(owner.news)
        owner.news = ""


def _watch(token: str) -> None:
    """A deleted link closes even in a tab that nobody touches."""
    try:
        shared_study.check(token)
    except AssessError:
        st.rerun()


def show_link(token: str, stem: str) -> None:
    """Open the study that the address names, and say so."""
    try:
        entry = shared_study.open_link(token).results[0]
    except AssessError as error:
        st.title("A shared study")
        ui.say(str(error), "error")
        if st.button("Go to the start", type="primary"):
            shared_study.leave()
            ui.go_to("start")
        st.stop()
    if shared_study.hides(stem):
        st.switch_page(PAGES["summary"].path, query_params={shared_study.PARAMETER: token})
    if st.query_params.get(shared_study.PARAMETER) != token:
        st.query_params[shared_study.PARAMETER] = token
    with _row():
        text = f"“{entry.label}” is a shared study. It is read-only."
        if changed := shared_study.is_changed(entry):
            text += " You have changed the question, so these results are not the author's."
        ui.say(text, "note")
        if changed:
            label = "Back to the author's question"
            st.button(label, icon=":material/undo:", on_click=shared_study.forget_changes)
        if st.button("Leave it", icon=":material/logout:"):
            shared_study.leave()
            ui.go_to("start")
    with st.container(key="unseen-watch"):
        ui.every(_WATCH_SECONDS, stem, lambda: _watch(token))
    if stem == "summary" and (notes := entry.settings["share"]["notes"].strip()):
        with st.expander("Notes from the author", expanded=len(notes) < 400):
            st.text(notes)
