"""The `.assess` file: a ZIP archive of a JSON manifest, NumPy arrays and Parquet tables."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from assess_core.errors import AssessError
from assess_core.output.study.answer_key import without_key
from assess_core.output.study.study import Study
from assess_core.storage.archive import Format, RefusedError
from assess_core.storage.studies.manifest import FORMAT, VERSION, Manifest
from assess_core.storage.studies.members import Packer, Unpacker, check_bytes
from assess_core.storage.studies.migrations import migrate

SUFFIX = ".assess"
_STUDY = Format("study", SUFFIX, "study.json", FORMAT, VERSION, check_bytes)


def _check_question(study: Study) -> None:
    """Refuse a question that does not suit its result."""
    _ = study.findings.headline, study.thresholds


def check_size(study: Study) -> None:
    """Refuse at once what is plainly too large to save."""
    every = (*study.evaluations, *study.shuffles)
    try:
        check_bytes(sum(learner.nbytes for each in every for learner in each.learners))
    except RefusedError as refusal:
        raise AssessError(str(refusal)) from None


def write_study(study: Study, stream: BinaryIO, *, answered: bool = True) -> None:
    """Without `answered`, here and in reading, the question is not tried. That is quicker."""
    study = without_key(study)
    if answered:
        _check_question(study)

    def record() -> object:
        made = Manifest.of(study).model_dump(mode="json", context=packer)
        if packer.too_wordy:
            raise RefusedError("The table repeats very long texts. Save it without the data.")
        return made

    _STUDY.write(stream, record, packer := Packer())


def study_bytes(study: Study, *, answered: bool = True) -> bytes:
    write_study(study, stream := io.BytesIO(), answered=answered)
    return stream.getvalue()


@contextmanager
def _opened(source: str | Path | bytes, name: str) -> Iterator[tuple[dict[str, Any], Unpacker]]:
    with _STUDY.opened(source, name) as (record, archive):
        migrate(record)
        yield record, Unpacker(archive)


def read_study(source: str | Path | bytes, name: str = "", *, answered: bool = True) -> Study:
    """From a path, or from bytes and the name to call them in a message."""
    name = name or ("study" if isinstance(source, bytes) else str(source))
    with _opened(source, name) as (record, members):
        members.check_sizes(record, _STUDY.manifest)
        study = Manifest.model_validate(record, context=members).study()
        if answered:
            _check_question(study)
        return study


def read_label(path: Path) -> tuple[str, bool]:
    """The title, and whether the data is inside, without unpacking the rest."""
    with _opened(path, path.name) as (record, _):
        parts = (record["collection"] or {}).get(
            "evaluations", [record["evaluation"] or record["marks"]]
        )
        return str(record["title"]), any(part["data"] for part in parts)
