"""The fitted preprocessing against a scikit-learn pipeline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from assess_core import AssessError
from assess_core.experiment.learners.encoding import encode
from assess_core.experiment.learners.preprocessing import Preprocessor

KINDS = {"size": "number", "age": "number", "sown": "date", "soil": "category", "notes": "text"}


def table(seed, soils, words, gaps_in):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": rng.normal(5, 3, 40),
            "age": rng.exponential(9, 40),
            "sown": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(900, size=40), "D"),
            "soil": rng.choice(soils, 40),
            "notes": [" ".join(rng.choice(words, 2)) for _ in range(40)],
        }
    )
    return frame.assign(**{name: frame[name].mask(rng.random(40) < 0.2) for name in gaps_in})


TRAINING = table(0, ["clay", "missing", "sand"], ["Wet", "dry", "old"], ["size", "sown", "soil"])
NEW = table(1, ["chalk", "sand"], ["aardvark", "WET", "old"], KINDS)


def date_parts(days):
    angle = [2 * np.pi * day.day_of_year / 365.25 for day in days]
    since = [np.nan if pd.isna(day) else day.timestamp() / 86_400 for day in days]
    return np.column_stack([since, np.sin(angle), np.cos(angle), [day.weekday() for day in days]])


def pipeline(words=None):
    def scaled(*first):
        return make_pipeline(*first, SimpleImputer(strategy="median"), StandardScaler())

    words = words or CountVectorizer(binary=True, min_df=2)
    return make_column_transformer(
        (scaled(), ["size", "age"]),
        (scaled(FunctionTransformer(date_parts)), "sown"),
        (MissingIndicator(), ["size"]),
        (FunctionTransformer(pd.isna), ["sown"]),
        (OneHotEncoder(handle_unknown="ignore"), ["soil"]),
        (make_pipeline(FunctionTransformer(lambda notes: notes.fillna("")), words), "notes"),
        sparse_threshold=0,
    ).fit(TRAINING)


def fitted(frame=TRAINING):
    return Preprocessor.fit(encode(frame, KINDS).expecting_gaps(), np.arange(40))


@pytest.mark.parametrize("rows", [TRAINING, NEW, NEW[:1], NEW.iloc[::-1, ::-1].assign(id=1)])
def test_any_table_with_the_same_columns_is_transformed_as_by_a_pipeline(rows):
    np.testing.assert_allclose(
        fitted().transform(rows), pipeline().transform(rows).astype(float), atol=1e-9
    )


@pytest.mark.parametrize("rows", [TRAINING, NEW, NEW[:1]])
def test_sparse_text_is_the_tfidf_of_words_and_pairs(rows):
    ours = fitted().with_tfidf(encode(TRAINING, KINDS), np.arange(40))
    expected = pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True))
    expected = expected.transform(rows).astype(float)
    expected[:, 12:] *= 3
    assert "notes has “dry old”" in ours.names
    np.testing.assert_allclose(ours.transform(rows).toarray(), expected, atol=1e-9)


def test_the_other_rows_of_a_table_teach_nothing_and_are_transformed_like_new_ones():
    both = encode(pd.concat([TRAINING, NEW], ignore_index=True), KINDS)
    ours = Preprocessor.fit(both, np.arange(40)).transform(both, np.arange(40, 80))
    np.testing.assert_allclose(ours, pipeline().transform(NEW).astype(float), atol=1e-9)


def test_a_row_of_nothing_but_gaps_gets_the_training_medians():
    blank = pd.DataFrame(np.nan, [0], list(KINDS))
    size = TRAINING["size"].fillna(TRAINING["size"].median())
    (row,) = fitted().transform(blank)
    assert row[0] == pytest.approx((size.median() - size.mean()) / size.std(ddof=0))
    assert row[6:].tolist() == [1, 1, 0, 0, 0, 1, 0, 0, 0]


def test_a_column_that_training_never_saw_filled_is_ignored():
    assert not fitted(TRAINING.assign(age=np.nan)).transform(NEW)[:, 1].any()


def test_each_output_column_names_the_column_behind_it():
    levels = ["size", "sown", *["soil"] * 4, *["notes"] * 3]
    assert fitted().sources == ["size", "age", *["sown"] * 4, *levels]
    assert fitted().names[5:9:3] == ["sown (weekday)", "soil is clay"]
    assert fitted().names[6] == "size is (missing)"


def test_a_missing_column_is_refused_by_name():
    with pytest.raises(AssessError, match="no column “soil”"):
        fitted().transform(NEW.drop(columns="soil"))
