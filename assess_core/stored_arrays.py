"""Fields of a record that a file holds as arrays, and the words for checking them."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo


def need(holds: Any, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def within(values: np.ndarray | None, low: Any, high: Any, *, gaps: bool = False) -> bool:
    if values is None:
        return True
    return bool((((values >= low) & (values <= high)) | (gaps & np.isnan(values))).all())


def shaped(arrays: Iterable[np.ndarray | None], *shape: int) -> bool:
    return all(each is None or each.shape == shape for each in arrays)


def distinct(names: Iterable[object]) -> bool:
    listed = list(names)
    return len(set(listed)) == len(listed)


def array_of(kinds: str, dtype: type, *dimensions: int, least: int = 1) -> PlainValidator:
    """In the manifest an array is the name of a member; the context reads it."""

    def load(value: Any, info: ValidationInfo) -> np.ndarray:
        array = info.context.array(value) if info.context else np.asarray(value)
        need(array.dtype.kind in kinds, "it holds the wrong kind of values")
        need(array.ndim in dimensions and array.size >= least, "it has the wrong shape")
        return array.astype(dtype, copy=False)

    return PlainValidator(load)


STORED = PlainSerializer(lambda value, info: info.context.store(value), str)
Number = Annotated[float, Field(allow_inf_nan=False)]
