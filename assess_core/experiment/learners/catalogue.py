"""The table of learners. A new learner is one entry here; `settings` has the settings on offer.

scikit-learn is imported inside the builders, so that listing the learners is instant.
"""

from collections.abc import Callable
from functools import partial
from math import log2
from pkgutil import resolve_name
from typing import Any

from assess_core.experiment.learners import settings as setting
from assess_core.experiment.learners import shortcuts, sizes
from assess_core.experiment.learners.encoding import Encoding
from assess_core.experiment.learners.kind import LearnerKind, Settings
from assess_core.experiment.learners.sizes import neighbour_seconds, sorting_seconds

RANKED, SPARSE = Encoding(ranks=True), Encoding(tfidf=True)


def _sklearn(path: str, **settings: Any) -> Any:
    return resolve_name(f"sklearn.{path}")(**settings)


def _own(path: str) -> Any:
    return resolve_name(f"{__package__}.{path}")


def _tree(settings: Settings, seed: int) -> Any:
    return _own("trees:QuickTree")(random_state=seed, **settings)


def _boosting(**fixed: float | None) -> Callable[[Settings, int], Any]:
    def build(settings: Settings, seed: int) -> Any:
        named = {"max_iter" if key == "n_estimators" else key: v for key, v in settings.items()}
        boosted = _own("ensembles:BoostedTrees")
        return boosted(early_stopping=False, random_state=seed, **fixed, **named)

    return build


