"""The most that Assess takes. docs/files.md states the same figures."""

from assess_core.errors import AssessError

MEGABYTE = 2**20
MAX_FILE_MB = 250
MAX_UNPACKED_MB = 600  # the contents of a compressed file
MAX_READER_MEMORY_MB = 1300  # to open a workbook, JSON, or a file of Stata, SPSS or SAS
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 120_000_000
MAX_CLASSES = 200
SPARE_ROWS = 1000  # allowed on top while titles and blank rows are still counted


def check_file_size(size: int) -> None:
    """Refuse a file of too many bytes."""
    if size > MAX_FILE_MB * MEGABYTE:
        raise AssessError(
            f"The file is larger than the limit of {MAX_FILE_MB} MB. Use a sample of its rows."
        )


def check_unpacked_size(size: int) -> None:
    """Refuse a compressed file that holds too many bytes."""
    if size > MAX_UNPACKED_MB * MEGABYTE:
        raise AssessError(
            f"Unpacked, the file is larger than the limit of {MAX_UNPACKED_MB} MB. "
            "Use a sample of its rows, or remove the columns that you don't need."
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse too large a table."""
    for size, limit, unit, remedy in (
        (rows, MAX_ROWS, "rows", "Use a sample of its rows."),
        (columns, MAX_COLUMNS, "columns", "Remove the columns that you don't need."),
        (rows * columns, MAX_CELLS, "cells", "Use fewer rows or fewer columns."),
    ):
        if size > limit:
            raise AssessError(f"The table has more than the limit of {limit:,} {unit}. {remedy}")
