"""The blend: its weights, what they may see, and when it is among the defaults."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax

import assess_core as ac
from assess_core.experiment import fitting
from assess_core.experiment.learners import shared_fits
from assess_core.experiment.learners.blend import weigh
from assess_core.experiment.learners.ensembles import ExtraTrees
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running.defaults import with_usual_learners
from assess_core.experiment.running.tasks import TaskList
from assess_core.experiment.sources import as_source
from assess_core.experiment.training import SIZE_STEPS, Fold
from tests.model.churn import customers


def test_the_weights_find_the_true_mixture_never_go_negative_and_start_equal():
    random = np.random.default_rng(0)
    evidence = log_softmax(2 * random.normal(size=(3, 20_000, 3)), axis=2)
    y = (
        0.9 * evidence[0] + 0.3 * evidence[1] - evidence[2] / 10 + random.gumbel(size=(20_000, 3))
    ).argmax(1)
    assert weigh(evidence, y)[0] == pytest.approx([0.9, 0.3, 0], abs=0.03)
    assert weigh(evidence[:, :0], y[:0])[0] == pytest.approx([1 / 3] * 3)


def noise(rows, classes=2):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 8))).add_prefix("x")
    return table.assign(y=[f"class {each}" for each in random.permutation(rows) % classes])


def test_members_that_learn_noise_by_heart_earn_no_confidence():
    run = ac.evaluate(noise(1200), "y", "blend", scheme=ac.HoldOut(0.5))
    assert ac.summarize(run).score("Blend", "log_loss").value < np.log(2) + 0.02


def test_the_inner_parts_cut_no_group_and_hold_no_validation_row():
    table = customers(120, 0).assign(customer=[f"c{row // 4}" for row in range(120)])
    plan = make_plan(as_source(table), "blend", scheme=ac.KFold(3))
    training = plan.splits[0].training_rows
    parts = list(Fold(plan.training_data, training, plan.splits[0].validation_rows).parts())
    assert sorted(np.concatenate([each.validation_rows for each in parts])) == list(training)
    assert plan.dataset.groups is not None
    for each in parts:
        assert set(each.training_rows) <= set(training)
        assert set(each.training_rows // 4).isdisjoint(each.validation_rows // 4)


@pytest.mark.parametrize(
    ("rows", "scheme", "shared"),
    [
        (900, ac.KFold(), True),
        (400, ac.KFold(), False),
        (900, ac.HoldOut(), False),
        (900, ac.TimeOrder(), False),
        (900, ac.IndependentSamples(), False),
    ],
)
def test_evidence_is_shared_only_by_overlapping_splits_of_many_rows(rows, scheme, shared):
    assert make_plan(as_source(noise(rows)), "blend", scheme=scheme).shares_evidence == shared


def test_no_weight_is_fitted_to_the_class_of_a_row_that_scores_it():
    plan = make_plan(as_source(noise(900)), "blend", scheme=ac.KFold(3))
    tasks = TaskList(plan, plan.learners)
    while (task := tasks.next_task()).gathers_evidence:
        tasks.record(task, task.run())
    task = replace(task, splits=task.splits[:1])
    truth, scored = plan.structure.truth.copy(), task.splits[0][1].validation_rows
    truth[scored] = 0
    relabelled = replace(task.data, structure=replace(plan.structure, truth=truth))
    ((before,),), ((after,),) = task.run(), replace(task, data=relabelled).run()
    assert sum(len(each.rows) for each in task.evidence[None]) == 900
    np.testing.assert_array_equal(before.output.scores, after.output.scores)


def test_the_blend_and_its_members_are_fitted_once_and_say_what_each_would_alone(monkeypatch):
    table, specs = noise(900, 3), ["blend", "logistic", "extra_trees", "boosted_trees"]
    alone = [ac.evaluate(table, "y", each, scheme=ac.KFold(2)).learners[0] for each in specs]
    fit, sizes = ExtraTrees.fit, []
    monkeypatch.setattr(ExtraTrees, "fit", lambda m, x, y: sizes.append(len(y)) or fit(m, x, y))
    together = ac.evaluate(table, "y", specs, scheme=ac.KFold(2)).learners
    assert sizes == [600] * 3 + [450] * 2
    for one, other in zip(alone, together, strict=True):
        np.testing.assert_array_equal(one.scores, other.scores)
        np.testing.assert_array_equal(one.training_error, other.training_error)


def test_a_shared_fit_counts_for_each_learner_at_every_size(monkeypatch):
    now, fit = [0.0], ExtraTrees.fit

    def one_second(model, x, y):
        now[0] += 1
        return fit(model, x, y)

    monkeypatch.setattr(ExtraTrees, "fit", one_second)
    for module in (fitting, shared_fits):
        monkeypatch.setattr(module, "perf_counter", lambda: now[0])
    settings = {"scheme": "holdout", "size_curves": True, "workers": 1}
    run = ac.evaluate(noise(200), "y", ["blend", "extra_trees"], **settings)
    assert run.learners[1].seconds == [len(SIZE_STEPS) + 1]


def test_extra_trees_rank_a_rare_class_as_a_forest_does_and_do_not_overstate_it():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(9000, 12))).add_prefix("x")
    risk = 1.5 * table.x0 + table.x1 + random.logistic(size=len(table))
    table["y"] = risk > risk.quantile(0.98)
    run = ac.evaluate(table, "y", ["extra_trees", "forest"], scheme=ac.HoldOut(0.6))
    found = ac.summarize(run)
    assert (
        found.score("Extra trees", "auc").value > found.score("Random forest", "auc").value - 0.02
    )
    assert np.nanmean(run.learners[0].scores[..., 1]) == pytest.approx(0.02, abs=0.004)
    assert np.nanmin(run.learners[0].scores) < 0.001


def test_boosting_is_no_default_where_many_classes_make_it_slow():
    plan, reason = with_usual_learners(make_plan(as_source(noise(20_000, 200)), None))
    assert [each.spec for each in plan.learners] == ["logistic", "extra_trees"]
    assert "each of 200 classes" in reason


def test_it_learns_what_a_line_cannot_and_what_only_a_gap_tells():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 3)), columns=[*"abc"])
    bent = table.assign(y=table.a * table.b > 0)
    found = ac.summarize(ac.evaluate(bent, learners=["logistic", "blend"], scheme="holdout"))
    assert found.score("Blend").value > 0.9 and found.score("Logistic regression").value < 0.65
    gaps = table.assign(
        y=(y := random.random(400) < 0.5), c=table.c.mask(y ^ (random.random(400) < 0.2))
    )
    found = ac.summarize(ac.evaluate(gaps, learners=["logistic", "blend"], scheme="holdout"))
    assert min(found.score(name).value for name in found.ranking) > 0.7


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"x": [1, 2, 3, 4.5, 5, 6], "y": [*"aabbab"]}),
        pd.DataFrame({"x": [0, 0, 1, 1] * 5, "y": [*"aabb"] * 5}),
        pd.DataFrame({"x": [0] * 19 + [1], "y": [*"ab"] * 10}),
        pd.DataFrame({"x": np.sin(range(30)), "y": [*"ab"] * 14 + [*"cd"]}),
        pd.DataFrame(
            {"x": [f"{w} day {n}" for n in range(10) for w in ("good", "bad")], "y": [*"ab"] * 10}
        ),
    ],
)
def test_it_copes_with_few_rows_constant_columns_lone_classes_and_text_alone(table):
    text = "x" if table.x.dtype == "str" else ()
    run = ac.evaluate(table, "y", "blend", scheme=ac.KFold(2), include="x", text=text, group="")
    (result,) = run.learners
    assert result.failure is None and not result.warnings
    np.testing.assert_allclose(result.scores.sum(1), 1)


@pytest.mark.usefixtures("formula_pace")
def test_it_is_a_default_on_ones_own_table_where_its_time_allows():
    def names(source, limit=None):
        plan, reason = with_usual_learners(make_plan(as_source(source), None), limit)
        return [each.spec for each in plan.learners], reason

    assert names(customers(300, 0)) == (["logistic", "blend", "boosted_trees"], "")
    assert names("iris") == (["adaboost", "stump", "tree"], "")
    specs, reason = names(customers(300, 0), limit=5)
    assert "blend" not in specs and "was left out" in reason


def test_the_recommendation_says_when_a_simple_model_is_not_shown_to_be_worse():
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(150, 2)), columns=[*"ab"])

    def advice(y):
        run = ac.evaluate(table.assign(y=y), learners=["blend", "logistic"], scheme=ac.KFold(3))
        return ac.summarize(run, metric="auc").recommendation

    close = advice(table.a + 0.35 * table.b**2 + random.normal(size=150) > 0.6)
    assert close.learner == "Blend"
    assert "Logistic regression is simpler to explain, and is not shown to be worse." in close.text
    assert "simpler" not in advice(table.a * table.b > 0).text


def test_what_drives_a_text_lists_the_words_and_pairs_for_each_class(tmp_path):
    texts = [
        f"{mood} {thing} {n}"
        for n in range(15)
        for mood in ("not good", "good", "bad", "not bad")
        for thing in ("tea", "jam")
    ]
    table = pd.DataFrame(
        {"review": texts, "liked": (["no"] * 2 + ["yes"] * 2 + ["no"] * 2 + ["yes"] * 2) * 15}
    )
    run = ac.evaluate(table, "liked", "logistic", text="review", scheme="holdout")
    assert ac.summarize(run).score("Logistic regression").value == 1
    ac.save_study(run, tmp_path / "a.assess")
    ac.write_tables(ac.open_study(tmp_path / "a.assess"), tmp_path / "words.csv", only="words")
    assert pd.read_csv(tmp_path / "words.csv").groupby("class")["word"].first().to_dict() == {
        "no": "not good",
        "yes": "not bad",
    }
    ac.write_report(run, tmp_path / "a.html")
    report = (tmp_path / "a.html").read_text("utf-8")
    assert "tf-idf" in report and "not good" not in report
