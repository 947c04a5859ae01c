"""Which of the table's columns go out with a study, and saying so before they do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assess_core.data.phrases import listing, quote
from assess_core.data.reading.columns import lookup
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult, MarkSheet
from assess_core.output.study.study import Study

Keep = bool | str | Sequence[str]  # columns to keep although they are unused; True for all
_MOST_NAMED, _MOST_LISTED = 5, 200  # in the summary, and in the details


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _target(holder: Evaluation | MarkSheet) -> str | None:
    return holder.target if isinstance(holder, Evaluation) else None


def table_columns(study: Study) -> list[str]:
    """All that are at hand, apart from the class."""
    tables = ((each.data, _target(each)) for each in study.holders if each.data is not None)
    return _distinct(name for data, target in tables for name in data.columns if name != target)


def read_by(evaluation: Evaluation, learner: LearnerResult) -> tuple[str, ...]:
    """An older study does not say, so all the inputs count, or the column of the model's name."""
    return learner.columns or evaluation.features or (learner.name,)


def named_columns(keep: Keep, columns: Sequence[str]) -> list[str]:
    """Those that `keep` asks for, as the table spells them."""
    if isinstance(keep, bool):
        return list(columns) if keep else []
    found = {
        name: lookup(str(name), columns) for name in ([keep] if isinstance(keep, str) else keep)
    }
    for name in (name for name in found if not found[name]):
        offer = (
            f"The columns are {listing(_distinct(columns), most=40)}."
            if columns
            else "It has no columns to keep."
        )
        raise AssessError(
            f"There is no column {quote(name)} to keep. {offer}", setting="keep_columns"
        )
    return list(filter(None, found.values()))


def wanted_columns(study: Study, keep: Keep = ()) -> set[str]:
    """Beside the learners' own: those of the question's subgroups, and those to `keep`."""
    targets = [each.target for each in study.evaluations if each.data is not None]
    named = named_columns(keep, _distinct([*table_columns(study), *targets]))
    # A column that made no subgroups, such as an ID, is of no use to the result.
    return {*named, *(study.breakdown.columns if study.breakdown else ())}


def kept_columns(holder: Evaluation | MarkSheet, wanted: set[str]) -> list[str]:
    used = {name for run in holder.evaluations for e in run.learners for name in read_by(run, e)}
    columns = () if holder.data is None else holder.data.columns
    kept = {_target(holder), *used, *wanted}
    return [name for name in columns if name in kept]


def has_values(study: Study) -> bool:
    """Whether there is anything to leave out: the table's columns, or a marker's values."""
    markers = (each.holds_values for run in study.evaluations for each in run.learners)
    return study.has_data or any(markers)


@dataclass(frozen=True)
class Contents:
    """What a study file or a link will hold of the user's table."""

    has_rows: bool  # typed counts and tables of scores have none
    columns: list[str]  # those whose values go out
    left_out: list[str]
    ranked: list[str]  # the markers that go out as ranks
    grouped: bool
    marks: str = ""  # what it lists of each item, if the result is of marks
    key: bool | None = None  # whether it holds the answer key, if there is one

    @classmethod
    def of(cls, study: Study, *, with_data: bool, keep: Keep = ()) -> "Contents":
        runs, wanted = study.evaluations, wanted_columns(study, keep)
        markers = [(run, each) for run in runs for each in run.learners if each.is_marker]
        kept = [n for e in study.holders for n in kept_columns(e, wanted) if n != _target(e)]
        kept += [n for run, each in markers if not each.ranked for n in read_by(run, each)]
        sheet = study.result if isinstance(study.result, MarkSheet) else None
        columns = _distinct(kept if with_data else ())
        return cls(
            has_rows=any(each.recipe.has_rows for each in study.holders),
            columns=columns,
            left_out=[name for name in table_columns(study) if name not in columns],
            ranked=_distinct(each.name for _, each in markers if each.ranked or not with_data),
            grouped=any(run.clusters is not None for run in runs)
            or bool(sheet and sheet.groups is not None),
            marks="" if not sheet else "marks" if sheet.costs is None else "marks and costs",
            key=with_data and study.has_data if study.result.recipe.has_key else None,
        )

    @property
    def of_ranks(self) -> str:
        names = listing(self.ranked, most=_MOST_NAMED)
        return f"Of {names}, only the order goes out (as ranks), not the values." if names else ""

    @property
    def of_columns(self) -> str:
        """What goes out beside the classes and predictions, in a sentence or two."""
        said = ["It holds no value from your table's other columns."]
        if self.columns:
            said = [f"It holds the values of {listing(self.columns, most=_MOST_NAMED)}."]
            if self.left_out:
                said.append(f"Left out, as unused: {listing(self.left_out, most=_MOST_NAMED)}.")
        return " ".join([*said, self.of_ranks]).strip()

    @property
    def summary(self) -> str:
        if not self.has_rows:
            return "It holds the numbers that you gave, and no row of any table."
        if self.key is False:
            return (
                "It leaves out the answer key, but a few who pool their own files could work out "
                "most of it. While the key is in use, send the report or a link."
            )
        listed = f"each item's {self.marks}" if self.marks else "each row's class and predictions"
        key = "It holds the answer key. " if self.key else ""
        return f"{key}It lists {listed}. {self.of_columns}"

    @property
    def details(self) -> list[str]:
        said = ["Your title, notes, question and settings."]
        if not self.has_rows:
            return [*said, "The names and numbers that you gave."]
        names = "models" if self.marks else "classes"
        said.append(f"The names of the file, its columns and its {names}, but no folder.")
        if self.key is False:
            said.append(
                "How often each true class met each set of answers, in no order and with no row "
                "numbers or scores."
            )
        elif self.marks:
            said.append(f"For each item: its row number, and every model's {self.marks}.")
        else:
            said.append("For each row: its number, its true class, and the predictions and scores.")
        if self.grouped:
            said.append("Which rows belong together, as running numbers.")
        if self.columns:
            said.append(f"Every row's value of {listing(self.columns, most=_MOST_LISTED)}.")
        if self.ranked:
            said.append(
                f"Every row's rank, not its value, in {listing(self.ranked, most=_MOST_LISTED)}. "
                "Curves and verdicts are the same. Only the cut-off that you chose keeps its "
                "units, and a reader cannot type another."
            )
        if self.left_out:
            names = listing(self.left_out, most=_MOST_LISTED)
            said.append(f"Left out: the values of {names}. A reader cannot make subgroups by them.")
        return said
