"""What a method did. "Show the working" writes these records out, and computes nothing anew."""

from typing import Any


class Calculation:
    """One step: the method's name, with its inputs and intermediate values."""

    def __init__(self, method: str, /, **values: Any) -> None:
        self.method, self.values = method, values


Calculations = tuple[Calculation, ...]
