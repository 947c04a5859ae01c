"""Letting go of a file that Streamlit would keep for the whole session. Light to import."""

import gc
from collections.abc import Callable
from functools import partial

import streamlit as st

from assess_core.data.limits import MEGABYTE


def _call(key: str, once: bool) -> None:
    actions = st.session_state.get("callbacks", {})
    if action := actions.pop(key, None) if once else actions.get(key):
        action()


def callback(key: str, action: Callable[[], object], *, once: bool = False) -> Callable[[], None]:
    """For a widget whose key changes with the file. With `once`, a double click acts once.

    Streamlit keeps the callback of every key that it has seen, and with it the page's tables.
    """
    st.session_state.setdefault("callbacks", {})[key] = action
    return partial(_call, key, once)


def file_gone(size: int) -> None:
    st.session_state.garbage = st.session_state.get("garbage", 0) + size


def sweep() -> None:
    """Before a page is drawn. A page's variables refer to each other, so they need a collection."""
    if size := st.session_state.pop("garbage", 0):
        st.session_state.callbacks = {}
        if size > MEGABYTE:
            gc.collect()
