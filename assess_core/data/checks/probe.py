"""Quick measures of how closely columns go with each other or with the class.

They take a sample of the rows, and are evidence for the checks. No reported score comes from them.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from assess_core.data.reading.columns import codes_of
from assess_core.data.table import Codes, Kind

_STRONG = 0.7
_MOST_ROWS = 2000
_MOST_LEVELS = 12
_MOST_PARTNERS = 5
_MOST_COLUMNS = 100
_RIDGE = 1e-3
_STANDARD_ERRORS = 3
_LEAST_PRECISION = 0.9
_LONGEST_REMARK = 30  # different words
_LEAST_GAIN = 0.03  # in balanced accuracy
_MOST_TEXTS, _MOST_WORDS, _MOST_KEYWORDS = 2000, 2000, 4
RELATED = 0.25  # the least kappa or Somers' D that is taken for more than chance
_MOST_RANKED = 20_000


def kappa(one: Codes, other: Codes) -> float:
    """Cohen's agreement beyond chance, over the rows where neither code is -1."""
    known = (one >= 0) & (other >= 0)
    if not known.any():
        return 0.0
    one, other, size = one[known], other[known], max(one.max(), other.max()) + 1
    chance = np.bincount(one, minlength=size) @ np.bincount(other, minlength=size) / len(one) ** 2
    return float((np.mean(one == other) - chance) / (1 - chance)) if chance < 1 else 0.0


