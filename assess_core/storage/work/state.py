"""The state of a piece of kept work. docs/work-format.md describes it.

These names are what is stored. To change one, raise the version and add a step to
`migrations`. A key that is absent is a choice that the user has not made.

The roles bring in pandas, so the shell imports this module only for a visit that has work.
"""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, create_model

from assess_core.data.marks.roles import MarkRoles
from assess_core.data.roles import PredictionRoles, Roles, ScoreRoles
from assess_core.options import options_of

VERSION = 2

# Under the names that the Python API has for them, as in a study's question and recipe.
Keywords = dict[str, JsonValue]
# Equal to that of the settings for as long as they would give the same result.
Signature = tuple[tuple[str, str], ...] | tuple[str, str] | str | None
Slot = Literal[
    "data", "test", "many", "scores", "first_sample", "second_sample", "new_rows", "model"
]


class WorkRecord(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")


class Decision(WorkRecord):
    """An answer to a question of the checks, or a decision of theirs that was undone."""

    words: str
    before: Keywords  # the choices that it replaced


_STORED_AS: dict[Any, Any] = {tuple: list[str], Mapping: dict[str, str]}
RoleChoices: Any = create_model(
    "RoleChoices",
    __base__=WorkRecord,
    **{  # type: ignore[call-overload]
        name: (_STORED_AS.get(option.type, option.type) | None, None)
        for kind in (Roles, PredictionRoles, MarkRoles, ScoreRoles)
        for name, option in options_of(kind).items()
    },
)


class TableChoices(RoleChoices):
    """What the user chose about one table: any of the roles, and these."""

    reading: Keywords | None = None
    holds: Literal["examples", "predictions", "marks"] | None = None
    chosen: list[Decision] | None = None
    # Examples to learn from
    helps: list[str] | None = None
    scheme: str | None = None
    sizes: dict[str, Keywords] | None = None  # of each scheme
    test_file: list["File"] | None = None
    learner: str | None = None  # for one of two samples
    # Predictions
    truth: str | None = None
    model_parts: list[Keywords] | None = None
    model: str | None = None  # for one of two samples
    lower_means: str | None = None
    answer_key: str | None = None  # which of several files
    # A saved model
    view: "KeptView | None" = None
    chosen_at: int | None = None  # Predict uses it for as long as the work has had so many results


class EarlierFile(WorkRecord):
    """A file that was replaced or removed. Its choices wait for another like it."""

    name: str
    columns: tuple[str, ...]
    choices: TableChoices


class File(WorkRecord):
    part: str  # that holds its bytes
    name: str
    choices: TableChoices
    columns: tuple[str, ...]
    known_columns: list[str]  # also those of the file whose choices it took over
    reading_in_view: list[str]  # the reading settings that it has needed
    inherited: str  # what it took over, in words
    earlier: list[EarlierFile]  # whose choices it may still take over


class DataChoice(WorkRecord):
    origin: Literal["upload", "bundled"] | None = None
    bundled: str | None = None


class Experiment(WorkRecord):
    learners: list[Keywords] | None = None  # each one's `kind`, and its parameters as typed
    seed: int | None = None
    size_curves: bool | None = None
    importance: bool | None = None


class KeptProposal(WorkRecord):
    """The learners that Assess last proposed, which tells them from the user's own."""

    learners: list[str | None] | None = None
    own_table: bool | None = None


class ManyDataSets(WorkRecord):
    mode: Literal["run", "table"] | None = None
    learners: list[Keywords] | None = None
    bundled: list[str] | None = None


class TwoSamples(WorkRecord):
    mode: Literal["counts", "files"] | None = None
    four_cells: bool | None = None
    first: Keywords | None = None  # its name and its counts
    second: Keywords | None = None


class Setup(WorkRecord):
    """The choices that belong to no upload and no result."""

    data: DataChoice | None = None
    bundled: dict[str, TableChoices] | None = None
    together: TableChoices | None = None  # about several files that were dropped together
    experiment: Experiment | None = None
    proposed: KeptProposal | None = None
    tuning: Keywords | None = None
    many: ManyDataSets | None = None
    samples: TwoSamples | None = None


class KeptView(WorkRecord):
    """Which part of a result is being looked at."""

    learner: str | None = None
    pair: int | None = None
    data_set: str | None = None
    final_learner: str | None = None  # the model in use, if the user chose it
    only_flagged: bool | None = None
    reasons: int | None = None
    month_by: str | None = None
    looks: dict[str, str] | None = None  # by page, a metric that is not the question's
    split: str | None = None  # of Table 1
    equation: str | None = None  # the learner whose is shown
    shares: str | None = None
    true: str | None = None
    predicted: str | None = None
    curves: list[str] | None = None
    band_of: str | None = None
    misses: bool | None = None
    projector: bool | None = None
    closer_look: str | None = None
    decision: str | None = None
    rules: list[str] | None = None  # for cut-offs, each kind with the number that it last had


class Sharing(WorkRecord):
    title: str | None = None
    notes: str | None = None
    # Whether each thing that goes out holds the data, and the unused columns that it holds too
    report_kind: str | None = None
    report_data: bool | None = None
    paper_data: bool | None = None
    file_data: bool | None = None
    link_data: bool | None = None
    table_data: bool | None = None
    report_columns: list[str] | None = None
    paper_columns: list[str] | None = None
    file_columns: list[str] | None = None
    link_columns: list[str] | None = None
    table_columns: list[str] | None = None
    link_scores: bool | None = None
    # What is taken for a paper
    panel: str | None = None
    table: str | None = None
    data_set: int | None = None
    chart: str | None = None
    image_format: str | None = None


class ResultChoices(WorkRecord):
    question: Keywords | None = None
    exceptions: dict[str, Keywords] | None = None  # to the question, by data set
    view: KeptView | None = None
    share: Sharing | None = None


class Result(WorkRecord):
    part: str  # that holds its study file
    number: int
    label: str
    made: float
    signature: Signature
    choices: ResultChoices


class WorkState(WorkRecord):
    version: Literal[2]
    setup: Setup
    files: dict[Slot, list[File]]
    earlier: dict[Slot, list[EarlierFile]]
    results: list[Result]  # the newest first
    current: int | None  # the number of the result on screen
    runs: int  # how many results it has ever had
    interrupted: tuple[str, Signature] | None  # the page that an unfinished run was started from
