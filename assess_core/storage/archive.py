"""What a study and a model file share: a ZIP archive of a JSON manifest and arrays of numbers."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import IO, Any, BinaryIO, Protocol

import numpy as np
from numpy.lib import format as npy
from pydantic import ValidationError

from assess_core.errors import AssessError

MOST_MANIFEST_MB = 50
_HEADER_BYTES = 250_000  # at most, of all the arrays


class Packed(Protocol):
    members: dict[str, np.ndarray | bytes]
    size: int


class RefusedError(Exception):
    """Passes through pydantic, which would take an `AssessError` for a fault in a field."""


def fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error) if isinstance(error, AssessError) else "its contents cannot be read"
    first = error.errors()[0]
    place = " › ".join(str(part).replace("_", " ") for part in first["loc"])[:200]
    cause = first.get("ctx", {}).get("error")
    what = str(cause).rstrip(".")[:300] if cause else "it is missing or not as it should be"
    return f"{place}: {what}" if place else what


def need_size(holds: Any, name: str) -> None:
    if not holds:
        raise AssessError(f"the size of its part “{name[:80]}” does not fit the rest")


def _array_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    try:
        npy.read_magic(stream)
        return npy.read_array_header_1_0(stream)
    except ValueError:
        raise AssessError("a part of it is not an array of numbers") from None


class Members:
    """Reads an archive's members as bytes or as plain numbers."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def _about(self, name: Any) -> zipfile.ZipInfo:
        if not isinstance(name, str) or name not in self._archive.NameToInfo:
            raise AssessError("a part of the file is missing")
        about = self._archive.getinfo(name)
        # The other methods unpack a whole block at once, whatever size was declared.
        if about.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise AssessError("it was packed by another method than Deflate")
        return about

    def read(self, name: Any) -> bytes:
        with self._archive.open(about := self._about(name)) as member:
            return member.read(about.file_size)

    def _length(self, name: Any) -> int:
        """How many numbers an array has, by its header."""
        with self._archive.open(about := self._about(name)) as member:
            shape, _, dtype = _array_header(io.BytesIO(head := member.read(10 + 2**16)))
        start = 10 + int.from_bytes(head[8:10], "little")
        need_size(
            dtype.itemsize <= 8 and about.file_size == start + prod(shape) * dtype.itemsize, name
        )
        return prod(shape)

    def _content(self, name: Any) -> bytes:
        return self.read(name)

    def array(self, name: Any) -> np.ndarray:
        content = self._content(name)
        shape, by_column, dtype = _array_header(stream := io.BytesIO(content))
        try:
            flat = np.frombuffer(content, dtype, offset=stream.tell())
            return flat.reshape(shape, order="F" if by_column else "C")
        except ValueError:
            raise ValueError("it is not a whole array of numbers") from None


@dataclass(frozen=True)
class Format:
    noun: str
    suffix: str
    manifest: str  # the name of its member
    name: str  # as the manifest gives it, with the next
    version: int
    check_bytes: Callable[..., None]  # given a size, and in MB any limit below that of the file

    def write(self, stream: BinaryIO, record: Callable[[], object], packer: Packed) -> None:
        """Making the `record` fills the `packer`. Nothing is written that would not open again."""
        try:
            manifest = json.dumps(record(), indent=1, ensure_ascii=False).encode()
            self.check_bytes(len(manifest), MOST_MANIFEST_MB)
            self.check_bytes(len(manifest) + packer.size + _HEADER_BYTES)
        except RefusedError as refusal:
            raise AssessError(str(refusal)) from None
        except ValueError as error:
            raise AssessError(f"This {self.noun} cannot be saved ({fault(error)}).") from None
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(self.manifest, manifest)
            for name, content in packer.members.items():
                with archive.open(name, "w") as member:
                    if isinstance(content, bytes):
                        member.write(content)
                    else:
                        # Keep the memory order, because the last digit of a sum depends on it.
                        npy.write_array(member, content.copy("K"), (1, 0), allow_pickle=False)

    @contextmanager
    def opened(
        self, source: str | Path | bytes, name: str
    ) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
        """The manifest and the archive. Whatever goes wrong with them becomes a plain message."""
        foreign = RefusedError(
            f"“{name}” is not a {self.noun}. Choose a {self.suffix} file that Assess saved."
        )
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
                self.check_bytes(stream.seek(0, io.SEEK_END))
                archive = zipfile.ZipFile(stream)
                if self.manifest not in archive.NameToInfo:
                    raise foreign
                self.check_bytes(sum(member.file_size for member in archive.infolist()))
                self.check_bytes(archive.getinfo(self.manifest).file_size, MOST_MANIFEST_MB)
                record = json.loads(Members(archive).read(self.manifest))
                if record["format"] != self.name:
                    raise foreign
                if record["version"] > self.version:
                    raise RefusedError(
                        f"“{name}” was saved by a newer version of Assess. Update Assess to "
                        "open it."
                    )
                yield record, archive
        except RefusedError as refusal:
            raise AssessError(str(refusal)) from None
        except Exception as error:  # ZIP, zlib, JSON and Parquet each have their own ways to fail
            raise AssessError(
                f"“{name}” is damaged or was edited ({fault(error).rstrip('.')}). Use another "
                f"copy, or save the {self.noun} again."
            ) from None
