"""What a column's name says of its role in a table of marks."""

import re

from assess_core.data import column_names
from assess_core.data.column_names import is_id_name, is_source_name, name_words, says
from assess_core.data.labels import NEGATIONS

# The clearest first.
_MARK_WORDS = (
    *("correct", "pass", "passed", "acc", "accuracy", "success", "solved", "resolved", "exact"),
    *("em", "match", "mark", "marks", "grade", "score", "rating", "reward", "verdict", "result"),
    *("quality", "f", "bleu", "rouge", "similarity", "right", "points", "ok", "value"),
    *("wer", "cer", "error", "loss", "wrong"),
)
_MONEY = frozenset({"cost", "costs", "price", "usd", "eur", "gbp", "dollars", "cents", "spend"})
_TIME = frozenset(
    {"latency", "time", "duration", "elapsed", "runtime", "seconds", "secs", "sec", "ms", "minutes"}
)
_COST_KINDS = _MONEY, _TIME, frozenset({"tokens", "token"})
_TRY = ("try", "attempt", "sample", "epoch", "trial", "run", "seed", "repeat", "rep", "replicate")
_COUNTING = frozenset({"id", "idx", "index", "no", "nr", "num", "number", "name", "n", "key"})
_ITEM = frozenset(
    {"question", "item", "problem", "example", "instance", "query", "qid", "exercise", "testcase"}
)
_JUDGES = frozenset({"judge", "grader", "rater", "annotator"})
# What an experiment varies, in words or in numbers.
_SETTINGS = frozenset(
    {"temperature", "temp", "shots", "step", "steps", "condition", "arm", "setting", "filter"}
)
_MODEL = column_names.MODEL | _SETTINGS | {
    *("judge", "agent", "solver", "student", "candidate", "checkpoint"),
}  # fmt: skip
_LANGUAGE_MODELS = frozenset(
    {"gpt", "llama", "claude", "gemini", "mistral", "qwen", "phi", "gemma", "deepseek", "grok"}
)
RIVALS = column_names.MODEL | column_names.LEARNER | _LANGUAGE_MODELS
# These give classes and probabilities, and are not marked.
CLASSIFIERS = column_names.LEARNER - _LANGUAGE_MODELS - {"baseline", "champion", "challenger"}
_PARTS = frozenset(
    {"task", "subset", "dataset", "benchmark", "suite", "subject", "split", "test", "topic"}
    | {"category", "exam", "quiz", "section", "domain"}
)
_DESCRIBING = column_names.INPUT | _PARTS - {"test"} | _JUDGES - {"judge"} | {
    *("difficulty", "level", "length", "len", "words", "chars", "fold", "temperature", "weight"),
    *("date", "timestamp", "confidence", "logprob", "turn", "priority", "hard", "reviewed"),
    *("total", "sum", "average", "avg", "mean", "diff", "difference", "delta", "both", "agree"),
}  # fmt: skip
_OF_WHAT = _ITEM | {"prompt", "input", "output", "answer", "context", "text", "count", "in", "of"}
_BOUNDS = frozenset({"max", "maximum", "min", "minimum", "threshold", "possible"})
_NUMBERED_ITEM = re.compile(rf"(?i)(?:q|task|test|case|{'|'.join(_ITEM)})[\W_]*\d+[a-z]?")
_NUMBERED_TRY = re.compile(rf"(?i)[\W_]*(?<![a-z])(?:{'|'.join(_TRY)})[\W_]*\d+\)?$")


def _plain_words(name: str) -> set[str]:
    return set(name_words(name)) - _COUNTING


def mark_rank(name: str) -> int | None:
    """How clearly a name says "mark": lower is clearer."""
    words = name_words(name)
    return next((rank for rank, word in enumerate(_MARK_WORDS) if word in words), None)


def cost_rank(name: str) -> int | None:
    """0 for money, 1 for time, and 2 for tokens."""
    return next((rank for rank, words in enumerate(_COST_KINDS) if says(name, words)), None)


def model_words(name: str) -> set[str]:
    """Those that tell whose column it is: "short" of "short_correct" and "cost_short"."""
    return set(name_words(name)).difference(_MARK_WORDS, *_COST_KINDS, {"is", "total", "s"})


def names_tries(name: str) -> bool:
    return bool(words := _plain_words(name)) and words <= {*_TRY, "generation", "rollout"}


def names_items(name: str) -> bool:
    return is_id_name(name) or (says(name, _ITEM) and _plain_words(name) <= _ITEM | {"text"})


def names_questions(name: str) -> bool:
    """Whether its items are of the kind that prompts are tried on."""
    return says(name, _ITEM - {"item", "instance", "example"}) or (
        says(name, {"task", "doc", "test"}) and is_id_name(name)
    )


def names_models(name: str) -> bool:
    words = _plain_words(name) - {"version", "label", "type", "template"}
    return words <= _MODEL and (bool(words) or says(name, {"version", "template"}))


def names_parts(name: str) -> bool:
    """Whether the items may be numbered anew for each of its values."""
    return is_source_name(name) or (bool(words := _plain_words(name)) and words <= _PARTS)


def names_judges(name: str) -> bool:
    return says(name, _JUDGES)


def names_measures(name: str) -> bool:
    """Whether its values say what each line measures, such as accuracy or latency."""
    return _plain_words(name) in ({"metric"}, {"measure"}, {"scorer"})


def is_numbered_item(name: str) -> bool:
    return bool(_NUMBERED_ITEM.fullmatch(name))


def describes_items(name: str) -> bool:
    """Whether the whole name says that its numbers are about the item, and no model's."""
    if name_words(name)[1:] and name_words(name)[0] in NEGATIONS:  # "no_context" is a prompt
        return False
    words = _plain_words(name) - _OF_WHAT
    if mark_rank(name) is None:
        about = words <= _DESCRIBING or name_words(name)[:1] in (["is"], ["has"])
    else:
        about = (words := model_words(name)) <= _BOUNDS
    parts = names_parts(name) and name_words(name) != ["test"]  # as against a control
    return names_items(name) or names_tries(name) or parts or (about and bool(words))


def may_describe_items(name: str) -> bool:
    """Whether a part of the name says so, as "high_temperature" does for a model too."""
    about = says(name, _DESCRIBING) and mark_rank(name) is None and not says(name, RIVALS)
    return about or cost_rank(name) is not None


def without_try(name: str) -> str:
    """The "short" of "short_run2"."""
    return _NUMBERED_TRY.sub("", name)
