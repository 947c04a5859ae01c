"""The arrays and tables inside a study file. Their declared sizes are checked before any is read.

A small archive can unpack to gigabytes. So each member must be as long as its own header says, and
no larger than the manifest's rows, splits and classes call for.
"""

import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from assess_core.data.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MEGABYTE
from assess_core.errors import AssessError
from assess_core.storage.archive import MOST_MANIFEST_MB, Members, RefusedError, need_size

MOST_MB = 2000  # of the file, and of what it unpacks to
_SLACK = MEGABYTE  # for headers, and for what an archiver adds
_SMALL = 64 * MEGABYTE  # so much may pack to any size, and be text of any length
_MOST_PACKED = 64  # times, of a long text, or of the predicted rows, which differ within a repeat
_MEAN_CELL = 32_768  # bytes
_MOST_STEPS = 10_000  # of a learning curve


def check_bytes(size: int, limit: int = 0) -> None:
    if size > (limit := limit or MOST_MB) * MEGABYTE:
        raise RefusedError(
            f"The study is larger than the limit of {limit:,} MB. Save it without the data, or "
            "run it with fewer rows, repeats or learners."
        )


def _most_text(cells: int, stored: int) -> int:
    """In bytes, for a table of so many cells that is stored in so many bytes."""
    return _SMALL + cells * _MEAN_CELL + stored


class Packer:
    """Gives each array and table a name in the archive."""

    def __init__(self) -> None:
        self.members: dict[str, np.ndarray | bytes] = {}
        self.size = 0  # as `Unpacker` will count it
        self.too_wordy = False  # `Unpacker` would refuse a table for its text
        self._tables: dict[int, str] = {}

    def store(self, value: np.ndarray | pd.DataFrame) -> str:
        if isinstance(value, np.ndarray):
            self.members[name := f"arrays/{len(self.members)}.npy"] = value
            self.size += value.nbytes
            return name
        if id(value) not in self._tables:  # shuffles share their data
            # Two samples side by side may disagree on a column's type.
            plain = value.astype({n: "str" for n, k in value.dtypes.items() if k == np.object_})
            name = self._tables[id(value)] = f"data/{len(self._tables)}.parquet"
            content = self.members[name] = plain.to_parquet(index=False, compression=None)
            size = int(plain.memory_usage(index=False).sum())
            self.too_wordy |= size > _most_text(plain.size, len(content))
            self.size += max(len(content), size)
        return self._tables[id(value)]


def _learner_limits(
    learner: dict[str, Any], rows: int, predictions: int, splits: int, classes: int
) -> Iterator[tuple[Any, int]]:
    """The name of each of a learner's arrays, and the most numbers that it can hold."""
    search, permuted, explanation = (
        learner.get(key) or {} for key in ("search", "permuted", "explanation")
    )
    again = predictions * len(permuted.get("columns", ()))
    odds = classes * len(explanation.get("terms", ()))
    errors = dict.fromkeys(("training_error", "validation_error"), splits * _MOST_STEPS)
    for holder, limits in (
        (learner, {"predicted": predictions, "scores": predictions * classes}),
        (learner, {"training_scores": rows * classes}),
        (learner, dict.fromkeys(("training_error", "size", "seconds"), splits)),
        (search, {"inner_scores": splits * len(search.get("labels", ())), "chosen": splits}),
        (learner["rounds_curve"] or {}, {"steps": _MOST_STEPS, **errors}),
        (learner["size_curve"] or {}, {"steps": _MOST_STEPS, **errors}),
        (permuted, {"rows": rows, "predicted": again, "scores": again * classes}),
        (explanation, {"log_odds": odds, "errors": odds}),
    ):
        yield from ((holder.get(key), most) for key, most in limits.items())


