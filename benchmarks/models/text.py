"""Food reviews: Assess's defaults beside scikit-learn's tf-idf and a tuned logistic regression.

python -m benchmarks.models.text
"""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import assess_core as ac
from benchmarks.models.tables import r_table

TRAINING_ROWS, SEEDS = 2500, range(3)


def _peer(training: pd.DataFrame, test: pd.DataFrame) -> float:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    search = GridSearchCV(LogisticRegression(), {"C": [0.3, 1, 3, 10, 30, 100]}, scoring="roc_auc")
    model = make_pipeline(words, search).fit(training["review"], training["score"])
    return roc_auc_score(test["score"], model.predict_proba(test["review"])[:, 1])


def main() -> None:
    reviews = r_table("modeldata", "training_data")[["review", "score"]].drop_duplicates("review")
    found = []
    for seed in SEEDS:
        rows = reviews.sample(frac=1, random_state=seed)
        training, test = rows[:TRAINING_ROWS], rows[TRAINING_ROWS:]
        run = ac.evaluate(training, "score", ["logistic", "blend"], test_data=test)
        ours = ac.summarize(run, metric="auc")
        scores = {name: ours.score(name).value for name in ours.ranking}
        found.append(scores | {"scikit-learn": _peer(training, test)})
    print(pd.DataFrame(found).agg(["mean", "min", "max"]).round(3))


if __name__ == "__main__":
    main()
