"""From each learner's fitted estimator to a scorer, by the libraries' public names alone."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from assess_core.errors import AssessError
from assess_core.experiment.training import Classifier
from assess_core.model.scorers.portable import AnyScorer, Portable
from assess_core.model.scorers.rows import Margins, Neighbours
from assess_core.model.scorers.scorer import SparseMatrix
from assess_core.model.scorers.trees import Trees
from assess_core.model.scorers.weights import Bayes, Blended, Layer, Network, Share
from assess_core.stats.results import Floats, Ints

_ROWS_CHECKED = 500


class _Tree(NamedTuple):
    left: Any
    right: Any
    column: Any
    threshold: Any
    values: Any  # nodes by classes


def _joined(trees: Iterable[_Tree], offsets: Floats | None = None, *, single: bool = True) -> Trees:
    roots, moved = [0], []
    for tree in trees:
        left, right, column, threshold = map(np.asarray, tree[:4])
        forks = left >= 0
        moved.append(
            _Tree(
                np.where(forks, left + roots[-1], -1),
                np.where(forks, right + roots[-1], -1),
                np.where(forks, column, 0).astype(np.intp),
                np.where(forks, threshold, 0.0),
                sparse.csr_array(tree.values * ~forks[:, None]),
            )
        )
        roots.append(roots[-1] + len(left))
    *nodes, values = zip(*moved, strict=True)
    left, right, column, threshold = map(np.concatenate, nodes)
    return Trees(
        roots=np.array(roots[:-1]),
        left=left,
        right=right,
        column=column,
        threshold=threshold,
        values=SparseMatrix.of(sparse.vstack(values)),
        offsets=offsets,
        single_precision=single,
    )


def _grown(tree: Any) -> _Tree:
    shares = tree.value[:, 0] / tree.value[:, 0].sum(1, keepdims=True)
    return _Tree(tree.children_left, tree.children_right, tree.feature, tree.threshold, shares)


def _laplace(counts: Floats) -> Floats:
    return (counts + 1) / (counts + 1).sum(1, keepdims=True)


def _cut_tree(model: Any) -> Trees:
    tree = _grown(model.grown_.tree_)
    return _joined([tree._replace(values=_laplace(model.counts_)[model.ends_at_])])


def _rules(model: Any) -> Trees:
    """A failed test leads on to the next rule, so that several nodes share a child."""
    nodes, places = list[tuple[int, int, int, float]](), []
    for place, tests in enumerate([*(rule.conditions for rule in model.rules_), ()]):
        failed = len(nodes) + len(tests) + 1
        for column, above, threshold in tests:
            left, right = (failed, len(nodes) + 1) if above else (len(nodes) + 1, failed)
            nodes.append((left, right, column, threshold))
        nodes.append((-1, -1, 0, 0.0))
        places += [place] * (len(tests) + 1)
    return _joined([_Tree._make([*zip(*nodes, strict=True), _laplace(model.counts_)[places]])])


def _stumps(model: Any) -> Trees:
    classes = len(model.classes_)
    others = max(classes - 1, 1)
    ballots = np.where(np.eye(classes, dtype=bool), 1, -1 / others) / sum(model.votes) / others

    def tree(stump: Any, vote: float) -> _Tree:
        values = vote * ballots[[stump.left, stump.left, stump.right]]
        left = [1 if stump.column >= 0 else -1, -1, -1]
        return _Tree(left, [2] * 3, [stump.column] * 3, [stump.threshold] * 3, values)

    return _joined(map(tree, model.stumps, model.votes), np.zeros(classes))


def _logits(values: Floats, classes: int) -> Floats:
    """Of two classes, only the second has a logit, and the first gets 0."""
    return values if values.shape[-1] == classes else np.insert(values, 0, 0, axis=-1)


def _boosted(model: Any) -> Trees:
    """scikit-learn does not show these trees, and Treelite does."""
    try:
        import treelite.sklearn
    except Exception:  # its own error, if OpenMP is missing
        raise AssessError(
            "Saving boosted trees needs the library treelite, which does not load here. On a Mac, "
            "install OpenMP with “brew install libomp”. Or save another learner."
        ) from None
    whole, classes = treelite.sklearn.import_model(model), len(model.classes_)
    header: Any = whole.get_header_accessor().get_field
    ballots = _logits(np.eye(len(header("base_scores"))), classes)

    def tree(place: int, code: int) -> _Tree:
        field: Any = whole.get_tree_accessor(place).get_field
        nodes = (field(name).copy() for name in ("cleft", "cright", "split_index", "threshold"))
        return _Tree._make([*nodes, np.outer(field("leaf_value"), ballots[code])])

    trees = (tree(*each) for each in enumerate(header("class_id")))
    return _joined(trees, _logits(header("base_scores").copy(), classes), single=False)


def _network(weights: list[Floats], offsets: list[Floats], classes: int) -> Network:
    layers = [Layer(weights=w, offsets=o) for w, o in zip(weights[:-1], offsets, strict=False)]
    last = Layer(weights=_logits(weights[-1], classes), offsets=_logits(offsets[-1], classes))
    return Network(layers=(*layers, last))


def _linear(model: Any) -> Network:
    return _network([model.coef_.T], [model.intercept_], len(model.classes_))


def _bayes(model: Any) -> Bayes:
    step, means, deviations = model.bells_
    counted = Layer(weights=model.weights_, offsets=model.offsets_)
    return Bayes(
        counted=counted, numbers=model.numbers_, step=step, means=means, deviations=deviations
    )


def _forest(model: Any) -> Trees:
    return _joined(_grown(each.tree_) for each in model.estimators_)


def _one_leaf(values: Floats) -> _Tree:
    return _Tree([-1], [-1], [0], [0], values[None])


def _extra_trees(model: Any) -> Trees:
    return _joined([*(_grown(each.tree_) for each in model.estimators_), _one_leaf(model.shares_)])


def _blend(model: Any) -> Blended:
    members = (
        Share(scorer=_by_type(e.estimator), weight=w, floor=e.floor, reads_words=e.reads_words)
        for e, w in zip(model.members_, model.weights_, strict=True)
    )
    return Blended(members=tuple(members), offsets=model.offsets_, terms=model.terms)


def _neighbours(model: Any, x: Any, y: Ints) -> Neighbours:
    classes = np.searchsorted(model.classes_, y)
    return Neighbours(
        rows=SparseMatrix.of(x), classes=classes, count=model.n_neighbors, votes=model.weights
    )


def _margins(model: Any, x: Any, y: Ints) -> Margins:
    is_sparse = sparse.issparse(x)
    variance = x.multiply(x).mean() - x.mean() ** 2 if is_sparse else x.var()
    automatic = 1 / (x.shape[1] * variance) if variance else 1.0
    sign = -1 if len(model.classes_) == 2 else 1  # scikit-learn turns libsvm's round
    return Margins(
        rows=SparseMatrix.of(model.support_vectors_),
        sizes=model.n_support_,
        weights=sign * (model.dual_coef_.toarray() if is_sparse else model.dual_coef_).T,
        offsets=sign * model.intercept_,
        kernel=model.kernel,
        gamma=automatic if model.gamma == "scale" else model.gamma,
    )


_SCORERS: dict[str, Callable[[Any], AnyScorer]] = {
    "DummyClassifier": lambda m: _joined([_one_leaf(m.class_prior_)]),
    "QuickTree": lambda model: _joined([_grown(model.tree_)]),
    "EarlyStoppingTree": _cut_tree,
    "ReducedErrorTree": _cut_tree,
    "PrunedRules": _rules,
    "StumpBoosting": _stumps,
    "RandomForestClassifier": _forest,
    "ExtraTrees": _extra_trees,
    "BoostedTrees": _boosted,
    "LogisticRegression": _linear,
    "LinearDiscriminantAnalysis": _linear,
    "MLPClassifier": lambda model: _network(model.coefs_, model.intercepts_, len(model.classes_)),
    "NaiveBayes": _bayes,
    "Blend": _blend,
}
_OF_ROWS: dict[str, Callable[..., AnyScorer]] = {
    "KNeighborsClassifier": _neighbours,
    "SVC": _margins,
}


def _by_type(estimator: Any) -> Any:
    return _SCORERS[type(estimator).__name__](estimator)


def portable(fitted: Classifier, x: Any, y: Ints) -> Portable:
    """Given the rows that it learnt from, on some of which the two must agree."""
    estimator, of_rows = fitted.estimator, _OF_ROWS.get(type(fitted.estimator).__name__)
    scorer = of_rows(estimator, x, y) if of_rows else _by_type(estimator)
    made = Portable(scorer=scorer, taught=tuple(np.isin(range(fitted.class_count), y).tolist()))
    rows = x[:: x.shape[0] // _ROWS_CHECKED + 1]
    ours, theirs = made.output_of(rows).scores, fitted.output_of(rows).scores
    assert ours is not None and theirs is not None
    if not (made.fits(x.shape[1], fitted.class_count) and np.allclose(ours, theirs, atol=1e-6)):
        raise AssessError(
            f"{fitted.learner.name} cannot be saved with this version of scikit-learn, since the "
            "file would give other scores. Update Assess, or save another learner."
        )
    return made
