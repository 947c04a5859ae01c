"""A result's recipe, checked and typed. It may have come from a file that anyone can edit."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, TypeAdapter

from assess_core.data.options import ReadOptions
from assess_core.data.roles import ModelColumns, Reading, Roles
from assess_core.experiment.schemes import Scheme, make_scheme
from assess_core.experiment.tuning import Tuning


class StrictModel(BaseModel):
    """A key that is not understood is refused: ignoring it could change the answer."""

    model_config = ConfigDict(extra="forbid", frozen=True, from_attributes=True)


class Origin(StrictModel):
    """A DataFrame, unless one of the first two is given."""

    bundled: str | None = None
    file: str | None = None
    frame: str | None = None
    options: ReadOptions = ReadOptions()


def _scheme(settings: Any) -> Scheme:
    if not isinstance(settings, dict) or not isinstance(settings.get("key"), str):
        raise ValueError("the scheme has no name")
    return make_scheme(**settings)


class Evaluate(StrictModel):
    function: Literal["evaluate"]
    data: Origin = Origin()
    test_data: Origin | None = None
    roles: Roles
    learners: list[tuple[str, str | None]]
    scheme: Annotated[Scheme, PlainValidator(_scheme)]
    seed: int
    tuning: Tuning
    size_curves: bool
    importance: bool = False


class FromPredictions(StrictModel):
    function: Literal["from_predictions"]
    data: Origin
    target: str
    models: list[str | ModelColumns] | None
    fold: str | None
    repeat: str | None = None
    row_key: str | None = None
    model_column: str | None = None
    exclude: list[str] = []
    scores: list[str] = []
    lower: list[str] = []
    answers: dict[str, str] | None = {}  # None if they were left out with the data
    no_answer: str | None = "leave-out"  # the only rule there was when this key was absent
    positive: str | None = None
    group: str | None = None
    count: str | None = None
    partition: str | None = None
    order: str | None = None
    include: list[str] = []
    match_by: list[str] = []
    score_classes: dict[str, str] = {}
    gap_labels: list[str] = []
    class_labels: list[str] = []
    label_sets: bool | None = None
    reading: Reading | None = None


class FromCounts(StrictModel):
    function: Literal["from_counts"]
    counts: list[tuple[str, list[int]]]


class FromScores(StrictModel):
    function: Literal["from_scores"]
    data: Origin
    higher_is_better: bool
    learners_in: str | None = None
    rescale: bool | None = None
    exclude: list[str] = []


class CompareSamples(StrictModel):
    function: Literal["compare_samples"]
    samples: tuple["Recipe", "Recipe"]


class EvaluateMany(StrictModel):
    function: Literal["evaluate_many"]
    datasets: list[tuple[str, Evaluate]] = Field(min_length=1)


Recipe = Annotated[
    Evaluate | FromPredictions | FromCounts | FromScores | CompareSamples | EvaluateMany,
    Field(discriminator="function"),
]
_RECIPE: TypeAdapter[Recipe] = TypeAdapter(Recipe)


def read_recipe(recipe: Mapping[str, Any]) -> Recipe | None:
    """None for a result that was put together by hand."""
    return _RECIPE.validate_python(dict(recipe)) if recipe else None


def readings_in(recipe: Mapping[str, Any]) -> list[Reading]:
    """How each table of finished predictions behind a result was read."""
    found = read_recipe(recipe)
    sides = found.samples if isinstance(found, CompareSamples) else [found]
    return [each.reading for each in sides if isinstance(each, FromPredictions) and each.reading]
