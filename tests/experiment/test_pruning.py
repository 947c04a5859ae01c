import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import assess_core as ac
from assess_core.experiment.learners.rules import PrunedRules
from assess_core.experiment.learners.trees import EarlyStoppingTree, ReducedErrorTree

KINDS = [EarlyStoppingTree, ReducedErrorTree, PrunedRules]


def noisy(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 6))
    return x, ((x[:, 0] > 0) & (x[:, 1] > -0.5)) ^ (rng.random(rows) < 0.12)


@pytest.mark.parametrize("kind", KINDS)
def test_each_is_a_proper_scikit_learn_classifier(kind):
    check_estimator(kind(random_state=0), on_skip=None)


@pytest.mark.parametrize("kind", KINDS)
def test_pruning_is_smaller_and_better_than_the_full_tree_on_noisy_labels(kind):
    train, test = noisy(1000, 0), noisy(4000, 1)
    full, pruned = DecisionTreeClassifier(random_state=0).fit(*train), kind(random_state=0)
    assert pruned.fit(*train).size_ < full.tree_.node_count / 2
    assert pruned.score(*test) > full.score(*test) + 0.03


@pytest.mark.parametrize("kind", KINDS)
def test_columns_that_never_vary_give_the_commonest_class(kind):
    model = kind(random_state=0).fit(np.zeros((9, 2)), list("abbbbbbcc"))
    assert model.predict([[1, 2]]).tolist() == ["b"]


def test_early_stopping_asks_a_question_just_when_chi_squared_passes():
    x, y = np.repeat([0, 1], 20)[:, None], [0] * 14 + [1] * 6 + [0] * 7 + [1] * 13
    p = chi2_contingency([[14, 6], [7, 13]], correction=False).pvalue
    assert [EarlyStoppingTree(p * k).fit(x, y).size_ for k in (0.99, 1.01)] == [1, 3]


def test_reduced_error_pruning_matches_a_plain_recursion():
    x, y = noisy(300, 2)
    model = ReducedErrorTree(random_state=1).fit(x, y)
    tree = model.grown_.tree_

    def best(node, rows):
        as_leaf = (y[rows] != tree.value[node].argmax()).sum(), 1
        if tree.children_left[node] < 0:
            return as_leaf
        low = x[rows, tree.feature[node]] <= tree.threshold[node]
        left = best(tree.children_left[node], rows[low])
        right = best(tree.children_right[node], rows[~low])
        return min(as_leaf, (left[0] + right[0], left[1] + right[1] + 1))

    assert tree.n_node_samples[0] == 300 - model.set_aside_.sum()
    assert model.size_ == best(0, np.flatnonzero(model.set_aside_))[1] > 1


def test_the_printed_rules_are_the_model_in_the_columns_own_names_and_units():
    rng = np.random.default_rng(0)
    pay, colour = rng.integers(20, 60, 400) * 1000, rng.choice(["red", "blue", "green"], 400)
    frame = pd.DataFrame({"pay": pay, "colour": colour, "noise": rng.normal(size=400)})
    frame["class"] = np.where((pay > 40_000) & (colour == "red"), "yes", "no")
    learner = ac.evaluate(frame, learners="rule_tree", scheme=ac.HoldOut()).learners[0]
    lines = learner.model_text.splitlines()
    tests = {frozenset(re.search(r"If (.*), say", line)[1].split(" and ")) for line in lines[1:-1]}
    assert tests == {
        frozenset(["pay > 40,500", "colour is red"]),
        frozenset(["pay ≤ 40,500"]),
        frozenset(["colour is not red"]),
    }
    assert (learner.size.tolist(), learner.size_unit) == ([4], "tests")


def test_all_three_can_be_tuned_in_a_real_run():
    specs = ["early_tree:tune", "pruned_tree:tune", "rule_tree:tune"]
    findings = ac.summarize(ac.evaluate("iris", learners=specs, scheme=ac.KFold(3)))
    assert [findings.score(name).value > 0.88 for name in findings.ranking] == [True] * 3
