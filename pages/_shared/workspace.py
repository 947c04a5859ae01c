"""From the settings on the Data and Experiment pages to the core's data set and plan."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache
from typing import Any

from assess_core.data.model import Dataset, Kind, Roles
from assess_core.data.reading.bundled import BUNDLED
from assess_core.data.roles.dataset import make_dataset
from assess_core.data.roles.predictions import looks_like_predictions
from assess_core.errors import AssessError
from assess_core.experiment import schemes
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import (
    DEFAULT_LEARNERS,
    Learner,
    make_learner,
    parse_learner,
)
from assess_core.experiment.plan import Plan, make_plan, structure_of
from assess_core.experiment.schemes import SCHEMES, Scheme
from assess_core.experiment.sources import Source, bundled_source
from assess_core.experiment.tuning import Tuning
from pages._shared import choices, files, reading
from pages._shared.visit import Visit

Settings = dict[str, Any]
_SCHEME_ROLES = {scheme.role for scheme in SCHEMES.values()}


bundled = cache(bundled_source)


def table_settings(visit: Visit) -> Settings:
    """Each table keeps its own class column, roles, scheme and test file."""
    choice, uploads = visit.part("data"), visit.uploads.get("data")
    if choice.get("origin") == "bundled":
        return visit.part(f"bundled {choice.get('bundled', next(iter(BUNDLED)))}")
    return uploads[0].settings if uploads else {}


def source(visit: Visit) -> Source:
    choice, uploads = visit.part("data"), visit.uploads.get("data")
    if choice.get("origin") == "bundled":
        return bundled(choice.get("bundled", next(iter(BUNDLED))))
    if not uploads:
        raise AssessError("There is no data yet.")
    return files.read(uploads[0])


def holds_predictions(visit: Visit) -> bool:
    """As the user says, or else as the table suggests."""
    if holds := table_settings(visit).get("holds"):
        return holds == "predictions"
    try:
        table = source(visit).table
        return visit.cache.get("holds", table, lambda: looks_like_predictions(table))
    except AssessError:
        return False


def roles(settings: Settings, kinds: Mapping[str, Kind], scheme: str | None = None) -> Roles:
    """The roles that the controls show. A choice that no control offers any more has no effect."""
    target = settings.get("target") if settings.get("target") in kinds else None
    others = [name for name in kinds if name != target]
    worded = [name for name in others if kinds[name] != "number"]
    given: Settings = {"target": target}
    for name in (entry.name for entry in fields(Roles) if entry.name != "target"):
        value, offered = settings.get(name), worded if name in ("text", "dates") else others
        if name in _SCHEME_ROLES and name != (scheme and SCHEMES[scheme].role):
            continue
        if isinstance(value, dict):
            given[name] = {column: kind for column, kind in value.items() if column in kinds}
        elif isinstance(value, list):
            given[name] = tuple(column for column in value if column in offered)
        elif value in offered:
            given[name] = value
    return Roles(**given)


def _test_source(visit: Visit, scheme: str | None) -> Source | None:
    uploads = table_settings(visit).get(choices.TEST_FILE)
    return (
        files.read(uploads[0]) if scheme and SCHEMES[scheme].needs_test_file and uploads else None
    )


def dataset(visit: Visit, scheme: str | None = None) -> Dataset:
    """With a scheme, also its test file, or its column of times or samples."""
    table, test = source(visit).table, _test_source(visit, scheme)
    wanted = roles(table_settings(visit), table.kinds, scheme)
    slot = "dataset", bool(test or wanted.order or wanted.sample)
    return visit.cache.get(
        slot,
        (table, repr(wanted), test),
        lambda: make_dataset(table, wanted, test=test.table if test else None),
    )


def predictions(visit: Visit) -> Evaluation:
    return reading.evaluation(visit, source(visit), table_settings(visit))


def learner_row(spec: str) -> Settings:
    """A learner as the Experiment page holds it: its kind, and the text in each box."""
    learner = parse_learner(spec)
    assert learner.kind is not None
    boxes = {key: learner.kind.by_key[key].spell_list(each) for key, each in learner.values.items()}
    return {"kind": learner.kind.key, **boxes}


def learner_rows(visit: Visit) -> list[Settings]:
    settings = visit.part("experiment")
    if "learners" not in settings:
        settings["learners"] = list(map(learner_row, DEFAULT_LEARNERS))
    return settings["learners"]


def learner_of(row: Settings) -> Learner:
    kind = LEARNERS[row["kind"]]
    return make_learner(kind, {key: row.get(key, "") for key in kind.by_key})


def scheme_key(visit: Visit) -> str:
    return table_settings(visit).get("scheme", schemes.DEFAULT_SCHEME.key)


def scheme_sizes(visit: Visit) -> Settings:
    return table_settings(visit).setdefault(f"sizes of {scheme_key(visit)}", {})


def usual_scheme(visit: Visit, data: Dataset) -> Scheme:
    """The chosen scheme, with the sizes that are recommended for this data."""
    kind = SCHEMES[scheme_key(visit)]
    usual = visit.cache.get(
        ("usual scheme", data.name), data, lambda: schemes.default_scheme(structure_of(data))
    )
    return usual if isinstance(usual, kind) else kind()


def seed(visit: Visit) -> int:
    return visit.part("experiment").get("seed", 0)


def chosen_positive(visit: Visit, classes: Sequence[str]) -> str | None:
    positive = table_settings(visit).get("positive")
    return positive if positive in classes else None


def tuning(visit: Visit, rows: list[Settings], positive: str | None = None) -> Tuning:
    """Its controls are shown, and count, only while some learner is tuned."""
    tuned = any(learner_of(row).tuned for row in rows)
    return Tuning(**visit.part("tuning") if tuned else {}, positive=positive)


def plan(visit: Visit) -> Plan:
    data, learners = dataset(visit, scheme_key(visit)), list(map(learner_of, learner_rows(visit)))
    options: Settings = {
        "scheme": replace(usual_scheme(visit, data), **scheme_sizes(visit)),
        "seed": seed(visit),
        "tuning": tuning(visit, learner_rows(visit), chosen_positive(visit, data.classes)),
        "size_curves": visit.part("experiment").get("size_curves", False),
    }
    test, key = (
        _test_source(visit, scheme_key(visit)),
        (data, repr(options), *(e.spec for e in learners)),
    )

    def make() -> Plan:
        made = make_plan(source(visit), learners, dataset=data, test=test, **options)
        made.check()
        return made

    return visit.cache.get("plan", key, make)


def signature(visit: Visit) -> Hashable:
    """Equal to a result's for as long as the settings on screen would give that result."""
    try:
        if holds_predictions(visit):
            return source(visit).table.fingerprint, repr(predictions(visit).recipe)
        return plan(visit).signature
    except AssessError:
        return "unsettled"
