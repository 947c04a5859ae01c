"""The studies that are kept on the server, each under a token that cannot be guessed.

A study is one file, named by its token and its maker, so there is no index to fall out of step.
"""

import hashlib
import math
import os
import re
import secrets
import threading
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError
from assess_core.output.files import clear_drafts, write_file
from assess_core.output.study.study import Study
from assess_core.output.study.study_file import SUFFIX, read_label, read_study, study_bytes
from assess_core.paths import data_folder

DEFAULT_CAP_MB = 500
_lock = threading.Lock()  # two saves must not both take the last free space


@dataclass(frozen=True)
class Link:
    token: str
    title: str
    has_data: bool
    made: datetime
    size: int


def _mark(maker: str) -> str:
    """The maker's secret is never written down."""
    return hashlib.sha256(maker.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Store:
    folder: Path
    cap_mb: float = DEFAULT_CAP_MB

    @classmethod
    def from_settings(cls) -> "Store":
        setting = os.environ.get("ASSESS_STORE_MB") or str(DEFAULT_CAP_MB)
        try:
            cap = float(setting)
        except ValueError:
            cap = math.nan
        if not 0 <= cap < math.inf:
            raise AssessError(
                f"The setting ASSESS_STORE_MB cannot be “{setting}”. Give a number of megabytes."
            )
        return cls(data_folder(), cap)

    def _files(self, token: str = "*", mark: str = "*") -> list[Path]:
        return list(self.folder.glob(f"{token}.{mark}{SUFFIX}"))

    def _find(self, token: str, mark: str = "*") -> Path | None:
        well_formed = re.fullmatch(r"[0-9a-f]{32}", token)
        return next(iter(self._files(token, mark)), None) if well_formed else None

    @property
    def used(self) -> int:
        """In bytes."""
        with _lock:
            return self._used()

    def _used(self) -> int:
        clear_drafts(self.folder)
        return sum(file.stat().st_size for file in self._files())

    def add(self, study: Study, maker: str) -> str:
        """Keep a study, and return its token. A full store refuses it and drops nothing."""
        content, token = study_bytes(replace(study, title=study.heading)), secrets.token_hex(16)
        with _lock:
            if self._used() + len(content) > self.cap_mb * MEGABYTE:
                raise AssessError(
                    f"The store of links is full: this study does not fit in its {self.cap_mb:,g} "
                    "MB. Delete one of your links, leave out the data, or send the study file."
                )
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_file(self.folder / f"{token}.{_mark(maker)}{SUFFIX}", content)
            except (OSError, AssessError):
                # The cause would show the server's folders to a visitor.
                raise AssessError(
                    "The store of links cannot be written to. Send the study file instead, or "
                    "set ASSESS_STORE to a folder with room in it."
                ) from None
        return token

    def check(self, token: str) -> Path:
        """The study's file, if there is one."""
        if (file := self._find(token)) is None:
            raise AssessError(
                "This link leads to no study. Check that all of it was copied; or its maker may "
                "have deleted it."
            )
        return file

    def open(self, token: str) -> Study:
        return read_study(self.check(token), "the shared study")

    def delete(self, token: str, maker: str) -> None:
        with _lock:
            if (file := self._find(token, _mark(maker))) is None:
                raise AssessError("Only its maker can delete a link, or it is gone already.")
            try:
                file.unlink()
            except OSError:
                raise AssessError(
                    "The link was not deleted and still works, as the store of links is read-only. "
                    "Whoever runs Assess can make the store writable, and then you can try again."
                ) from None

    def links_of(self, maker: str) -> list[Link]:
        """The newest first."""

        def link(file: Path) -> Link:
            try:
                title, has_data = read_label(file)
            except AssessError:  # listed all the same, so that it can be deleted
                title, has_data = "A damaged study", False
            about = file.stat()
            made = datetime.fromtimestamp(about.st_mtime).astimezone()
            return Link(file.name.partition(".")[0], title, has_data, made, about.st_size)

        with _lock:
            links = list(map(link, self._files(mark=_mark(maker))))
        return sorted(links, key=lambda each: each.made, reverse=True)
