"""Where a result came from: the call that made it, with every setting."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PlainSerializer, PlainValidator, Tag

from assess_core.data.marks.roles import MarkLayout, MarkRoles
from assess_core.data.roles import PredictionRoles, Reading, Roles, ScoreRoles
from assess_core.experiment.schemes import Scheme, make_scheme
from assess_core.experiment.sources import StrictModel, TableOrigin
from assess_core.experiment.tuning import Tuning


class Recipe(StrictModel):
    """As it stands, that of a result which was put together by hand."""

    @property
    def parts(self) -> tuple["Recipe", ...]:
        """The single runs that the result is made of."""
        return (self,)

    @property
    def trained(self) -> bool:
        """Whether Assess trained the models, and did not just read what they said."""
        return False

    @property
    def has_rows(self) -> bool:
        """Whether the rows are real ones, and not made up to match typed counts."""
        return True

    @property
    def has_test_file(self) -> bool:
        """Whether the models were trained on one table and validated on another."""
        return False

    @property
    def has_key(self) -> bool:
        """Whether the truth came from an answer key, which the models' makers must not see."""
        return False

    @property
    def group(self) -> str | None:
        """The column that says which rows are related."""
        return None

    @property
    def readings(self) -> list[Reading]:
        """How each table of finished predictions was read."""
        return [p.reading for p in self.parts if isinstance(p, FromPredictions) and p.reading]

    def without_cells(self) -> Self:
        """Without the settings that quote cells of the data."""
        return self


def _scheme(settings: Any) -> Scheme:
    if isinstance(settings, Scheme):
        return settings
    if not isinstance(settings, dict) or not isinstance(settings.get("key"), str):
        raise ValueError("the scheme has no name")
    return make_scheme(**settings)


class Evaluate(Recipe):
    function: Literal["evaluate"] = "evaluate"
    data: TableOrigin = TableOrigin()
    test_data: TableOrigin | None = None
    roles: Roles
    learners: list[tuple[str, str | None]]  # each one's name, and its text unless it is the user's
    scheme: Annotated[Scheme, PlainValidator(_scheme), PlainSerializer(Scheme.to_dict)]
    seed: int
    tuning: Tuning
    size_curves: bool
    importance: bool = False

    @property
    def trained(self) -> bool:
        return True

    @property
    def has_test_file(self) -> bool:
        return self.test_data is not None

    @property
    def group(self) -> str | None:
        return self.roles.group


class FromPredictions(Recipe):
    function: Literal["from_predictions"] = "from_predictions"
    data: TableOrigin
    roles: PredictionRoles
    reading: Reading | None = None
    answers_withheld: bool = False  # `roles.answers` was left out with the data
    files: tuple[tuple[str, TableOrigin], ...] = ()  # each model's own, if they came apart
    keyed: bool = False  # whether `data` is their answer key

    @property
    def has_key(self) -> bool:
        return self.keyed

    @property
    def group(self) -> str | None:
        return self.roles.group

    def without_cells(self) -> Self:
        if not self.roles.answers:
            return self
        roles = replace(self.roles, answers={})
        return self.model_copy(update={"roles": roles, "answers_withheld": True})


class FromMarks(Recipe):
    function: Literal["from_marks"] = "from_marks"
    data: TableOrigin = TableOrigin()
    files: tuple[tuple[str, TableOrigin], ...] = ()  # each model's own, if they came apart
    roles: MarkRoles
    layout: MarkLayout

    @property
    def group(self) -> str | None:
        return self.roles.group


class FromCounts(Recipe):
    function: Literal["from_counts"] = "from_counts"
    counts: list[tuple[str, list[int]]]

    @property
    def has_rows(self) -> bool:
        return False


class FromScores(Recipe):
    function: Literal["from_scores"] = "from_scores"
    data: TableOrigin
    roles: ScoreRoles


class CompareSamples(Recipe):
    function: Literal["compare_samples"] = "compare_samples"
    samples: tuple["AnyRecipe", "AnyRecipe"]

    @property
    def parts(self) -> tuple[Recipe, ...]:
        return self.samples

    @property
    def trained(self) -> bool:
        return self.samples[0].trained

    def without_cells(self) -> Self:
        return self.model_copy(update={"samples": tuple(s.without_cells() for s in self.samples)})


class EvaluateMany(Recipe):
    function: Literal["evaluate_many"] = "evaluate_many"
    datasets: list[tuple[str, Evaluate]] = Field(min_length=1)

    @property
    def parts(self) -> tuple[Recipe, ...]:
        return tuple(each for _, each in self.datasets)


def _function(recipe: Any) -> str:
    keys = recipe if isinstance(recipe, dict) else getattr(recipe, "__dict__", {})
    return str(keys.get("function", "by hand"))


AnyRecipe = Annotated[
    Annotated[Evaluate, Tag("evaluate")]
    | Annotated[FromPredictions, Tag("from_predictions")]
    | Annotated[FromMarks, Tag("from_marks")]
    | Annotated[FromCounts, Tag("from_counts")]
    | Annotated[FromScores, Tag("from_scores")]
    | Annotated[CompareSamples, Tag("compare_samples")]
    | Annotated[EvaluateMany, Tag("evaluate_many")]
    | Annotated[Recipe, Tag("by hand")],
    Discriminator(_function),
]
CompareSamples.model_rebuild()
