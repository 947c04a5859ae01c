"""The files of tests/inputs, the bundled sets, and WEKA's examples."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

import assess_core as ac
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.reading.bundled import EVERY_BUNDLED, load_bundled
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.roles import PredictionRoles, Roles
from assess_core.data.training.dataset import make_dataset, small_class_notice
from assess_core.paths import APP_FOLDER

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = json.loads((INPUTS / "cases.json").read_bytes())
WEKA = Path("/usr/share/doc/weka/examples")
needs_weka = pytest.mark.skipif(not WEKA.is_dir(), reason="Debian's weka package is not installed")


def prepare(case, file, **options):
    table = read_table(INPUTS / file, options=ReadOptions(**options))
    if "predictions" in case:
        return make_predictions(table, PredictionRoles(case["target"], tuple(case["predictions"])))
    return make_dataset(table, Roles(target=case["target"]))


def assert_same(one, other):
    assert one.classes == other.classes
    assert one.truth.tolist() == other.truth.tolist()
    if hasattr(one, "models"):
        assert [m.predicted.tolist() for m in one.models] == [
            m.predicted.tolist() for m in other.models
        ]
    else:
        pd.testing.assert_frame_equal(one.features, other.features, check_exact=True)
        assert one.fingerprint == other.fingerprint


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_listed_file_has_its_listed_outcome(case):
    if case["outcome"] == "refused":
        with pytest.raises(ac.AssessError) as refusal:
            prepare(case, case["file"])
        said = str(refusal.value)
        if "options" in case:
            assert refusal.value.setting in case["options"]
            settled = prepare(case, case["file"], **case["options"])
            assert_same(settled, prepare(case, case["same_as_with_options"]))
    else:
        data = prepare(case, case["file"])
        small = None if "predictions" in case else small_class_notice(data, 10)
        notices = [*data.notices, *filter(None, [small])]
        said = " ".join(notice.text for notice in notices)
        assert (len(data.truth), len(data.classes)) == (case["rows"], case["classes"])
        assert bool(notices) == (
            case["outcome"] == "runs_with_warning" or "no_header" in case["kind"]
        )
        if "same_as" in case:
            assert_same(data, prepare(case, case["same_as"]))
        if "group" in case:
            assert [(n.setting, n.columns) for n in notices] == [("group", (case["group"],))]
        if "numeric_features" in case:
            assert list(data.kinds.values()).count("number") == case["numeric_features"]
    for word in case["mention"]:
        assert word.casefold() in said.casefold()


@pytest.mark.parametrize(
    ("key", "inputs", "sizes", "positive", "notices"),
    [
        ("ionosphere", 33, [126, 225], "b", [("constant", ("a02",))]),
        ("iris", 4, [50, 50, 50], "Iris-setosa", []),
        ("soil", 36, [211, 1789], "damp", []),
        ("vote", 16, [267, 168], "republican", []),
        ("credit", 20, [300, 700], "bad", []),
        ("vehicle", 18, [218, 212, 217, 199], "van", []),
    ],
)
def test_bundled_sets_have_their_published_classes_and_raise_no_false_alarm(
    key, inputs, sizes, positive, notices
):
    data = make_dataset(ac.read(key).table)
    assert (len(data.kinds), np.bincount(data.truth).tolist(), data.positive) == (
        inputs,
        sizes,
        positive,
    )
    assert [(notice.kind, notice.columns) for notice in data.notices] == notices
    assert data.copies is None
    assert small_class_notice(data, 10) is None


def test_every_bundled_file_is_listed_and_credited():
    folder = APP_FOLDER / "datasets"
    assert {path.stem for path in folder.glob("*.csv")} == set(EVERY_BUNDLED)
    readme = (folder / "README.md").read_text(encoding="utf-8")
    assert all(entry.credit in readme for entry in EVERY_BUNDLED.values())


def test_an_unknown_bundled_name_lists_the_known_ones():
    with pytest.raises(ac.AssessError, match="ionosphere, iris"):
        load_bundled("irises")


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer, load_digits])
def test_scikit_learns_sets_raise_no_false_alarm(load):
    data = make_dataset(ac.read(load(as_frame=True).frame).table)
    assert {notice.kind for notice in data.notices} <= {"constant"}


# Rows and attributes as WEKA counts them, and the notices that are true of each file.
EXAMPLES = {
    "ReutersCorn-test": (604, 2, {"words"}),
    "ReutersCorn-train": (1554, 2, {"words"}),
    "ReutersGrain-test": (604, 2, {"words"}),
    "ReutersGrain-train": (1554, 2, {"words"}),
    "breast-cancer": (286, 10, set()),
    "contact-lenses": (24, 5, set()),
    "cpu": (209, 7, None),
    "cpu.with.vendor": (209, 8, None),
    "credit-g": (1000, 21, set()),
    "diabetes": (768, 9, set()),
    "glass": (214, 10, set()),
    "ionosphere": (351, 35, {"constant"}),
    "iris.2D": (150, 3, set()),
    "iris": (150, 5, set()),
    "labor": (57, 17, set()),
    "segment-challenge": (1500, 20, {"constant", "duplicates"}),
    "segment-test": (810, 20, {"constant", "duplicates"}),
    "soybean": (683, 36, set()),
    "supermarket": (4627, 217, {"empty"}),
    "unbalanced": (856, 33, set()),
    "vote": (435, 17, set()),
    "weather.nominal": (14, 5, set()),
    "weather.numeric": (14, 5, set()),
}


@needs_weka
@pytest.mark.parametrize("name", EXAMPLES)
def test_wekas_examples_open_without_a_false_alarm(name):
    rows, columns, notices = EXAMPLES[name]
    table = read_table(WEKA / f"{name}.arff")
    assert table.frame.shape == (rows, columns)
    if notices is None:
        with pytest.raises(ac.AssessError, match="measurement"):
            make_dataset(table)
    else:
        assert {notice.kind for notice in make_dataset(table).notices} == notices


@needs_weka
@pytest.mark.parametrize(
    ("key", "name"), [("ionosphere", "ionosphere"), ("credit", "credit-g"), ("vote", "vote")]
)
def test_bundled_sets_equal_wekas_copies(key, name):
    assert_same(make_dataset(ac.read(key).table), make_dataset(read_table(WEKA / f"{name}.arff")))
