"""Workbooks, Parquet, ARFF and DataFrames, and the limits on them all."""

import datetime
import decimal
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import assess_core as ac
from assess_core.data import limits
from assess_core.data.reading.columns import find_column
from assess_core.data.reading.files import ReadOptions, read_table, sheet_names, table_from_frame
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def open_document(rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Trial">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def parquet(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def test_the_first_sheet_with_a_table_is_read_and_another_can_be_chosen(clean):
    data = workbook(
        Notes=[["About this trial"]], Empty=[], Spring=rows_of(clean), Autumn=rows_of(clean[:7])
    )
    assert sheet_names(data) == ("Notes", "Empty", "Spring", "Autumn")
    table = read_table(data)
    pd.testing.assert_frame_equal(table.frame, clean)
    assert [(n.setting, "“Spring” was read" in n.text) for n in table.notices] == [("sheet", True)]
    for sheet in ("autumn", 4):
        assert len(read_table(data, options=ReadOptions(sheet=sheet)).frame) == 7
    for sheet in ("Winter", "Empty"):
        with pytest.raises(ac.AssessError, match="Autumn"):
            read_table(data, options=ReadOptions(sheet=sheet))
    assert sheet_names(b"x,y\n1,2") == ()


def test_a_sheets_cells_keep_their_meaning_beside_numbers_stored_as_text():
    day = datetime.datetime(2024, 2, 1, 9, 30)
    rows = [
        [],
        [None, "x", "on", "ok"],
        [None, 1.234, day, True],
        [None, "2,5", day.date(), False],
        [None, "#DIV/0!", None, True],
    ]
    data = workbook(Trial=rows)
    frame = read_table(data).frame
    np.testing.assert_array_equal(frame["x"], [1.234, 2.5, np.nan])
    assert frame["on"].tolist() == [day, pd.Timestamp(2024, 2, 1), pd.NaT]
    assert frame["ok"].tolist() == ["True", "False", "True"]
    assert list(read_table(data, options=ReadOptions(header_row=2)).frame) == ["x", "on", "ok"]


def test_an_open_document_sheet_equals_the_clean_file(clean):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows_of(clean)
    )
    pd.testing.assert_frame_equal(read_table(open_document(rows)).frame, clean)


def test_parquet_equals_the_clean_file_less_its_index_and_lists(clean):
    stored = clean.assign(soil=clean["soil"].astype("category"), tags=[[1, 2]] * 120)
    table = read_table(stored.set_axis(np.arange(120) ** 2).to_parquet())
    pd.testing.assert_frame_equal(table.frame, clean)
    assert "“tags”" in table.notices[0].text


def test_a_named_index_in_parquet_is_not_taken_for_the_class(clean):
    table = read_table(clean.set_axis(np.arange(120) ** 2).rename_axis("plant").to_parquet())
    assert list(table.frame) == ["plant", *clean]


def test_parquet_types_are_read():
    stored = pa.table(
        {
            "price": [decimal.Decimal("1.250"), None],
            "on": [datetime.date(2024, 5, 31)] * 2,
            "n": [1, None],
            "ok": [True, None],
            "raw": [b"a", b"\xff"],
            "void": [None, None],
        }
    )
    table = read_table(parquet(stored))
    assert table.frame.iloc[0].tolist()[:5] == [1.25, pd.Timestamp(2024, 5, 31), 1, "True", "a"]


ARFF = r"""% a comment
@Relation 'a trial'
@attribute 'leaf size' integer % 1.7 is no integer, but WEKA takes it
@attribute note string
@attribute seen date "dd.MM.yyyy 'at' HH:mm"
@attribute sown DATE
@attribute	class{'>50K', "it's, ok", 007,
   NA}
@data
1.7, 'one, \'two\'\n50%', "01.02.2024 at 09:30", 2024-01-05T10:00:00, '>50K' % a remark
% another
?, ?, ?, ?, "it's, ok", {2}
{0 3, 4 007}
{1 sparse}
2	tabs	?	?	NA
"""


def test_arff_quoting_comments_dates_and_sparse_rows():
    table = read_table(ARFF.encode())
    np.testing.assert_array_equal(table.frame["leaf size"], [1.7, np.nan, 3, 0, 2])
    assert table.frame["note"][0] == "one, 'two'\n50%"
    assert table.frame.loc[0, ["seen", "sown"]].tolist() == [
        pd.Timestamp(2024, 2, 1, 9, 30),
        pd.Timestamp(2024, 1, 5, 10),
    ]
    assert table.frame["class"].tolist() == [">50K", "it's, ok", "007", ">50K", "NA"]
    assert table.frame[table.declared_weight].tolist() == [1, 2, 1, 1, 1]
    assert [find_column(table, place, setting="") for place in (1, -1)] == ["leaf size", "class"]
    assert table.notices == ()


