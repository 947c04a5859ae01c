import pytest

import assess_core as ac
from tests.model.churn import customers


@pytest.fixture(scope="session")
def churn_run():
    return ac.evaluate(customers(1500, 0), learners=["logistic", "boosting"], scheme=ac.KFold(5))


@pytest.fixture(scope="session")
def model_path(churn_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "churn.assess-model"
    ac.save_model(churn_run, path, "Logistic regression")
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return ac.open_model(model_path)