class Unpacker(Members):
    """Reads members as plain numbers and text, and counts the memory that they take."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__(archive)
        self._size = 0
        self._checked: set[str] = set()
        self._tables: dict[str, pd.DataFrame] = {}

    def _reserve(self, size: int) -> None:
        self._size += size
        check_bytes(self._size)

    def _check_array(self, name: Any, most: int) -> None:
        if name is not None:
            need_size((length := self._length(name)) <= most, name)
            self._reserve(8 * length)
            self._checked.add(name)

    def _check_table(self, name: Any, rows: int) -> None:
        """By its footer, which is reached without keeping what lies before it."""
        size = self._about(name).file_size
        with self._archive.open(name) as member:
            need_size(member.read(4) == b"PAR1" and size > 12, name)
            member.seek(size - 8)
            footer = int.from_bytes(member.read(4), "little") + 8
            need_size(footer <= min(size, MOST_MANIFEST_MB * MEGABYTE), name)
            member.seek(size - footer)
            about = pq.read_metadata(pa.BufferReader(member.read(footer)))
        need_size(about.num_rows == rows and about.num_columns <= 2 * MAX_COLUMNS, name)
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(n) for group in groups for n in range(about.num_columns)]
        cells, types = rows * about.num_columns, about.schema.to_arrow_schema().types
        if any(kind.num_fields or isinstance(kind, pa.BaseExtensionType) for kind in types) or any(
            each.compression != "UNCOMPRESSED" or "FIXED" in each.physical_type for each in chunks
        ):
            raise AssessError("its data are not a plain table")
        listed = sum(each.num_values for each in chunks)
        need_size(listed == cells <= 2 * MAX_CELLS, name)
        filled = footer + sum(each.total_compressed_size for each in chunks)
        most = _most_text(cells, _MOST_PACKED * self._about(name).compress_size)
        need_size(size <= min(filled + _SLACK, most), name)
        if name not in self._checked:
            self._reserve(8 * cells)
        self._checked.add(name)

    def _check_run(self, run: dict[str, Any]) -> None:
        def shortest(*keys: str) -> int:
            return min(self._length(run[key]) for key in keys)

        rows, splits = shortest("truth", "row_numbers"), shortest("repeat_of", "training_sizes")
        predictions = min(shortest("rows", "split_of"), rows * splits)
        packed = _MOST_PACKED * self._about(run["rows"]).compress_size
        need_size(8 * predictions <= max(packed, min(packed * splits, _SMALL)), run["rows"])
        for keys, most in (
            (
                ("truth", "row_numbers", "clusters", "sample_of"),
                min(rows, predictions + 2 * MAX_ROWS),
            ),
            (("rows", "split_of"), predictions),
            (("repeat_of", "training_sizes"), min(splits, predictions)),
        ):
            for key in keys:
                self._check_array(run[key], most)
        self._check_array(run.get("training_folds"), rows)
        for learner in run["learners"]:
            for limit in _learner_limits(learner, rows, predictions, splits, len(run["classes"])):
                self._check_array(*limit)
        if run["data"] is not None:
            self._check_table(run["data"], rows)

    def _check_marks(self, sheet: dict[str, Any]) -> None:
        items = min(self._length(sheet["row_numbers"]), 2 * MAX_ROWS)
        for key in ("row_numbers", "groups"):
            self._check_array(sheet[key], items)
        for key in ("marks", "tries", "try_variances", "costs"):
            self._check_array(sheet[key], min(items * len(sheet["models"]), MAX_CELLS))
        if sheet["data"] is not None:
            self._check_table(sheet["data"], items)

    def check_sizes(self, manifest: dict[str, Any], own_name: str) -> None:
        """Only what passes here can be read as an array or a table."""
        collection = manifest["collection"] or {"evaluations": [], "table": None}
        for run in (manifest["evaluation"], *manifest["shuffles"], *collection["evaluations"]):
            if run:
                self._check_run(run)
        if sheet := manifest.get("marks"):
            self._check_marks(sheet)
        if table := collection["table"]:
            self._check_array(table["scores"], len(table["datasets"]) * len(table["learners"]))
        known = {own_name, *self._checked}
        spare = [each for each in self._archive.infolist() if each.filename not in known]
        if sum(each.file_size for each in spare) > _SLACK:
            raise AssessError("it holds parts that belong to no study")

    def _content(self, name: Any) -> bytes:
        if not isinstance(name, str) or name not in self._checked:
            raise ValueError("a part of the file is missing")
        return self.read(name)

    def _text_bytes(self, content: pa.Buffer) -> int:
        """A long text may be stored once and stand in every row, so it is counted as stored."""
        schema = pq.read_metadata(pa.BufferReader(content)).schema
        texts = [each.name for each in schema if each.physical_type == "BYTE_ARRAY"]
        file, size = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts), 0
        for column in file.read(texts).columns:
            for chunk in column.chunks:
                size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        return size

    def frame(self, name: Any) -> pd.DataFrame:
        if str(name) not in self._tables:
            content = pa.py_buffer(self._content(name))
            file, text = pq.ParquetFile(pa.BufferReader(content)), self._text_bytes(content)
            need_size(
                text <= _most_text(file.metadata.num_rows * len(file.schema), content.size), name
            )
            self._reserve(text)
            self._tables[name] = file.read().to_pandas(ignore_metadata=True)
        return self._tables[name]
