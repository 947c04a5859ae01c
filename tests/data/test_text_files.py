"""CSV and its relatives: layout, numbers, dates and spellings."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset


def read(text, **options):
    return read_table(text.encode(), options=ReadOptions(**options))


def column(cells, separator=",", **options):
    """The table of one column, x, beside a class."""
    rows = "".join(f'"{cell}"{separator}{"ab"[place % 2]}\n' for place, cell in enumerate(cells))
    return read(f"x{separator}y\n{rows}", **options)


def kinds_of(table):
    return [notice.kind for notice in table.notices]


def refusal(text, **options):
    with pytest.raises(ac.AssessError) as caught:
        read(text, **options)
    return caught.value


@pytest.fixture
def lines(inputs):
    return (inputs / "clean.csv").read_text(encoding="utf-8").splitlines()


LAYOUTS = {
    "tabs": lambda t: t.replace(",", "\t"),
    "bars": lambda t: t.replace(",", "|"),
    "aligned by spaces": lambda t: t.replace(",", "   "),
    "spaces with decimal commas": lambda t: t.replace(",", " ").replace(".", ","),
    "old Mac line ends": lambda t: t.replace("\n", "\r"),
    "doubled line ends": lambda t: t.replace("\n", "\r\r\n"),
    "Excel's separator hint": lambda t: "sep=;\n" + t.replace(",", ";"),
    "title": lambda t: "Greenhouse trial\n\n" + t,
    "padded title": lambda t: "Greenhouse trial,,,,\n,,,,\n" + t,
    "title with commas": lambda t: "Trial, spring, 2024\n" + t,
    "long title with commas": lambda t: "one, two, three, four, five, six, seven\n" + t,
    "long title over spaces": lambda t: "one two three four five six seven\n" + t.replace(",", " "),
    "details above": lambda t: "Site,north\nYear,2024\n\n" + t,
    "comments": lambda t: "# made by a logger, version 2\n# a,b,c,d,e\n" + t,
    "headings over groups": lambda t: "Measured,,,Field,\n" + t,
    "headings over every column": lambda t: "In,In,In,In,Out\n" + t,
    "apostrophes for quotes": lambda t: "'" + t.replace(",", "','").replace("\n", "'\n'") + "'",
    "margin": lambda t: ",,,,,\n," + t.replace("\n", "\n,"),
    "comma after each row": lambda t: t.replace("\n", ",\n").replace("damage,", "damage"),
    "comma after the header": lambda t: t.replace("damage", "damage,"),
    "spaces before quotes": lambda t: t.replace(",clay", ', "clay"'),
    "late spaces before quotes": lambda t: t[:-200] + t[-200:].replace(",clay", ', "clay"'),
    "Markdown": lambda t: (
        "| "
        + t.replace("\n", "\n---,---,---,---,---\n", 1).replace(",", " | ").replace("\n", " |\n| ")
    ),
    "end-of-file mark": lambda t: t + "\n\x1a",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_changes_no_content(layout, lines, clean):
    table = read(LAYOUTS[layout]("\n".join(lines)))
    pd.testing.assert_frame_equal(table.frame, clean)
    assert not table.notices


@pytest.mark.parametrize(
    ("place", "rows", "kind"),
    [
        (1, ["cm,%,count,,"], "units_row"),
        (1, ["[cm],-,(n),text,text"], "units_row"),
        (1, ["How tall?,How wet?,How many?,Which soil?,How bad?"], "units_row"),
        (121, ["Total,40.1,612,,"], "totals_row"),
        (121, ["6500,40.1,612,All,Total"], "totals_row"),
        (121, ["", "6500,40.1,612,Grand total,"], "totals_row"),
        (121, ["Mean,0.3,5.1,,", "Max,0.6,12,,"], "totals_row"),
        (121, ["", "Source: our own trial"], "totals_row"),
        (121, ["Exported on 3 May, by the logger"], "totals_row"),
        (60, ["height_cm,moisture,leaf_spots,soil,damage"], "header_again"),
    ],
)
def test_rows_that_are_no_data_are_left_out_with_a_notice(place, rows, kind, lines, clean):
    table = read("\n".join([*lines[:place], *rows, *lines[place:]]))
    pd.testing.assert_frame_equal(table.frame, clean)
    assert kinds_of(table) == [kind]


def test_totals_are_known_by_their_sums_and_can_be_kept(lines, clean):
    sums = ",".join(f"{total:.3f}" for total in clean.iloc[:, :3].sum())
    text = "\n".join([*lines, f"{sums},,"])
    assert (len(read(text).frame), kinds_of(read(text))) == (120, ["totals_row"])
    assert len(read(text, totals_row="keep").frame) == 121
    assert not read(text, totals_row="drop").notices


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,good\n2,average\n3,poor\n4,average",
        "x,z,y\n1,p,good\n5,q,good\n3,p,poor\n4,q,average",
        "n,x,y\nAl,1,a\nBo,2,b\nMax,5,a",
    ],
)
def test_a_last_row_of_data_is_not_taken_for_totals(text):
    assert len(read(text).frame) == text.count("\n")


def test_a_units_row_can_be_kept_or_named():
    assert len(read("x,y\ncm,\n1,a\n2,b", units_row="keep").frame) == 3
    assert read("x,y\n1,2\n3,4\n5,6", units_row="drop").frame["x"].tolist() == [3, 5]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,a\n2.5,3,b\n3.5,4,a",
        "1.5,2,0\n2.5,3,1\n3.5,4,0",
        "?,2,a\n2.5,3,b\n3.5,4,a",
        ",2,a\n2.5,3,b\n3.5,4,a",
        "red,big,yes\nblue,big,no\nred,small,yes\nblue,small,no",
        "1,5;2,5;a\n2,5;3,5;b\n3,5;4,5;a",
        "Ann,2,a\nBob,3,b\nCy,4,a",
    ],
)
def test_a_missing_header_keeps_the_first_row_and_says_so(text):
    table = read(text)
    assert table.frame.shape == (text.count("\n") + 1, 3)
    assert kinds_of(table) == ["no_header"]
    assert len(read(text, header="yes").frame) == text.count("\n")


@pytest.mark.parametrize("names", ["0,1,2", "400,410,label", "2019,2020,class"])
def test_names_that_are_numbers_are_found_and_pointed_out(names):
    table = read(names + "\n0.5,1.5,a\n0.7,1.1,b\n0.2,1.2,a\n0.1,1.9,b")
    assert (list(table.frame), kinds_of(table)) == (names.split(","), ["numeric_header"])


def test_the_row_of_the_names_can_be_given():
    table = read("a,b\nc,d\n\nx,y\n1,p\n2,q", header_row=4)
    assert table.frame.to_dict("list") == {"x": [1, 2], "y": ["p", "q"]}
    assert refusal("x,y\n1,2", header_row=9).setting == "header_row"


@pytest.mark.parametrize("header", [",x,y", "x,y", '"","x","y"'])
def test_row_names_without_a_heading_do_not_shift_the_columns(header):
    table = read(header + '\n"1",0.5,a\n"2",0.7,b\n"3",0.1,a')
    assert table.frame[["x", "y"]].to_dict("list") == {"x": [0.5, 0.7, 0.1], "y": list("aba")}


def test_repeated_names_are_settled_by_a_setting():
    text = "x,x,x (2),y\n1,2,3,a\n4,5,6,b"
    assert refusal(text).setting == "repeated_names"
    assert read(text, repeated_names="first").frame.iloc[0].to_dict() == {
        "x": 1,
        "x (2)": 3,
        "y": "a",
    }
    assert list(read(text, repeated_names="number").frame) == ["x", "x (3)", "x (2)", "y"]


@pytest.mark.parametrize("row", [5, 110])
def test_broken_rows_are_named(row, lines):
    def with_row(text):
        return "\n".join([*lines[: row - 1], text, *lines[row:]])

    assert f"Row {row} " in str(refusal(with_row("55,3,0.4,3,clay,mild")))
    assert f"row {row} " in str(refusal(with_row('55.3,0.4,3,"clay,mild')))
    assert f"row {row}." in read(with_row("55.3,0.4,3")).notices[0].text
    lines[row + 4] = '55.3,0.4,3,clay",mild'
    assert f"row {row} " in str(refusal(with_row('55.3,0.4,3,"clay,mild')))


def test_decimal_commas_between_commas_are_refused(lines):
    assert "quotation marks" in str(refusal("\n".join(lines).replace(".", ",")))


def test_a_title_with_a_comma_does_not_make_decimal_commas_the_separator():
    rows = "".join(f"{number},5;{number};a\n" for number in range(9))
    assert list(read("Trial, first part\nsize, cm;n;y\n" + rows).frame) == ["size, cm", "n", "y"]


def test_long_texts_keep_their_tabs_commas_and_lines():
    texts = [
        f'one;\ttwo, "three"\nfour|five {number} ' + "word " * 40 + "end" for number in range(150)
    ]
    frame = pd.DataFrame({"text": texts, "y": ["a", "b"] * 75})
    table = read(frame.to_csv(index=False))
    pd.testing.assert_frame_equal(table.frame, frame)
    assert table.kinds["text"] == "text"


def test_a_cell_may_hold_megabytes():
    table = read('x,y\n1,a\n2,"' + ("word" * 250 + "\n") * 10_000 + '"\n3,b\n')
    assert table.frame["x"].tolist() == [1, 2, 3]


def test_rows_that_end_early_keep_their_places():
    rows = [f"{n},a,b" if n % 3 == 0 else f"{n},a" for n in range(300)]
    frame = read("\n".join(["x,y,z", *rows])).frame
    assert frame["x"].tolist() == list(range(300))
    assert frame["z"].notna().tolist() == [True, False, False] * 100


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "0,5"], [1234.5, 12, 0.5]),
        (["1 234,5", "1\u202f000", "1'234,5"], [1234.5, 1000, 1234.5]),
        (["12,34,567", "1.5"], [1234567, 1.5]),
        (["0,399", "1,234"], [0.399, 1.234]),
        (["$5", "-$1,200.50", "($3.00)"], [5, -1200.5, -3]),
        (["5,50 €", "7 €"], [5.5, 7]),
        (["39.9%", "5 %"], [0.399, 0.05]),
        (["55.3 cm", "60cm", "7"], [55.3, 60, 7]),
        (["−1.5", "+2", "1E3", ".5", "3-"], [-1.5, 2, 1000, 0.5, -3]),
        (["'55.3", '=""007""'], [55.3, 7]),
        (["５５.３", "2"], [55.3, 2]),
        (["1", "NA", "n/a", "?", "--", "-", "NULL", "None", "."], [1] + [np.nan] * 8),
    ],
)
def test_numbers_are_read_in_any_spelling(cells, values):
    table = column(cells)
    np.testing.assert_array_equal(table.frame["x"], values)
    assert not table.notices


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("x;z;y\n1.234;0,5;a\n980;1,5;b", 1.234, 1234),
        ("x;y\n1.234;a\n2,5;b", 1.234, 1234),
        ("x;y\n1.234;a\n980;b", 1.234, 1234),
        ("x\ty\n1,234\ta\n980\tb", 1234, 1.234),
    ],
)
def test_a_doubtful_number_is_refused_until_the_decimal_mark_is_chosen(text, point, comma):
    assert refusal(text).setting == "decimal"
    assert "234" in str(refusal(text))
    assert read(text, decimal="point").frame["x"][0] == point
    assert read(text, decimal="comma").frame["x"][0] == comma


def test_one_column_shows_the_decimal_mark_of_another():
    assert read("x;z;y\n1,234;0,5;a\n980;1,5;b").frame["x"][0] == 1.234
    assert read("x;z;y\n1.234;0.5;a\n980;1.5;b").frame["x"][0] == 1.234
    table = column(["52,000", "980"])
    assert (table.frame["x"][0], kinds_of(table)) == (52000, ["thousands"])


def test_a_word_among_measurements_is_a_gap_and_is_named():
    table = column([*range(30), "trace", 4])
    assert table.frame["x"].isna().tolist() == [False] * 30 + [True, False]
    assert "“trace”" in table.notices[0].text


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"],
        ["0", "1", "2", ">2"],
        ["<=50K", ">50K"],
        ["<18", "18-64", ">64"],
        ["10-19", "20-29"],
        ["5 kg", "5 lb"],
        ["1.2.3", "1.10.0"],
        ["none", "-"],
        ["1st", "2nd"],
    ],
)
def test_categories_with_digits_stay_categories(cells):
    assert column(cells * 5).frame["x"].tolist() == cells * 5


def test_a_mark_that_is_a_gap_among_numbers_is_one_among_categories_too():
    frame = read("x,soil,sign,y\n-,clay,+,a\n2,-,-,b\n3,loam,+,a").frame
    assert frame.isna().sum().tolist() == [1, 1, 0, 0]


def test_own_marks_for_gaps_can_be_added():
    table = read("x,y\n-999,a\n-999.0,unknown\n2,b", missing="-999; unknown")
    assert table.frame.isna().sum().tolist() == [2, 1]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-31",
        "31/05/2024",
        "5/31/24",
        "31.05.2024",
        "31-May-24",
        "May 31, 2024",
        "2024/5/31",
        "2024-05-31T00:00:00+02:00",
        "2024-05-31T00:00:00Z",
        "31 May 2024 12:00 am GMT-0330",
        "5/31/2024 12:00 AM",
    ],
)
def test_dates_are_read_in_any_spelling(cell):
    assert column([cell, cell, "n/a"]).frame["x"].tolist() == [pd.Timestamp(2024, 5, 31)] * 2 + [
        pd.NaT
    ]


def test_spellings_of_a_category_merge_unless_capitals_matter():
    typed = ["clay", "Clay", "clay", "dark  loam", "dark loam"]
    assert column(typed).frame["x"].tolist() == ["clay"] * 3 + ["dark loam"] * 2
    assert column(typed, letter_case="keep").frame["x"].nunique() == 3
    for cells in (["AA", "Aa", "aa"], list("abcdefABCDEF"), ["hid", "hId"]):
        table = column(cells * 4)
        assert (table.frame["x"].tolist(), kinds_of(table)) == (cells * 4, ["spelling"])


def test_a_closing_sign_makes_no_category_of_its_own():
    typed = ["yes.", "Yes.", "yes.", "yes", "no", "no!", "etc.", "A+", "A"]
    table = column(typed)
    assert table.frame["x"].tolist() == ["yes"] * 4 + ["no"] * 2 + typed[6:]
    assert "“yes.” = “yes”" in table.notices[0].text
    assert column(typed, letter_case="keep").frame["x"].tolist() == typed


def test_a_timestamp_keeps_its_local_time_and_its_place_among_other_zones():
    cells = ["2024-06-01T23:30:00-07:00", "2024-06-02T08:00:00+05:30", "2024-06-02 03:00Z"]
    table = column(cells)
    assert table.frame["x"].tolist() == [pd.Timestamp(cell).tz_localize(None) for cell in cells]
    rows = "".join(f"{cell},{place},{'aba'[place]}\n" for place, cell in enumerate(cells))
    data = make_dataset(read(f"x,z,y\n{rows}"), Roles(order="x", include=("z",)))
    assert data.order.tolist() == [2, 0, 1]  # 06:30, 02:30 and 03:00 in UTC


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp932"])
def test_another_encoding_is_refused_until_it_is_chosen(encoding):
    data = "x,y\n1,日本語\n2,b\n".encode(encoding)
    with pytest.raises(ac.AssessError, match="not UTF-8") as caught:
        read_table(data)
    assert {"encoding": encoding.removesuffix("-le")} in [c.settings for c in caught.value.choices]
    assert read_table(data, options=ReadOptions(encoding=encoding)).frame["y"][0] == "日本語"


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "zip"},
        {"separator": "::"},
        {"decimal": "dot"},
        {"header_row": 0},
    ],
)
def test_an_impossible_option_names_its_setting(options):
    assert refusal("x,y\n1,a", **options).setting in options


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows"),
        (b",,\n,,\n", "no data"),
        (b"%PDF-1.7", "PDF"),
        (b"[[1, 2]]", "JSON"),
        (b"\x1f\x8b\x08", "Unpack"),
        (b"<html><table>", "web page"),
        (b"\x80\x04\x95", "Python object"),
        (b"PK\x03\x04junk", "damaged"),
    ],
)
def test_a_file_that_is_no_table_is_named_for_what_it_is(data, says):
    with pytest.raises(ac.AssessError, match=says):
        read_table(data)


def test_a_wrong_path_is_a_plain_error(tmp_path):
    with pytest.raises(ac.AssessError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ac.AssessError, match="can't be opened"):
        read_table(tmp_path)
