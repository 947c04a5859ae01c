"""The studies that are kept on the server, each under a token that cannot be guessed.

A study is one file, named by its token and its maker, so there is no index to fall out of step.
A study that must not give away its answer key is kept as its report, which holds totals alone.
Light to import.
"""

import gzip
import html
import re
import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError
from assess_core.output.files import write_file
from assess_core.paths import data_folder
from assess_core.storage import settings
from assess_core.storage.settings import Browser, FullError

if TYPE_CHECKING:
    from assess_core.output.study.study import Study

_NAME = re.compile(r"([0-9a-f]{32})\.([0-9a-f]{32}|owner)\.(?:assess|html\.gz)")
_OWNER, _REPORT = "owner", ".html.gz"
_HEAD = 10_000  # characters of a report, among which is its title
_lock = threading.RLock()  # two saves must not both take the last free space


@dataclass(frozen=True)
class Link:
    token: str
    title: str
    has_data: bool
    made: datetime
    size: int


def _marks(maker: Browser) -> list[str]:
    """Of the links that it may delete. New ones get the first."""
    own = maker.mark[:32]
    return [_OWNER, own] if maker.is_owner else [own]


def _size(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _title(report: Path) -> str:
    with gzip.open(report, "rt", encoding="utf-8") as text:
        return html.unescape(text.read(_HEAD).partition("<title>")[2].partition("<")[0])


@dataclass(frozen=True)
class LinkStore:
    folder: Path
    cap_mb: float  # on the owner's links, and again on all visitors' links together
    visitor_percent: float = 100

    @classmethod
    def from_settings(cls) -> "LinkStore":
        limits = map(settings.setting, (settings.LINKS_MB, settings.VISITOR_PERCENT))
        return cls(data_folder(), *limits)

    def _closed_folder(self) -> Path:
        """A file's name is enough to open its link, so other accounts must not even list them."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (closed := self.folder / "links").mkdir(mode=0o700, exist_ok=True)
        return closed

    def close_older_links(self) -> None:
        """Releases up to 1.1.0 left them in the store's own folder. Unmoved, they still open."""
        for file in self.folder.glob("*.assess"):
            if _NAME.fullmatch(file.name):
                with _lock, suppress(OSError):
                    file.chmod(0o600)
                    file.rename(self._closed_folder() / file.name)

    def _files(self, *marks: str, token: str = "*") -> list[Path]:
        places = self.folder / "links", self.folder
        files = (file for place in places for file in place.glob(f"{token}.*"))
        named = ((file, _NAME.fullmatch(file.name)) for file in files)
        return [file for file, name in named if name and (not marks or name[2] in marks)]

    def _find(self, token: str, *marks: str) -> Path | None:
        well_formed = re.fullmatch(r"[0-9a-f]{32}", token)
        return next(iter(self._files(*marks, token=token)), None) if well_formed else None

    def room_mb(self, maker: Browser) -> float:
        return self.cap_mb if maker.is_owner else self.cap_mb * self.visitor_percent / 100

    def used(self, maker: Browser) -> int:
        """In bytes."""
        with _lock:
            return _size(self._files(*_marks(maker)))

    def _check_room(self, size: int, maker: Browser) -> None:
        visitors = _size(self._files()) - _size(self._files(_OWNER))
        if self.used(maker) + size > self.room_mb(maker) * MEGABYTE:
            room = f"the {self.room_mb(maker):,g} MB that are set aside for you"
        elif not maker.is_owner and visitors + size > self.cap_mb * MEGABYTE:
            room = f"the {self.cap_mb:,g} MB that all visitors share"
        else:
            return
        raise FullError(
            f"The store of links is full: this study does not fit in {room}. Delete one of your "
            "links, leave out the data, or send the study file."
        )

    def add(self, study: "Study", maker: Browser) -> str:
        """Keep a study, and return its token. A full store refuses it and drops nothing."""
        from assess_core.output.writers.html import html_bytes
        from assess_core.output.writers.report import Report
        from assess_core.storage.studies.file import study_bytes

        study, token = replace(study, title=study.heading), secrets.token_hex(16)
        if study.hides_key:
            content, suffix = gzip.compress(html_bytes(Report.of(study))), _REPORT
        else:
            content, suffix = study_bytes(study), ".assess"
        with _lock:
            self._check_room(len(content), maker)
            try:
                file = self._closed_folder() / f"{token}.{_marks(maker)[0]}{suffix}"
                write_file(file, content, private=True)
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

    def report(self, token: str) -> Path | None:
        """The gzip file, if the link leads to a report."""
        file = self._find(token)
        return file if file and file.name.endswith(_REPORT) else None

    def open(self, token: str) -> "Study":
        from assess_core.storage.studies.file import read_study

        return read_study(self.check(token), "the shared study")

    def delete(self, token: str, maker: Browser) -> None:
        with _lock:
            if (file := self._find(token, *_marks(maker))) is None:
                raise AssessError("Only its maker can delete a link, or it is gone already.")
            try:
                file.unlink()
            except OSError:
                raise AssessError(
                    "The link was not deleted and still works, as the store of links is read-only. "
                    "Whoever runs Assess can make the store writable, and then you can try again."
                ) from None

    def links_of(self, maker: Browser) -> list[Link]:
        """The newest first."""
        from assess_core.storage.studies.file import read_label

        def link(file: Path) -> Link:
            try:
                is_report = file.name.endswith(_REPORT)
                title, has_data = (_title(file), False) if is_report else read_label(file)
            except (AssessError, OSError, EOFError):  # listed, so that it can be deleted
                title, has_data = "A damaged study", False
            about = file.stat()
            made = datetime.fromtimestamp(about.st_mtime).astimezone()
            return Link(file.name.partition(".")[0], title, has_data, made, about.st_size)

        with _lock:
            links = list(map(link, self._files(*_marks(maker))))
        return sorted(links, key=lambda each: each.made, reverse=True)
