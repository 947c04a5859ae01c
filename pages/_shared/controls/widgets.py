"""Widgets whose values live in a plain dict of the visit, so that a refresh brings them back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from assess_core.experiment.learners.parameters import Parameter
from pages._shared.session import callbacks

Store = dict[str, Any]


def scratch(beside: object) -> Store:
    """A store for what a control only shows. It is no choice, so it is not kept."""
    return st.session_state.setdefault(f"scratch {id(beside)}", {})


def kept(
    widget: Callable[..., Any],
    label: str,
    store: Store,
    name: str,
    value: Any,
    *,
    then: Callable[[Any], None] | None = None,
    **options: Any,
) -> Any:
    """Draw a widget showing `value`. A change is stored, and passed to `then`, before the rerun."""
    key = f"{name} {id(store)}"

    def save() -> None:
        store[name] = st.session_state[key]
        if then:
            then(store[name])

    # Set on every run: on another page, or with other options, the key names a new widget.
    st.session_state[key] = value
    widget(label, key=key, on_change=callbacks.callback(key, save), **options)
    return value


def chosen(
    store: Store, name: str, choices: Sequence[Any] | Mapping[Any, str], default: Any = None
) -> Any:
    """The stored choice if it is still on offer, else the default, else the first."""
    for candidate in (store.get(name, default), default):
        if candidate in choices:
            return candidate
    return next(iter(choices))


def select(
    label: str,
    choices: Sequence[Any] | Mapping[Any, str],
    store: Store,
    name: str,
    default: Any = None,
    **options: Any,
) -> Any:
    """A drop-down list, which is safe for users' text. A mapping gives each value its words."""
    words = dict(choices) if isinstance(choices, Mapping) else {each: str(each) for each in choices}
    # Streamlit takes None for "nothing chosen", so the widget holds positions.
    values, place = list(words), f"{name} place"

    def save(position: int) -> None:
        del store[place]
        store[name] = values[position]
        if then:
            then(store[name])

    then, value = options.pop("then", None), chosen(store, name, values, default)
    texts = list(words.values())
    kept(
        st.selectbox,
        label,
        store,
        place,
        values.index(value),
        then=save,
        options=range(len(values)),
        format_func=texts.__getitem__,
        **options,
    )
    return value


def switch(
    label: str,
    choices: Mapping[str, str],
    store: Store,
    name: str,
    default: str = "",
    **options: Any,
) -> str:
    """A row of buttons, for our own words only."""
    options = {"label_visibility": "collapsed", "required": True, "wrap": True, **options}
    value = chosen(store, name, choices, default)
    return kept(
        st.segmented_control,
        label,
        store,
        name,
        value,
        options=list(choices),
        format_func=choices.get,
        **options,
    )


def several(
    label: str,
    choices: Sequence[str],
    store: Store,
    name: str,
    default: Sequence[str] = (),
    **options: Any,
) -> list[str]:
    value = [each for each in store.get(name, default) if each in choices]
    return kept(
        st.multiselect, label, store, name, value, options=list(choices), wrap=True, **options
    )


def tick(label: str, store: Store, name: str, default: bool = False, **options: Any) -> bool:
    return kept(st.checkbox, label, store, name, store.get(name, default), **options)


def text(label: str, store: Store, name: str, default: str = "", **options: Any) -> str:
    return kept(st.text_input, label, store, name, store.get(name, default), **options)


def number(
    parameter: Parameter,
    store: Store,
    default: Any = None,
    *,
    name: str = "",
    label: str = "",
    **options: Any,
) -> Any:
    """A box for a setting of the core, with its words and its range."""
    name, kind = name or parameter.key, int if parameter.whole else float
    value: Any = store.get(name, parameter.default if default is None else default)
    usual: Store = {
        "min_value": kind(parameter.lowest),
        "max_value": kind(parameter.highest),
        "help": parameter.help,
    }
    usual |= {} if parameter.whole else {"format": "%g"}
    return kept(
        st.number_input, label or parameter.label, store, name, kind(value), **usual | options
    )


def steps(
    label: str, values: Sequence[Any], store: Store, name: str, default: Any, **options: Any
) -> Any:
    """A slider over set values. One that came with a study joins them."""
    value = store.get(name, default)
    return kept(
        st.select_slider, label, store, name, value, options=sorted({*values, value}), **options
    )
