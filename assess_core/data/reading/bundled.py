"""The data sets that come with Assess."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from assess_core.errors import AssessError
from assess_core.paths import APP_FOLDER

if TYPE_CHECKING:
    from assess_core.data.table import Table


@dataclass(frozen=True)
class BundledSet:
    """A data set in the `datasets` folder. One to learn from has its class in the last column."""

    key: str
    title: str
    description: str
    source: str
    licence: str
    credit: str


def _from_uci(key: str, title: str, description: str, *, listed_as: str, credit: str) -> BundledSet:
    source = f"UCI Machine Learning Repository, “{listed_as}”"
    return BundledSet(key, title, description, source, "CC BY 4.0", credit)


BUNDLED: dict[str, BundledSet] = {
    entry.key: entry
    for entry in (
        _from_uci(
            "ionosphere",
            "Ionosphere",
            "351 radar echoes, each good (g) or bad (b), with 34 measurements.",
            listed_as="Ionosphere",
            credit="V. Sigillito, S. Wing, L. Hutton and K. Baker, Johns Hopkins University",
        ),
        _from_uci(
            "iris",
            "Iris",
            "150 flowers of three species, with four measurements.",
            listed_as="Iris",
            credit="R. A. Fisher",
        ),
        _from_uci(
            "soil",
            "Damp soil",
            "2,000 patches of a satellite image, unbalanced: about one in ten shows damp soil.",
            listed_as="Statlog (Landsat Satellite)",
            credit="Ashwin Srinivasan, University of Strathclyde",
        ),
        _from_uci(
            "vote",
            "Congressional votes",
            "435 members of the US Congress and their party, with 16 yes-or-no votes and gaps.",
            listed_as="Congressional Voting Records",
            credit="Jeff Schlimmer, from the Congressional Quarterly Almanac of 1984",
        ),
        _from_uci(
            "credit",
            "German credit",
            "1,000 borrowers, each a good or a bad risk, with both numbers and categories.",
            listed_as="Statlog (German Credit Data)",
            credit="Hans Hofmann, University of Hamburg",
        ),
        _from_uci(
            "vehicle",
            "Vehicle silhouettes",
            "846 outlines of four kinds of vehicle, with 18 measurements of their shape.",
            listed_as="Statlog (Vehicle Silhouettes)",
            credit="Pete Mowforth and Barry Shepherd, Turing Institute, Glasgow",
        ),
    )
}
EXAMPLE_MARKS = BundledSet(
    "prompts",
    "Three prompts",
    "Marks of three prompts on 180 questions about 30 passages, with two tries and a cost for "
    "each. It is invented and model-labelled: no prompt was run, and no person marked an answer.",
    "invented for Assess, and model-labelled",
    "MIT licence",
    "the Assess project",
)
EVERY_BUNDLED = {**BUNDLED, EXAMPLE_MARKS.key: EXAMPLE_MARKS}


def load_bundled(key: str) -> "Table":
    """Read a bundled data set. Its table is named by its title."""
    from assess_core.data.reading.files import read_table  # listing the sets needs no pandas

    entry = EVERY_BUNDLED.get(key.strip().lower())
    if entry is None:
        raise AssessError(f"No bundled data set is called “{key}”. Choose {', '.join(BUNDLED)}.")
    return read_table(APP_FOLDER / "datasets" / f"{entry.key}.csv", name=entry.title)
