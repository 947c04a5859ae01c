"""Any spelling of a table reads the same, and any bytes give a result or a plain error."""

import contextlib
import csv
import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import assess_core as ac
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.scores.reading import make_score_table
from assess_core.data.training.dataset import make_dataset
from assess_core.experiment.sources import TableOrigin

INPUTS = Path(__file__).parents[1] / "inputs"
EXAMPLES = int(os.environ.get("ASSESS_EXAMPLES", "25"))  # CI tries more
quick = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)

WORDS = [
    ">50K",
    "<b>x</b>",
    "![a](b)",
    "=1+1",
    "1. low",
    "日本語",
    "None",
    "a, b",
    'say "hi"',
    "x;y",
    "lœss",
]


@quick
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([20, 45, 130]),
    words=st.permutations(WORDS),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    gap=st.sampled_from(["", "?", "NA", "n/a", "#N/A", "NaN", "NULL"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quirks=st.sets(st.sampled_from(["title", "blank rows", "spaces", "empty column", "capitals"])),
)
def test_every_spelling_gives_the_same_dataset(
    seed, rows, words, separator, decimal, gap, line_end, quoting, encoding, quirks
):
    rng = np.random.default_rng(seed)
    size = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(0, 50, rows).round(2))
    visits, kind = rng.poisson(3, rows), np.resize(words[:3], rows)
    truth = rng.permutation(np.resize(words[3:5], rows)).tolist()
    table = [[words[5], "visits", "kind", "outcome"]]
    for row in range(rows):
        number = gap if np.isnan(size[row]) else str(size[row]).replace(".", decimal)
        label = truth[row].swapcase() if "capitals" in quirks and row == 7 else truth[row]
        table.append([number, str(visits[row]), kind[row], label])
    if "spaces" in quirks:
        table = [[f" {cell}\xa0" for cell in row] for row in table]
    if "empty column" in quirks:
        table = [[*row, ""] for row in table]
    if "blank rows" in quirks:
        for place in rng.integers(0, rows, 3):
            table.insert(place, [""] * rng.choice([0, 4]))
    if "title" in quirks:
        table.insert(0, ["Trial of 2024, first part"])
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(table)
    options = ReadOptions(encoding=encoding if encoding == "utf-16" else None)

    data = make_dataset(read_table(text.getvalue().encode(encoding), options=options))

    expected = pd.DataFrame({words[5]: size, "visits": visits.astype(float), "kind": kind})
    pd.testing.assert_frame_equal(data.features, expected, check_exact=True)
    assert [data.classes[code] for code in data.truth] == truth


def assert_result_or_plain_error(data):
    """Any exception but an AssessError fails the test."""
    try:
        table = read_table(data)
    except ac.AssessError as error:
        assert str(error).endswith((".", "?"))
        return
    with contextlib.suppress(ac.AssessError):
        dataset = make_dataset(table, test=table if len(data) % 2 else None)
        assert len(dataset.features) == len(dataset.truth)
        assert set(dataset.truth) == set(range(len(dataset.classes)))
        assert not np.isinf(dataset.features.select_dtypes("number").to_numpy(float)).any()
    for given_as in (source := ac.Source(table, TableOrigin()), {"a": source, "b": source}):
        with contextlib.suppress(ac.AssessError):
            json.dumps(ac.summarize(ac.from_marks(given_as)).to_dict(), allow_nan=False)
    for truth in (None, ac.Source(table, TableOrigin())):
        with contextlib.suppress(ac.AssessError):
            ac.from_predictions({"a": source, "b": source}, truth=truth)
    with contextlib.suppress(ac.AssessError):
        predictions = make_predictions(table)
        assert all(m.predicted is None or m.predicted.min() >= 0 for m in predictions.models)
        assert all(m.scores is None or np.isfinite(m.scores).all() for m in predictions.models)
    with contextlib.suppress(ac.AssessError):
        assert np.isfinite(make_score_table(table).scores).all()


CELLS = [
    "",
    " ",
    "0",
    "1",
    "2",
    "0.5",
    "1.234",
    '"1,5"',
    "-inf",
    "1e400",
    "5%",
    "$5",
    "NA",
    "?",
    "a",
    "A",
    "b",
    "True",
    "Total",
    "fold",
    "id",
    "p_a",
    "p_b",
    "model",
    "dataset",
    "patient",
    "31/02/2024",
    "01/02/2024",
    "0000-01-01",
    '"',
    "é",
    "٣",
    "²",
]


@quick
@given(
    st.binary(max_size=200)
    | st.lists(st.sampled_from([*CELLS, *",,;\t\n\n\r"])).map("".join).map(str.encode)
)
def test_arbitrary_bytes_give_a_result_or_a_plain_error(data):
    assert_result_or_plain_error(data)


@quick
@given(
    columns=st.lists(
        st.lists(st.sampled_from(CELLS), min_size=2, max_size=4), min_size=2, max_size=5
    ),
    rows=st.sampled_from([1, 2, 3, 6, 25]),
    seed=st.integers(0, 100),
)
def test_tables_of_odd_cells_give_a_result_or_a_plain_error(columns, rows, seed):
    rng = np.random.default_rng(seed)
    cells = [[name, *rng.choice(values, rows)] for name, *values in columns]
    assert_result_or_plain_error("\n".join(map(",".join, zip(*cells, strict=True))).encode())


SAMPLES = [
    (INPUTS / "unused_class.arff").read_bytes()[:700],
    (INPUTS / "free_text_and_dates.csv").read_bytes()[:1500],
    pd.read_csv(INPUTS / "clean.csv")[:9].to_json(orient="records", lines=True).encode(),
    (INPUTS / "title_rows.xlsx").read_bytes(),
    pd.read_csv(INPUTS / "clean.csv")[:20].to_parquet(),
]


@quick
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(st.integers(0, 10_000), st.binary(min_size=1, max_size=2)), min_size=1, max_size=3
    ),
)
def test_damaged_files_give_a_result_or_a_plain_error(data, damage):
    for place, noise in damage:
        place %= len(data)
        data = data[:place] + noise + data[place + len(noise) :]
    assert_result_or_plain_error(data)
