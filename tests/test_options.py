"""An option is declared once, and is then a flag, a keyword and a stored key."""

import inspect

import pytest

import assess_core as ac
from assess_core.cli import assess
from assess_core.data.options import ReadOptions
from assess_core.data.roles import PredictionRoles, Roles, ScoreRoles
from assess_core.experiment.plan import Plan
from assess_core.findings.question import Question
from assess_core.options import options_of

TAKERS = [
    (ReadOptions, ac.read, "compare"),
    (Roles, ac.evaluate, "compare"),
    (Plan, ac.evaluate, "compare"),
    (PredictionRoles, ac.from_predictions, "predictions"),
    (ScoreRoles, ac.from_scores, "scores"),
    (Question, ac.summarize, "open"),
]


@pytest.mark.parametrize(("kind", "function", "command"), TAKERS)
def test_each_option_is_a_documented_keyword_and_a_flag(kind, function, command):
    flags = {each.name for each in assess.get_command(None, command).params}
    for name, option in options_of(kind).items():
        assert name in inspect.signature(function).parameters
        assert f"\n{name}" in function.__doc__
        assert name in flags or option.flag is None


@pytest.mark.parametrize("function", [ac.read, ac.evaluate, ac.from_predictions, ac.from_scores])
def test_a_misspelt_keyword_is_refused_with_the_right_ones(function):
    with pytest.raises(ac.AssessError, match=r"no option “exlude”. Choose from: \w+, "):
        function("iris", exlude="x")


def test_one_name_stands_for_a_list_of_one():
    width = ac.read("iris").frame.columns[1]
    run = ac.evaluate("iris", learners="stump", scheme=ac.HoldOut(), exclude=width, include=None)
    assert len(run.features) == 3 and width not in run.features
