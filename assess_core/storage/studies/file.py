"""The `.assess` file: a ZIP archive of a JSON manifest, NumPy arrays and Parquet tables."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from numpy.lib import format as npy
from pydantic import ValidationError

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError
from assess_core.output.study.answer_key import without_key
from assess_core.output.study.study import Study
from assess_core.storage.studies.manifest import FORMAT, VERSION, Manifest
from assess_core.storage.studies.members import (
    MOST_MANIFEST_MB,
    Packer,
    RefusedError,
    Unpacker,
    check_bytes,
)
from assess_core.storage.studies.migrations import migrate

SUFFIX = ".assess"
MANIFEST = "study.json"


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error) if isinstance(error, AssessError) else "its contents cannot be read"
    first = error.errors()[0]
    place = " › ".join(str(part).replace("_", " ") for part in first["loc"])[:200]
    cause = first.get("ctx", {}).get("error")
    what = str(cause).rstrip(".")[:300] if cause else "it is missing or not as it should be"
    return f"{place}: {what}" if place else what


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
    packer = Packer()
    try:
        record = Manifest.of(study).model_dump(mode="json", context=packer)
        if packer.too_wordy:
            raise RefusedError("The table repeats very long texts. Save it without the data.")
        manifest = json.dumps(record, indent=1, ensure_ascii=False).encode()
        check_bytes(len(manifest), MOST_MANIFEST_MB)
        check_bytes(len(manifest) + packer.size + MEGABYTE // 4)  # with room for the headers
    except RefusedError as refusal:
        raise AssessError(str(refusal)) from None
    except ValueError as error:
        raise AssessError(f"This result cannot be saved ({_fault(error)}).") from None
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, manifest)
        for name, content in packer.members.items():
            with archive.open(name, "w") as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    # Keep the memory order, because the last digit of a sum depends on it.
                    npy.write_array(member, content.copy("K"), (1, 0), allow_pickle=False)


def study_bytes(study: Study, *, answered: bool = True) -> bytes:
    write_study(study, stream := io.BytesIO(), answered=answered)
    return stream.getvalue()


@contextmanager
def _opened(source: str | Path | bytes, name: str) -> Iterator[tuple[dict[str, Any], Unpacker]]:
    """The manifest and the members. Whatever goes wrong with them becomes a plain message."""
    foreign = RefusedError(f"“{name}” is not a study. Choose a {SUFFIX} file that Assess saved.")
    try:
        stream = (
            io.BytesIO(source)
            if isinstance(source, bytes)
            else Path(source).expanduser().open("rb")
        )
    except OSError as error:
        reason = (error.strerror or "").lower()
        raise AssessError(f"“{name}” cannot be opened: {reason}. Check the path.") from None
    try:
        with stream:
            if stream.read(2) != b"PK":
                raise foreign
            check_bytes(stream.seek(0, io.SEEK_END))
            archive = zipfile.ZipFile(stream)
            if MANIFEST not in archive.NameToInfo:
                raise foreign
            check_bytes(sum(member.file_size for member in archive.infolist()))
            check_bytes(archive.getinfo(MANIFEST).file_size, MOST_MANIFEST_MB)
            members = Unpacker(archive)
            record = json.loads(members.read(MANIFEST))
            if record["format"] != FORMAT:
                raise foreign
            if record["version"] > VERSION:
                raise RefusedError(
                    f"“{name}” was saved by a newer version of Assess. Update Assess to open it."
                )
            migrate(record)
            yield record, members
    except RefusedError as refusal:
        raise AssessError(str(refusal)) from None
    except Exception as error:  # ZIP, zlib, JSON and Parquet each have their own ways to fail
        raise AssessError(
            f"“{name}” is damaged or was edited ({_fault(error).rstrip('.')}). Use another copy, "
            "or save the study again."
        ) from None


def read_study(source: str | Path | bytes, name: str = "", *, answered: bool = True) -> Study:
    """From a path, or from bytes and the name to call them in a message."""
    name = name or ("study" if isinstance(source, bytes) else str(source))
    with _opened(source, name) as (record, members):
        members.check_sizes(record, MANIFEST)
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
