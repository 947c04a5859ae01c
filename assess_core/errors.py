"""The two ways in which Assess tells its user that something is amiss."""

from dataclasses import dataclass


class AssessError(ValueError):
    """Something that the user can mend. The message is plain text and says how.

    Attributes
    ----------
    setting : str or None
        The option that settles the matter, where there is one, such as ``"encoding"``.
        The dashboard shows its control and the command names its flag.
    """

    def __init__(self, message: str, *, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


@dataclass(frozen=True)
class Notice:
    """A caveat in plain text that travels with the results.

    Attributes
    ----------
    text : str
        What was found, what was done about it, and the remedy.
    kind : str
        A stable name for the kind of notice, such as ``"leak"``.
    columns : tuple of str
        The columns that it is about.
    setting : str or None
        The option that applies the remedy to those columns, such as ``"group"``.
    serious : bool
        Whether the scores may mislead until the remedy is applied.
    values : tuple of str
        The cells of the table that the text quotes. They are hidden when the data are left out.
    """

    text: str
    kind: str
    columns: tuple[str, ...] = ()
    setting: str | None = None
    serious: bool = False
    values: tuple[str, ...] = ()
