"""Cells in which a tool packs more than one plain value: vectors, stars and numbered labels."""

import re
from dataclasses import replace

import pandas as pd

from assess_core.data.limits import MAX_CLASSES
from assess_core.data.reading.columns import text_of
from assess_core.data.table import Kind, Table

_NUMBER = r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"
_STARRED = rf"\*?{_NUMBER}"
_VECTOR = rf"(?:\w+\()?[\[(]\s*{_NUMBER}(?:[,;\s]+{_NUMBER})*\s*[\])]\)?"
# Both {"yes": 0.7} and {"label": "yes", "score": 0.7}.
_ENTRY = rf"""["']([^"',:{{}}]+)["']\s*(?:,\s*["']\w+["']\s*)?:\s*["']?({_NUMBER})"""
_NUMBERED = r"(\d{1,3}):(.+)"


def _by_key(text: pd.Series, name: str) -> pd.DataFrame:
    entries = text.str.extractall(_ENTRY).droplevel(1).set_index(0, append=True)[1]
    if entries.index.has_duplicates or len(entries.index.unique(0)) > MAX_CLASSES:
        return pd.DataFrame()
    wide = entries.unstack().reindex(text.index)
    return wide.rename(columns=lambda key: f"{name}[{key}]")


def _numbers_in(text: pd.Series, top: pd.Series, name: str) -> pd.DataFrame:
    """A column for each number in the cells; empty if they hold something else."""
    if top.str.fullmatch(_STARRED).all() and top.str.startswith("*").any():
        return text.str.removeprefix("*").to_frame(name)
    if top.str.fullmatch(_VECTOR).all():
        parts = text.str.findall(_NUMBER).dropna()
        if parts.str.len().nunique() == 1 and len(parts.iloc[0]) <= MAX_CLASSES:
            wide = pd.DataFrame(parts.tolist(), parts.index).reindex(text.index)
            return wide.rename(columns=lambda place: f"{name} #{place + 1}")
    if all(cell.startswith(("{", "[{")) and re.search(_ENTRY, cell) for cell in top):
        return _by_key(text, name)
    return pd.DataFrame()


def _without_positions(text: pd.Series, top: pd.Series) -> pd.Series | None:
    """The labels of "1:no" and "2:yes", where each label has a position of its own."""
    if not top.str.fullmatch(_NUMBERED).all():
        return None
    parts = text.drop_duplicates().str.extract(f"^{_NUMBERED}$").dropna()
    if not (parts[0].is_unique and parts[1].is_unique):
        return None
    return text.str.replace(r"^\d{1,3}:", "", regex=True)


def unpacked(table: Table) -> Table:
    """The table with one plain value in every cell."""
    changed: dict[str, pd.DataFrame] = {}
    for name, kind in table.kinds.items():
        if kind == "date" or (kind == "number" and name not in table.written):
            continue
        text = text_of(table, name)
        top = text.dropna().head(200)
        if top.empty or not top.str.contains(r"[*:\[({]").any():
            continue
        if (labels := _without_positions(text, top)) is not None:
            changed[name] = labels.to_frame(name)
        elif not (numbers := _numbers_in(text, top, name)).empty:
            changed[name] = numbers.apply(pd.to_numeric, errors="coerce").astype(float)
    if not changed:
        return table
    frame = pd.concat([changed.get(name, table.frame[[name]]) for name in table.kinds], axis=1)
    frame = frame.loc[:, ~frame.columns.duplicated()]
    kinds: dict[str, Kind] = {name: table.kinds.get(name, "number") for name in frame}
    for name in changed.keys() & kinds.keys():
        kinds[name] = "number" if frame[name].dtype.kind == "f" else "category"
    return replace(
        table,
        frame=frame,
        kinds=kinds,
        written={name: text for name, text in table.written.items() if name not in changed},
        notices=tuple(n for n in table.notices if changed.keys().isdisjoint(n.columns)),
    )
