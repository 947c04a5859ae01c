"""Tables of finished predictions, and tables of scores."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.roles import PredictionRoles
from assess_core.data.scores.reading import make_score_table

SICK = ["sick", "well", "well", "sick", "well", "well"]
BITS = [1, 0, 0, 1, 0, 0]
SCORES = [0.9, 0.2, 0.6, 0.4, 0.1, 0.3]


def make(columns, **choices):
    return make_predictions(ac.read(pd.DataFrame(columns)).table, PredictionRoles(**choices))


def kinds_of(result):
    return [notice.kind for notice in result.notices]


def names_of(result):
    return [model.name for model in result.models]


@pytest.mark.parametrize("name", ["actual", "y_true", "Ground Truth", "label", "true_species"])
def test_a_plainly_named_truth_need_not_be_last(name):
    result = make({name: SICK, "a": SICK, "b": SICK[::-1]})
    assert (result.reading.target, names_of(result)) == (name, ["a", "b"])


def test_otherwise_the_truth_is_the_last_column_that_has_no_other_role():
    assert make({"a": SICK, "state": SICK, "fold": [1, 2] * 3}).reading.target == "state"
    assert make({"state": SICK, "a": SICK}, models=["A"]).reading.target == "state"


def test_scores_are_never_flipped():
    result = make({"truth": BITS, "p": [1 - s for s in SCORES], "margin": [-3, 2, 5, -1, 7, 40]})
    p, margin = result.models
    assert (p.predicted, p.probabilities, margin.probabilities) == (None, True, False)
    assert p.scores.tolist() == [1 - s for s in SCORES]
    assert (result.positive, result.notices) == ("1", ())


def test_whole_number_scores_are_not_taken_for_an_id(rng):
    columns = {
        "n": range(1200),
        "truth": [0] * 600 + [1] * 600,
        "a": [*range(600), *range(300, 900)],
        "b": rng.permutation(1200),
    }
    assert names_of(make(columns)) == ["a", "b"]
    assert names_of(make({"m": range(1200), "truth": columns["truth"]})) == ["m"]


def test_stacked_models_whose_rows_cannot_be_matched_are_asked_about():
    columns = {"model": list("aabbbb"), "said": BITS, "truth": BITS}
    with pytest.raises(ac.AssessError, match="no key") as question:
        make(columns)
    apart, pooled = (make(columns, **choice.settings) for choice in question.value.choices)
    assert [each.predicted.tolist() for each in apart.models] == [BITS[:2], BITS[2:]]
    assert [each.predicted.tolist() for each in pooled.models] == [BITS]


def test_scores_of_an_unnamed_class_say_how_they_are_taken():
    assert "“sick”" in make({"truth": SICK, "m": SCORES}).notices[0].text


@pytest.mark.parametrize(
    ("truth", "name", "place"),
    [
        (SICK, "p_sick", 0),
        (SICK, "P(well)", 1),
        (SICK, "Well probability", 1),
        (BITS, "prob_0", 0),
        (["sick", "not sick"] * 3, "p_not_sick", 0),
    ],
)
def test_a_score_named_after_a_class_belongs_to_that_class(truth, name, place):
    (model,) = make({"truth": truth, name: SCORES}).models
    assert model.scores[:, place].tolist() == SCORES
    np.testing.assert_allclose(model.scores.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("truth", "names"),
    [
        (BITS, ["model_0", "model_1"]),
        (BITS, ["prob_1", "prob_2"]),
        (list("abbabb"), ["model_a", "model_b"]),
        (SICK, ["p_not_sick", "other"]),
    ],
)
def test_models_named_by_counting_are_not_taken_for_classes(truth, names):
    result = make({"truth": truth, names[0]: SCORES, names[1]: SCORES[::-1]})
    assert names_of(result) == names
    assert len({tuple(model.scores) for model in result.reading.models}) == 1


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("m1_{}", "m1"),
        ("P({})", "probabilities"),
        ("{}", "probabilities"),
        ("{}.forest", "forest"),
        ("net P({})", "net P"),
    ],
)
@pytest.mark.parametrize("classes", [("cat", "dog", "wild cat"), (0, 1, 2)])
def test_a_column_for_each_class_is_one_model(pattern, name, classes):
    shares = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6], [0.2, 0.5, 0.3]] * 2)
    columns = {pattern.format(classes[place]): shares[:, place] for place in (2, 0, 1)}
    for models in ((), [name]):
        (model,) = make({"truth": classes * 2, **columns}, models=models).models
        assert (model.name, model.predicted.tolist(), model.probabilities) == (
            name,
            [0, 2, 1] * 2,
            True,
        )
        assert model.scores.tolist() == shares.tolist()


def test_a_probability_for_a_class_that_the_truth_lacks_still_counts():
    result = make(
        {
            "truth": ["cat", "dog"] * 2,
            "m_cat": [0.8, 0.1] * 2,
            "m_dog": [0.1, 0.3] * 2,
            "m_fox": [0.1, 0.6] * 2,
        }
    )
    assert (result.classes, result.models[0].predicted.tolist()) == (
        ("cat", "dog", "fox"),
        [0, 2] * 2,
    )
    assert kinds_of(result) == ["unknown_label"]


def test_rows_with_gaps_are_left_out_for_all_models_and_counted():
    result = make(
        {"truth": [None, *BITS[1:]], "a": [1, "NA", 0, 1, 0, 1], "b": [*SCORES[:5], np.inf]},
        no_answer="leave-out",
    )
    assert result.row_numbers.tolist() == [3, 4, 5]
    assert (result.models[0].predicted.tolist(), result.models[1].scores[:, 1].tolist()) == (
        [0, 1, 0],
        SCORES[2:5],
    )
    assert "3 rows" in result.notices[-1].text


@pytest.mark.parametrize(
    ("truth", "said", "label"),
    [
        (SICK, ["sick", "unsure", *SICK[2:]], "unsure"),
        (BITS * 4, [-1, *(BITS * 4)[1:]], "-1"),
        (BITS * 4, [2, *(BITS * 4)[1:]], "2"),
    ],
)
def test_a_label_that_the_truth_lacks_is_an_error_and_is_named(truth, said, label):
    result = make({"truth": truth, "m": said})
    assert len(result.classes) == 2 and 2 in result.models[0].predicted
    assert result.positive in ("sick", "1")
    assert [(n.kind, f"“{label}”" in n.text) for n in result.notices] == [("unknown_label", True)]


def test_unsuitable_columns_are_left_out_with_reasons_or_refused_when_named():
    columns = {
        "id": range(12),
        "site": ["n", "s"] * 6,
        "coded": BITS * 2,
        "m": SICK * 2,
        "truth": SICK * 2,
    }
    result = make(columns)
    assert (names_of(result), result.notices[0].columns) == (["m"], ("id", "site", "coded"))
    with pytest.raises(
        ac.AssessError, match="“0” and “1”, while the classes are “sick” and “well”"
    ):
        make(columns, models=["coded"])
    with pytest.raises(ac.AssessError, match="a column for each class"):
        make({"m": SCORES, "truth": list("abcabc")})
    with pytest.raises(ac.AssessError, match="measurement"):
        make({"m": np.arange(30) / 7, "truth": np.arange(30) / 9})


def test_folds_and_repeats_are_recognised_and_are_no_models():
    result = make(
        {"Repeat": [1, 1, 1, 2, 2, 2], "Fold": [0, 1, 0, 1, 0, 1], "m": BITS, "truth": BITS}
    )
    assert (result.folds.tolist(), result.repeats.tolist()) == ([0, 1] * 3, [0, 0, 0, 1, 1, 1])
    assert (names_of(result), kinds_of(result)) == (["m"], ["folds"])
    assert (
        make({"part": list("xyxyxy"), "m": BITS, "truth": BITS}, fold="part").folds.tolist()
        == [0, 1] * 3
    )


def test_rows_that_were_trained_on_go_and_subjects_are_groups():
    result = make(
        {
            "patient": np.arange(24) // 4,
            "split": ["train", "test"] * 12,
            "m": BITS * 4,
            "truth": BITS * 4,
        }
    )
    assert names_of(result) == ["m"]
    assert result.row_numbers.tolist() == list(range(2, 25, 2))
    assert result.groups.tolist() == [row // 2 for row in range(12)]


def scores(text, **options):
    return make_score_table(read_table(text.encode(), options=ReadOptions(**options)))


WIDE = "data,tree,knn\niris,0.94,0.953\nwine,0.885,0.71\nvote,0.96,0.92\n"


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        WIDE.replace("data", ""),
        "data;tree;knn\niris;94%;95,3 %\nwine;88,5%;71%\nvote;96;0,92e2",
        "data,tree,knn\niris,0.94 ± 0.01,0.953*\nwine,0.885 (0.02),0.71\nvote,0.96,0.92",
        "model,iris,wine,vote\ntree,0.94,0.885,0.96\nknn,0.953,0.71,0.92",
        "classifier_name,dataset_name,accuracy\ntree,iris,0.94\ntree,wine,0.885\ntree,vote,0.96\nknn,vote,0.92\nknn,iris,0.953\nknn,wine,0.71",
    ],
)
def test_a_table_of_scores_is_read_in_any_form(text):
    table = scores(text)
    assert (table.datasets, table.learners) == (("iris", "wine", "vote"), ("tree", "knn"))
    assert table.scores.tolist() == [[0.94, 0.953], [0.885, 0.71], [0.96, 0.92]]


@pytest.mark.parametrize(
    "text", ["tree,knn\n0.9,0.8\n0.7,0.6", "no,tree,knn\n1,0.9,0.8\n2,0.7,0.6"]
)
def test_data_sets_need_no_names(text):
    assert scores(text).scores.tolist() == [[0.9, 0.8], [0.7, 0.6]]


@pytest.mark.parametrize(
    "foot", ["Mean,0.928,0.861", "Avg. rank,1.3,1.7", ",0.928,0.861", "All three,0.928,0.861"]
)
def test_a_row_of_means_never_passes_silently(foot):
    table = scores(WIDE + foot)
    assert (len(table.datasets), kinds_of(table)) == (3, ["totals_row"])
    assert len(scores(WIDE + foot, totals_row="keep").datasets) == 4


def test_a_row_of_means_is_left_out_at_the_top_too():
    table = scores(WIDE.replace("iris", "Average,0.9,0.8\niris"))
    assert (len(table.datasets), kinds_of(table)) == (3, ["totals_row"])


def test_a_data_set_with_a_gap_is_left_out_for_all_learners():
    table = scores(WIDE + "glass,0.7,n/a")
    assert (len(table.datasets), table.notices[0].columns) == (3, ("knn",))
    assert "“glass”" in table.notices[0].text


def test_the_folds_of_one_data_set_are_averaged_not_counted_as_data_sets():
    rows = [
        f"{d},{m},{fold},{score + fold / 10}"
        for d, m, score in [("a", "x", 0.1), ("a", "z", 0.2), ("b", "x", 0.3), ("b", "z", 0.4)]
        for fold in (0, 2)
    ]
    table = scores("\n".join(["dataset,learner,fold,score", *rows]))
    np.testing.assert_allclose(table.scores, [[0.2, 0.3], [0.4, 0.5]])
    assert "mean" in table.notices[0].text


def test_a_column_of_means_is_left_out_and_percentages_join_shares():
    table = scores("data,tree,knn,mean\niris,94,0.95,1\nwine,88,0.71,2")
    assert (table.learners, kinds_of(table)) == (("tree", "knn"), ["not_a_learner", "mixed_scales"])
    assert table.scores.tolist() == [[0.94, 0.95], [0.88, 0.71]]


@pytest.mark.parametrize(
    "text", ["data,tree\niris,0.9\nwine,0.8", "data,tree,knn\niris,0.9,0.8", "a,b\nx,y\nz,w"]
)
def test_too_few_scores_are_refused(text):
    with pytest.raises(ac.AssessError, match="two of each"):
        scores(text)
