"""Numbers and lists as people type them."""

import pytest

import assess_core as ac
from assess_core.experiment.learners.learner import parse_learner
from assess_core.experiment.learners.settings import NEIGHBOURS, SHRINKAGE, TREES, flexibility
from assess_core.lessons.calculator import read_scores

C = flexibility(())


@pytest.mark.parametrize(
    ("setting", "typed", "values"),
    [
        (TREES, "1,000", [1000]),
        (TREES, "500, 1,000, 1,500", [500, 1000, 1500]),
        (TREES, "1,500; 2,500", [1500, 2500]),
        (TREES, "100,200,500", [100, 200, 500]),
        (TREES, "1, 500", [1, 500]),
        (NEIGHBOURS, "1,3,5", [1, 3, 5]),
        (NEIGHBOURS, "1,5", [1, 5]),
        (NEIGHBOURS, "1,3, 5,", [1, 3, 5]),
        (C, "1,000", [1000]),
        (C, "0,5", [0.5]),
        (C, "1,05", [1.05]),
        (C, "0,1; 1,5; 10", [0.1, 1.5, 10]),
        (C, "0.1,1,10", [0.1, 1, 10]),
        (C, "1,000.5", [1000.5]),
        (SHRINKAGE, "0,25", [0.25]),
        (C, " ", []),
    ],
)
def test_a_comma_is_read_in_the_one_way_that_makes_sense(setting, typed, values):
    assert setting.parse_list(typed) == values


@pytest.mark.parametrize(
    ("setting", "typed", "message"),
    [
        (TREES, "1,500", "“1500” or “1, 500”"),
        (TREES, "20,500", "“20500” or “20, 500”"),
        (TREES, "1.000", "thousands or decimals"),
        (C, "1,5", "“1.5” or “1, 5”"),
        (C, "1,500", "“1500” or “1.500” or “1, 500”"),
        (C, "1,3, 5", "“1.3, 5” or “1, 3, 5”"),
        (SHRINKAGE, "0,1", "“0.1” or “0, 1”"),
        (TREES, "20,000", "cannot be “20000”"),
    ],
)
def test_the_user_is_asked_where_there_are_several(setting, typed, message):
    with pytest.raises(ac.AssessError, match=message):
        setting.parse_list(typed)


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("knn:n_neighbors=1,3,5", (1, 3, 5)),
        ("forest:n_estimators=1,500", (1, 500)),
        ("svm:C=1,5", (1, 5)),
        ("tree:max_depth=2,unlimited", (2, None)),
        ("forest:n_estimators=1,000", (1000,)),
        ("svm:C=0,5", (0.5,)),
    ],
)
def test_in_a_spec_a_comma_parts_values_wherever_it_can(spec, values):
    assert list(parse_learner(spec).values.values()) == [values]


def test_scores_are_read_by_the_same_rules():
    assert read_scores("91,94 89,92", "A1").tolist() == [91.94, 89.92]
    assert read_scores("910,940,890", "A1").tolist() == [910, 940, 890]
