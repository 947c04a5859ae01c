"""Results from marks, and from files that come together, one for each model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from assess_core.data import several
from assess_core.data.checks import in_force
from assess_core.data.marks.checks import word_scale
from assess_core.data.marks.files import stacked_files
from assess_core.data.marks.reading import read_marks_table
from assess_core.data.marks.roles import MOST_MODELS, MarkRoles
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import quote
from assess_core.data.predictions.hand_in import key_among, make_hand_in
from assess_core.data.roles import PredictionRoles, Predictions
from assess_core.errors import AssessError, Notice
from assess_core.experiment import recipes
from assess_core.experiment.evaluation import Evaluation, MarkSheet
from assess_core.experiment.imported import evaluation_of_predictions
from assess_core.experiment.sources import Data, Source, TableOrigin, as_source, require_file


@dataclass(frozen=True, eq=False)
class Batch:
    """The files that could be read, by the name of each one's model."""

    sources: Mapping[str, Source]
    notices: tuple[Notice, ...] = ()  # of the others

    @classmethod
    def of(cls, files: Sequence[tuple[str, str, Callable[[], Source]]]) -> "Batch":
        """Given each one's model, its file's name, and how to read it."""
        if len(files) > MOST_MODELS + 1:
            raise AssessError(f"Give at most {MOST_MODELS} models' files, not {len(files):,}.")
        sources, notices, errors = {}, [], []
        for name, file, read in files:
            try:
                source = read()
            except AssessError as error:
                notices.append(several.left_out(file, error))
                errors.append(error.after(f"{file}: "))
            else:
                sources[name] = replace(source, table=replace(source.table, name=file))
        if not sources:
            raise errors[0] if errors else AssessError("Give at least one file.")
        return cls(sources, tuple(notices))

    @property
    def tables(self) -> several.Tables:
        return {name: source.table for name, source in self.sources.items()}

    @property
    def origins(self) -> tuple[tuple[str, TableOrigin], ...]:
        return tuple((name, source.origin) for name, source in self.sources.items())

    def without(self, key: Source) -> "Batch":
        """A pattern such as *.csv takes in the answer key too."""

        def is_key(source: Source) -> bool:
            own, given = source.origin.file, key.origin.file
            return source is key or bool(
                own
                and given
                and Path(own).resolve() == Path(given).resolve()
                and source.table.fingerprint == key.table.fingerprint
            )

        return replace(self, sources={n: s for n, s in self.sources.items() if not is_key(s)})


Several: TypeAlias = Batch | Mapping[str, Data] | Sequence[Data]


def _file_of(data: Data, place: int) -> str:
    if isinstance(data, Source):
        return data.origin.file or data.origin.bundled or f"Table {place}"
    return str(data) if isinstance(data, str | Path) else f"Table {place}"


def as_batch(data: Several, options: ReadOptions | None = None) -> Batch:
    """A path that leads nowhere is a slip of the user's, and no broken file."""
    if isinstance(data, Batch):
        return data
    given = list(data.values() if isinstance(data, Mapping) else data)
    if not isinstance(data, Mapping):  # the same path twice is one file
        given = list(
            {each if isinstance(each, str | Path) else id(each): each for each in given}.values()
        )
    for each in (each for each in given if isinstance(each, str | Path)):
        require_file(each)
    paths = [_file_of(each, place) for place, each in enumerate(given, 1)]
    names = list(map(str, data)) if isinstance(data, Mapping) else several.model_names(paths)
    files = [Path(path).name for path in paths]
    files = files if len(set(files)) == len(files) and files[0:1] != ["Table 1"] else names
    reads = [partial(as_source, each, options) for each in given]
    return Batch.of(list(zip(names, files, reads, strict=True)))


def mark_sheet(data: Source | Batch, roles: MarkRoles, by: Iterable[str] = ()) -> MarkSheet:
    """The columns that subgroups will be asked `by` are no model's."""
    tables = [data.table] if isinstance(data, Source) else data.tables.values()
    roles = in_force(roles, notices := list(word_scale(tables, roles)))
    if isinstance(data, Source):
        made, layout, roles = read_marks_table(data.table, roles, aside=list(by))
        recipe = recipes.FromMarks(data=data.origin, roles=roles, layout=layout)
    else:
        table, own, files = stacked_files(data.tables, roles)
        made, layout, own = read_marks_table(table, own, files=files, aside=list(by))
        roles = replace(own, models=roles.models, lower=roles.lower, item_keys=roles.item_keys)
        recipe = recipes.FromMarks(files=data.origins, roles=roles, layout=layout)
        notices += data.notices
    return MarkSheet(**vars(replace(made, notices=(*notices, *made.notices))), recipe=recipe)


def hand_in(
    batch: Batch, key: Source | None, roles: PredictionRoles, *, guess: bool = True
) -> tuple[Predictions, Evaluation]:
    """With `guess`, one of the files may be taken for the answer key."""
    notices = list(batch.notices)
    if key is None and guess and (name := key_among(batch.tables)):
        key = batch.sources[name]
        text = f"{quote(key.table.name)} was taken for the answer key."
        notices.append(Notice(text, "left_out", setting="truth"))
    batch = batch.without(key) if key else batch
    several.check_any_left(batch.tables, notices)
    made = make_hand_in(batch.tables, key.table if key else None, roles)
    made = replace(made, notices=(*notices, *made.notices))
    origin = key.origin if key else TableOrigin()
    return made, evaluation_of_predictions(made, origin, files=batch.origins, keyed=key is not None)
