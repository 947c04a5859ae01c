"""A table together with where it came from, so that an experiment can be repeated."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from assess_core.data.reading.bundled import BUNDLED, load_bundled
from assess_core.data.reading.files import ReadOptions, read_table, table_from_frame
from assess_core.data.table import Table
from assess_core.errors import AssessError


@dataclass(frozen=True, eq=False)
class Source:
    """A table as `read` returns it. Pass it wherever data is asked for."""

    table: Table
    # {"bundled": key}, {"file": path or name, "options": {...}} or {"frame": name}
    origin: Mapping[str, Any]

    @property
    def frame(self) -> pd.DataFrame:
        """The cleaned cells."""
        return self.table.frame


Data: TypeAlias = pd.DataFrame | str | Path | Source


def stated(settings: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from its defaults, as JSON would hold them."""
    defaults = asdict(type(settings)())
    changed = {key: value for key, value in asdict(settings).items() if value != defaults[key]}
    return {key: list(v) if isinstance(v, tuple) else v for key, v in changed.items()}


def bundled_source(key: str) -> Source:
    return Source(load_bundled(key), {"bundled": key})


def uploaded(content: bytes, name: str, options: ReadOptions) -> Source:
    table = read_table(content, name=name, options=options)
    return Source(table, {"file": name, "options": stated(options)})


def _exists(path: str | Path) -> bool:
    try:
        return Path(path).expanduser().exists()
    except (OSError, RuntimeError):  # a name that is too long, or the home of no user
        return False


def _bundled_key(name: str | Path) -> str:
    return str(name).lower().replace("-", "_")


def is_bundled(name: str | Path) -> bool:
    """A file comes before a bundled set of the same name."""
    return _bundled_key(name) in BUNDLED and not Path(name).is_file()


def as_source(data: Data, options: ReadOptions | None = None) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, pd.DataFrame):
        return Source(table_from_frame(data), {"frame": "data"})
    if not isinstance(data, str | Path):
        raise AssessError(
            f"Data cannot be a {type(data).__name__}. Give a pandas DataFrame, the path of a "
            "file, or the name of a bundled data set."
        )
    if is_bundled(data):
        return bundled_source(_bundled_key(data))
    if not _exists(data):
        raise AssessError(
            f"There is no file “{str(data)[:300]}”. Check the path, or name a bundled data set: "
            f"{', '.join(BUNDLED)}."
        )
    return Source(
        read_table(data, options=options),
        {"file": str(data), "options": stated(options or ReadOptions())},
    )
