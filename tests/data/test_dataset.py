"""Roles, checks and a separate test file."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.data.labels import default_positive, match_label
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset, small_class_notice


def saved(frame, **options):
    return read_table(frame.to_csv(index=False).encode(), options=ReadOptions(**options))


def make(frame, test=None, **roles):
    return make_dataset(saved(frame), Roles(**roles), test=None if test is None else saved(test))


def beside(frame, **columns):
    """More inputs, with the class still last."""
    return frame.assign(**columns)[[*columns, *frame]]


def found(data):
    return {notice.kind: notice.columns for notice in data.notices}


def refusal(frame, test=None, **roles):
    with pytest.raises(ac.AssessError) as caught:
        make(frame, test, **roles)
    return caught.value


def labelled(rng, labels):
    return pd.DataFrame({"x": rng.normal(size=len(labels)), "y": labels})


def test_columns_are_found_forgivingly_or_listed(clean):
    data = make(clean, target=" SOIL", exclude=("Leaf Spots",))
    assert (data.target, list(data.features)) == ("soil", ["height_cm", "moisture", "damage"])
    error = refusal(clean, exclude=("colour",))
    assert error.setting == "exclude"
    assert all(name in str(error) for name in ["colour", *clean])


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "2", "-1"], ("-1", "2", "10")),
        (["dose 10", "dose 2", "Control"], ("Control", "dose 2", "dose 10")),
        (["1", "1.0", "True", "0", "false"], ("0", "1")),
        (["TRUE", "FALSE"], ("FALSE", "TRUE")),
        (["1,0", "2,0", "2,5"], ("1", "2", "2.5")),
        (["$5", "$10"], ("$5", "$10")),
        (["007", "012"], ("007", "012")),
        (["NA", "EU", "AS"], ("AS", "EU", "NA")),
        (["+", "-"], ("+", "-")),
        (["null", "effect"], ("effect", "null")),
        (
            [">50K", "<b>x</b>", "![a](b)", "=1+1", "$5", "1. low", "日本語"],
            ("1. low", "![a](b)", "$5", "<b>x</b>", "=1+1", ">50K", "日本語"),
        ),
        (["9007199254740993", "9007199254740992"], ("9007199254740992", "9007199254740993")),
    ],
)
def test_classes_keep_their_spelling_in_natural_order(labels, classes, rng):
    data = make(labelled(rng, labels * 12))
    assert data.classes == classes
    assert len(data.truth) == 12 * len(labels)


@pytest.mark.parametrize(
    "labels", [["a", "b"] * 30 + ["NA"] * 3, ["yes", "no", "NA"] * 30, ["0", "1", "n/a"] * 30]
)
def test_na_is_a_gap_where_it_is_rare_or_stands_beside_yes_and_no(labels, rng):
    assert len(make(labelled(rng, labels)).truth) == 60
    assert len(make(labelled(rng, labels), types={"y": "category"}).classes) == 3


def test_an_infinity_among_numbered_classes_is_no_class(rng):
    assert make(labelled(rng, [0, 1] * 20 + [np.inf])).classes == ("0", "1")


def test_a_word_among_numbered_classes_is_a_class(rng):
    data = make(labelled(rng, [*map(str, range(10))] * 12 + ["other"] * 4))
    assert (data.classes[-1], len(data.truth), data.notices) == ("other", 124, ())


def test_rows_keep_their_numbers_when_some_have_no_class(clean):
    clean.loc[[0, 2], "damage"] = None
    assert make(clean).row_numbers[:3].tolist() == [2, 4, 5]


@pytest.mark.parametrize(
    ("labels", "says"),
    [
        (["a"] * 30, "only one class"),
        (np.arange(300) * 7 % 211, "measurement"),
        (np.arange(300) % 40 / 7, "measurement"),
        ([f"name {n}" for n in range(40)], "names"),
        ([f"c{n}" for n in range(201)] * 3, "limit is 200"),
    ],
)
def test_a_column_without_classes_is_refused_by_name(labels, says, rng):
    error = refusal(labelled(rng, labels))
    assert says in str(error)
    assert "“y”" in str(error)
    assert error.setting == "target"


def test_a_hundred_numbered_classes_pass_and_ages_do_not_pass_silently(rng):
    assert not make(labelled(rng, np.arange(1000) % 100)).notices
    ages = labelled(rng, rng.binomial(40, 0.5, 20_000))
    (choice,) = refusal(ages).choices
    assert len(make(ages, **choice.settings).classes) == ages["y"].nunique()


def test_a_class_column_that_is_not_last_is_pointed_out(clean):
    frame = clean.rename(columns={"damage": "Class"}).iloc[:, [4, 0, 1, 2, 3]]
    assert found(make(frame)) == {"target_guess": ("Class",)}
    assert not make(frame, target="soil").notices


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(120)),
        ("n", np.arange(120) * 7 % 120),
        ("n", np.arange(120) * 3 + np.arange(120) % 2),
        ("PatientID", np.arange(120) ** 3 % 99991),
        ("n", [f"S-{n}" for n in range(120)]),
    ],
)
def test_an_id_is_left_out_unless_it_is_included(name, values, clean):
    frame = beside(clean, **{name: values})
    assert found(make(frame)) == {"id": (name,)}
    assert name not in make(frame).features
    assert name in make(frame, include=(name,)).features


def test_the_index_of_a_sampled_dataframe_is_an_id(clean):
    table = read_table(clean.sample(30, random_state=0).to_csv().encode())
    assert found(make_dataset(table)) == {"id": ("column 1",)}


def test_a_remark_beside_the_table_is_not_taken_for_the_class(clean):
    assert make(clean.assign(**{"": ["check this", *[None] * 119]})).target == "damage"


def test_numbered_subjects_are_found_in_shuffled_rows(inputs):
    frame = pd.read_csv(inputs / "repeated_measures.csv").sample(frac=1, random_state=0)
    frame = beside(frame.drop(columns="patient"), tree=frame["patient"].str[1:].astype(int))
    assert found(make(frame)) == {"repeated_subjects": ("tree",)}


def test_ordinary_columns_raise_no_alarm(clean, rng):
    frame = beside(
        clean,
        income=np.sort(rng.choice(90_000, 120, replace=False)),
        age=rng.integers(18, 90, 120),
        year=np.repeat(np.arange(2000, 2012), 10),
        store_id=rng.integers(1, 15, 120),
        country=rng.choice([f"land {letter}" for letter in "abcdefghijklmno"], 120),
        ticked=rng.choice(["x", None], 120),
        children=rng.integers(0, 7, 120),
        animal=rng.choice(["cat", "dog", "cow", "hen", "pig", "rat"], 120),
    )
    data = make(frame)
    assert (data.notices, len(data.kinds)) == ((), 12)


@pytest.mark.parametrize("leak", ["code", "ranges", "shuffled codes", "nearly"])
def test_a_column_that_gives_the_class_away_is_left_out(leak, rng):
    truth = rng.choice(3, 1000, p=[0.8, 0.15, 0.05])
    values = {
        "code": truth * 10,
        "ranges": truth + rng.random(1000),
        "shuffled codes": truth + 3 * rng.integers(0, 5, 1000),
        "nearly": np.where(np.arange(1000) < 8, rng.integers(0, 3, 1000), truth) + rng.random(1000),
    }[leak]
    frame = beside(labelled(rng, truth), z=values)
    data = make(frame)
    assert found(data) == {"leak": ("z",)} and "z" not in data.kinds
    assert not make(frame, exclude=("z",)).notices
    assert "z" in make(frame, **data.notices[0].choices[0].settings).kinds


def test_gaps_that_give_the_class_away_are_a_leak(rng):
    truth = rng.integers(0, 2, 200)
    frame = beside(labelled(rng, truth), dose=np.where(truth, rng.random(200), np.nan))
    assert found(make(frame)) == {"leak": ("dose",)}


@pytest.mark.parametrize(("rows", "columns", "share"), [(30, 600, 0.5), (2000, 20, 0.005)])
def test_noise_is_no_leak_in_a_wide_or_unbalanced_table(rows, columns, share, rng):
    frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")
    notices = make(frame.assign(y=np.arange(rows) < share * rows)).notices
    assert not notices


def test_copies_share_a_code_even_under_different_ids(clean):
    data = make(beside(pd.concat([clean, clean[:30]]), id=np.arange(150)))
    assert data.copies[120:].tolist() == data.copies[:30].tolist()
    assert len(set(data.copies)) == 120


@pytest.mark.parametrize(
    ("rows", "columns", "levels"), [(300, 3, 3), (2000, 12, 2), (1000, 2, 40), (500, 1, 200)]
)
def test_equal_rows_of_coarse_columns_are_natural(rows, columns, levels, rng):
    frame = pd.DataFrame(rng.integers(0, levels, (rows, columns))).add_prefix("x")
    frame["y"] = rng.choice(["a", "b"], rows)
    assert frame.duplicated().sum() > 20
    assert make(frame).copies is None


@pytest.mark.parametrize("name", ["patient", "recording", "leaf_id", "plot"])
@pytest.mark.parametrize("class_varies", [False, True])
def test_repeated_subjects_are_found_under_any_name(name, class_varies, rng):
    who = np.repeat(np.arange(30), 5)
    frame = pd.DataFrame(rng.normal(size=(30, 3))[who] + rng.normal(size=(150, 3)) / 10).add_prefix(
        "x"
    )
    frame[name] = [f"R{number}" for number in who] if name == "recording" else who
    frame["y"] = rng.choice(["a", "b"], 150) if class_varies else rng.choice(["a", "b"], 30)[who]
    detected, stated, undone = make(frame), make(frame, group=name), make(frame, group="")
    assert (found(detected), stated.notices) == ({"repeated_subjects": (name,)}, ())
    assert detected.groups.tolist() == stated.groups.tolist() == who.tolist()
    assert undone.groups is None
    assert not any(name in data.features for data in (detected, stated, undone))


def test_order_and_sample_columns_become_codes_and_are_no_inputs(clean):
    frame = beside(
        clean,
        week=["week 10", "week 2", "week 9"] * 40,
        site=["n", "s"] * 60,
        day=["31/01/2024", "01/02/2023"] * 60,
    )
    data = make(frame, order="week", sample="site")
    assert (data.order[:3].tolist(), data.samples[:3].tolist()) == ([2, 0, 1], [0, 1, 0])
    assert list(data.features) == list(clean)[:-1]
    assert make(frame, order="day").order[:2].tolist() == [1, 0]
    assert refusal(frame, order="soil").setting == "order"
    assert refusal(frame, target="damage", group="damage").setting == "group"
    gappy = beside(clean, g=[None, None, *range(59), *range(59)])
    assert "2 gaps" in str(refusal(gappy, sample="g"))
    assert np.bincount(make(gappy, group="g").groups).tolist() == [2] * 59 + [1, 1]
    assert make(gappy, order="g").order[:4].tolist() == [0, 0, 1, 2]


def test_text_and_dates_can_be_opted_in(inputs):
    table = read_table(inputs / "free_text_and_dates.csv")
    data = make_dataset(table, Roles(text=("notes",), dates=("sown_on",)))
    assert (data.kinds["notes"], data.kinds["sown_on"], data.notices) == ("text", "date", ())
    assert data.features["sown_on"][0] == pd.Timestamp(2024, 5, 31)


def test_doubtful_dates_are_refused_only_when_they_are_used(clean):
    frame = beside(clean, on=["01/02/2024", "03/04/2024"] * 60)
    assert list(found(make(frame))) == ["date"]
    assert refusal(frame, dates=("on",)).setting == "date_order"
    for order, month in (("day", 2), ("month", 1)):
        data = make_dataset(saved(frame, date_order=order), Roles(dates=("on",)))
        assert data.features["on"][0].month == month


def test_a_type_changes_without_loss(clean):
    frame = beside(
        clean,
        zip=["01234", "1234", "99999"] * 40,
        rooms=["1", "2", "3+"] * 40,
        day=[20240531, 20240601] * 60,
    )
    data = make(
        frame, types={"zip": "category", "leaf_spots": "category", "rooms": "number", "day": "date"}
    )
    assert data.features.loc[0, ["zip", "leaf_spots", "rooms", "day"]].tolist() == [
        "01234",
        "3",
        1,
        pd.Timestamp(2024, 5, 31),
    ]
    assert found(data) == {"stray_text": ("rooms",)}
    assert refusal(frame, types={"soil": "number"}).setting == "types"
    assert refusal(frame, types={"soil": "colour"}).setting == "types"


def test_a_table_without_inputs_says_why(clean):
    assert "“id” (an ID)" in str(refusal(beside(clean[["damage"]], id=range(120))))
    assert refusal(clean[["damage"]]).setting == "separator"


def test_small_classes_are_named_with_their_sizes(inputs):
    data = make_dataset(read_table(inputs / "rare_class.csv"))
    assert "“wilted” (3 rows)" in small_class_notice(data, 4).text
    assert small_class_notice(data, 3) is None


def test_a_test_file_is_matched_by_name_and_spelling(clean):
    test = clean[80:].iloc[:, ::-1].rename(columns=str.upper).assign(extra=1)
    test[["DAMAGE", "SOIL"]] = test[["DAMAGE", "SOIL"]].map(str.title)
    data = make(clean[:80], test)
    pd.testing.assert_frame_equal(data.features, clean.iloc[:, :-1])
    assert [data.classes[code] for code in data.truth] == clean["damage"].tolist()
    assert (data.test_start, data.notices) == (80, ())


def test_inputs_are_chosen_on_the_training_rows(clean):
    frame = beside(clean, site=["n"] * 80 + ["s"] * 40)
    assert found(make(frame[:80], frame[80:])) == {"constant": ("site",)}


def test_what_is_wrong_with_a_test_file_is_said(clean):
    overlap = make(clean[:80], clean[60:])
    assert "20 of the 60 rows" in overlap.notices[0].text
    assert overlap.row_numbers[80:].tolist() == list(range(21, 61))
    assert len(make(clean[:80], clean[60:], keep_overlap=True).truth) == 140
    assert refusal(clean, clean).setting == "keep_overlap"
    unseen = make(clean[:80], clean[80:].replace({"mild": "dead"}))
    assert (unseen.classes[0], list(found(unseen))) == ("dead", ["unseen_class"])
    assert [unseen.classes[code] for code in unseen.truth[:80]] == clean["damage"][:80].tolist()
    assert "“soil”" in str(refusal(clean[:80], clean[80:].drop(columns="soil")))
    assert "none of the" in str(refusal(clean[:80], clean[80:].assign(damage=[0, 1] * 20)))


def test_a_test_file_loses_the_subjects_that_were_trained_on_and_keeps_its_own_groups(clean):
    frame = beside(clean, patient=np.arange(120) // 6)
    data = make(frame[:80], frame[80:])
    assert list(found(data)) == ["repeated_subjects", "test_overlap"]
    assert data.frame["patient"][80:].tolist() == [str(row // 6) for row in range(84, 120)]
    assert np.unique(data.groups[80:], return_counts=True)[1].tolist() == [6] * 6


@pytest.mark.parametrize(
    ("label", "place"), [(1, 1), (1.0, 1), (True, 1), ("1.00", 1), (np.int64(0), 0), (" SICK ", 2)]
)
def test_a_label_is_matched_in_any_spelling(label, place):
    assert match_label(label, ("0", "1", "sick")) == place


def test_an_unknown_label_lists_the_classes():
    with pytest.raises(ac.AssessError, match="“not sick” and “well”"):
        match_label("sick", ("not sick", "well"))


@pytest.mark.parametrize(
    "pair",
    [
        ("0", "1"),
        ("-1", "1"),
        ("False", "True"),
        ("no", "Yes"),
        ("not fraud", "fraud"),
        ("tested_negative", "tested_positive"),
    ],
)
def test_the_conventional_class_is_positive_even_where_it_is_common(pair):
    assert default_positive(pair, [0, 1, 1]) == pair[1]


def test_otherwise_the_rarest_class_is_positive():
    assert default_positive(("b", "g"), [0, 0, 1]) == "g"
    assert default_positive(("a", "b", "c"), [1, 2]) == "b"
