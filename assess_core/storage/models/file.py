"""The `.assess-model` file: a ZIP archive of a JSON manifest and NumPy arrays."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from assess_core.data.limits import MEGABYTE
from assess_core.model.saved import SavedModel
from assess_core.storage.archive import Format, Members, RefusedError
from assess_core.storage.models.manifest import FORMAT, VERSION, Manifest
from assess_core.storage.studies.members import Packer

SUFFIX = ".assess-model"
MOST_MB = 500  # of the file, and of what it unpacks to


def _check_bytes(size: int, limit: int = 0) -> None:
    if size > (limit := limit or MOST_MB) * MEGABYTE:
        raise RefusedError(
            f"The model is larger than the limit of {limit:,} MB. Save a lighter learner, such as "
            "boosting or logistic regression."
        )


_MODEL = Format("model", SUFFIX, "model.json", FORMAT, VERSION, _check_bytes)


class _Arrays(Members):
    """Each is counted before it is read, at eight bytes a number."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__(archive)
        self._size = 0

    def array(self, name: Any) -> np.ndarray:
        self._size += 8 * self._length(name)
        _check_bytes(self._size)
        return super().array(name)


def is_model(source: str | Path | bytes, name: str = "") -> bool:
    """By its name, or by what it holds, since a download can lose its ending."""
    if (name if isinstance(source, bytes) else str(source)).lower().endswith(SUFFIX):
        return True
    stream = io.BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser()
    try:
        with zipfile.ZipFile(stream) as archive:
            return _MODEL.manifest in archive.NameToInfo
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def model_bytes(saved: SavedModel) -> bytes:
    def record() -> object:
        (manifest := Manifest.of(saved)).built()  # it must pass the checks of opening
        return manifest.model_dump(mode="json", context=packer)

    _MODEL.write(stream := io.BytesIO(), record, packer := Packer())
    return stream.getvalue()


def read_model(source: str | Path | bytes, name: str = "") -> SavedModel:
    """From a path, or from bytes and the name to call them in a message."""
    name = name or ("model" if isinstance(source, bytes) else str(source))
    with _MODEL.opened(source, name) as (record, archive):
        saved = Manifest.model_validate(record, context=_Arrays(archive)).built()
    columns = replace(
        saved.model.columns, files=() if isinstance(source, bytes) else (str(source),)
    )
    return replace(saved, model=replace(saved.model, columns=columns))
