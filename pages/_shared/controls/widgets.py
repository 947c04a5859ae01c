"""Widgets whose values live in the visit, so that a refresh brings them back. Light to import."""

import gc
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import streamlit as st

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError
from pages._shared import ui

if TYPE_CHECKING:
    from assess_core.data.parameters import Parameter


COUNT_ADVICE = "It is a count of rows, not a share: 12% of 600 rows is 72."
_BOX_NUMBERS = ("min_value", "max_value", "step")


class Store(Protocol):
    """Where a widget's value lives: a dict of the visit, or the question."""

    def get(self, name: str, default: Any, /) -> Any: ...

    def __setitem__(self, name: str, value: Any, /) -> None: ...


def identity(store: object) -> int:
    """For the keys of its widgets. It stays the same from one rerun to the next."""
    return id(store) if isinstance(store, dict | list) else hash(store)


def scratch(beside: object) -> dict[str, Any]:
    """A store for what a control only shows. It is not a choice, so it is not kept."""
    return st.session_state.setdefault(f"scratch {identity(beside)}", {})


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
    """Ask the next `sweep` to drop the callbacks, which may hold that file."""
    st.session_state.garbage = st.session_state.get("garbage", 0) + size


def sweep() -> None:
    """Before a page is drawn. A page's variables refer to each other, so they need a collection."""
    st.session_state.fractions = []
    if size := st.session_state.pop("garbage", 0):
        st.session_state.callbacks = {}
        if size > MEGABYTE:
            gc.collect()


def _bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    changed: Callable[[Any], None],
    /,
    **options: Any,
) -> None:
    # Set on every run: on another page, or with other options, the key names a new widget.
    st.session_state[key] = to_show(widget, key, value)
    on_change = callback(key, lambda: changed(st.session_state[key]))
    widget(label, key=key, on_change=on_change, **options)


def _holds_fraction(key: str) -> bool:
    return bool((st.session_state.get(key) or 0) % 1)


def to_show(widget: Callable[..., Any], key: str, value: Any) -> Any:
    """The stored value, unless the widget has refused one, which stays until it is corrected."""
    return st.session_state[key] if widget is whole_box and _holds_fraction(key) else value


def whole_box(
    label: str, *, key: str, on_change: Callable[[], None], advice: str = "", **options: Any
) -> None:
    """Streamlit's own box for whole numbers would cut 0.12 to 0 without a word.

    This one keeps a fraction in view, says what to type, and never passes it to `on_change`.
    """

    def changed() -> None:
        if not _holds_fraction(key):
            typed = st.session_state[key]
            st.session_state[key] = None if typed is None else int(typed)
            on_change()

    numbers = {"step": 1, **options}
    numbers |= {n: float(v) for n in _BOX_NUMBERS if (v := numbers.get(n)) is not None}
    st.number_input(label, key=key, on_change=changed, format="%g", **numbers)
    if _holds_fraction(key):
        st.session_state.fractions.append(label)
        typed = st.session_state[key]
        ui.say(f"{label} cannot be {typed:.15g}. Type a whole number. {advice}".strip(), "error")


def require_whole_numbers() -> None:
    """Before acting on the boxes above, or the last good number would stand in for a fraction."""
    for label in st.session_state.fractions:
        raise AssessError(f"Type a whole number under “{label}” first.")


def _save(store: Store, name: str, then: Callable[[Any], object] | None, value: Any) -> None:
    store[name] = value
    if then:
        then(value)


def kept(
    widget: Callable[..., Any],
    label: str,
    store: Store,
    name: str,
    value: Any,
    /,
    *,
    then: Callable[[Any], object] | None = None,
    **options: Any,
) -> Any:
    """Draw a widget showing `value`. A change is stored, and passed to `then`, before the rerun."""
    key = f"{name} {identity(store)}"
    _bound(widget, label, key, value, partial(_save, store, name, then), **options)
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
    *,
    then: Callable[[Any], object] | None = None,
    **options: Any,
) -> Any:
    """A drop-down list, which is safe for users' text. A mapping gives each value its words."""
    words = dict(choices) if isinstance(choices, Mapping) else {each: str(each) for each in choices}
    values, texts = list(words), list(words.values())
    value = chosen(store, name, values, default)

    def changed(position: int | str) -> None:
        # A browser that is a redraw behind may send an option that has gone. It arrives as text.
        if isinstance(position, int):
            _save(store, name, then, values[position])

    # Streamlit takes None for "nothing chosen", so the widget holds positions.
    _bound(
        st.selectbox,
        label,
        f"{name} place {identity(store)}",
        values.index(value),
        changed,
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
    parameter: "Parameter",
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
    usual: dict[str, Any] = {
        "min_value": kind(parameter.lowest),
        "max_value": kind(parameter.highest),
        "help": parameter.help,
    }
    box = whole_box if parameter.whole else partial(st.number_input, format="%g")
    return kept(box, label or parameter.label, store, name, kind(value), **usual | options)


def steps(
    label: str, values: Sequence[Any], store: Store, name: str, default: Any, **options: Any
) -> Any:
    """A slider over set values. One that came with a study joins them."""
    value = store.get(name, default)
    return kept(
        st.select_slider, label, store, name, value, options=sorted({*values, value}), **options
    )
