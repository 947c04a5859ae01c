"""Naive Bayes against WEKA's, and against scikit-learn's where they are the same model."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, GaussianNB

import assess_core as ac

WEKA = Path("/usr/share/java/weka.jar")


def probabilities(training, test):
    return ac.evaluate(training, "y", "naive_bayes", test_data=test).learners[0].scores


def mixed(seed, rows):
    """Whole numbers, which WEKA's rounding leaves alone. One column is constant in a class."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=rows)
    return pd.DataFrame(
        {
            "count": rng.binomial(6, 0.3 + 0.15 * y),
            "rare": (y > 0) * rng.integers(3, size=rows),
            "soil": np.array(["clay", "loam", "sand"])[rng.binomial(2, 0.05 + 0.4 * y)],
            "y": np.array(["a", "b", "c"])[y],
        }
    )


@pytest.mark.skipif(not WEKA.exists(), reason="Debian's weka package is not installed")
def test_the_probabilities_are_wekas(tmp_path):
    training, test = mixed(0, 150), mixed(1, 40)
    test.loc[:9, "rare"] = 1
    head = (
        "@relation r\n@attribute count numeric\n@attribute rare numeric\n"
        "@attribute soil {clay,loam,sand}\n@attribute y {a,b,c}\n@data\n"
    )
    for name, table in (("training", training), ("test", test)):
        (tmp_path / f"{name}.arff").write_text(head + table.to_csv(header=False, index=False))
    command = ["java", "-cp", WEKA, "weka.classifiers.bayes.NaiveBayes", "-p", "0", "-distribution"]
    command += ["-t", tmp_path / "training.arff", "-T", tmp_path / "test.arff"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = [line.split()[-1].replace("*", "") for line in printed.splitlines() if "*" in line]
    expected = np.array([line.split(",") for line in lines], float)
    assert probabilities(training, test) == pytest.approx(expected, abs=6e-4)


def test_finely_measured_numbers_get_the_usual_bells():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1100)
    table = pd.DataFrame(rng.normal(y[:, None], 1 + y[:, None], (1100, 2)), columns=["a", "b"])
    expected = GaussianNB().fit(table[:1000], y[:1000]).predict_proba(table[1000:])
    table["y"] = y
    assert probabilities(table[:1000], table[1000:]) == pytest.approx(expected, abs=1e-3)


def test_each_word_is_present_or_absent():
    rng = np.random.default_rng(0)
    y, words = np.arange(240) % 2, np.array([f"word{n}" for n in range(30)])
    notes = [" ".join(rng.choice(words[5 * label :][:25], 8)) for label in y]
    x, table = CountVectorizer().fit_transform(notes), pd.DataFrame({"notes": notes, "y": y})
    expected = BernoulliNB().fit(x[:200], y[:200]).predict_proba(x[200:])
    assert probabilities(table[:200], table[200:]) == pytest.approx(expected)
