"""What a model needs of a table, and what it knows of the one that it was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from assess_core.data.profile import TableProfile
from assess_core.data.reading.columns import with_types
from assess_core.data.table import Kind
from assess_core.experiment.plan import Plan
from assess_core.model.population import Population


@dataclass(frozen=True, eq=False)
class InputColumns:
    name: str  # of the training table
    target: str
    classes: tuple[str, ...]
    same_labels: Mapping[str, str]  # other ways to write a class
    group: str | None  # the columns that had these roles
    count: str | None
    kinds: Mapping[str, Kind]  # of all the experiment's inputs
    profile: TableProfile  # with the columns that this model reads
    population: Population
    files: tuple[str, ...] = ()  # that the model came from, which must not be overwritten

    @classmethod
    def of(cls, plan: Plan, learner: str) -> "InputColumns":
        data, table = plan.dataset, plan.source.table
        needed = list(plan.columns_of(plan.learner(learner)))
        retyped = (n for n in needed if n in data.roles.types or data.kinds[n] != table.kinds[n])
        table = with_types(table, {name: data.kinds[name] for name in retyped})
        profile = TableProfile.of(table, data.features[needed].iloc[: data.test_start])
        return cls(
            data.name,
            data.target,
            data.classes,
            {**table.value_labels.get(data.target, {}), **data.roles.same_labels},
            data.roles.group or None,
            data.roles.count or None,
            data.kinds,
            replace(profile, columns={n: each.coarse() for n, each in profile.columns.items()}),
            Population.of(data, needed),
            plan.files,
        )
