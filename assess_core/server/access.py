"""The owner's key and the class code, and the cookies that stand for them."""

import hmac
import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from itsdangerous import BadData, TimestampSigner

from assess_core.errors import AssessError
from assess_core.output.files import write_file
from assess_core.paths import user_folder
from assess_core.storage.settings import CLASS_CODE, Browser

VISIT_COOKIE = "assess_visit"
OWNER_COOKIE = "assess_key"
CLASS_COOKIE = "assess_class"
_SECRET = re.compile(r"[\w-]{43}", re.ASCII)
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # no I, L, O, 0 or 1, which look alike
_CODE_LENGTH = 6
_TICKET_SECONDS = 300


def _new_secret() -> str:
    return secrets.token_urlsafe(32)


@cache
def _key_in(file: Path) -> str:
    """Where the file cannot be written, the key lasts as long as the process."""
    with suppress(OSError, ValueError):
        if _SECRET.fullmatch(key := file.read_text(encoding="ascii")):
            return key
    key = _new_secret()
    with suppress(OSError, AssessError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(file, key.encode(), private=True)
    return key


def owner_key() -> str:
    """It stays in the account's own folder, since the store may be one that others can read."""
    return _key_in(user_folder() / "key")


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _derived(purpose: str) -> bytes:
    return hmac.digest(owner_key().encode(), purpose.encode(), "sha256")


def usual_class_code() -> str:
    """The same at every start, so that a restart locks no student out."""
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in _derived("code")[:_CODE_LENGTH])


def plain_code(typed: str) -> str:
    """Letter case, spaces and dashes make no difference."""
    return re.sub(r"[\s-]", "", typed).upper()


def new_ticket() -> str:
    """A key that works once. Other accounts can read the command line that starts a browser."""
    return TimestampSigner(owner_key()).sign(secrets.token_urlsafe(9)).decode()


def ticket_number(ticket: str) -> bytes | None:
    """None if it is forged or too old."""
    try:
        return TimestampSigner(owner_key()).unsign(ticket, max_age=_TICKET_SECONDS)
    except BadData:
        return None


def visit_token(cookies: Mapping[str, str]) -> str:
    """The one that the browser has, or else a new one."""
    sent = str(cookies.get(VISIT_COOKIE))
    return sent if _SECRET.fullmatch(sent) else _new_secret()


@dataclass(frozen=True)
class Access:
    """What a browser must show. Without a class code, anyone who reaches the port may visit."""

    key: str
    class_code: str = ""

    @classmethod
    def from_settings(cls) -> "Access":
        return cls(owner_key(), plain_code(os.environ.get(CLASS_CODE, "")))

    @property
    def class_pass(self) -> str:
        """The cookie of a browser that gave the code. The code itself could be guessed in one."""
        return hmac.digest(self.key.encode(), f"pass {self.class_code}".encode(), "sha256").hex()

    def is_key(self, given: str) -> bool:
        return _same(given, self.key)

    def is_class_code(self, typed: str) -> bool:
        return _same(plain_code(typed), self.class_code)

    def browser(self, cookies: Mapping[str, str]) -> Browser:
        return Browser(visit_token(cookies), self.is_key(str(cookies.get(OWNER_COOKIE))))

    def admits(self, cookies: Mapping[str, str]) -> bool:
        """Whether it may upload and run. A link to a result needs only its own token."""
        return (
            not self.class_code
            or self.browser(cookies).is_owner
            or _same(str(cookies.get(CLASS_COOKIE)), self.class_pass)
        )
