"""Keeping the arrays of a frozen dataclass from being changed."""

from dataclasses import fields

import numpy as np


class ReadOnly:
    def __post_init__(self) -> None:
        for entry in fields(self):  # type: ignore[arg-type]
            if isinstance(value := getattr(self, entry.name), np.ndarray):
                view = value.view()
                view.flags.writeable = False
                object.__setattr__(self, entry.name, view)
