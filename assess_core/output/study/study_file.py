"""The `.assess` file: a ZIP archive of a JSON manifest, NumPy arrays and Parquet tables."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.lib import format as npy
from pydantic import ValidationError

from assess_core.data.limits import MAX_CELLS, MEGABYTE
from assess_core.errors import AssessError
from assess_core.output.study.migrations import OLD_DEFAULTS, migrate, with_old_default
from assess_core.output.study.study import Study
from assess_core.output.study.study_format import FORMAT, VERSION, Manifest

SUFFIX = ".assess"
MANIFEST = "study.json"
MOST_MB = 2000  # of the file, and of what it unpacks to
MOST_MANIFEST_MB = 50


class _RefusedError(Exception):
    """Passes through pydantic, which would take an `AssessError` for a fault in a field."""


def _check_size(size: int, limit: int = 0) -> None:
    if size > (limit := limit or MOST_MB) * MEGABYTE:
        raise _RefusedError(
            f"The study is larger than the limit of {limit:,} MB. Save it without the data, or "
            "run it with fewer rows, repeats or learners."
        )


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error) if isinstance(error, AssessError) else "its contents cannot be read"
    first = error.errors()[0]
    place = " › ".join(str(part).replace("_", " ") for part in first["loc"])[:200]
    cause = first.get("ctx", {}).get("error")
    what = str(cause).rstrip(".")[:300] if cause else "it is missing or not as it should be"
    return f"{place}: {what}" if place else what


class _Packer:
    """Gives each array and table a name in the archive."""

    def __init__(self) -> None:
        self.members: dict[str, np.ndarray | bytes] = {}
        self._tables: dict[int, str] = {}

    def store(self, value: np.ndarray | pd.DataFrame) -> str:
        if isinstance(value, np.ndarray):
            self.members[name := f"arrays/{len(self.members)}.npy"] = value
            return name
        if id(value) not in self._tables:  # shuffles share their data
            # Two samples side by side may disagree on a column's type.
            mixed = {name: "str" for name, kind in value.dtypes.items() if kind == np.object_}
            name = self._tables[id(value)] = f"data/{len(self._tables)}.parquet"
            self.members[name] = value.astype(mixed).to_parquet(index=False, compression=None)
        return self._tables[id(value)]


class _Unpacker:
    """Reads members as plain numbers and text, and counts the memory that they take."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._size = archive, 0
        self._tables: dict[str, pd.DataFrame] = {}

    def _reserve(self, size: int) -> None:
        self._size += size
        _check_size(self._size)

    def read(self, name: Any) -> bytes:
        if not isinstance(name, str) or name not in self._archive.NameToInfo:
            raise ValueError("a part of the file is missing")
        with self._archive.open(name) as member:
            return member.read(self._archive.getinfo(name).file_size)

    def array(self, name: Any) -> np.ndarray:
        content = self.read(name)
        stream = io.BytesIO(content)
        try:
            npy.read_magic(stream)
            shape, by_column, dtype = npy.read_array_header_1_0(stream)
            # np.load would allocate whatever size the header claims.
            flat = np.frombuffer(content, dtype, offset=stream.tell())
            self._reserve(8 * flat.size)
            return flat.reshape(shape, order="F" if by_column else "C")
        except ValueError:
            raise ValueError("it is not a whole array of numbers") from None

    def frame(self, name: Any) -> pd.DataFrame:
        if str(name) not in self._tables:
            file = pq.ParquetFile(pa.BufferReader(self.read(name)))
            about, schema = file.metadata, file.schema_arrow
            if about.num_rows * about.num_columns > 2 * MAX_CELLS or any(
                kind.num_fields or isinstance(kind, pa.BaseExtensionType) for kind in schema.types
            ):
                raise ValueError("it is not a plain table")
            self._reserve(
                sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
            )
            self._tables[name] = file.read().to_pandas(ignore_metadata=True)
        return self._tables[name]


def _check_question(study: Study) -> None:
    """Refuse a question that does not suit its result."""
    _ = study.findings.headline, study.thresholds


