"""Why each row got its probability."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import assess_core as ac
from tests.model.churn import customers, unlabelled

COLUMNS = ["tenure", "price", "contract", "shoe size"]


def gapped(table):
    return table.assign(price=table.price.mask(table.index % 7 == 0))


def test_a_logistic_regressions_reasons_are_its_exact_terms():
    table, new = gapped(customers(600, 0)), gapped(unlabelled(40, 1))
    both = pd.concat([table, new], ignore_index=True)
    numbers = both[["tenure", "price", "shoe size"]].fillna(table.price.median())
    x = (numbers - numbers[:600].mean()) / numbers[:600].std(ddof=0)
    x = pd.concat(
        [x, both.price.isna(), pd.get_dummies(both.contract).rename(columns=lambda _: "contract")],
        axis=1,
    ).astype(float)
    weights = LogisticRegression().fit(x[:600].to_numpy(), table.churn).coef_[0]
    terms = ((x[600:] - x[:600].mean().to_numpy()) * weights).T.groupby(level=0).sum().T[COLUMNS]

    prediction = ac.predict(
        ac.evaluate(table, learners="logistic", scheme="holdout"), new, reasons=5
    )
    for row, (_, exact) in enumerate(terms.iterrows()):
        np.testing.assert_allclose(prediction.reasons_at(row).effects[0], exact, atol=1e-5)
        said = prediction.frame.filter(like="reason_").iloc[row]
        for text, name in zip(said, exact.abs().sort_values(ascending=False).index, strict=False):
            value = new[name][row]
            value = "(missing)" if pd.isna(value) else value if name == "contract" else f"{value:g}"
            verb = "raises" if exact[name] > 0 else "lowers"
            assert text == f"{name} = {value} {verb} the chance of “yes”"
        assert pd.isna(said["reason_5"])


OWN = make_pipeline(
    make_column_transformer(
        (StandardScaler(), ["tenure", "price"]), (OneHotEncoder(), ["contract"])
    ),
    LogisticRegression(),
)


@pytest.mark.parametrize(
    "learner", ["blend", "forest", "boosting", "knn:n_neighbors=40", "svm", "naive_bayes", OWN]
)
def test_any_learner_names_the_column_that_makes_a_row_extreme(learner):
    table = customers(600, 0)
    table.loc[table.tenure < 10, "churn"] = "yes"
    run = ac.evaluate(table, learners=[learner], scheme="holdout")
    usual = {"tenure": 30, "price": 65, "contract": "one year", "shoe size": 42}
    new = pd.DataFrame([usual | {"tenure": 2}, usual | {"tenure": 70}])
    first, second = ac.predict(run, new, reasons=1).frame["reason_1"]
    assert first.startswith("tenure = 2 raises") and second.startswith("tenure = 70 lowers")


def test_a_column_that_the_model_ignores_is_no_reason():
    run = ac.evaluate(customers(600, 0), learners="stump", scheme="holdout")
    frame = ac.predict(run, unlabelled(20, 1), reasons=2).frame
    assert frame["reason_1"].str.startswith("tenure").all() and frame["reason_2"].isna().all()


def test_without_a_positive_class_the_reasons_are_for_each_rows_own():
    frame = ac.predict(
        ac.evaluate("iris", learners="lda", scheme="holdout"), "iris", reasons=1
    ).frame
    assert all(row.reason_1.endswith(f"“{row.predicted}”") for row in frame.itertuples())


def test_a_list_has_each_rows_own_reasons_past_a_row_of_totals(model, tmp_path):
    new = unlabelled(40, 1).assign(reason_1="old")
    (tmp_path / "new.csv").write_text(new.to_csv(index=False) + "Total,1400,2600,,,\n")
    whole = ac.predict(model, tmp_path / "new.csv", reasons=1)
    listed = ac.predict(model, tmp_path / "new.csv", reasons=1, only_flagged=True)
    assert listed.frame.reason_1.tolist() == whole.frame.reason_1[listed.frame.index].tolist()
    assert next(listed.reasons_at(0).sentences(1))[0] == listed.frame.reason_1.iloc[0]
    assert whole.reasons_at(40) is None and set(listed.frame.reason_1_original) == {"old"}


def test_a_list_may_be_empty_and_a_count_must_be_sensible(model):
    loyal = unlabelled(2, 1).assign(tenure=70, contract="two years")
    assert ac.predict(model, loyal, reasons=2, only_flagged=True).frame.shape == (0, 11)
    with pytest.raises(ac.AssessError, match="Reasons"):
        ac.predict(model, loyal, reasons=-1)
