"""A fitted logistic regression as an equation in the table's own units."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from assess_core.experiment.explanation import Equation, Summand
from assess_core.experiment.training import Classifier, Fold
from assess_core.stats.results import Floats


def _listed(weights: Floats) -> tuple[float, ...]:
    return tuple(weights.tolist())


def _limits(values: Floats) -> tuple[float, float] | None:
    """Rounded outwards to two digits."""
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    low = Context(2, ROUND_FLOOR).create_decimal(str(known.min()))
    return float(low), float(Context(2, ROUND_CEILING).create_decimal(str(known.max())))


def equation_of(model: Classifier, fold: Fold, references: Mapping[str, str | None]) -> Equation:
    """Each category's reference adds nothing. A missing number has one line for all it does."""
    made, encoded, estimator = model.preprocessor, fold.data.encoded, model.estimator
    assert made is not None
    fitted = np.column_stack([estimator.intercept_, estimator.coef_])
    fitted = np.vstack([0 * fitted, fitted]) if len(fitted) == 1 else fitted
    start = 1 + len(made.scale)
    slopes = fitted[:, 1:start] / made.scale
    ends = np.cumsum([len(each) for each in made.levels.values()])
    of_levels = dict(zip(made.levels, np.split(fitted[:, start:].T, ends), strict=False))

    def base(column: str) -> Floats:
        labels = made.labels(column)
        return of_levels[column][labels.index(references.get(column) or labels[0])]

    def of_category(column: str) -> Iterator[Summand]:
        for level, weights in zip(made.levels[column], of_levels[column], strict=True):
            added = _listed(weights - base(column))
            yield Summand(column, "missing" if level is None else "category", added, level or "")
        if len(encoded.indicators[column].levels) > len(made.levels[column]):  # in a test file
            yield Summand(column, "other", _listed(-base(column)))

    def of_numbers(column: str) -> Iterator[Summand]:
        places = [at for at, source in enumerate(made.number_sources) if source == column]
        for at in places:
            if made.kinds[column] == "date":
                part = made.number_names[at][len(column) + 2 : -1]
                yield Summand(column, "date", _listed(slopes[:, at]), part)
            else:
                limits = _limits(encoded.numbers[fold.training_rows, at])
                yield Summand(column, "number", _listed(slopes[:, at]), limits=limits)
        if column in of_levels:
            filled = slopes[:, places] @ np.nan_to_num([made.medians[at] for at in places])
            yield Summand(column, "missing", _listed(filled + of_levels[column].sum(0)))

    categories = [name for name, kind in made.kinds.items() if kind == "category"]
    lines = ((of_category if name in categories else of_numbers)(name) for name in made.kinds)
    return Equation(
        tuple(fold.data.classes[code] for code in estimator.classes_),
        _listed(sum(map(base, categories), fitted[:, 0] - slopes @ made.mean)),
        tuple(each for own in lines for each in own),
    )
