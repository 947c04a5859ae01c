"""What a column's name says of its role. Names settle only what the contents leave open."""

import re
from collections.abc import Collection, Iterable, Sequence

from assess_core.data.labels import NEGATIONS, label_key

# Names of a class column, the clearest first. A "class" may be that of a ticket, and a
# "diagnosis" the reason for a visit.
CLASS = (
    *("target", "label", "labels", "outcome", "survived", "churn", "churned", "y"),
    *("class", "diagnosis"),
)
# Names of the truth beside predictions, without their spaces and underscores, the clearest first.
TRUTH = (
    *("truth", "groundtruth", "ytrue", "truey", "true", "truelabel", "truelabels", "trueclass"),
    *("actual", "actuals", "actuallabel", "actualclass", "yactual", "ytest", "gold", "goldlabel"),
    *("goldstandard", "gt", "observed", "obs", "reference", "expected"),
    *("correctanswer", "correctlabel", "correctclass"),
)
_PEOPLE = ("human", "humans", "people", "expert", "annotator", "teacher")
_GIVEN = ("", "label", "grade", "score", "rating", "mark")
# Beside predictions, "class" and "diagnosis" rank before outcomes that may be mere inputs. People
# come last, since beside a label they are one more model.
CLASS_OR_TRUTH = (
    *dict.fromkeys(("target", "label", "labels", "class", "outcome", "y", "diagnosis", *CLASS)),
    *(who + what for who in _PEOPLE for what in _GIVEN),
)
PROBABILITY = frozenset(
    {"p", "pr", "prob", "probs", "proba", "probability", "probabilities", "confidence", "conf"}
)
SCORE = PROBABILITY | {"score", "scores", "logit", "pred", "rank", "margin", "risk", "phat"}
PERCENT = PROBABILITY | {"percent", "percentage", "pct"}
CONFIDENCE = frozenset({"confidence", "conf", "certainty"})
PREDICTION = frozenset(
    {"pred", "preds", "predict", "predicted", "prediction", "predictions", "scored"}
    | {"yhat", "ypred"}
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
    | {"stump", "bagging", "perceptron", "neural", "qda", "rnn", "lstm", "j48", "c45", "zeror"}
    | {"randomforest", "decisiontree", "extratrees", "gradientboosting", "logitboost", "boosted"}
    | {"roberta", "deberta", "distilbert"}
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
_ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "identifier", "mrn", "rowid", "rownames"})
_SERIAL_WORDS = frozenset({"no", "nr", "num", "number", "code", "key", "ref", "name"})
_ROW_WORDS = frozenset(
    {"index", "idx", "row", "record", "case", "sample", "serial", "obs", "unnamed"}
)
_SAVED_INDEX = r"(?i)unnamed: ?0(\.\d)*|level_0|__index_level_\d__|\.\.\.1|row\.?names"
_SUBJECTS = frozenset(
    {"patient", "subject", "subj", "participant", "person", "individual", "respondent", "pid"}
    | {"speaker", "writer", "author", "user", "customer", "client", "student", "pupil", "donor"}
    | {"animal", "mouse", "rat", "volunteer", "employee", "player"}
    | {"child", "infant", "proband", "paziente", "paciente"}
)
# Things about which several questions may be asked.
_SOURCES = frozenset(
    {"document", "doc", "passage", "paragraph", "article", "context", "source", "story", "chapter"}
    | {"conversation", "dialogue", "dialog", "repo", "repository", "video", "cluster"}
)


def name_words(name: str) -> list[str]:
    """The words of a column's name: "PatientID" and "patient_id" give patient and id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def plainly_called(columns: Sequence[str], names: Sequence[str]) -> str | None:
    """The column that has the earliest of these names, apart from capitals and punctuation."""
    plain = {"".join(name_words(column)): column for column in reversed(columns)}
    return next((plain[name] for name in names if name in plain), None)


def called_truth(columns: Iterable[str]) -> str | None:
    """The column whose name says most clearly that it holds the truth, or the class."""
    return plainly_called(list(columns), (*TRUTH, *CLASS_OR_TRUTH))


def says(name: str, words: Iterable[str]) -> bool:
    """Whether the name has one of the words."""
    return not set(name_words(name)).isdisjoint(words)


def is_saved_index(name: str, names: Collection[str]) -> bool:
    """Whether a column has a name that pandas or R gives to the row labels that it writes."""
    if name == "column 1":  # nameless, among named columns
        return "column 2" not in names
    return bool(re.fullmatch(_SAVED_INDEX, name))


def is_id_name(name: str) -> bool:
    """Whether a name such as "sample_id" or "Record no." says that the column identifies."""
    words = [word for word in name_words(name) if not word.isdigit()] or [""]
    if words[0] in _ID_WORDS or words[-1] in _ID_WORDS or name.strip() == "#":
        return True
    things = _ROW_WORDS | _SUBJECTS
    if len(words) == 1:
        return words[0] in _ROW_WORDS | _SERIAL_WORDS or words[0].removesuffix("id") in things
    return words[0] in things and words[-1] in _SERIAL_WORDS | {"index"}


def is_subject_name(name: str) -> bool:
    """Whether a name such as "patient" or "speaker_id" says whom a row comes from."""
    words = [word for word in name_words(name) if word not in _ID_WORDS | _SERIAL_WORDS]
    return len(words) == 1 and words[0].removesuffix("id") in _SUBJECTS | {"p"} and words != ["p"]


def is_source_name(name: str) -> bool:
    """Whether a name such as "passage" or "document_id" says what a question is about."""
    words = set(name_words(name)) - _ID_WORDS - _SERIAL_WORDS - {"title", "text", "idx", "index"}
    return bool(words) and words <= _SOURCES


def is_identifier(name: str) -> bool:
    """Whether a name says that the column identifies rows or subjects."""
    return is_id_name(name) or is_subject_name(name)


def is_model_name(name: str) -> bool:
    """Whether a column is called as one that names models, and not as their output."""
    return says(name, MODEL) and not says(name, OUTPUT - MODEL)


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
            if found and NEGATIONS.isdisjoint(name_words(found[1])[-1:]):
                return found[1], label, found[3]
    return None


def family_name(before: str, after: str = "") -> str:
    """The name of a model, from the text around the class in its columns' names."""
    text = re.sub(r"[(\[][\w ]*=*$", "", before) or after
    text = re.sub(r"[\s_.:=(\[#\"'-]+$|^[\s_.:)\]-]+", "", text)
    return text if name_words(text) not in ([], ["p"]) else "probabilities"
