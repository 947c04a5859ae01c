"""Each choice that a reader offers does what it says."""

import pytest

import assess_core as ac
from assess_core.data.reading.columns import notices_about
from assess_core.data.reading.files import ReadOptions, read_table

BODY = "".join(f"{n * 3 % 11}.5,{'ab'[n % 2]}\n" for n in range(12))


def read(text, **settings):
    table = read_table(text.encode("cp1252"), options=ReadOptions(**settings))
    return table.frame, notices_about(table, table.kinds)


@pytest.mark.parametrize(
    ("text", "column", "row", "undone"),
    [
        (BODY, 0, 0, 3.5),
        (f"x,y\nkg,text\n{BODY}", 1, 0, "text"),
        (f"x,y\n{BODY}66,Total\n", 1, -1, "Total"),
        (f"x,y\n{BODY}1,yes\n1,yes\n2,YES\n", 1, -1, "YES"),
        (f"x,y\n{BODY}1,a.\n", 1, -1, "a."),
        ('x,y\n"1,234",a\n5,b\n7,a\n', 0, 0, 1.234),
        (f"x,y\n{BODY}-999,a\n", 0, -1, -999),
    ],
)
def test_a_decision_is_undone_by_its_choice(text, column, row, undone):
    frame, (notice,) = read(text)
    assert frame.iloc[row, column] != undone and not notice.serious
    frame, later = read(text, **notice.choices[0].settings)
    assert frame.iloc[row, column] == undone
    assert notice.kind not in {each.kind for each in later}


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("x;y\n1.234;a\n5;b\n", [1.234, 1234]),
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", ["2024-02-01 00:00:00", "2024-01-02 00:00:00"]),
    ],
)
def test_each_answer_to_a_question_gives_its_own_reading(text, answers):
    with pytest.raises(ac.AssessError) as question:
        read(text)
    cells = [read(text, **choice.settings)[0].iloc[0, 0] for choice in question.value.choices]
    assert [cell if isinstance(cell, float) else str(cell) for cell in cells] == answers


@pytest.mark.parametrize("text", [f"x,x\n{BODY}", f"größe,y\n{BODY}"])
def test_every_answer_to_a_refusal_opens_the_file(text):
    with pytest.raises(ac.AssessError) as question:
        read(text)
    assert {len(read(text, **choice.settings)[0]) for choice in question.value.choices} == {12}


def test_limits_become_gaps_by_their_choice_and_earlier_marks_stay():
    text = f"x,y\n{BODY}<0.5,a\n>20,b\n"
    (choice,) = read(text, missing="y=b")[1][0].choices
    assert read(text, **choice.settings)[0].count().tolist() == [12, 7]
