"""Writing a file so that it is there whole, or not changed at all."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from assess_core.errors import AssessError

_ABANDONED_SECONDS = 600  # since a draft was last written to

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]")


def file_stem(text: str) -> str:
    """A name that every system takes for a file."""
    stem = "-".join(re.findall(r"[^\W_]+", text.lower()))[:60].strip("-") or "study"
    return f"{stem}-file" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def _opens_for_writing(file: Path) -> bool:
    """On Windows, a file that Excel has open cannot be replaced, whatever its permissions."""
    try:
        file.open("r+b").close()
    except PermissionError:
        return False
    return True


def clear_drafts(folder: Path) -> None:
    """Remove what was left by a process that was killed while it wrote."""
    for draft in folder.glob(f".assess-{'[0-9a-f]' * 12}.part"):
        with suppress(OSError):  # someone else's, or gone already
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


@contextmanager
def _draft(path: str | Path) -> Iterator[tuple[Path, Path]]:
    """A spare name beside the file, and the file itself."""

    def refusal(reason: str) -> AssessError:
        return AssessError(f"“{path}” cannot be written: {reason}. Choose another place.")

    try:
        target = Path(os.path.realpath(Path(path).expanduser()))
        if str(path).endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
            raise refusal("it names a folder or a device, not a file")
        if not target.parent.is_dir():
            raise refusal("its folder does not exist")
        if target.exists() and not _opens_for_writing(target):
            raise refusal("it is read-only, or open in another program")
        clear_drafts(target.parent)
        draft = target.with_name(f".assess-{secrets.token_hex(6)}.part")
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise refusal((error.strerror or str(error)).lower()) from None


def check_writable(path: str | Path) -> None:
    """Refuse now what `replacing` would refuse later."""
    with _draft(path) as (draft, _):
        draft.touch()


def same_file(a: str | Path, b: str | Path) -> bool:
    a, b = Path(a).expanduser(), Path(b).expanduser()
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def check_not_read(path: str | Path, inputs: Iterable[str | Path]) -> None:
    if any(same_file(path, each) for each in inputs):
        raise AssessError(
            f"“{path}” is the file being read, and would be lost. Choose another name."
        )


@contextmanager
def replacing(path: str | Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """What is written takes the file's place only once all of it is on the disk.

    A `private` file is for this account alone, from its first byte.
    """
    with _draft(path) as (draft, target):
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as stream:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)


def write_file(path: str | Path, content: bytes, *, private: bool = False) -> None:
    with replacing(path, private=private) as stream:
        stream.write(content)
