"""Letting go of a file that Streamlit would keep for the whole session. Light to import."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from assess_core.data.limits import MEGABYTE


def release(file: UploadedFile) -> None:
    """Take it out of Streamlit's store of uploads, for which there is no public call."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def _call(key: str) -> None:
    if action := st.session_state.get("callbacks", {}).get(key):
        action()


def callback(key: str, action: Callable[[], object]) -> Callable[[], None]:
    """For a widget whose key changes with the file.

    Streamlit keeps the callback of every key that it has seen, and with it the page's tables.
    """
    st.session_state.setdefault("callbacks", {})[key] = action
    return partial(_call, key)


def file_gone(size: int) -> None:
    st.session_state.garbage = st.session_state.get("garbage", 0) + size


def sweep() -> None:
    """Before a page is drawn. A page's variables refer to each other, so they need a collection."""
    if size := st.session_state.pop("garbage", 0):
        st.session_state.callbacks = {}
        if size > MEGABYTE:
            gc.collect()
