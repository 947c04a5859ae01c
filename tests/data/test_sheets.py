"""Merged cells, hidden rows and error cells in every kind of workbook, and names in two rows."""

import datetime
import io
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from openpyxl.worksheet.table import Table

import assess_core as ac
from assess_core.cli import assess
from assess_core.data.reading.files import ReadOptions, read_table

REPORTS = Path(__file__).parents[1] / "cases" / "reports"
CASES = {case["name"]: case for case in json.loads((REPORTS / "cases.json").read_bytes())}
# One sheet in four formats. It starts at B2, "yes" is merged over three rows, and row 7 is hidden.
ROWS = [["truth", "rate"], ["yes", 1], [None, "#DIV/0!"], [None, 2], ["no", 3], ["no", 4]]


def xlsx(rows, merged=(), hidden=(), prepare=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for row in hidden:
        book.active.row_dimensions[row].hidden = True
    prepare(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_xlsx(filtered=False):
    def prepare(sheet):
        sheet.auto_filter.ref = "B2:C7" if filtered else None

    return xlsx([[], *([None, *row] for row in ROWS)], ["B3:B5"], [7], prepare)


def as_xls():
    return (Path(__file__).parent / "layout.xls").read_bytes()


def as_xlsb(filtered=False):
    def record(kind, content=b""):
        number = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return number + bytes([len(content)]) + content

    def text(letters):
        return struct.pack("<I", len(letters)) + letters.encode("utf-16-le")

    def cell(column, value):
        start = struct.pack("<II", column, 0)
        if isinstance(value, int):
            return record(5, start + struct.pack("<d", value))
        return record(3, start + b"\x07") if value[0] == "#" else record(6, start + text(value))

    sheet = record(129) + record(148, struct.pack("<4I", 1, 6, 1, 2)) + record(145)
    for number, row in enumerate(ROWS, start=1):
        sheet += record(0, struct.pack("<IIHBBBI", number, 0, 300, 0, 16 * (number == 6), 0, 0))
        sheet += b"".join(cell(place, value) for place, value in enumerate(row, 1) if value)
    sheet += record(146) + record(176, struct.pack("<4I", 2, 4, 1, 1))
    sheet += record(161, struct.pack("<4I", 1, 6, 1, 2)) * filtered + record(130)
    entry = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Trial"))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link.format(f"{kind}/officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(143) + entry + record(144) + record(157) + record(132),
            "xl/_rels/workbook.bin.rels": link.format(f"{kind}/worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet,
        }
    )


def as_ods(filtered=False):
    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        span = ' table:number-rows-spanned="3"' * (value == "yes")
        words = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string"{span}>{words}</table:table-cell>'

    hidden = f' table:visibility="{"filter" if filtered else "collapse"}"'
    rows = "".join(
        f"<table:table-row{hidden * (row is ROWS[-1])}><table:table-cell/>"
        f"{''.join(map(cell, row))}</table:table-row>"
        for row in [[], *ROWS]
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Trial">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def chosen(data, choice):
    return read_table(data, options=ReadOptions(**choice.settings))


@pytest.mark.parametrize("make", [as_xlsx, as_xls, as_xlsb, as_ods])
def test_merged_cells_errors_and_hidden_rows_are_read_in_every_format(make):
    table = read_table(data := make())
    assert table.frame["truth"].tolist() == ["yes", "yes", "yes", "no", "no"]
    np.testing.assert_array_equal(table.frame["rate"], [1, np.nan, 2, 3, 4])
    hidden, errors = table.notices
    assert (errors.columns, errors.values) == (("rate",), ("#DIV/0!",))
    assert chosen(data, hidden.choices[0]).frame["rate"].max() == 3


def in_a_table(filtered):
    def prepare(sheet):
        sheet.add_table(Table(displayName="Trial", ref="A1:B6"))

    return xlsx(ROWS, ["A2:A4"], [6], prepare)


@pytest.mark.parametrize("make", [as_xlsx, in_a_table, as_xlsb, as_ods])
def test_rows_that_a_filter_hides_are_a_question_with_two_answers(make):
    with pytest.raises(ac.AssessError, match="filter hides 1 row") as question:
        read_table(data := make(filtered=True))
    assert [len(chosen(data, choice).frame) for choice in question.value.choices] == [5, 4]


def test_a_filter_that_hides_no_data_is_no_question():
    def prepare(sheet):
        sheet.auto_filter.ref = "A2:B5"

    rows = [["Draft"], ["x", "y"], [1, "a"], [2, "b"], [3, "a"]]
    assert read_table(xlsx(rows, hidden=[1, 9], prepare=prepare)).notices == ()


def test_a_merged_title_or_footnote_is_no_row_but_a_merged_answer_holds_for_both_models():
    rows = [["Results"], ["truth", "a", "b"], ["no", "no", "yes"], ["yes", "yes"]]
    rows += [["no", "yes", "no"], ["Source: our own trial"]]
    frame = read_table(xlsx(rows, ["A1:C1", "B4:C4", "A6:C6"])).frame
    assert frame.to_dict("list") == {
        "truth": ["no", "yes", "no"],
        "a": ["no", "yes", "yes"],
        "b": ["yes", "yes", "no"],
    }


BODY = "no,no,0.1,no,0.3\nyes,no,0.4,yes,0.8\nyes,yes,0.9,yes,0.7\nno,no,0.2,yes,0.6\n" * 2
NAMES = ["truth", "A label", "A p", "B label", "B p"]


@pytest.mark.parametrize(
    "header",
    [
        "truth,A,,B,\n,label,p,label,p",
        ",A,,B,\ntruth,label,p,label,p",
        "truth,A,A,B,B\n,label,p,label,p",
        "truth,A,A,B,B\ntruth,label,p,label,p",
        "Our trial,,,,\n,,,,\ntruth,A,,B,\n,label,p,label,p",
    ],
)
def test_names_in_two_rows_are_put_together(header):
    table = read_table(data := f"{header}\n{BODY}".encode())
    assert (list(table.frame), len(table.frame)) == (NAMES, 8)
    undone = chosen(data, table.notices[0].choices[0])
    assert list(undone.frame)[1:] == ["label", "p", "label (2)", "p (2)"]


def test_classes_may_stand_under_the_names_of_models():
    rows = [["truth", "A", None, "B"], [None, 0, 1, 0, 1], *[[1, 0.2, 0.8, 0.4, 0.6]] * 4]
    frame = read_table(xlsx(rows, ["A1:A2", "B1:C1", "D1:E1"])).frame
    assert (list(frame), len(frame)) == (["truth", "A 0", "A 1", "B 0", "B 1"], 4)


@pytest.mark.parametrize(
    "header", ["t,a,p,b,q\n,,%,,%", "Truth,First,,Second,\nt,a,p,b,q", "Trial,,,,\nt,a,p,b,q"]
)
def test_a_row_that_names_every_column_stands_alone(header):
    assert list(read_table(f"{header}\n{BODY}".encode()).frame) == list("tapbq")


def test_a_stored_number_keeps_its_digits_as_a_name_and_as_a_category():
    rows = [["x", 1.125], *[[1.234, "a"], ["b", "b"], ["c", "a"]] * 3]
    expected = pd.DataFrame(rows[1:], columns=["x", "1.125"]).astype("str")
    pd.testing.assert_frame_equal(read_table(xlsx(rows)).frame, expected)


DAYS = [datetime.datetime(2024, 2, day) for day in range(1, 7)]


def test_stored_values_under_a_title_reach_the_table_as_a_dataframes_do():
    frame = pd.DataFrame(
        {
            "dose": [1.234, 999, 2.5, 999, 1e-7, 999],
            "on": [*DAYS[:5], datetime.datetime(2024, 2, 6, 9, 30)],
            "ok": [True, False] * 3,
        }
    )
    rows = [
        ["Trial"],
        [],
        list(frame),
        ["mg", None, None],
        *frame.astype(object).to_numpy().tolist(),
    ]
    read, expected = read_table(xlsx([*rows, list(frame)])), ac.read(frame).table
    pd.testing.assert_frame_equal(read.frame, expected.frame)
    assert (read.kinds, read.declared_labels) == (expected.kinds, {"ok"})
    assert list(read.written) == ["dose"]
    assert read.written["dose"].tolist() == ["1.234", "999", "2.5", "999", "1e-07", "999"]


def test_a_stored_number_does_not_show_the_decimal_mark_of_text():
    rows = [["share", "height", "weight"], [0.25, "1,5", "1,250"], [0.75, "2,25", "2,500"]]
    assert read_table(xlsx(rows)).frame["weight"].tolist() == [1.25, 2.5]


def test_a_stored_date_can_be_marked_as_a_gap():
    data = xlsx([["on", "y"], *([day, "a"] for day in DAYS)])
    frame = read_table(data, options=ReadOptions(missing="on=2024-02-01")).frame
    assert frame["on"].tolist() == [pd.NaT, *DAYS[1:]]


def test_a_dated_last_row_with_a_rare_word_is_no_row_of_averages():
    rows = [["on", "x", "grade"], *([day, 1.5, "good"] for day in DAYS), [DAYS[0], 2, "average"]]
    assert len(read_table(xlsx(rows)).frame) == 7


def test_a_stored_code_of_sixteen_digits_is_kept_as_written():
    rows = [["card", "y"], [9100000000000002, "a"], [9100000000000004, "b"]]
    assert read_table(xlsx(rows)).written["card"][0] == "9100000000000002"


@pytest.mark.parametrize("name", ["merged_truth", "two_header_rows"])
def test_a_reports_accuracies_are_those_computed_apart(name, monkeypatch):
    monkeypatch.chdir(REPORTS)
    record = json.loads(CliRunner().invoke(assess, [*CASES[name]["args"], "--json"]).stdout)
    values = sorted(each["metrics"]["accuracy"]["value"] for each in record["learners"])
    assert values == pytest.approx(CASES[name]["values"], abs=1e-6)
    assert record["rows"] == CASES[name]["rows"]


def judged(tmp_path, *flags, **columns):
    said = ["no"] * 15 + ["yes"] * 25
    pd.DataFrame({**columns, "predicted": said}).to_csv(path := tmp_path / "p.csv", index=False)
    return CliRunner().invoke(assess, ["predictions", str(path), "--json", *flags])


def once(values):
    return [cell for value in values for cell in [value, *[None] * (40 // len(values) - 1)]]


@pytest.mark.parametrize(
    "columns",
    [
        {"truth": once(["no", "yes"])},
        {"batch": once("abcdefgh"), "truth": once(["no"] * 4 + ["yes"] * 4)},
        {"batch": np.repeat([*"abcdefgh"], 5), "truth": once(["no"] * 4 + ["yes"] * 4)},
    ],
)
def test_a_truth_written_once_for_each_block_asks(tmp_path, columns):
    asked = judged(tmp_path, **columns)
    assert asked.exit_code == 2 and "“truth”" in asked.stderr and "--fill-down" in asked.stderr
    filled = json.loads(judged(tmp_path, "--fill-down", "truth", **columns).stdout)
    assert filled["learners"][0]["metrics"]["accuracy"]["value"] == pytest.approx(35 / 40)
    assert judged(tmp_path, "--fill-down", "none", **columns).exit_code == 0
    assert judged(tmp_path, "--fill-down", "truht", **columns).exit_code == 2


@pytest.mark.parametrize(
    "columns",
    [
        {"truth": once(["no", "no", "yes", "no", "yes", "yes", "yes", "no", "yes", "yes"])},
        {"truth": ["no", "yes"] * 8 + [None] * 24},
        {"truth": ["no"] * 20 + ["yes"] * 20, "remark": once(["checked", "ask Ann"])},
    ],
)
def test_other_sparse_columns_are_left_alone(tmp_path, columns):
    assert judged(tmp_path, **columns).exit_code == 0