def test_arff_strings_stay_as_they_are_written():
    assert arff_column("string", "007", "1.10", "1.1", "8") == ["007", "1.10", "1.1", "8"]
    assert arff_column("string", "2024-01-05", "2024-01-06") == ["2024-01-05", "2024-01-06"]
    assert arff_column("string", "NA", "us", "US", "us") == ["NA", "us", "US", "us"]


@pytest.mark.parametrize(
    ("right", "wrong", "says"),
    [
        ("{0 3, 4 007}", "1,2", "Line 13 .* 2 values for 5"),
        ("{0 3,", "{9 3,", "Line 13"),
        ("note string", "note relational", "relational"),
        ("01.02.2024", "soon", "“seen”"),
        ("@data", "", "Line 10"),
        ("{2}", "{-2}", "Line 12 .*weight"),
        ("4 007}", "4 7}", "Line 13 .*“class” the value “7”.*declared"),
        ("2024-01-05T10", "5 January, 10", "Line 10"),
    ],
)
def test_a_broken_arff_file_names_the_place(right, wrong, says):
    with pytest.raises(ac.AssessError, match=says):
        read_table(ARFF.replace(right, wrong).encode())


def arff_column(type_, *cells):
    text = f"@relation r\n@attribute x {type_}\n@data\n" + "\n".join(cells)
    return read_table(text.encode()).frame["x"].tolist()


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("yyyyMMddHHmm", "202402011330", "2024-02-01 13:30"),
        ("yyMMdd", "240201", "2024-02-01"),
        ("d/M/y K:mm a", "1/2/2024 0:30 PM", "2024-02-01 12:30"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Thu Feb 01 23:30:00 PST 2024", "2024-02-01 23:30"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-02-01T23:30:00.250-08:00", "2024-02-01 23:30:00.25"),
        ("MMMM d, ''yy", "February 1, '24", "2024-02-01"),
        ("yyyy.DDD kk 'o''clock'", "2024.061 24 o'clock", "2024-03-01"),
        ("yyyy-MM", "2024-02", "2024-02-01"),
        ("HH:mm", "13:30", "1970-01-01 13:30"),
    ],
)
def test_arff_dates_follow_javas_patterns(pattern, cell, expected):
    assert arff_column(f'date "{pattern}"', f'"{cell}"') == [pd.Timestamp(expected)]


def test_arff_values_that_are_equal_as_numbers_stay_apart():
    header = "@relation r\n@attribute x {2.1,2.10}\n@attribute y {1.1,1.10}\n@data\n"
    table = read_table((header + "2.1,1.1\n2.10,1.10\n2.10,1.1\n" * 4).encode())
    data = make_dataset(table, Roles(keep_overlap=True), test=table)
    assert [data.classes[code] for code in data.truth] == ["1.1", "1.10", "1.1"] * 8
    assert data.features["x"].tolist() == ["2.1", "2.10", "2.10"] * 8


def test_arff_octal_escapes_are_letters():
    assert arff_column("{'caf\\351', 'a\\47b'}", "café", '"a\'b"') == ["café", "a'b"]


def test_error_cells_of_a_workbook_are_named():
    xlsx = workbook(Trial=[["rate", "y"], [1, "a"], ["#DIV/0!", "b"], [2, "a"]])
    cells = [
        'office:value-type="string"><text:p>rate</text:p>',
        'office:value-type="float" office:value="1">',
        'office:value-type="string" office:string-value="" calcext:value-type="error">'
        "<text:p>#DIV/0!</text:p>",
        'office:value-type="float" office:value="2">',
    ]
    row = "<table:table-row><table:table-cell {}</table:table-cell></table:table-row>"
    for data in (xlsx, open_document("".join(map(row.format, cells)))):
        table = read_table(data)
        np.testing.assert_array_equal(table.frame["rate"], [1, np.nan, 2])
        assert [(n.columns, n.values) for n in table.notices] == [(("rate",), ("#DIV/0!",))]


