"""Who the stores keep things for, and the host's limits on them. Light to import."""

import hashlib
import os
from dataclasses import dataclass
from typing import Any

from assess_core.data.parameters import Parameter
from assess_core.errors import AssessError

CLASS_CODE = "ASSESS_CLASS_CODE"  # set in a classroom, and nowhere else
WORK_MB = Parameter("work_mb", "ASSESS_WORK_MB", "", 2000, 0, 1e7, False)
LINKS_MB = Parameter("links_mb", "ASSESS_STORE_MB", "", 500, 0, 1e7, False)
DAYS = Parameter("days", "ASSESS_WORK_DAYS", "", 30, 1, 36_500)
VISITOR_PERCENT = Parameter("visitor_percent", "ASSESS_VISITOR_PERCENT", "", 10, 0.01, 100, False)


def setting(parameter: Parameter) -> Any:
    return parameter.parse(os.environ.get(parameter.label) or parameter.default)


def in_classroom() -> bool:
    return bool(os.environ.get(CLASS_CODE))


class FullError(AssessError):
    """There is no room. Nothing was deleted to make some."""


@dataclass(frozen=True)
class Browser:
    """Known by the secret in its cookie. The owner's browsers have shown the owner's key."""

    token: str
    is_owner: bool = False

    @property
    def mark(self) -> str:
        """What is written down in place of the secret."""
        return hashlib.sha256(self.token.encode()).hexdigest()
