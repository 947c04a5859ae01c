"""What the user should know about a table of finished predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assess_core.data.checks.inputs import is_id_name, is_subject_name
from assess_core.data.labels import conventional_positive
from assess_core.data.model import ModelOutput
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.columns import plainly_called
from assess_core.data.roles.outputs import Source
from assess_core.errors import Notice

_MODEL = ("model", "modelname", "classifier", "learner", "algorithm", "method")


def model_notices(
    source: Source, model: ModelOutput, classes: Sequence[str], true: Sequence[str], positive: str
) -> list[Notice]:
    """Point out labels that the truth lacks, and scores that don't say of which class they are."""
    name = quote(model.name)
    if model.predicted is not None:
        sizes = np.bincount(model.predicted, minlength=len(classes))
        strange = {
            c: int(size) for c, size in zip(classes, sizes, strict=True) if size and c not in true
        }
        rows = sum(strange.values())
        text = (
            f"The model {name} predicts {listing(strange, most=5)}, which never "
            f"{agree(len(strange), 'occurs', 'occur')} in the truth. That counts as an error, in "
            f"{count(rows, 'row')}. If it is another spelling of a true class, correct the file."
        )
        return [Notice(text, "unknown_label", source.columns, serious=True)] if strange else []
    if source.score_classes or conventional_positive(true):
        return []
    text = (
        f"The column {name} holds scores, and doesn't say of which class. A higher score is taken "
        f"to mean the positive class, which is {quote(positive)} unless you choose the other."
    )
    return [Notice(text, "score_direction", source.columns, "positive")]


def fold_notices(frame: pd.DataFrame, fold: str | None, repeat: str | None) -> list[Notice]:
    """Say which columns were taken to name the splits."""
    if fold is None:
        return []
    text = f"The column {quote(fold)} was taken to name {count(frame[fold].nunique(), 'fold')}"
    if repeat:
        text += f", and {quote(repeat)} to name {count(frame[repeat].nunique(), 'repeat')}"
    text += ", so these predictions are treated as cross-validation."
    return [Notice(text, "folds", tuple(filter(None, (fold, repeat))))]


def dependence_notices(frame: pd.DataFrame, spare: Sequence[str], *, repeats: bool) -> list[Notice]:
    """Warn where the other columns show that the rows are no fair, independent test."""
    notices = []
    for name in spare:
        values = frame[name]
        if (is_id_name(name) or is_subject_name(name)) and not repeats:
            if 4 < (different := values.nunique()) <= 0.75 * values.count():
                text = (
                    f"The column {quote(name)} names only {different:,} subjects in "
                    f"{count(len(values), 'row')}. The intervals and tests take every row as "
                    "independent, so they may be too sure. If you can, keep one row a subject."
                )
                notices.append(Notice(text, "repeated_subjects", (name,), serious=True))
        elif (
            values.dtype == "str" and values.isin(["train", "Train", "training", "Training"]).any()
        ):
            text = (
                f"The column {quote(name)} marks some rows as training rows. They were scored with "
                "the rest, which flatters the models. Remove them from the file."
            )
            notices.append(Notice(text, "training_rows", (name,), serious=True))
        elif plainly_called([name], _MODEL) and values.nunique() > 1:
            text = (
                f"The column {quote(name)} seems to name several models, whose rows were scored "
                "as one. Give each model a column of its own, beside one column of the truth."
            )
            notices.append(Notice(text, "stacked_models", (name,), serious=True))
    return notices
