"""The reading of a table of predictions, in words."""

from assess_core.data.phrases import join, listing, quote
from assess_core.data.roles import ModelColumns, Reading

LAYOUT_TITLES = {
    "fold": "Fold",
    "repeat": "Repeat",
    "row_key": "Row key",
    "model_column": "Model names",
    "group": "Subjects",
    "order": "Time",
    "count": "Cases in each row",
    "partition": "Marks of training rows",
}


def model_words(model: ModelColumns, reading: Reading) -> str:
    """Such as "label from “A”, probability of “yes” from “B”"."""
    parts = [f"label from {quote(model.label)}"] if model.label else []
    for label, name in model.scores.items():
        kind = "probability of" if name in reading.probabilities else "score for"
        parts.append(f"{kind} {quote(label)} from {quote(name)}")
    if model.score:
        side = "lower" if model.score in reading.lower else "higher"
        parts.append(f"score from {quote(model.score)}, {side} for the positive class")
    if model.confidence:
        parts.append(f"confidence in it from {quote(model.confidence)}")
    return ", ".join(parts) if len(parts) <= 5 else join(parts, most=4)


def reading_parts(reading: Reading) -> list[tuple[str, str]]:
    """Each role with its columns."""
    stacked = "model_column" in reading.layout and len(reading.models) == 1
    return [
        ("Truth", quote(reading.target)),
        *(
            ("Each model" if stacked else f"Model {quote(model.name)}", model_words(model, reading))
            for model in reading.models
        ),
        *((LAYOUT_TITLES[role], quote(name)) for role, name in reading.layout.items()),
        *([("Left out", listing(reading.left_out, most=8))] if reading.left_out else []),
    ]


def reading_text(reading: Reading) -> str:
    """The parts as one paragraph."""
    return " ".join(f"{role}: {columns}." for role, columns in reading_parts(reading))
