"""However a table of marks is laid out or spelt, it gives the same means."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.data.marks.recognition import marks_in
from assess_core.experiment.sources import as_source

FOLDER = Path(__file__).parents[1] / "cases" / "marks"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))
RNG = np.random.default_rng(1)
SIZE = 60
IDS = [f"q{n}" for n in range(SIZE)]
WIDE = pd.DataFrame({"old": RNG.random(SIZE) < 0.5, "new": RNG.random(SIZE) < 0.8}).astype(int)
MEANS = WIDE.mean().to_dict()
LONG = WIDE.assign(question_id=IDS).melt("question_id", var_name="prompt", value_name="correct")


def means(data, **roles):
    found = ac.summarize(ac.from_marks(data, **roles))
    return pytest.approx({name: found.score(name).value for name in found.ranking})


def run(*words):
    return CliRunner().invoke(assess, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"][:40])
def test_each_listed_case_holds(case):
    result = run(case["command"], *(FOLDER / f for f in case["files"]), *case["flags"], "--json")
    if result.exit_code:
        assert result.exit_code == 2 and case["or_names"] in result.stderr
        return
    found = json.loads(result.stdout)
    values = sorted(each["metrics"][found["metric"]]["value"] for each in found["learners"])
    assert values == pytest.approx(case["values"], abs=1e-6)
    stated = {"rows": found["rows"], "best": found["recommendation"]["learner"]}
    assert all(case[key] == stated[key] for key in stated.keys() & case.keys())
    if "half_width" in case:
        (verdict,) = found["verdicts"]
        assert 0.9 < (verdict["high"] - verdict["low"]) / 2 / case["half_width"] < 1.3


SPELLINGS = [
    "PASS FAIL",
    "Passed failed",
    "True False",
    "yes no",
    "Y N",
    "C I",
    "P F",
    "✓ ✗",
    "✔️ x",
]
SPELLINGS += ["✅ ❌", "correct Incorrect", "right wrong", "1.0 0.0", "ok error", "[PASS] [FAIL]"]
SPELLINGS += ["OK KO", "correct|not correct", "✅ Pass|❌ Fail", "PASS (1.00)|FAIL (0.00)"]
SPELLINGS += ["[PASS] It is Paris|[FAIL] It is Lyon", "passed|failed: no output"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_right_and_wrong_in_any_usual_spelling(spelling, tmp_path):
    table = WIDE.map(lambda mark: spelling.split("|" if "|" in spelling else " ")[1 - mark]).assign(
        id=IDS
    )
    table.to_csv(path := tmp_path / "marks.csv", index=False, sep=";")
    assert means(path) == MEANS
    assert ac.summarize(ac.from_marks(path)).verdicts[0].test_key == "mcnemar"


@pytest.mark.parametrize("form", ["{}", "{}/5", "{} stars", "{} out of 5", "Score: {}", "{} - so"])
def test_grades_with_words_around_them(form):
    grades = 1 + 3 * WIDE + RNG.integers(0, 2, WIDE.shape)
    assert means(grades.map(form.format)) == grades.mean().to_dict()


def test_grades_in_the_words_of_a_scale():
    words = np.array(["poor", "fair", "good", "excellent"])
    table = pd.DataFrame({"a": words[[0, 1, 2, 3] * 5], "b": words[[2, 3, 2, 3] * 5]})
    assert means(table) == {"a": 2.5, "b": 3.5}


def test_school_grades_and_a_scale_whose_words_are_verdicts_too():
    assert means(pd.DataFrame({"a": [*"FDCB"] * 3, "b": [*"AABB"] * 3})) == {"a": 2.5, "b": 4.5}
    table = pd.DataFrame({"a": ["bad", "ok"] * 5, "b": ["ok", "good"] * 5})
    assert means(table) == {"a": 1.5, "b": 2.5}


def test_marks_out_of_different_totals_are_shares():
    table = pd.DataFrame({"a": ["4/5", "5/5", "3/5"] * 4, "b": ["6/10", "7/10", "5/10"] * 4})
    assert means(table) == {"a": 0.8, "b": 0.6}


@pytest.mark.parametrize(
    "name",
    ["test", "no_context", "high_temperature", "low_cost", "topic_hint", "candidate", "2024"],
)
def test_a_model_may_be_called_after_what_it_varies(name, tmp_path):
    table = WIDE.rename(columns={"new": name})
    table.insert(0, "question_id", IDS)
    table.to_csv(path := tmp_path / "marks.csv", index=False)
    assert means(path) == {"old": MEANS["old"], name: MEANS["new"]}


def test_a_column_that_is_passed_over_for_its_name_can_be_put_back():
    table = WIDE.assign(has_hints=1 - WIDE.old)
    (notice,) = ac.from_marks(table).notices
    assert means(table, **notice.choices[0].settings) == table.mean().to_dict()


def test_the_best_model_stays_although_its_marks_pass_the_others():
    table = pd.DataFrame({"a": [*range(10)] * 2, "b": [3, 9] * 10, "c": [8, 12] * 10})[::-1]
    assert means(table) == {"a": 4.5, "b": 6, "c": 10}


def test_a_shuffled_running_number_is_no_model():
    table = pd.DataFrame({"q": RNG.permutation(SIZE), "a": 50 + 20 * WIDE.old, "b": 75})
    assert means(table) == {"a": 50 + 20 * MEANS["old"], "b": 75}


def test_a_row_for_each_model_and_a_row_of_pass_rates(tmp_path):
    assert means(WIDE.set_axis(IDS).T.reset_index(names="student")) == MEANS
    table = pd.concat([WIDE.set_axis(IDS), WIDE.mean().to_frame("Pass rate").T])
    table.to_csv(path := tmp_path / "marks.csv", index_label="id")
    assert len(ac.from_marks(path).marks) == SIZE


def test_a_tick_or_nothing():
    assert means(WIDE.map({1: "✓", 0: None}.get).assign(id=IDS)) == MEANS


NOISE = {
    "difficulty": RNG.integers(1, 4, SIZE),
    "n_tokens": RNG.integers(100, 900, SIZE),
    "chars_in": RNG.integers(100, 900, SIZE),
    "has_image": RNG.integers(0, 2, SIZE),
    "topic": RNG.choice(["law", "art", "maths"], SIZE),
    "question": [f"What is the answer to riddle number {n}?" for n in range(SIZE)],
    "gold": RNG.choice(list("ABCD"), SIZE),
    "Unnamed: 0": range(SIZE),
    "max_points": np.ones(SIZE),
    "correct_answer": RNG.choice(["yes", "no"], SIZE),
    "size": RNG.integers(100, 900, SIZE),
}


@pytest.mark.parametrize("name", NOISE)
def test_what_describes_an_item_is_no_model(name):
    assert means(WIDE.assign(**{name: NOISE[name]})) == MEANS
    assert means(LONG.assign(**{name: np.tile(NOISE[name], 2)}).sample(frac=1)) == MEANS


def tried(times):
    return pd.concat([LONG.assign(epoch=n) for n in range(times)], ignore_index=True)


LAYOUTS = {
    "long": LONG,
    "no key": LONG.drop(columns="question_id"),
    "plain names": LONG.set_axis(["what", "who", "how"], axis=1),
    "numbered items": LONG.assign(question_id=[*range(SIZE)] * 2).rename(
        columns={"question_id": "doc_id"}
    ),
    "tries": tried(3),
    "tries with no column": tried(3).drop(columns="epoch"),
    "tries and a running number": tried(3).assign(id=range(6 * SIZE)),
    "tries and no key": tried(2).drop(columns="question_id"),
    "wide tries": pd.concat([WIDE.assign(question_id=IDS, sample=n) for n in range(3)]),
    "wide tries with no column": pd.concat([WIDE.assign(question=IDS)] * 3),
    "tries in columns": pd.concat([WIDE.add_suffix(f"_run{n}") for n in (1, 2)], axis=1),
    "numbered anew in each task": LONG.assign(
        question_id=[*range(SIZE // 2)] * 4,
        task=np.tile(np.repeat(["sums", "logic"], SIZE // 2), 2),
    ),
    "the prompt is the question": LONG.set_axis(["prompt", "model", "score"], axis=1),
    "other measures": LONG.assign(f1=RNG.random(2 * SIZE), latency_ms=RNG.random(2 * SIZE)),
    "runs with names": LONG.rename(columns={"prompt": "run"}),
    "a judge's marks": LONG.rename(columns={"correct": "judge"}).assign(cost=0.5),
    "two judges": pd.concat([LONG.assign(judge="first"), LONG.assign(judge="second")]),
    "the right option": LONG.rename(columns={"correct": "score"}).assign(
        correct_option=np.tile(RNG.integers(1, 5, SIZE), 2), api_success=True
    ),
    "a target beside": LONG.rename(columns={"correct": "acc"}).assign(target=[0, 1] * SIZE),
    "an answer beside": LONG.assign(output=RNG.choice(list("ABCD"), 2 * SIZE)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_has_the_same_items_and_means(layout):
    assert means(LAYOUTS[layout]) == MEANS
    assert ac.summarize(ac.from_marks(LAYOUTS[layout])).to_dict()["rows"] == SIZE


def test_tries_are_averaged_before_the_items_are():
    extra = pd.concat([LONG[(LONG.prompt == "old") & (LONG.correct == 1)]] * 5)
    assert means(pd.concat([LONG, extra])) == MEANS


def test_a_model_and_a_prompt_make_variants_and_no_tries():
    table = pd.concat([LONG.assign(model="big"), LONG.assign(model="small", correct=0)])
    found = ac.summarize(ac.from_marks(table))
    expected = [0, 0, MEANS["old"], MEANS["new"]]
    assert sorted(found.score(name).value for name in found.ranking) == pytest.approx(expected)


@pytest.mark.parametrize("setting", ["temperature", "n_shots"])
def test_a_setting_in_numbers_names_the_models(setting):
    table = tried(2).assign(**{setting: lambda own: (own.pop("prompt") == "new") * 5})
    assert means(table) == {"0": MEANS["old"], "5": MEANS["new"]}


def test_stacked_models_and_files_are_chosen_by_name():
    assert means(LONG, models="new") == {"new": MEANS["new"]}
    files = {name: own_file("old") for name in ("a", "b", "c")}
    assert means(files, models=["a", "c"]) == dict.fromkeys("ac", MEANS["old"])


def test_of_several_measures_for_each_model_the_clearest_counts():
    table = WIDE.add_suffix("_correct").assign(old_f1=RNG.random(SIZE), new_f1=RNG.random(SIZE))
    assert means(table) == {f"{name}_correct": mean for name, mean in MEANS.items()}
    (notice,) = ac.from_marks(table).notices
    assert (
        means(table, **notice.choices[0].settings) == table[["old_f1", "new_f1"]].mean().to_dict()
    )


@pytest.mark.parametrize("models", ["prompt", "correct", ["prompt", "correct"]])
def test_in_the_long_form_either_column_may_be_given_as_the_model(models):
    assert means(LONG, models=models) == MEANS


SLOW = pd.DataFrame({"a": RNG.normal(500, 20, SIZE), "b": RNG.normal(300, 20, SIZE)})


@pytest.mark.parametrize(
    ("table", "roles", "best"),
    [
        (SLOW, {}, "a"),
        (SLOW, {"lower": ["a", "b"]}, "b"),
        (SLOW, {"lower": "a"}, "b"),
        (SLOW.add_prefix("latency_"), {}, "latency_b"),
        (SLOW.add_prefix("latency_"), {"higher_is_better": True}, "latency_a"),
        (SLOW.assign(id=IDS).melt("id", var_name="model", value_name="wer"), {}, "b"),
        (SLOW.assign(id=IDS).melt("id", var_name="model").assign(ok=1), {"lower": "value"}, "b"),
        (LONG.rename(columns={"correct": "hallucinated"}), {}, "old"),
        (LONG.rename(columns={"correct": "no_hallucination"}), {}, "new"),
        (WIDE.add(RNG.random(WIDE.shape).round(2) + 2), {}, "new"),
    ],
)
def test_which_way_the_marks_point(table, roles, best):
    assert ac.summarize(ac.from_marks(table, **roles)).recommendation.learner == best


def test_a_missing_mark_is_a_fail_unless_its_item_is_left_out():
    table = WIDE.map({1: "pass", 0: "fail"}.get)
    table.loc[:4, "new"] = ["timeout", None, None, None, None]
    assert means(table) == {"old": MEANS["old"], "new": WIDE.new[5:].sum() / SIZE}
    assert means(table, no_answer="leave-out") == WIDE[5:].mean().to_dict()
    mapped = means(table, words={"timeout": 1})
    assert mapped == {"old": MEANS["old"], "new": (1 + WIDE.new[5:].sum()) / SIZE}
    assert means(LONG[:-5]) == {"old": MEANS["old"], "new": WIDE.new[:-5].sum() / SIZE}


def test_a_missing_grade_leaves_its_item_out_for_all():
    table = SLOW.copy()
    table.loc[:4, "a"] = np.nan
    assert means(table) == SLOW[5:].mean().to_dict()
    worded = SLOW.astype(object).mask(table.isna(), "timeout")
    assert means(worded) == SLOW[5:].mean().to_dict()
    assert means(worded, words={"timeout": 900}) == table.fillna(900).mean().to_dict()


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (LONG[:-30], "never marked"),
        (pd.DataFrame({"a": ["pass"] * 30, "b": ["pass"] * 12 + [None] * 18}), "never marked"),
        (WIDE.map({1: "pass", 0: "botched"}.get), "“botched”"),
        (LONG.assign(correct=LONG.correct * np.repeat([1, 100], SIZE)), "one scale"),
        (pd.concat([LONG.assign(metric=each) for each in ("f1", "time")]), "several measures"),
        (WIDE.map({1: "yes", 0: "no"}.get).assign(gold=["yes", "no"] * 30), "assess predictions"),
        (pd.DataFrame({"a": WIDE.old, "b": SLOW.a}), "one scale"),
        (
            LONG.rename(columns={"correct": "x"}).assign(z=LONG.correct.to_numpy()[::-1]),
            "Which column",
        ),
    ],
)
def test_it_asks_where_two_readings_differ_and_each_answer_settles_it(table, words):
    with pytest.raises(ac.AssessError, match=words) as asked:
        ac.from_marks(table)
    for choice in asked.value.choices:
        assert ac.summarize(ac.from_marks(table, **choice.settings)).ranking


@pytest.mark.parametrize(
    ("table", "roles", "words"),
    [
        (pd.DataFrame({"a": ["cat", "dog"] * 5, "b": ["dog"] * 10}), {}, "No column holds marks"),
        (WIDE[:1], {}, "Fewer than two items"),
        (LONG.drop(columns="question_id")[:-3], {}, "different numbers of marks"),
        (WIDE.assign(site="x"), {"group": "site"}, "same value"),
        (LONG.assign(part=range(2 * SIZE)), {"group": "nothing"}, "no column"),
        (WIDE.assign(cost=1.5), {"cost": "cost"}, "a cost for each model"),
        (WIDE, {"words": {"so-so": "middling"}}, "needs a number"),
        (pd.DataFrame(np.eye(201)).add_prefix("m"), {}, "limit is 200"),
    ],
)
def test_what_cannot_be_read_says_why(table, roles, words):
    with pytest.raises(ac.AssessError, match=words):
        ac.from_marks(table, **roles)


def own_file(name, column="score", key="id"):
    return pd.DataFrame({key: IDS, column: WIDE[name]}).sample(frac=1, random_state=len(column))


FILES = {
    "alike": (own_file("old"), own_file("new")[::-1]),
    "own names": (own_file("old", "old"), own_file("new", "new", "question")),
    "own spellings": (
        own_file("old", "Passed").assign(id=lambda own: own.id.str.upper()),
        own_file("new", "passed").replace({"passed": {1: "PASS", 0: "FAIL"}}),
    ),
    "two measures": [own_file(name, "acc").assign(f1=RNG.random(SIZE)) for name in MEANS],
    "tries": [pd.concat([own_file(name).assign(epoch=n) for n in (1, 2)]) for name in MEANS],
    "no key": (WIDE[["old"]], WIDE[["new"]]),
    "own model column": [own_file(name).assign(model=f"gpt-{name}") for name in MEANS],
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_for_each_model_pairs_the_same_items(kind, tmp_path):
    old, new = FILES[kind]
    old.to_csv(tmp_path / "old.csv", index=False)
    new.to_json(tmp_path / "new.jsonl", orient="records", lines=True)
    found = ac.summarize(ac.from_marks(sorted(tmp_path.iterdir(), reverse=True)))
    tally = found.to_dict()["verdicts"][0]["tally"]
    assert found.sheet.models == ("old", "new") and len(found.sheet.marks) == SIZE
    assert [tally["wins"], tally["losses"]] == [sum(WIDE.old > WIDE.new), sum(WIDE.old < WIDE.new)]


def test_a_broken_file_of_marks_is_named_and_left_out(tmp_path):
    for name in MEANS:
        own_file(name).to_csv(tmp_path / f"{name}.csv", index=False)
    own_file("old").assign(id=lambda own: "z" + own.id).to_csv(tmp_path / "other.csv", index=False)
    (tmp_path / "notes.csv").write_bytes(b"%PDF-1.7")
    sheet = ac.from_marks(sorted(tmp_path.iterdir()))
    assert sheet.models == ("new", "old")
    assert [each.text.split("”")[0] for each in sheet.notices] == ["“notes.csv", "“other.csv"]


@pytest.mark.parametrize("name", ["passage", "document_id", "context"])
def test_items_of_one_source_are_grouped_unasked(name):
    table = WIDE.assign(**{name: np.repeat([f"About {c}" for c in "abcdefghijkl"], 5)})
    found = ac.summarize(ac.from_marks(table))
    assert found.verdicts[0].test_key == "grouped_t" and found.to_dict()["rows"] == SIZE
    undo = found.notices[0].choices[0].settings
    assert ac.summarize(ac.from_marks(table, **undo)).verdicts[0].test_key == "mcnemar"


@pytest.mark.parametrize(
    "table",
    [
        WIDE.assign(question_id=IDS),
        WIDE.map({1: "PASS", 0: "FAIL"}.get),
        WIDE.add_suffix("_correct"),
        WIDE.assign(id=IDS, third=WIDE.old | WIDE.new),
        tried(3).assign(cost_usd=RNG.random(6 * SIZE)),
        WIDE.map({1: "C", 0: "I"}.get).assign(target=RNG.choice(list("ABCD"), SIZE)),
    ],
)
def test_marks_are_never_judged_as_predictions_unasked(table):
    with pytest.raises(ac.AssessError, match="assess marks"):
        ac.from_predictions(table)


ANSWERS = WIDE.map({1: "yes", 0: "no"}.get).set_axis(["gpt", "claude"], axis=1)
VERDICTS = WIDE.map({1: "pass", 0: "fail"}.get)


@pytest.mark.parametrize(
    "table",
    [
        ANSWERS.assign(question_id=IDS, answer=ANSWERS.gpt.shift(1, fill_value="no")),
        VERDICTS.set_axis(["inspection", "svm"], axis=1).assign(tree=VERDICTS.old),
        VERDICTS.set_axis(["midterm", "final"], axis=1).assign(student=IDS),
        pd.DataFrame({"question": NOISE["question"], "spam": WIDE.old}),
    ],
)
def test_predictions_and_examples_are_not_taken_for_marks(table):
    assert not marks_in(as_source(table).table)
