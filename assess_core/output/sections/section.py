"""What a section declares, and the view from which its blocks are made."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, Literal, TypeAlias

from assess_core.findings.findings import Findings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.sections.blocks import Block
from assess_core.output.study.study import Study
from assess_core.output.tables.table import ResultTable


class Medium(Flag):
    PAGE = auto()  # of the dashboard, which is also what a link opens
    REPORT = auto()
    COMMAND = auto()
    DOWNLOADS = auto()  # single charts and exported tables


PAGE, REPORT, COMMAND, DOWNLOADS = Medium
EVERYWHERE = PAGE | REPORT | COMMAND | DOWNLOADS
# Where a section of the report stands in Word. The paper has the brief's sections too.
Place = Literal["brief", "methods", "results", "references", "supplement", "nowhere"]


@dataclass(frozen=True)
class View:
    """A study as one reader sees it. To leave out the data, pass a study without them."""

    study: Study
    medium: Medium
    chosen: Mapping[str, Any] = field(default_factory=dict)  # the learner, the pair and so on

    @property
    def found(self) -> Any:
        """The study's findings, of the kind that the section is for."""
        return self.study.findings

    @property
    def learner(self) -> str:
        return self.chosen["learner"]

    @property
    def pair(self) -> Verdict:
        return self.found.verdicts[self.chosen["pair"]]

    @property
    def brief(self) -> bool:
        """Whether the command prints only the answer and what its flags asked for."""
        return self.chosen.get("brief", False)

    @property
    def counted(self) -> Study:
        """What totals are taken from. A report without the data has them all the same."""
        return self.chosen.get("counted", self.study)

    @property
    def named(self) -> bool:
        """Whether those totals may name a category."""
        return self.counted is self.study

    def is_of(self, kind: type) -> bool:
        return isinstance(self.found, kind)

    def word_for(self, choice: str) -> str:
        """What the reader calls one of the things under a key of `chosen`."""
        return {"learner": self.study.result.noun}.get(choice, choice)

    def choosing(self, **choices: Any) -> "View":
        return replace(self, chosen={**self.chosen, **choices})


@dataclass(frozen=True)
class Each:
    """What a section is repeated for. A page shows the chosen one; the rest go through them all."""

    name: str  # its key in `View.chosen`
    options: Callable[[Any], Mapping[Any, str]]  # given the findings, each value with its label
    rank: Callable[[Any, Any], Any] = lambda found, value: 0  # the lowest lead in the report
    most_in_report: int = 6
    heading: str = ""  # above the choice on a page


def place_of(found: Any, learner: str) -> int:
    """0 for the best; a learner without a score comes last."""
    return (*found.ranking, learner).index(learner)


def each_learner(names: Callable[[Findings], Iterable[str]]) -> Each:
    return Each("learner", lambda found: {name: name for name in names(found)}, place_of)


@dataclass(frozen=True)
class Exported:
    """Says that a section's table can be exported. Those of a repeated section are stacked."""

    key: str  # as `--only-table` takes it
    title: str
    size: Callable[[View], tuple[int, int]] = lambda view: (0, 0)  # roughly, if it can be huge
    lists_data: bool = False  # it holds cells of the user's table, so it goes out only on request
    # Given a view without the data: whether the rest of such a table goes out unasked.
    without_cells: Callable[[View], object] | None = None


Blocks: TypeAlias = Callable[[Any, View], Iterable[Block]]  # given the findings and the view


@dataclass(frozen=True)
class Section:
    key: str
    chapter: str  # of the report
    page: str  # the page's stem, and then "/tab" if it is not on the first tab
    blocks: Blocks = lambda found, view: ()
    heading: str = ""  # our own words only: a page reads it as Markdown
    of: type = Findings  # the kind of result that it is for
    each: Each | None = None
    when: Callable[[View], object] = lambda view: True
    shown: Medium = EVERYWHERE
    brief: bool = False  # the command prints it even without `--full`
    folded: bool | Callable[[View], bool] = False  # on a page, behind its heading
    half_width: bool | Callable[[View], bool] = False  # on a page, beside the next such section
    export: Exported | None = None
    paper: Place = "supplement"

    def suits(self, view: View) -> bool:
        return view.medium in self.shown and view.is_of(self.of) and (self.brief or not view.brief)

    def blocks_for(self, view: View) -> Iterable[Block]:
        return self.blocks(view.found, view)


@dataclass(frozen=True)
class Passage:
    """A section's blocks, made without a study."""

    section: Section
    blocks: list[Block]
    subject: str = ""

    def titled(self, title: str) -> str:
        return title


@dataclass
class Topic:
    """The sections of one chapter of the report, in the order that they are written."""

    title: str
    page: str = ""  # of the sections that name no other, as is the next
    paper: Place = "supplement"
    sections: list[Section] = field(default_factory=list)

    def add(self, key: str, **declared: Any) -> None:
        declared = {"page": self.page, "paper": self.paper, **declared}
        self.sections.append(Section(key, self.title, **declared))

    def section(self, heading: str = "", **declared: Any) -> Callable[[Blocks], Blocks]:
        """Declare a function that yields blocks as a section. Its name is the section's key."""

        def declare(blocks: Blocks) -> Blocks:
            self.add(blocks.__name__, blocks=blocks, heading=heading, **declared)
            return blocks

        return declare

    def add_table(
        self, export: Exported, table: Callable[[View], ResultTable], **declared: Any
    ) -> None:
        """A table that is exported, and on no page."""
        key = f"{export.key}_table_of_{declared.get('of', Findings).__name__}"
        self.add(
            key, blocks=lambda _, view: [table(view)], shown=DOWNLOADS, export=export, **declared
        )