def test_any_dataframe_is_cleaned_and_left_untouched():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], dtype="Int64"),
            ("a", "b"): [True, False, True],
            " padded ": [" 1.5", 2, None],
            "kind": pd.Categorical(["x ", None, "y"], categories=["y", "x ", "unused"]),
            "code": pd.Categorical([10, 20, 10]),
            "on": pd.date_range("2024-01-01", periods=3, tz="Europe/Rome"),
            "took": pd.to_timedelta([1, 2, None], unit="min"),
            "sparse": pd.arrays.SparseArray([0.0, np.inf, 1.0]),
            "odd": [[1], {"a": 1}, 1j],
            "arrow": pd.array([1.5, None, 2.5], dtype="double[pyarrow]"),
        }
    ).set_axis(["r", "r", 5])
    before = frame.copy()
    table = ac.read(frame).table
    assert table.frame.iloc[0].to_dict() == {
        "0": 1,
        "a b": "True",
        "padded": 1.5,
        "kind": "x",
        "code": "10",
        "on": pd.Timestamp(2024, 1, 1),
        "took": 60,
        "sparse": 0,
        "odd": "[1]",
        "arrow": 1.5,
    }
    assert table.frame.iloc[1].isna().sum() == 4
    assert table.frame.index.tolist() == [0, 1, 2]
    pd.testing.assert_frame_equal(frame, before)


def test_a_dataframe_and_its_file_give_the_same_dataset(clean, inputs):
    from_file = make_dataset(read_table(inputs / "clean.csv")).fingerprint
    assert make_dataset(ac.read(clean.astype(object)).table).fingerprint == from_file
    clean.loc[3, "soil"] = "loam"
    assert make_dataset(ac.read(clean).table).fingerprint != from_file


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(),
        pd.DataFrame({"x": [], "y": []}),
        [[1, 2]],
        pd.DataFrame([[1, 2]], columns=["x", "x"]),
    ],
)
def test_an_unusable_dataframe_is_a_plain_error(frame):
    with pytest.raises(ac.AssessError):
        table_from_frame(frame)


def far_off_cell():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", 1)
    return file.getvalue()


def one_long_text_in_many_cells():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 20_000)
    return file.getvalue()


def long_text_in_every_row():
    cells = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    return parquet(pa.table({"x": cells}), store_schema=False)


BOMBS = {
    "far-off cell": far_off_cell,
    "shared text": one_long_text_in_many_cells,
    "repeated rows": lambda: open_document(
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value="1" '
        'table:number-columns-repeated="16000" office:value-type="float"/></table:table-row>'
    ),
    "Parquet rows": lambda: parquet(pa.table({"x": pa.nulls(limits.MAX_ROWS + 1, pa.int8())})),
    "Parquet cells": lambda: parquet(
        pa.table(dict.fromkeys(map(str, range(61)), pa.nulls(2_000_000)))
    ),
    "Parquet numbers": lambda: parquet(  # 720 MB
        pa.table(dict.fromkeys(map(str, range(45)), pa.array(np.zeros(2_000_000))))
    ),
    "Parquet text": long_text_in_every_row,
    "sparse ARFF": lambda: (
        b"@relation r\n" + b"@attribute a real\n" * 2000 + b"@data\n" + b"{}\n" * 70_000
    ),
    "JSON keys": lambda: b"".join(b'{"k%d": 1}\n' % number for number in range(30_000)),
    "JSON list": lambda: b'{"x": [' + b"1," * 30_000 + b"1]}\n{}",
    "CSV rows": lambda: b"x,y\n" + b"1,a\n" * (limits.MAX_ROWS + 2000),
    "blank rows": lambda: b'"x",' * 999 + b"y" + b"\n" * 200_000,
    "one long row": lambda: b'"1",' * 1_000_000,
    "CSV columns": lambda: (b"1," * limits.MAX_COLUMNS + b"a\n") * 3,
}


@pytest.mark.slow
@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_file_past_a_limit_is_refused(bomb, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READER_MEMORY_MB", 200)
    with pytest.raises(ac.AssessError, match="limit"):
        read_table(BOMBS[bomb]())


def test_sizes_past_a_limit_are_refused(monkeypatch, inputs):
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 0)
    with pytest.raises(ac.AssessError, match="Unpacked"):
        read_table(inputs / "title_rows.xlsx")
    monkeypatch.setattr(limits, "MAX_FILE_MB", 0)
    with pytest.raises(ac.AssessError, match="larger than the limit"):
        read_table(inputs / "clean.csv")


def test_the_docs_state_every_limit():
    docs = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    assert [
        n for n, size in vars(limits).items() if n.startswith("MAX") and f"| {size:,}" not in docs
    ] == []
