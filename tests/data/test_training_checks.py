"""What the checks do about a table to learn from, and the look-alikes that they leave alone."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway
from sklearn.datasets import load_iris

import assess_core as ac
from assess_core.data.checks.spells import clustering
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset

N = 400
FILLER = "the order came on a day and we then had one more look at it with our own team".split()  # noqa: SIM905


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def table(rng):
    truth = rng.integers(0, 2, N)
    return pd.DataFrame(
        {
            "size": (truth + rng.normal(size=N)).round(3),
            "age": rng.normal(50, 9, N).round(1),
            "state": np.where(truth, "yes", "no"),
        }
    )


def make(frame, **roles):
    return make_dataset(ac.read(frame).table, Roles(**roles))


def with_input(frame, **columns):
    return frame.assign(**columns)[[*columns, *frame]]


def kinds(data):
    return [notice.kind for notice in data.notices]


def sentences(rng, extra):
    return [" ".join(rng.permutation([*rng.choice(FILLER, 8), *words])) for words in extra]


def days(rng):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(N), "D")


@pytest.mark.parametrize(
    "name", ["Target", "label", "class_label", "Outcome (0/1)", "y", "is_churn"]
)
def test_the_column_named_as_a_class_is_the_class(name, table, rng):
    frame = table.rename(columns={"state": name}).assign(sex=rng.choice(["f", "m"], N))
    assert make(frame).target == name
    assert make(frame, **make(frame).notices[0].choices[0].settings).target == "sex"


@pytest.mark.parametrize(("first", "last"), [("class", "survived"), ("diagnosis", "readmitted")])
def test_a_last_column_named_as_an_outcome_stays_the_class(first, last, table, rng):
    frame = with_input(table, **{first: rng.integers(1, 4, N)}).rename(columns={"state": last})
    assert (make(frame).target, make(frame).notices) == (last, ())


@pytest.mark.parametrize("code", [-1, -999, 9, 99, 9999])
def test_a_code_in_the_class_column_is_a_gap(code, table):
    frame = table.assign(state=np.where(np.arange(N) < 40, code, table.state == "yes"))
    data = make(frame)
    assert (data.classes, len(data.truth)) == (("0", "1"), N - 40)
    assert len(make(frame, **data.notices[0].choices[0].settings).truth) == N


@pytest.mark.parametrize("classes", [[-1, 1], [-1, 0, 1], [-2, -1, 0, 1, 2], range(10), [3, 6, 9]])
def test_classes_that_look_like_codes_stay(classes, table, rng):
    data = make(table.assign(state=rng.choice(classes, N)))
    assert (len(data.classes), data.notices) == (len(classes), ())


@pytest.mark.parametrize("name", ["Unnamed: 0", "index", "level_0"])
def test_an_index_that_starts_again_with_each_class_is_no_input(name, table):
    frame = pd.concat([table[:300].reset_index(drop=True), table[300:].reset_index(drop=True)] * 2)
    assert name not in make(with_input(frame, **{name: frame.index})).kinds


def test_a_measurement_called_index_is_an_input(table, rng):
    assert "index" in make(with_input(table, index=rng.binomial(30, 0.2, N))).kinds


def test_words_that_tell_of_the_class_are_used_beside_other_columns(table, rng):
    vocabulary = {
        "yes": ["late", "broken", "rude", "lost", "wet"],
        "no": ["kind", "quick", "neat", "dry", "good"],
    }
    telling = sentences(rng, [rng.choice(vocabulary[state], 3) for state in table.state])
    data = make(with_input(table, review=telling, remark=sentences(rng, [[]] * N)))
    assert data.kinds == {"review": "text", "size": "number", "age": "number"}


@pytest.mark.parametrize("marks", [["refunded"], ["refunded", "repaid", "credited"]])
def test_a_word_that_stands_for_the_class_is_a_leak(marks, table, rng):
    notes = sentences(rng, [[rng.choice(marks)] * (state == "yes") for state in table.state])
    frame = with_input(table, notes=notes)
    for roles in ({}, {"text": ("notes",)}):
        assert (kinds(make(frame, **roles)), list(make(frame, **roles).kinds)) == (
            ["leak"],
            ["size", "age"],
        )
    assert make(frame, include=("notes",)).kinds["notes"] == "text"


def test_classes_that_lie_far_apart_have_no_leak_but_a_planted_one_is_found():
    flowers = load_iris(as_frame=True).frame[:100]
    assert make(flowers).notices == ()
    planted = make(with_input(flowers, paid=flowers.target * flowers.iloc[:, 0]))
    assert list(planted.left_out) == ["paid"]


def test_a_leak_that_is_the_only_input_is_a_question(table):
    frame = with_input(table[["state"]], paid=table.state.map({"yes": "a", "no": "b"}))
    with pytest.raises(ac.AssessError, match="“paid”") as question:
        make(frame)
    assert list(make(frame, **question.value.choices[0].settings).kinds) == ["paid"]


def test_a_table_of_counts_equals_its_cases_written_out():
    cells = [(a, b, c) for a in ("1st", "2nd", "crew") for b in "fm" for c in ("no", "yes")]
    counts = pd.DataFrame(cells, columns=["deck", "sex", "saved"])
    counts["Freq"] = [4, 140, 118, 62, 13, 93, 154, 25, 0, 20, 67, 19]
    cases = counts.loc[counts.index.repeat(counts.Freq)].drop(columns="Freq")
    assert make(counts).fingerprint == make(cases).fingerprint


@pytest.mark.parametrize("name", ["count", "n", "weight"])
def test_a_count_of_something_else_is_an_input(name, table, rng):
    assert name in make(with_input(table, **{name: rng.integers(1, 90, N)})).kinds
    visits = {"patient": np.arange(N) // 4, "visit": np.arange(N) % 4, name: rng.poisson(5, N)}
    assert name in make(with_input(table[["state"]], **visits)).kinds


def test_weights_that_are_no_counts_are_a_question(table, rng):
    frame = with_input(table, sample_weight=rng.random(N))
    with pytest.raises(ac.AssessError, match="weight") as question:
        make(frame)
    assert list(make(frame, **question.value.choices[0].settings).kinds) == ["size", "age"]


def test_the_test_of_clustering_is_the_analysis_of_variance(rng):
    codes = np.arange(N) // 20
    for spread in (0.2, 0.3, 0.4, 0.5, 1):
        values = spread * rng.normal(size=20)[codes] + rng.normal(size=N)
        f, p = f_oneway(*values.reshape(20, 20))
        expected = (f - 1) / (f - 1 + 20) if p < 1e-4 else 0
        assert clustering(codes, values[:, None]) == pytest.approx(expected)


def test_a_relation_that_changes_with_time_is_validated_on_later_rows(table, rng):
    on = days(rng)
    turned = np.where(on > on.sort_values()[N * 2 // 3], -1, 1) * (2 * (table.state == "yes") - 1)
    frame = with_input(table.assign(size=turned + rng.normal(size=N) / 2), on=on)
    ((earlier, later),) = ac.evaluate(frame, learners="lda").splits
    assert on[earlier].max() < on[later].min()
    assert make(frame, order="").order is None
    assert make(frame.rename(columns={"on": "date_of_birth"})).order is None
    shuffled = ac.evaluate(frame, learners="lda", scheme=ac.KFold(5))
    assert (shuffled.split_count, shuffled.notices[0].kind) == (5, "spells")


def test_dates_that_owe_nothing_to_their_neighbours_seldom_raise_an_alarm(table, rng):
    assert not any(make(with_input(table, on=days(rng))).roles.order for _ in range(40))


def test_the_visits_of_a_subject_are_no_spell(table, rng):
    who = np.arange(N) // 5
    frame = table.assign(state=rng.choice(["no", "yes"], N)[who])
    data = make(with_input(frame, patient=who, on=days(rng).sort_values()))
    assert (data.roles.group, data.roles.order) == ("patient", None)


def test_a_cut_in_time_keeps_subjects_on_one_side(table, rng):
    frame = with_input(table, patient=np.arange(N) % 40, on=days(rng).sort_values())
    ((earlier, later),) = ac.evaluate(frame, learners="lda", order="on").splits
    assert earlier.max() < later.min() and len(later) >= 0.15 * N
    assert not set(frame.patient[earlier]) & set(frame.patient[later])


def test_the_default_learners_depend_on_whose_table_it_is(table):
    def specs(data):
        return [each.spec for each in ac.evaluate(data, scheme=ac.HoldOut()).learners]

    assert specs(table) == ["logistic", "blend", "boosted_trees"]
    assert specs("iris") == ["adaboost", "stump", "tree"]


def test_subjects_keep_codes_that_are_no_plain_numbers(table):
    codes = [*map(str, range(1, 39)), "7a", "999"]
    data = make(with_input(table, patient=np.repeat(codes, 10)))
    assert (np.bincount(data.groups).tolist(), kinds(data)) == ([10] * 40, ["repeated_subjects"])


def test_subjects_are_found_in_the_first_part_of_a_name(table, rng):
    who = np.arange(N) // 5
    names = [f"P{each:03}_v{row % 5}" for row, each in enumerate(who)]
    frame = with_input(table.assign(state=rng.choice(["no", "yes"], N)[who]), visit=names)
    assert make(frame).groups.tolist() == who.tolist()
    assert make(with_input(table, visit=names)).groups is None


def test_a_leak_may_cover_one_class_or_be_spelt_out_in_dummies(table, rng):
    three = table.assign(state=rng.choice(["a", "b", "c"], N))
    paid = np.where((three.state == "a") & (rng.random(N) < 0.8), rng.random(N), 0)
    dummies = {f"is_{each}": (three.state == each) * 1 for each in "abc"}
    assert list(make(with_input(three, paid=paid)).left_out) == ["paid"]
    assert list(make(with_input(three, **dummies)).left_out) == list(dummies)
    assert not make(with_input(three, feathers=dummies["is_a"])).left_out


def test_a_week_is_a_time_only_where_the_table_is_in_its_order(table, rng):
    frame = with_input(
        table.assign(state=np.tile(np.repeat(["no", "yes"], 40), 5)), week=np.arange(N)
    )
    assert make(frame).roles.order == "week"
    assert make(frame.sample(frac=1, random_state=0)).roles.order is None


def test_a_hinted_class_takes_over_from_a_plain_input_only(table, rng):
    frame = table.rename(columns={"state": "is_fraud"})
    assert make(frame.assign(sex=rng.choice(["f", "m"], N))).target == "is_fraud"
    assert make(frame.assign(audited=rng.choice(["f", "m"], N))).target == "audited"


def test_ones_and_noughts_among_yes_and_no_are_those_classes(table):
    bits = (table.state == "yes").astype(int).astype(str)
    mixed = make(table.assign(state=table.state.where(np.arange(N) % 2 == 0, bits)))
    assert mixed.fingerprint == make(table).fingerprint


def test_a_last_column_of_predictions_is_not_learnt_unasked(table):
    frame = table.rename(columns={"state": "actual"}).assign(predicted=table["size"] > 0.5)
    with pytest.raises(ac.AssessError, match="assess predictions"):
        make(frame)
