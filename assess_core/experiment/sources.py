"""A table together with where it came from, so that an experiment can be repeated."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Annotated, TypeAlias

import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict, PlainSerializer

from assess_core.data.reading.bundled import BUNDLED, EVERY_BUNDLED, load_bundled
from assess_core.data.reading.files import ReadOptions, read_table, table_from_frame
from assess_core.data.table import Table
from assess_core.errors import AssessError


class StrictModel(BaseModel):
    """A key that is not understood is refused: ignoring it could change the answer."""

    model_config = ConfigDict(extra="forbid", frozen=True, from_attributes=True)


def _without_folder(file: str) -> str:
    """A Windows path splits at either kind of slash."""
    return PureWindowsPath(file).name


# A study holds a file's name alone. It is read with a context, which nothing else has.
_File = Annotated[
    str,
    PlainSerializer(_without_folder),
    AfterValidator(lambda file, info: _without_folder(file) if info.context else file),
]


class TableOrigin(StrictModel):
    """Where a table came from: a DataFrame, unless one of the first two is given."""

    bundled: str | None = None
    file: _File | None = None
    options: ReadOptions = ReadOptions()


@dataclass(frozen=True, eq=False)
class Source:
    """A table as `read` returns it. Pass it wherever data is asked for."""

    table: Table
    origin: TableOrigin

    @property
    def frame(self) -> pd.DataFrame:
        """The cleaned cells."""
        return self.table.frame


Data: TypeAlias = pd.DataFrame | str | Path | Source


def bundled_source(key: str) -> Source:
    return Source(load_bundled(key), TableOrigin(bundled=key))


def uploaded(content: bytes, name: str, options: ReadOptions) -> Source:
    table = read_table(content, name=name, options=options)
    return Source(table, TableOrigin(file=name, options=options))


def _exists(path: str | Path) -> bool:
    try:
        return Path(path).expanduser().exists()
    except (OSError, RuntimeError):  # a name that is too long, or the home of no user
        return False


def _bundled_key(name: str | Path) -> str:
    return str(name).lower().replace("-", "_")


def is_bundled(name: str | Path) -> bool:
    """A file comes before a bundled set of the same name."""
    return _bundled_key(name) in EVERY_BUNDLED and not Path(name).is_file()


def require_file(name: str | Path) -> None:
    if not (is_bundled(name) or _exists(name)):
        raise AssessError(
            f"There is no file “{str(name)[:300]}”. Check the path, or name a bundled data set: "
            f"{', '.join(BUNDLED)}."
        )


def as_source(data: Data, options: ReadOptions | None = None) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, pd.DataFrame):
        return Source(table_from_frame(data), TableOrigin())
    if not isinstance(data, str | Path):
        raise AssessError(
            f"Data cannot be a {type(data).__name__}. Give a pandas DataFrame, the path of a "
            "file, or the name of a bundled data set."
        )
    require_file(data)
    if is_bundled(data):
        return bundled_source(_bundled_key(data))
    return Source(
        read_table(data, options=options),
        TableOrigin(file=str(data), options=options or ReadOptions()),
    )
