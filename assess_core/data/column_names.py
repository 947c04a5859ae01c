"""What a column's name says of its role. Names settle only what the contents leave open."""

import re
from collections.abc import Iterable, Sequence

from assess_core.data.labels import label_key
from assess_core.data.reading.columns import name_words

PROBABILITY = frozenset(
    {"p", "pr", "prob", "probs", "proba", "probability", "probabilities", "confidence", "conf"}
)
SCORE = PROBABILITY | {"score", "scores", "logit", "pred", "rank", "margin", "risk", "phat"}
PERCENT = PROBABILITY | {"percent", "percentage", "pct"}
CONFIDENCE = frozenset({"confidence", "conf", "certainty"})
PREDICTION = frozenset(
    {
        "pred",
        "preds",
        "predict",
        "predicted",
        "prediction",
        "predictions",
        "scored",
        "yhat",
        "ypred",
    }
)
ANSWER = PREDICTION | {"hat", "response", "output", "answer", "guess", "likely", "assigned"}
MODEL = frozenset(
    {"model", "models", "classifier", "learner", "algorithm", "method", "system", "provider"}
    | {"prompt", "workflow", "wflow", "pipeline", "estimator", "config", "variant", "llm"}
)
LEARNER = frozenset(
    {"logistic", "logreg", "lr", "glm", "lasso", "ridge", "lda", "svm", "svc", "knn", "nb", "bayes"}
    | {"tree", "cart", "forest", "rf", "boost", "boosting", "adaboost", "gbm", "xgb", "xgboost"}
    | {"lightgbm", "lgbm", "catboost", "mlp", "nn", "cnn", "net", "resnet", "bert", "gpt", "llama"}
    | {"baseline", "ensemble", "champion", "challenger", "vit", "transformer"}
)
INPUT = frozenset(
    {"age", "sex", "gender", "income", "salary", "postcode", "zip", "year", "height", "price"}
    | {"amount", "tenure", "balance", "duration", "charges", "smoker", "smoking", "male", "female"}
    | {"married", "region", "site", "city", "country", "race", "ethnicity", "education", "bmi"}
)
# A number under such a name is measured, even where it lies from 0 to 1.
MEASURE = frozenset(
    {"marker", "biomarker", "ratio", "fraction", "level", "index", "volume", "density", "adc"}
    | {"concentration", "saturation", "fev", "ffr", "od", "thickness", "diameter"}
)
OUTPUT = ANSWER | MODEL | SCORE
FLAG = frozenset(
    {"correct", "incorrect", "error", "err", "wrong", "right", "match", "hit", "miss", "acc"}
    | {"pass", "passed", "success", "misclassified", "ok"}
)
_GENERIC = ANSWER | SCORE | {"label", "labels", "class", "y", "of", "for", "most", "column"}
_NEGATIONS = frozenset({"no", "not", "non"})


def says(name: str, words: Iterable[str]) -> bool:
    """Whether the name has one of the words."""
    return not set(name_words(name)).isdisjoint(words)


def scored_columns(columns: Iterable[str]) -> list[str]:
    """If `assess predict` wrote the table, the columns of the rows that it scored."""
    names = list(columns)
    place = names.index("predicted") if "predicted" in names else 0
    added = [name.startswith(("probability_", "score_")) for name in names[place + 1 : place + 3]]
    return names[:place] if added == [True, True] else []


def is_model_like(name: str) -> bool:
    """Whether it is the name of a model's output, or what people call their models, as "m2"."""
    stand_in = re.fullmatch(r"(?i)[a-wz]\d*|new|old|other|best|perfect|oracle|ours", name)
    return bool(stand_in) or says(name, OUTPUT | LEARNER)


def mentions(name: str, other: str) -> bool:
    """Whether a name is made from another, as "Prediction (Churn)" is from "Churn"."""
    inner, outer = (" ".join(name_words(each)) for each in (other, name))
    return len(inner) > 2 and inner != outer and f" {inner} " in f" {outer} "


def stem(name: str, ignored: Iterable[str] = ()) -> frozenset[str]:
    """The words that tell one model's columns from another's: "rf" of "rf_pred" and "prob_rf"."""
    return (
        frozenset(name_words(name)) - _GENERIC - {w for each in ignored for w in name_words(each)}
    )


def _pattern(label: str) -> str:
    """A label inside a column's name, where spaces and dashes have often become underscores."""
    if label_key(label) in ("0", "1"):
        return r"0(?:\.0)?|false" if label_key(label) == "0" else r"1(?:\.0)?|true"
    return r"[ _.-]?".join(map(re.escape, re.split(r"(?<=\w)[ _.-](?=\w)", label)))


def class_named(column: str, classes: Sequence[str], target: str) -> tuple[str, str, str] | None:
    """Split a name such as "m1_setosa" or "P(cat)" into what precedes, the class, and the rest."""
    ends = [re.split(r"[ _.-]", label)[-1] for label in classes]
    spellings = [(label, label) for label in sorted(classes, key=len, reverse=True)]
    if len(set(ends)) == len(ends) and all(len(end) > 2 for end in ends):
        spellings += zip(ends, classes, strict=True)  # "setosa" for "Iris-setosa"
    opening = rf"|.*[^\w#]|.*_|p|prob|proba|class|.*{re.escape(target)}"
    for spelling, label in spellings:
        inside = _pattern(spelling)
        for form in (rf"({opening})({inside})([)\]\"']{{0,2}})", rf"()({inside})([\W_].*)"):
            found = re.fullmatch(form, column, re.IGNORECASE | re.DOTALL)
            if found and _NEGATIONS.isdisjoint(name_words(found[1])[-1:]):
                return found[1], label, found[3]
    return None


def family_name(before: str, after: str = "") -> str:
    """The name of a model, from the text round the class in its columns' names."""
    text = re.sub(r"[(\[][\w ]*=*$", "", before) or after
    text = re.sub(r"[\s_.:=(\[#\"'-]+$|^[\s_.:)\]-]+", "", text)
    return text if name_words(text) not in ([], ["p"]) else "probabilities"
