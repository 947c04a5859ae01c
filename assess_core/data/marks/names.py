"""What a column's name says of its role in a table of marks."""

import re

from assess_core.data import column_names
from assess_core.data.column_names import is_id_name, is_source_name, name_words, says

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
_MODEL = column_names.MODEL | {"judge", "agent", "solver", "student", "candidate", "checkpoint"}
_PARTS = frozenset({"task", "subset", "dataset", "benchmark", "suite", "subject", "split", "test"})
_DESCRIBING = column_names.INPUT | _PARTS - {"test"} | {
    *("difficulty", "level", "topic", "category", "length", "len", "words", "chars", "fold"),
    *("temperature", "weight", "date", "timestamp", "confidence", "logprob", "has", "is", "turn"),
}  # fmt: skip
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
    return says(name, _ITEM - {"item"}) or (
        says(name, {"task", "doc", "test"}) and is_id_name(name)
    )


def names_models(name: str) -> bool:
    words = _plain_words(name) - {"version", "label", "type", "template"}
    return words <= _MODEL and (bool(words) or says(name, {"version", "template"}))


def names_parts(name: str) -> bool:
    """Whether the items may be numbered anew for each of its values."""
    return is_source_name(name) or (bool(words := _plain_words(name)) and words <= _PARTS)


def describes_items(name: str) -> bool:
    """Whether its numbers are about the item, and no model's."""
    about = says(name, _DESCRIBING) and mark_rank(name) is None
    return (
        names_items(name)
        or names_tries(name)
        or names_parts(name)
        or (about and not says(name, _MODEL | column_names.LEARNER))
    )


def without_try(name: str) -> str:
    """The "short" of "short_run2"."""
    return _NUMBERED_TRY.sub("", name)
