"""Reading a file of any known format, or a DataFrame, into a Table."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from assess_core.data.limits import MAX_FILE_MB, MEGABYTE, check_file_size
from assess_core.data.options import ReadOptions, choices_of
from assess_core.data.phrases import quote
from assess_core.data.reading.arff import read_arff
from assess_core.data.reading.delimited import read_delimited
from assess_core.data.reading.frames import read_frame, read_parquet
from assess_core.data.reading.records import JSON, read_records, read_statistical
from assess_core.data.reading.stages import RawTable
from assess_core.data.reading.tables import build_table
from assess_core.data.reading.workbooks import WORKBOOK, list_sheets, read_workbook
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice

__all__ = ["KNOWN_FORMATS", "ReadOptions", "read_table", "sheet_names", "table_from_frame"]


@dataclass(frozen=True)
class Format:
    """A kind of file. The first format whose `signature` matches a file's start reads it."""

    name: str
    signature: bytes
    read: Callable[[bytes, ReadOptions], RawTable]
    is_text: bool = False  # if so, the signature and the reader are given UTF-8


FORMATS = (
    Format("Excel or OpenDocument", WORKBOOK, read_workbook),
    Format("Parquet", rb"PAR1[\x00-\x08\x15]", read_parquet),
    Format("Stata", rb"<stata_dta>|[h-s][\x01\x02]\x01", partial(read_statistical, ".dta")),
    Format("SPSS", rb"\$FL[23]@", partial(read_statistical, ".sav")),
    Format("SAS", rb"\0{12}\xc2\xea\x81\x60", partial(read_statistical, ".sas7bdat")),
    Format("SAS", rb"HEADER RECORD\*{7}LIB", partial(read_statistical, ".xport")),
    Format("JSON", JSON, read_records, is_text=True),
    Format("ARFF", rb"(?i)(?:\s++|%[^\r\n]*+)*+@(?:relation|attribute)\s", read_arff, is_text=True),
    Format("CSV", rb"", read_delimited, is_text=True),
)
KNOWN_FORMATS = (
    "Assess reads CSV and other text tables, Excel, OpenDocument, JSON Lines, Parquet, and the "
    "files of Stata, SPSS, SAS, Orange and WEKA."
)
_OTHER_FILES = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x80[\x02-\x05]": "a saved Python object",
    rb"\*\*COMPRESSED\*\*|\0{12}\xc2\xea\x81\x63": "a SAS catalog or CPORT file",
    rb"(?i)\s*<(!doctype|html|table[ >]|\?xml)": "a web page or XML",
    rb"\s*\[\s*\[": "a JSON array without column names",
}


def _bytes_of(source: str | Path | bytes) -> bytes:
    if isinstance(source, bytes):
        data = source
    else:
        try:
            with Path(source).expanduser().open("rb") as file:
                data = file.read(MAX_FILE_MB * MEGABYTE + 1)
        except FileNotFoundError:
            raise AssessError(f"There is no file “{source}”. Check its name and folder.") from None
        except (OSError, ValueError, RuntimeError):
            raise AssessError(
                f"“{source}” can't be opened. Check that it is a file, and that you may read it."
            ) from None
    check_file_size(len(data))
    return data


def _encodings(data: bytes) -> Iterator[Choice]:
    """The usual encodings in which these bytes are text."""
    for choice in choices_of("encoding"):
        with suppress(ValueError):
            text = data.decode(choice.settings["encoding"])
            if "\0" not in text and re.search("[\r\n]", text):
                yield choice


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    label = quote(encoding) if encoding else "UTF-8"

    def refusal(text: str) -> AssessError:
        question = f"{text} Which encoding is it in?"
        return AssessError(question, setting="encoding", choices=_encodings(data))

    try:
        plain = encoding is None and data.isascii()  # already UTF-8, so it needs no copy
        text = data if plain else data.decode(encoding or "utf-8").lstrip("\ufeff").encode()
    except LookupError:
        raise refusal(f"There is no encoding {label}.") from None
    except ValueError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise refusal(
            f"The file is not {label} text: line {line:,} has a character in another encoding."
        ) from None
    if b"\0" in text:
        line = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise refusal(
            f"The file is not {label} text: line {line:,} has a NUL character. It may be UTF-16, "
            f"or no table at all. {KNOWN_FORMATS}"
        )
    return text


@contextmanager
def _plain_errors(format_name: str) -> Iterator[None]:
    try:
        yield
    except AssessError:
        raise
    except Exception as error:  # on a damaged file, a library may raise anything
        raise AssessError(
            f"The {format_name} file can't be read. It may be damaged or incomplete, or have a "
            "password. Save it again from the program that made it, or save the table as CSV."
        ) from error


def _read_raw(data: bytes, options: ReadOptions) -> RawTable:
    for start, what in _OTHER_FILES.items():
        if re.match(start, data[:1000]):
            remedy = "Unpack it first." if "archive" in what else "Save the table as CSV."
            raise AssessError(f"The file is {what}. {KNOWN_FORMATS} {remedy}")
    for each in FORMATS:
        if not each.is_text and re.match(each.signature, data):
            with _plain_errors(each.name):
                return each.read(data, options)
    text = _as_utf8(data, options.encoding)
    return next(f for f in FORMATS if f.is_text and re.match(f.signature, text)).read(text, options)


def read_table(
    source: str | Path | bytes, *, name: str | None = None, options: ReadOptions | None = None
) -> Table:
    """Read a file, given by its path or as bytes. The table is named after it, unless named here.

    Raises
    ------
    AssessError
        If the file is no table, is past a limit, or can be read in more than one way.
    """
    options = options or ReadOptions()
    name = name or ("data" if isinstance(source, bytes) else Path(source).name)
    data = _bytes_of(source)
    return build_table(_read_raw(data, options), name=name, options=options, source=data)


def read_cells(source: str | Path | bytes, options: ReadOptions) -> RawTable:
    """A file's names and cells, before any is cleaned or typed."""
    return _read_raw(_bytes_of(source), options)


def sheet_names(source: str | Path | bytes) -> tuple[str, ...]:
    """The sheets of a workbook. Any other file has none."""
    data = _bytes_of(source)
    with _plain_errors("workbook"):
        return list_sheets(data) if re.match(WORKBOOK, data) else ()


def table_from_frame(
    frame: pd.DataFrame, name: str = "data", *, options: ReadOptions | None = None
) -> Table:
    """Clean a DataFrame as a file is cleaned. The DataFrame itself is left as it is."""
    if not isinstance(frame, pd.DataFrame):
        raise AssessError(f"The data must be a pandas DataFrame, not {type(frame).__name__}.")
    return build_table(read_frame(frame), name=name, options=options or ReadOptions())
