"""The table of learners. A new learner is one entry here.

scikit-learn is imported inside the builders, so that listing the learners is instant.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from math import log2
from typing import Any

from assess_core.experiment import shortcuts
from assess_core.experiment.parameters import Parameter
from assess_core.experiment.preprocessing import Prepared
from assess_core.experiment.pruning_settings import CAUTION, PRUNING_SHARE, SIGNIFICANCE

Settings = dict[str, Any]


@dataclass(frozen=True)
class LearnerKind:
    key: str
    title: str
    help: str
    build: Callable[[Settings, int], Any]  # given the settings and the seed
    # Rough seconds to fit and score, given rows, columns and settings; only to warn of long runs.
    effort: Callable[[float, float, Settings], float]
    parameters: tuple[Parameter, ...] = ()
    size: Callable[[Any], float] | None = None
    size_unit: str = ""
    shortcut: tuple[str, shortcuts.Shortcut] | None = None  # scores many values from one fit
    has_rounds: bool = False
    effort_per_class: bool = False  # past two classes, it grows a model for each
    # Its predictions are its likeliest classes, so one call gives both.
    predicts_likeliest: bool = True
    # The fitted model in words, given its prepared columns and the classes.
    describe: Callable[[Any, Prepared, tuple[str, ...]], str] | None = None

    @property
    def by_key(self) -> Mapping[str, Parameter]:
        return {parameter.key: parameter for parameter in self.parameters}


def _sklearn(path: str, **settings: Any) -> Any:
    module, name = path.split(".")
    return getattr(import_module(f"sklearn.{module}"), name)(**settings)


def _own(path: str) -> Any:
    module, name = path.split(".")
    return getattr(import_module(f"assess_core.experiment.{module}"), name)


def _tree(settings: Settings, seed: int) -> Any:
    return _own("quick_tree.QuickTree")(random_state=seed, **settings)


def _adaboost(settings: Settings, seed: int) -> Any:
    stump = _tree({"max_depth": 1}, seed)
    return _sklearn("ensemble.AdaBoostClassifier", estimator=stump, random_state=seed, **settings)


def _boosting(settings: Settings, seed: int) -> Any:
    rest = {key: value for key, value in settings.items() if key != "n_estimators"}
    return _sklearn(
        "ensemble.HistGradientBoostingClassifier",
        max_iter=settings["n_estimators"],
        early_stopping=False,
        random_state=seed,
        **rest,
    )


def _logistic(settings: Settings, seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    # scikit-learn 1.10 replaced C by its inverse, alpha.
    has_alpha = "alpha" in LogisticRegression.__init__.__code__.co_varnames
    strength = {"alpha": 1 / settings["C"]} if has_alpha else {"C": settings["C"]}
    return LogisticRegression(max_iter=1000, solver="lbfgs", random_state=seed, **strength)


def _svm(settings: Settings, seed: int) -> Any:
    chosen = settings | {"gamma": settings["gamma"] or "scale"}
    return _sklearn("svm.SVC", random_state=seed, **chosen)


def _sorting(rows: float, columns: float) -> float:
    return 1.2e-8 * rows * columns * log2(rows + 1)


def _neighbour_search(rows: float, columns: float) -> float:
    """For one new row: scikit-learn uses a tree up to 15 columns, and past that tries every row."""
    if columns <= 15:
        return 1.5e-6 * (1.5 * (rows / 1e4) ** 0.05) ** columns
    return 2e-10 * rows * (columns + 10)


def _rounds(default: int, grid: tuple[int, ...]) -> Parameter:
    text = "How many small trees are added, each mending the mistakes so far."
    return Parameter(
        "n_estimators", "Rounds", text, default, 1, 5000, phrase="{} rounds", grid=grid
    )


def _depth(default: int | None, grid: tuple[int | None, ...] = ()) -> Parameter:
    text = "The most questions on the way to an answer. Deeper trees fit noise more easily."
    return Parameter(
        "max_depth", "Depth", text, default, 1, 200, unset="unlimited", phrase="depth {}", grid=grid
    )


def _leaf(default: int, grid: tuple[int, ...] = ()) -> Parameter:
    text = "The fewest training rows behind one answer. More gives a simpler tree."
    return Parameter(
        "min_samples_leaf", "Rows per leaf", text, default, phrase="leaves of {}", grid=grid
    )


def _rate(default: float, grid: tuple[float, ...] = ()) -> Parameter:
    text = "How much each round counts. Smaller steps need more rounds."
    return Parameter(
        "learning_rate",
        "Learning rate",
        text,
        default,
        1e-4,
        10,
        False,
        phrase="rate {}",
        grid=grid,
    )


def _c(grid: tuple[float, ...]) -> Parameter:
    text = "How closely it follows the training rows. Smaller values give a smoother rule."
    return Parameter(
        "C", "Flexibility (C)", text, 1.0, 1e-6, 1e6, False, phrase="C = {}", grid=grid
    )


def _nodes(model: Any) -> float:
    return model.tree_.node_count


LEARNERS = {
    kind.key: kind
    for kind in (
        LearnerKind(
            "baseline",
            "Majority baseline",
            "Always says the commonest class. Any useful learner beats it.",
            lambda *_: _sklearn("dummy.DummyClassifier", strategy="prior"),
            lambda n, d, _: 1e-7 * n,
        ),
        LearnerKind(
            "stump",
            "Decision stump",
            "A tree that asks a single question.",
            lambda _, seed: _tree({"max_depth": 1}, seed),
            lambda n, d, _: _sorting(n, d),
            size=_nodes,
            size_unit="nodes",
        ),
        LearnerKind(
            "tree",
            "Decision tree",
            "Asks one question after another until it reaches a class.",
            _tree,
            lambda n, d, s: _sorting(n, d) * min(s["max_depth"] or 99, log2(n + 1)),
            (_depth(None, (1, 2, 3, 5, 8, None)), _leaf(1)),
            size=_nodes,
            size_unit="nodes",
        ),
        LearnerKind(
            "early_tree",
            "Early-stopping tree",
            "A tree that stops asking where the best question could be chance.",
            lambda s, seed: _own("pruning.EarlyStoppingTree")(random_state=seed, **s),
            lambda n, d, _: _sorting(n, d) * log2(n + 1) * 0.7,
            (SIGNIFICANCE,),
            size=lambda model: model.size_,
            size_unit="nodes",
        ),
        LearnerKind(
            "pruned_tree",
            "Post-pruned tree",
            "Grows a full tree, then cuts each branch that does not help on rows set aside.",
            lambda s, seed: _own("pruning.ReducedErrorTree")(random_state=seed, **s),
            lambda n, d, _: _sorting(n, d) * log2(n + 1) * 0.5,
            (PRUNING_SHARE,),
            size=lambda model: model.size_,
            size_unit="nodes",
        ),
        LearnerKind(
            "rule_tree",
            "Rule post-pruning",
            "Turns a tree into if-then rules that you can read, and drops their needless tests.",
            lambda s, seed: _own("rules.PrunedRules")(random_state=seed, **s),
            lambda n, d, _: _sorting(n, d) * log2(n + 1) * 0.7 + 5e-5 * n,
            (CAUTION,),
            size=lambda model: model.size_,
            size_unit="tests",
            describe=lambda *fitted: _own("rules.describe")(*fitted),
        ),
        LearnerKind(
            "adaboost",
            "AdaBoost",
            "A weighted vote of stumps, each trained hardest on the rows missed so far.",
            _adaboost,
            lambda n, d, s: s["n_estimators"] * (1e-3 + _sorting(n, d)),
            (_rounds(50, (1, 2, 5, 10, 20, 50, 100, 200)), _rate(1.0)),
            size=lambda model: len(model.estimators_),
            size_unit="stumps",
            shortcut=("n_estimators", shortcuts.by_stages),
            has_rounds=True,
        ),
        LearnerKind(
            "forest",
            "Random forest",
            "A vote of many trees, each grown on a different random sample.",
            lambda s, seed: _sklearn("ensemble.RandomForestClassifier", random_state=seed, **s),
            lambda n, d, s: s["n_estimators"] * (1e-3 + _sorting(n, d**0.5) * 7),
            (
                Parameter("n_estimators", "Trees", "How many trees vote.", 100, phrase="{} trees"),
                _depth(None),
                _leaf(1, (1, 3, 10)),
            ),
            size=lambda model: sum(map(_nodes, model.estimators_)),
            size_unit="nodes",
        ),
        LearnerKind(
            "boosting",
            "Gradient boosting",
            "Adds small trees one by one, each correcting what is still wrong.",
            _boosting,
            lambda n, d, s: s["n_estimators"] * (1.5e-3 + 1e-8 * n * d),
            (_rounds(100, (10, 30, 100, 200)), _rate(0.1), _depth(3), _leaf(5)),
            size=lambda model: model.n_iter_,
            size_unit="rounds",
            effort_per_class=True,
            shortcut=("n_estimators", shortcuts.by_stages),
            has_rounds=True,
        ),
        LearnerKind(
            "logistic",
            "Logistic regression",
            "Weighs the columns and turns their sum into a probability.",
            _logistic,
            lambda n, d, _: 0.01 + 6e-8 * n * d,
            (_c((0.001, 0.01, 0.1, 1.0, 10.0, 100.0)),),
        ),
        LearnerKind(
            "naive_bayes",
            "Naive Bayes",
            "Treats each column as separate evidence, bell-shaped within each class.",
            lambda s, _: _sklearn("naive_bayes.GaussianNB", **s),
            lambda n, d, _: 0.003 + 4e-8 * n * d,
            (
                Parameter(
                    "var_smoothing",
                    "Smoothing",
                    "Widens every bell a little, so that one rare value cannot decide alone.",
                    1e-9,
                    1e-12,
                    100,
                    False,
                    phrase="smoothing {}",
                    grid=(1e-9, 1e-6, 0.001, 0.01, 0.1, 1.0),
                ),
            ),
        ),
        LearnerKind(
            "lda",
            "LDA",
            "Linear discriminant analysis: straight borders between the class averages.",
            lambda s, _: _sklearn(
                "discriminant_analysis.LinearDiscriminantAnalysis",
                **({"solver": "lsqr", **s} if s["shrinkage"] else {}),
            ),
            lambda n, d, _: 0.003 + n * d * (1e-7 + 1e-9 * min(n, d)),
            (
                Parameter(
                    "shrinkage",
                    "Shrinkage",
                    "From 0 to 1: how far it ignores the links between columns.",
                    0.0,
                    0,
                    1,
                    False,
                    phrase="shrinkage {}",
                    grid=(0.0, 0.1, 0.3, 0.6, 0.9),
                ),
            ),
        ),
        LearnerKind(
            "knn",
            "k-NN",
            "k nearest neighbours: a vote of the most similar training rows.",
            lambda s, _: _sklearn("neighbors.KNeighborsClassifier", **s),
            lambda n, d, _: 0.004 + (0.1 * n + min(n, 5000)) * _neighbour_search(n, d),
            (
                Parameter(
                    "n_neighbors",
                    "Neighbours",
                    "How many similar rows vote.",
                    5,
                    phrase="k = {}",
                    grid=(1, 3, 5, 7, 11, 15, 21, 31),
                ),
                Parameter(
                    "weights",
                    "Votes",
                    "Uniform counts every neighbour alike; distance favours the nearest.",
                    "uniform",
                    choices=("uniform", "distance"),
                    phrase="{} votes",
                ),
            ),
            shortcut=("n_neighbors", shortcuts.by_neighbours),
        ),
        LearnerKind(
            "svm",
            "SVM",
            "Support vector machine: the border with the widest gap between the classes.",
            _svm,
            lambda n, d, _: 1.3e-9 * n * n * (d + 20),
            (
                _c((0.1, 1.0, 10.0, 100.0)),
                Parameter(
                    "kernel",
                    "Kernel",
                    "The border's shape: rbf bends freely, linear is straight, poly is curved.",
                    "rbf",
                    choices=("rbf", "linear", "poly"),
                ),
                Parameter(
                    "gamma",
                    "Sharpness (gamma)",
                    "How tightly the border may bend round single rows.",
                    None,
                    1e-9,
                    1000,
                    False,
                    unset="scale",
                    phrase="gamma {}",
                ),
            ),
            size=lambda model: len(model.support_),
            size_unit="support vectors",
            predicts_likeliest=False,
        ),
        LearnerKind(
            "mlp",
            "Neural network (MLP)",
            "A small neural network with one hidden layer.",
            lambda s, seed: _sklearn("neural_network.MLPClassifier", random_state=seed, **s),
            lambda n, d, s: (
                min(s["max_iter"], 600, 6e4 / (n + 1) ** 0.5)
                * (5e-4 + n * (2.5e-6 + 5e-10 * d * s["hidden_layer_sizes"]))
            ),
            (
                Parameter(
                    "hidden_layer_sizes",
                    "Hidden units",
                    "The size of the hidden layer.",
                    50,
                    highest=2000,
                    phrase="{} units",
                ),
                Parameter(
                    "alpha",
                    "Weight penalty",
                    "Larger values keep the network simpler.",
                    0.01,
                    0,
                    1000,
                    False,
                    phrase="penalty {}",
                    grid=(0.0001, 0.01, 1.0),
                ),
                Parameter(
                    "max_iter",
                    "Passes",
                    "The most passes over the training rows.",
                    1000,
                    phrase="{} passes",
                ),
            ),
        ),
    )
}
