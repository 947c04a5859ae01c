"""How to read each chart, in the same words on the pages and in the report."""

RANKS = (
    "A grey bar joins learners whose mean ranks are closer than Nemenyi's critical difference. "
    "It is a rough guide; the verdicts use Wilcoxon's test on each pair."
)
GAPS = (
    "A pair is undecided when its interval reaches across zero, or clears it so narrowly that "
    "one of this many pairs could do so by luck. That does not mean the two are the same."
)
MATRIX = "Read along a row: how that learner does against each column."
PRECISION = "The nearer the top right, the better. It says more than ROC when positives are rare."
CALIBRATION = (
    "Of the rows given a 70% chance, 70% should be positive. A model that keeps its word follows "
    "the dotted line."
)
TUNING = "The line is the mean inner score, and the band its range over the outer splits."
ROUNDS = "To pick the number of rounds, tune it. The lowest point of this curve flatters."
SIZES = "If the validation error is still falling at the right, more data would help."
OVERFITTING = "A learner that errs far less on its training rows has partly memorised them."


def scores(about: str, *, baseline: bool) -> str:
    text = f"An interval is the range in which the true score plausibly lies. It speaks of {about}."
    return text + " The baseline always says the commonest class." * baseline


def contingency(repeats: int) -> str:
    again = f" Counts are the mean of the {repeats} repeats."
    return "The diagonal is right and the rest are mistakes." + again * (repeats > 1)


def roc(*, banded: bool, misses: bool = False) -> str:
    corner = "bottom left" if misses else "top left"
    return (
        f"Each point is one threshold. The dotted line is guessing; the nearer the {corner}, the "
        "better."
        + " The area under this view is not the AUC." * misses
        + " A curve is the mean of the folds, and the band holds the middle 80% of them." * banded
    )