def check_size(study: Study) -> None:
    """Refuse at once what is plainly too large to save."""
    every = (*study.evaluations, *study.shuffles)
    try:
        _check_size(sum(learner.nbytes for each in every for learner in each.learners))
    except _RefusedError as refusal:
        raise AssessError(str(refusal)) from None


def write_study(study: Study, stream: BinaryIO, *, answered: bool = True) -> None:
    """Without `answered`, here and in reading, the question is not tried. That is quicker."""
    if answered:
        _check_question(study)
    packer = _Packer()
    try:
        record = Manifest.of(study).model_dump(mode="json", context=packer)
        manifest = json.dumps(record, indent=1, ensure_ascii=False).encode()
        _check_size(len(manifest), MOST_MANIFEST_MB)
        sizes = (len(m) if isinstance(m, bytes) else m.nbytes for m in packer.members.values())
        _check_size(len(manifest) + sum(sizes) + MEGABYTE // 4)  # with room for the headers
    except _RefusedError as refusal:
        raise AssessError(str(refusal)) from None
    except ValueError as error:
        raise AssessError(f"This result cannot be saved ({_fault(error)}).") from None
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, manifest)
        for name, content in packer.members.items():
            with archive.open(name, "w") as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    # Keep the memory order, because the last digit of a sum depends on it.
                    npy.write_array(member, content.copy("K"), (1, 0), allow_pickle=False)


def study_bytes(study: Study, *, answered: bool = True) -> bytes:
    write_study(study, stream := io.BytesIO(), answered=answered)
    return stream.getvalue()


@contextmanager
def _opened(source: str | Path | bytes, name: str) -> Iterator[tuple[dict[str, Any], _Unpacker]]:
    """The manifest and the members. Whatever goes wrong with them becomes a plain message."""
    foreign = _RefusedError(f"“{name}” is not a study. Choose a {SUFFIX} file that Assess saved.")
    try:
        stream = (
            io.BytesIO(source)
            if isinstance(source, bytes)
            else Path(source).expanduser().open("rb")
        )
    except OSError as error:
        reason = (error.strerror or "").lower()
        raise AssessError(f"“{name}” cannot be opened: {reason}. Check the path.") from None
    try:
        with stream:
            if stream.read(2) != b"PK":
                raise foreign
            _check_size(stream.seek(0, io.SEEK_END))
            archive = zipfile.ZipFile(stream)
            if MANIFEST not in archive.NameToInfo:
                raise foreign
            _check_size(sum(member.file_size for member in archive.infolist()))
            _check_size(archive.getinfo(MANIFEST).file_size, MOST_MANIFEST_MB)
            members = _Unpacker(archive)
            record = json.loads(members.read(MANIFEST))
            if record["format"] != FORMAT:
                raise foreign
            if record["version"] > VERSION:
                raise _RefusedError(
                    f"“{name}” was saved by a newer version of Assess. Update Assess to open it."
                )
            migrate(record)
            yield record, members
    except _RefusedError as refusal:
        raise AssessError(str(refusal)) from None
    except Exception as error:  # ZIP, zlib, JSON and Parquet each have their own ways to fail
        raise AssessError(
            f"“{name}” is damaged or was edited ({_fault(error).rstrip('.')}). Use another copy, "
            "or save the study again."
        ) from None


def read_study(source: str | Path | bytes, name: str = "", *, answered: bool = True) -> Study:
    """From a path, or from bytes and the name to call them in a message."""
    name = name or ("study" if isinstance(source, bytes) else str(source))
    with _opened(source, name) as (record, members):
        old = record.pop(OLD_DEFAULTS, False)
        study = Manifest.model_validate(record, context=members).study()
        if answered:
            _check_question(study)
        return with_old_default(study) if old else study


def read_label(path: Path) -> tuple[str, bool]:
    """The title, and whether the data is inside, without unpacking the rest."""
    with _opened(path, path.name) as (record, _):
        parts = (record["collection"] or {}).get("evaluations", [record["evaluation"]])
        return str(record["title"]), any(part["data"] for part in parts)
