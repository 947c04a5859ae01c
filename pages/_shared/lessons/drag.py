"""A lesson's sentence and pictures follow a slider while it is held.

Streamlit gets a slider's value only on its release. Until then drag.js asks a fragment for frames,
one for each place of that slider, and shows them without a rerun of the page.
"""

import json
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from time import monotonic
from typing import Any

import streamlit as st

from assess_core.output.charts.kinds import ChartData
from assess_core.output.charts.plotly_renderer import figure
from pages._shared.lessons import controls

# The answer in a sentence, and pictures that are keyed by what they show.
Scene = tuple[str, Mapping[str, ChartData]]
_SCRIPT = Path(__file__).with_name("drag.js").read_text(encoding="utf-8")
_KEY = "drag"
_BATCH_SECONDS = 0.12  # the slider may have moved on, so the browser is soon asked again


@st.cache_resource(max_entries=600, show_spinner=False)
def _frame(name: str, place: int, _draw: Callable[..., Scene], _values: dict[str, Any]) -> str:
    """Kept for all visitors, since a class drags the same sliders."""
    answer, pictures = _draw(**_values)
    figures = ",".join(figure(picture).to_json() for picture in pictures.values())
    return f'{{"answer": {json.dumps(answer)}, "pictures": [{figures}]}}'


def follow(lesson: str, draw: Callable[..., Scene], values: dict[str, Any]) -> None:
    """`values` are the arguments of `draw`, each under the key of its slider."""
    address, run = st.query_params.to_dict(), secrets.token_hex(8)
    offered = {key: controls.places(key) for key in values}
    sliders = {
        key: {
            "name": json.dumps([lesson, address | {key: None}], sort_keys=True),
            "places": len(places),
            "at": places.index(values[key]),
        }
        for key, places in offered.items()
    }

    @st.fragment
    def serve() -> None:
        if st.query_params.to_dict() != address:  # a release came in the same message
            st.rerun()
        wanted, frames = st.session_state.get(_KEY, {}).get("wanted") or {}, []
        if (key := wanted.get("key")) in sliders:
            name, until = str(sliders[key]["name"]), monotonic() + _BATCH_SECONDS
            for place in wanted["places"]:
                if place in range(len(offered[key])) and monotonic() < until:
                    moved = values | {key: offered[key][place]}
                    frames.append((name, place, _frame(name, place, draw, moved)))
        component = st.components.v2.component("assess_drag", js=_SCRIPT)
        data = {"run": run, "sliders": sliders, "frames": frames}
        component(key=_KEY, data=data, on_wanted_change=lambda: None)

    with st.container(key="unseen-drag"):
        serve()
