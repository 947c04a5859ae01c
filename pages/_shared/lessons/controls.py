"""Controls whose values live in the address, so that a link opens a lesson with its settings.

The address is the only store: a change is written there, and each run reads it back. It holds
plain numbers and fixed words, never labels, and leaves out whatever is the default.
"""

from collections.abc import Callable, Mapping, Sequence
from math import isfinite
from typing import Any, TypeVar

import streamlit as st

from pages._shared.controls import widgets

Number = TypeVar("Number", int, float)
_MOST_SEED = 999_999


def _spelt(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float | bool) else str(value)


def _store(key: str, value: object, default: object) -> None:
    if value == default or value is None:
        st.query_params.pop(key, None)
    elif st.query_params.get(key) != _spelt(value):
        st.query_params[key] = _spelt(value)


def _asked_number(key: str, default: float) -> float:
    try:
        asked = float(st.query_params.get(key, default))
    except ValueError:
        return default
    return asked if isfinite(asked) else default


def _bound(
    widget: Callable[..., Any],
    key: str,
    value: Any,
    default: Any,
    then: Callable[[Any, Any], None] | None = None,
    **options: Any,
) -> Any:
    """`then` gets the old and the new value, before a change is stored."""
    # A new widget is not told a value that its key already has, so no key serves in two places.
    state = f"lesson {key} {options['label']} in {st.session_state.lesson_place}"
    if st.session_state.get(state) != (shown := widgets.to_show(widget, state, value)):
        st.session_state[state] = shown

    def changed() -> None:
        if then:
            then(value, st.session_state[state])
        _store(key, st.session_state[state], default)

    widget(key=state, on_change=changed, **options)
    return value


def slider(
    key: str, label: str, values: Sequence[Number], default: Number, unit: str = "", help: str = ""
) -> Number:
    """An address that asks for a value that is not on offer gets the nearest one."""
    asked = min(max(_asked_number(key, default), values[0]), values[-1])
    st.session_state[f"places {key}"] = list(values)
    value = min(values, key=lambda each: abs(each - asked))
    return _bound(
        st.select_slider,
        key,
        value,
        default,
        label=label,
        options=values,
        format_func=lambda each: f"{each:,g}{unit}".replace("-", "−"),
        help=help or None,
    )


def share(key: str, label: str, percents: Sequence[Any], default: float, help: str = "") -> float:
    """A slider in percent, which returns the share."""
    percent = slider(key, label, percents, default, "%", help)
    st.session_state[f"places {key}"] = [each / 100 for each in percents]
    return percent / 100


def places(key: str) -> list[Any]:
    """Every value that a slider of this page can give, from left to right."""
    return st.session_state[f"places {key}"]


def toggle(key: str, label: str) -> bool:
    return _bound(st.toggle, key, st.query_params.get(key) == "1", False, label=label)


def number(
    key: str, label: str, low: Number, high: Number, default: Number, **options: Any
) -> Number:
    """A whole default asks for whole numbers. See `widgets.require_whole_numbers`."""
    asked = _asked_number(key, default)
    box: Callable[..., Any] = st.number_input
    if isinstance(default, int):
        asked, box = default if asked % 1 else asked, widgets.whole_box
    value = type(default)(min(max(asked, low), high))
    return _bound(box, key, value, default, label=label, min_value=low, max_value=high, **options)


def choice(
    key: str,
    label: str,
    names: Mapping[str, str],
    default: str = "",
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> str:
    """One of the keys of `names`, by default the first."""
    default, asked = default or next(iter(names)), st.query_params.get(key)
    value = asked if asked in names else default
    shown: dict[str, Any] = {"label": label, "options": list(names), "format_func": names.get}
    return _bound(widget, key, value, default, **shown, **options)


def switch(
    key: str, label: str, names: Mapping[str, str], default: str = "", **options: Any
) -> str:
    """A choice among a few short names, all in view."""
    return choice(key, label, names, default, st.segmented_control, required=True, **options)


def part(key: str, names: Mapping[str, str], *, shared: bool) -> str:
    """Which part of a lesson is shown. Each keeps its own settings, unless they are `shared`."""

    def swap(old: str, new: str) -> None:
        addresses = st.session_state.setdefault(f"parts of {st.session_state.page}", {})
        addresses[old] = st.query_params.to_dict()
        st.query_params.from_dict(addresses.get(new, {}))

    hidden: dict[str, Any] = {"label_visibility": "collapsed", "wrap": True}
    st.session_state.lesson_place = st.session_state.page
    shown = switch(key, "Part", names, then=None if shared else swap, **hidden)
    if not shared:
        st.session_state.lesson_place += f" {shown}"
    return shown


def text(key: str, label: str, default: str, **options: Any) -> str:
    value = st.query_params.get(key, default)
    return _bound(st.text_area, key, value, default, label=label, **options)


def redraw(label: str = "Draw again") -> int:
    """The lesson's random seed, with a button for the next one."""
    seed = int(min(max(_asked_number("seed", 0), 0), _MOST_SEED))
    following = (seed + 1) % (_MOST_SEED + 1)
    st.button(label, icon=":material/casino:", on_click=_store, args=("seed", following, 0))
    return seed