def ranked_rows(inside: NDArray[np.bool_], outside: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Of each side, as many evenly spaced rows as `separation` looks at."""
    sides = map(np.flatnonzero, (inside, outside))
    return np.concatenate([rows[:: len(rows) // _MOST_RANKED + 1] for rows in sides])


def separation(inside: NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """Somers' D: 1 if the rows inside have the highest scores, -1 if the lowest, 0 by chance."""
    rows = ranked_rows(inside, ~inside)
    rows = rows[~np.isnan(scores[rows])]
    high, low = scores[rows[inside[rows]]], scores[rows[~inside[rows]]]
    if not len(high) or not len(low):
        return 0.0
    high, low = np.sort(high), np.sort(low)
    twice_beaten = low.searchsorted(high, "left").sum() + low.searchsorted(high, "right").sum()
    return float(twice_beaten / (len(high) * len(low)) - 1)


def standard_errors(inside: NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """The `separation`, divided by the standard error that it has for random scores."""
    known = ~np.isnan(scores)
    high, low = (min(int(np.sum(side & known)), _MOST_RANKED) for side in (inside, ~inside))
    return separation(inside, scores) * (3 * high * low / (high + low + 1)) ** 0.5


def same_order(one: NDArray[np.float64], other: NDArray[np.float64]) -> bool:
    """Whether two columns rank the rows alike or in reverse, apart from rounding."""
    ranks = pd.DataFrame({"one": one, "other": other})
    return bool(abs(ranks.corr(method="spearman").to_numpy()[0, 1]) >= 0.999)


def _rank_basis(column: pd.Series, kind: Kind) -> NDArray[np.float64]:
    """A centred orthonormal basis of its ranks, or of its commonest categories."""
    if kind == "category":
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        x = (codes[:, None] == np.argsort(-np.bincount(codes))[:_MOST_LEVELS]).astype(float)
    else:
        ranks = column.rank()
        x = ranks.fillna(ranks.mean()).fillna(0).to_numpy(dtype=float)[:, None]
    vectors, sizes, _ = np.linalg.svd(x - x.mean(0), full_matrices=False)
    return vectors[:, sizes > 1e-6]


def alike_columns(table: pd.DataFrame, kinds: Mapping[str, Kind]) -> dict[str, tuple[str, ...]]:
    """For each column, those that go with it most closely, if strongly and beyond chance.

    The measure is Spearman's correlation, the correlation ratio or Cramér's V, as the two kinds
    require. Each is the root mean square of the canonical correlations.
    """
    rows = table.iloc[:: -(-len(table) // _MOST_ROWS)]
    bases = {name: _rank_basis(rows[name], kind) for name, kind in kinds.items() if kind != "text"}
    widths = {name: basis.shape[1] for name, basis in bases.items() if basis.shape[1]}
    if len(widths) < 2:
        return {}
    names, sizes = list(widths), np.array(list(widths.values()))
    joined, starts = np.hstack(list(bases.values())), np.cumsum(sizes) - sizes
    shared = np.array(
        [np.add.reduceat(((bases[name].T @ joined) ** 2).sum(0), starts) for name in names]
    )
    np.fill_diagonal(shared, 0)
    strength = np.sqrt(shared / np.minimum.outer(sizes, sizes))
    strength[chdtrc(np.outer(sizes, sizes), (len(rows) - 1) * shared) > 0.01] = 0
    closest = np.argsort(-strength, axis=1, kind="stable")[:, :_MOST_PARTNERS]
    return {
        name: tuple(names[at] for at in closest[place] if strength[place, at] >= _STRONG)
        for place, name in enumerate(names)
    }


def balanced_sample(truth: Codes, size: int) -> Codes:
    """Random rows, as many of each class as possible up to an equal share. Skips tiny classes."""
    rng, sizes = np.random.default_rng(0), np.bincount(truth)
    classes = np.flatnonzero(sizes >= 3)
    if len(classes) < 2:
        return np.empty(0, dtype=np.intp)
    each = max(size // len(classes), 10)
    picks = [
        rng.choice(np.flatnonzero(truth == c), min(each, sizes[c]), replace=False) for c in classes
    ]
    return rng.permutation(np.concatenate(picks))


def balanced_accuracy(right: NDArray[np.bool_], truth: Codes) -> float:
    return float(np.mean(np.bincount(truth, right) / np.bincount(truth)))


def probe_is_right(
    features: pd.DataFrame, kinds: Mapping[str, Kind], truth: Codes, fitted_on: int
) -> NDArray[np.bool_]:
    """Where ridge regression, fitted on the first rows, is right. Those are scored leave-one-out.

    The classes weigh the same, however many rows they have.
    """
    names = [name for name, kind in kinds.items() if kind != "text"][:_MOST_COLUMNS]
    level = np.full((len(truth), 1), len(truth) ** -0.5)
    x = np.hstack([level, *(_rank_basis(features[name], kinds[name]) for name in names)])
    known, y = x[:fitted_on], np.eye(truth.max() + 1)[truth[:fitted_on]]
    weighted = known.T * (y @ (y.sum(0).mean() / np.maximum(y.sum(0), 1)))
    solved = np.linalg.solve(weighted @ known + _RIDGE * np.eye(x.shape[1]), weighted)
    scores = x @ (solved @ y)
    leverage = np.einsum("ij,ji->i", known, solved)[:, None]
    scores[:fitted_on] = (scores[:fitted_on] - leverage * y) / (1 - leverage)
    return scores.argmax(axis=1) == truth


def _presence(texts: pd.Series) -> NDArray[np.bool_]:
    """Which of the commonest words each text has. The last column marks those without a text."""
    words = texts.reset_index(drop=True).str.lower().str.findall(r"\w+").explode().dropna()
    common = words.value_counts().index[:_MOST_WORDS]
    places = common.get_indexer(words)
    present = np.zeros((len(texts), len(common) + 1), dtype=bool)
    present[words.index, places] = True
    present[:, -1] = texts.isna()
    return present


def words_predict_class(texts: pd.Series, truth: Codes, groups: Codes | None) -> bool:
    """Whether naive Bayes on the words clearly beats guessing in cross-validation."""
    from sklearn.naive_bayes import MultinomialNB

    rows = balanced_sample(truth, _MOST_TEXTS)
    rows = rows[~pd.MultiIndex.from_arrays([texts.take(rows), truth[rows]]).duplicated()]
    fold = (np.arange(len(rows)) if groups is None else codes_of(groups[rows])) % 5
    if not fold.any():
        return False
    present, truth = _presence(texts.take(rows)).astype(np.float32), codes_of(truth[rows])
    right = np.zeros(len(rows), dtype=bool)
    for held in (fold == each for each in np.unique(fold)):
        model = MultinomialNB(fit_prior=False).fit(present[~held], truth[~held])
        right[held] = model.predict(present[held]) == truth[held]
    sizes = np.bincount(truth)
    chance = 1 / len(sizes)
    error = chance * np.sqrt(chance * (1 - chance) * np.sum(1 / sizes))
    return balanced_accuracy(right, truth) - chance >= max(_STANDARD_ERRORS * error, _LEAST_GAIN)


def keyword_accuracy(texts: pd.Series, truth: Codes) -> float:
    """The balanced accuracy of a few words that stand for each class, as "paid" might.

    A text has one such word, which hardly occurs in another class. Ordinary words of a class come
    several at a time, or occur in other classes too.
    """
    present, classes = _presence(texts), truth.max() + 1
    weights, said = 1 / np.bincount(truth)[truth], np.full(len(truth), -1)
    for label in range(classes):
        gains = np.where(truth == label, weights, -weights) @ present
        for _ in range(_MOST_KEYWORDS):
            overlap = present[said >= 0].sum(axis=0) > 0.05 * present.sum(axis=0)
            best = np.where(overlap, 0, gains).argmax()
            if overlap[best] or gains[best] < 0.1:
                break
            said[present[:, best] & (said < 0)] = label
    if (said < 0).any():
        said[said < 0] = np.bincount(truth[said < 0], weights[said < 0]).argmax()
    precision = np.bincount(said, said == truth) / np.maximum(np.bincount(said), 1)
    accuracy = balanced_accuracy(said == truth, truth)
    # A whole document nearly always names its own topic.
    ordinary = np.median(present.sum(axis=1)) > _LONGEST_REMARK and accuracy < 0.99
    return 0.0 if ordinary or precision.min() < _LEAST_PRECISION else accuracy