def _logistic(settings: Settings, seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    # scikit-learn 1.10 replaced C by its inverse, alpha.
    has_alpha = hasattr(LogisticRegression(), "alpha")
    strength = {"alpha": 1 / settings["C"]} if has_alpha else {"C": settings["C"]}
    rest = {key: value for key, value in settings.items() if key != "C"}
    return LogisticRegression(max_iter=1000, solver="lbfgs", random_state=seed, **strength, **rest)


def _svm(settings: Settings, seed: int) -> Any:
    chosen = settings | {"gamma": settings["gamma"] or "scale"}
    return _sklearn("svm:SVC", random_state=seed, **chosen)


def _tree_rules(*fitted: Any) -> str:
    return _own("rules:describe_tree")(*fitted)


def _nodes(model: Any) -> float:
    return model.tree_.node_count


_forest_kind = partial(
    LearnerKind,
    size=lambda model: sum(map(_nodes, model.estimators_)),
    size_unit="nodes",
    encoding=RANKED,
)
_boosting_kind = partial(
    LearnerKind,
    size=lambda model: model.n_iter_,
    size_unit="rounds",
    per_class=1,
    shortcut=("n_estimators", shortcuts.by_stages),
    has_rounds=True,
    encoding=RANKED,
)

LEARNERS = {
    kind.key: kind
    for kind in (
        LearnerKind(
            "baseline",
            "Majority baseline",
            "Always says the commonest class. Any useful learner beats it.",
            lambda *_: _sklearn("dummy:DummyClassifier", strategy="prior"),
            lambda n, d, _: 1e-7 * n,
            method="the commonest class of the training set",
        ),
        LearnerKind(
            "stump",
            "Decision stump",
            "A tree that asks a single question.",
            lambda s, seed: _tree(s | {"max_depth": 1}, seed),
            lambda n, d, _: sorting_seconds(n, d),
            (setting.CLASS_WEIGHT,),
            size=_nodes,
            size_unit="nodes",
            as_rules=_tree_rules,
            encoding=RANKED,
            simple=True,
            method="a CART tree of depth 1 with the Gini criterion",
        ),
        LearnerKind(
            "tree",
            "Decision tree",
            "Asks one question after another until it reaches a class.",
            _tree,
            lambda n, d, s: sorting_seconds(n, d) * min(s["max_depth"] or 99, log2(n + 1)),
            (setting.depth(None, (1, 2, 3, 5, 8, None)), setting.leaf(1), setting.CLASS_WEIGHT),
            size=_nodes,
            size_unit="nodes",
            as_rules=_tree_rules,
            encoding=RANKED,
            method="a CART tree with the Gini criterion",
        ),
        LearnerKind(
            "early_tree",
            "Early-stopping tree",
            "A tree that stops asking where the best question could be chance.",
            lambda s, seed: _own("trees:EarlyStoppingTree")(random_state=seed, **s),
            lambda n, d, _: sorting_seconds(n, d) * log2(n + 1) * 0.7,
            (setting.SIGNIFICANCE,),
            size=lambda model: model.size_,
            size_unit="nodes",
            as_rules=_tree_rules,
            encoding=RANKED,
            simple=True,
            method="a CART tree that ends where a split fails a chi-squared test",
        ),
        LearnerKind(
            "pruned_tree",
            "Post-pruned tree",
            "Grows a full tree, then cuts each branch that does not help on rows set aside.",
            lambda s, seed: _own("trees:ReducedErrorTree")(random_state=seed, **s),
            lambda n, d, _: sorting_seconds(n, d) * log2(n + 1) * 0.5,
            (setting.PRUNING_SHARE,),
            size=lambda model: model.size_,
            size_unit="nodes",
            as_rules=_tree_rules,
            encoding=RANKED,
            simple=True,
            method="a CART tree with reduced-error pruning",
        ),
        LearnerKind(
            "rule_tree",
            "Rule post-pruning",
            "Turns a tree into if-then rules that you can read, and drops their needless tests.",
            lambda s, seed: _own("rules:PrunedRules")(random_state=seed, **s),
            lambda n, d, _: sorting_seconds(n, d) * log2(n + 1) * 0.7 + 5e-5 * n,
            (setting.CAUTION,),
            size=lambda model: model.size_,
            size_unit="tests",
            describe=lambda *fitted: _own("rules:describe")(*fitted),
            as_rules=lambda *fitted: _own("rules:describe")(*fitted[:3]),
            encoding=RANKED,
            simple=True,
            method="the paths of a CART tree as rules, pruned by their pessimistic error",
        ),
        LearnerKind(
            "adaboost",
            "AdaBoost",
            "A weighted vote of stumps, each trained hardest on the rows missed so far.",
            lambda s, seed: _own("stump_boosting:StumpBoosting")(random_state=seed, **s),
            lambda n, d, s: s["n_estimators"] * (2e-4 + sorting_seconds(n, d) / 4),
            (setting.rounds(50, (1, 2, 5, 10, 20, 50, 100, 200)), setting.rate(1.0)),
            size=lambda model: len(model.stumps),
            size_unit="stumps",
            shortcut=("n_estimators", shortcuts.by_stages),
            has_rounds=True,
            encoding=RANKED,
            method="SAMME boosting of stumps",
        ),
        _forest_kind(
            "forest",
            "Random forest",
            "A vote of many trees, each grown on a different random sample.",
            lambda s, seed: _sklearn("ensemble:RandomForestClassifier", random_state=seed, **s),
            lambda n, d, s: s["n_estimators"] * (1e-3 + sorting_seconds(n, d**0.5) * 7),
            (setting.TREES, setting.depth(None), setting.leaf(1, (1, 3, 10)), setting.CLASS_WEIGHT),
            model_bytes=lambda n, k, s: s["n_estimators"] * sizes.tree_bytes(0.63 * n, k, s),
            method="bagged CART trees, each split trying the square root of the columns",
        ),
        _forest_kind(
            "extra_trees",
            "Extra trees",
            "A quick forest, whose trees pick the best of some random questions.",
            lambda s, seed: _own("ensembles:ExtraTrees")(random_state=seed, **s),
            sizes.extra_trees_seconds,
            (
                setting.automatic(setting.TREES, "Automatic is 16 to 100, and fewer on many rows."),
                setting.depth(None),
                setting.automatic(setting.leaf(1, (1, 3, 10)), "Automatic is 1, memory allowing."),
                setting.CLASS_WEIGHT,
            ),
            model_bytes=sizes.extra_trees_bytes,
            lightened=sizes.lightened,
            per_class=0.03,
            method="extremely randomised trees, by default 25,000 ÷ rows of them or one for each "
            "class, and more where one class dominates, but from 16 to 100, "
            f"each on a sample of {sizes.MOST_ROWS_A_TREE:,} rows where there were more, "
            "each split trying a third of the columns or three times their square root if fewer, "
            "and with one more vote divided by the classes' shares of the training rows",
        ),
        _boosting_kind(
            "boosting",
            "Gradient boosting",
            "Adds small trees one by one, each correcting what is still wrong.",
            _boosting(),
            lambda n, d, s: s["n_estimators"] * (1.5e-3 + 1e-8 * n * d),
            (
                setting.rounds(100, (10, 30, 100, 200)),
                setting.rate(0.1),
                setting.depth(3),
                setting.leaf(5),
                setting.CLASS_WEIGHT,
            ),
            method="histogram-based gradient boosting of the log loss, without early stopping",
        ),
        _boosting_kind(
            "boosted_trees",
            "Boosted trees",
            "A quick gradient boosting: few rounds, of trees that grow with the table.",
            _boosting(l2_regularization=1, max_features=0.5, max_bins=None),
            sizes.boosted_trees_seconds,
            (
                setting.rounds(30, (10, 30, 100, 200)),
                setting.rate(0.3),
                setting.LEAVES,
                setting.leaf(10),
                setting.CLASS_WEIGHT,
            ),
            method="histogram-based gradient boosting of the log loss with rows ÷ 150 bins but "
            "from 63 to 255, an L2 penalty of 1, half of the columns tried at each split, and by "
            "default √rows ÷ 2.5 leaves but from 6 to 63",
        ),
        LearnerKind(
            "logistic",
            "Logistic regression",
            "Weighs the columns and turns their sum into a probability.",
            _logistic,
            lambda n, d, _: 0.01 + 6e-8 * n * d,
            (setting.flexibility((0.001, 0.01, 0.1, 1.0, 10.0, 100.0)), setting.CLASS_WEIGHT),
            encoding=SPARSE,
            has_odds=True,
            weighs_words=True,
            simple=True,
            method="an L2 penalty and the L-BFGS solver",
        ),
        LearnerKind(
            "naive_bayes",
            "Naive Bayes",
            "Treats each column as separate evidence, and numbers as normally distributed.",
            lambda s, _: _own("naive_bayes:NaiveBayes")(**s),
            lambda n, d, _: 0.003 + 4e-8 * n * d,
            (setting.SMOOTHING,),
            encoding=Encoding(counted=True),
            told=("variables",),
            method="Gaussian likelihoods",
        ),
        LearnerKind(
            "lda",
            "LDA",
            "Linear discriminant analysis: straight borders between the class averages.",
            lambda s, _: _sklearn(
                "discriminant_analysis:LinearDiscriminantAnalysis",
                **({"solver": "lsqr", **s} if s["shrinkage"] else {}),
            ),
            lambda n, d, _: 0.003 + n * d * (1e-7 + 1e-9 * min(n, d)),
            (setting.SHRINKAGE,),
            method="one covariance matrix for all classes",
        ),
        LearnerKind(
            "knn",
            "k-NN",
            "k nearest neighbours: a vote of the most similar training rows.",
            lambda s, _: _sklearn("neighbors:KNeighborsClassifier", **s),
            lambda n, d, _: 0.004 + (0.1 * n + min(n, 5000)) * neighbour_seconds(n, d),
            (setting.NEIGHBOURS, setting.VOTES),
            shortcut=("n_neighbors", shortcuts.by_neighbours),
            counts_rows=setting.NEIGHBOURS,
            keeps_rows=True,
            encoding=SPARSE,
            method="Euclidean distance",
        ),
        LearnerKind(
            "svm",
            "SVM",
            "Support vector machine: the border with the widest gap between the classes.",
            _svm,
            lambda n, d, _: 1.3e-9 * n * n * (d + 20),
            (
                setting.flexibility((0.1, 1.0, 10.0, 100.0)),
                setting.KERNEL,
                setting.GAMMA,
                setting.CLASS_WEIGHT,
            ),
            size=lambda model: len(model.support_),
            size_unit="support vectors",
            predicts_likeliest=False,
            keeps_rows=True,
            encoding=SPARSE,
            method="a soft margin, one class against one",
        ),
        LearnerKind(
            "mlp",
            "Neural network (MLP)",
            "A small neural network with one hidden layer.",
            lambda s, seed: _sklearn("neural_network:MLPClassifier", random_state=seed, **s),
            lambda n, d, s: (
                min(s["max_iter"], 600, 6e4 / (n + 1) ** 0.5)
                * (5e-4 + n * (2.5e-6 + 5e-10 * d * s["hidden_layer_sizes"]))
            ),
            (setting.HIDDEN_UNITS, setting.PENALTY, setting.PASSES),
            method="one hidden layer of rectified linear units, trained by Adam",
        ),
        LearnerKind(
            "blend",
            "Blend",
            "Five unlike models, each with as much say as it earns. Often the most accurate.",
            lambda s, seed: _own("blend:Blend")(random_state=seed, **s),
            lambda n, d, _: 0.02 + (max(n, 8000) * (4e-6 + 5e-8 * d) + 5e-11 * d * d * (n + d)),
            encoding=Encoding(ranks=True, tfidf=True),
            told=("terms",),
            members=("logistic", "extra_trees", "boosted_trees"),
            per_class=0.02,
            weighs_words=True,
            method="logistic regression, LDA, a neural network, extra trees and boosted trees, "
            "whose log probabilities had non-negative weights that were fitted on held-out "
            "predictions of the training rows and shrunk toward equal",
        ),
    )
}
