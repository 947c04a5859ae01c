"""From the settings on the Data and Experiment pages to the core's data set and plan."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from assess_core.data.marks.recognition import are_marks, marks_in
from assess_core.data.predictions.recognition import looks_like_predictions
from assess_core.data.reading.bundled import BUNDLED
from assess_core.data.roles import Dataset, Roles
from assess_core.data.table import Kind, Table
from assess_core.errors import AssessError
from assess_core.experiment import schemes
from assess_core.experiment.evaluation import Evaluation, MarkSheet
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.columns import ColumnChoice
from assess_core.experiment.learners.learner import (
    DEFAULT_LEARNERS,
    OWN_TABLE_LEARNERS,
    Learner,
    make_learner,
    parse_learner,
)
from assess_core.experiment.plan import Plan, dataset_for, make_plan, structure_of
from assess_core.experiment.running.defaults import with_usual_learners
from assess_core.experiment.schemes import SCHEMES, Scheme
from assess_core.experiment.sources import Source, bundled_source
from assess_core.experiment.tuning import Tuning
from assess_core.options import from_keywords
from pages._shared.controls import batches, decisions, files, marks, reading
from pages._shared.session import background, choices
from pages._shared.session.visit import Visit

Settings = dict[str, Any]
_SCHEME_ROLES = {scheme.role for scheme in SCHEMES.values()}
bundled = cache(bundled_source)


def _own_table(visit: Visit) -> bool:
    return visit.part("data").get("origin") != "bundled"


def _bundled_key(visit: Visit) -> str | None:
    return None if _own_table(visit) else visit.part("data").get("bundled", next(iter(BUNDLED)))


def has_batch(visit: Visit) -> bool:
    """Whether several files were dropped together."""
    return _own_table(visit) and len(visit.uploads.get("data", ())) > 1


def table_settings(visit: Visit) -> Settings:
    """Each table keeps its own class column, roles, scheme and test file."""
    if key := _bundled_key(visit):
        return visit.part("bundled").setdefault(key, {})
    if has_batch(visit):
        return visit.part("together")
    uploads = visit.uploads.get("data")
    return uploads[0].settings if uploads else {}


def source(visit: Visit) -> Source:
    if key := _bundled_key(visit):
        return bundled(key)
    if not (uploads := visit.uploads.get("data")):
        raise AssessError("There is no data yet.")
    return files.read(uploads[0])


def _guess(table: Table) -> str:
    if marks_in(table):
        return "marks"
    return "predictions" if looks_like_predictions(table) else "examples"


def holds(visit: Visit) -> str:
    """Examples, predictions or marks: as the user says, or else as the files suggest."""
    settings = table_settings(visit)
    if key := _bundled_key(visit):
        return "examples" if key in BUNDLED else "marks"
    if stated := settings.get("holds"):
        return stated
    try:
        if has_batch(visit):
            found, keyed = batches.batch(visit), batches.key_name(visit, settings)
            of_marks = not keyed and visit.cache.get(
                "holds", found, lambda: are_marks(found.tables)
            )
            return "marks" if of_marks else "predictions"
        table = source(visit).table
        return visit.cache.get("holds", table, lambda: _guess(table))
    except AssessError:
        return "predictions" if has_batch(visit) else "examples"


def roles(settings: Settings, kinds: Mapping[str, Kind], scheme: str | None = None) -> Roles:
    """The roles that the controls show. A choice that no control offers any more has no effect."""
    others = [name for name in kinds if name != settings.get("target")]
    worded = [name for name in others if kinds[name] != "number"]
    given = choices.applicable(
        Roles, settings, others, target=kinds, types=kinds, text=worded, dates=worded
    )
    idle = _SCHEME_ROLES - {scheme and SCHEMES[scheme].role}
    return from_keywords(Roles, {k: v for k, v in given.items() if not (v and k in idle)})


def _test_source(visit: Visit, scheme: str | None) -> Source | None:
    uploads = table_settings(visit).get(choices.TEST_FILE)
    return (
        files.read(uploads[0]) if scheme and SCHEMES[scheme].needs_test_file and uploads else None
    )


def dataset(visit: Visit, *, whole: bool = False) -> Dataset:
    """The `whole` has the chosen scheme's test file too, or its column of times or samples."""
    found, settings = source(visit), table_settings(visit)
    scheme = settings.get("scheme")
    test = _test_source(visit, scheme if whole else None)
    wanted = roles(settings, found.table.kinds, scheme if whole else None)
    kind = SCHEMES.get(scheme or "")
    return visit.cache.get(
        ("dataset", bool(test or wanted.order or wanted.sample)),
        (found.table, repr(wanted), test, scheme),
        lambda: dataset_for(found, wanted, test, kind),
    )


def made_elsewhere(visit: Visit) -> Evaluation | MarkSheet:
    """The predictions or the marks, as the Data page reads them."""
    settings = table_settings(visit)
    if holds(visit) == "marks":
        data = batches.batch(visit) if has_batch(visit) else source(visit)
        return marks.sheet(visit.cache, data, settings)
    if has_batch(visit):
        return batches.handed_in(visit, settings)[1]
    return reading.evaluation(visit.cache, source(visit), settings)


def learner_row(spec: str) -> Settings:
    """A learner as the Experiment page holds it: its kind, and the text in each box."""
    learner = parse_learner(spec)
    assert learner.kind is not None
    boxes = {key: learner.kind.by_key[key].spell_list(each) for key, each in learner.values.items()}
    return {"kind": learner.kind.key, **boxes}


def _specs(rows: list[Settings]) -> list[str | None] | None:
    try:
        return [learner_of(row).spec for row in rows]
    except AssessError:
        return None


def propose_learners(visit: Visit, specs: Sequence[str]) -> None:
    rows = visit.part("experiment")["learners"] = list(map(learner_row, specs))
    visit.part("proposed").update(learners=_specs(rows), own_table=_own_table(visit))


def chose_learners(visit: Visit) -> bool:
    rows = visit.part("experiment").get("learners")
    return rows is not None and _specs(rows) != visit.part("proposed").get("learners")


def _usual_learners(visit: Visit) -> tuple[list[str], str]:
    """For the user's own table, with the reason if one is left out."""

    def make() -> tuple[list[str], str]:
        made, reason = with_usual_learners(
            make_plan(source(visit), None, dataset=data), background.time_limit()
        )
        return [str(each.spec) for each in made.learners], reason

    try:
        return visit.cache.get("usual learners", data := dataset(visit), make)
    except AssessError:
        return list(OWN_TABLE_LEARNERS), ""


def why_left_out(visit: Visit) -> str:
    return _usual_learners(visit)[1] if _own_table(visit) and not chose_learners(visit) else ""


def learner_rows(visit: Visit) -> list[Settings]:
    """Until the user changes them, the usual ones for their own table or for a bundled one."""
    if not chose_learners(visit):
        own, proposed = _own_table(visit), visit.part("proposed")
        usual = _usual_learners(visit)[0] if own else list(DEFAULT_LEARNERS)
        if proposed.get("own_table") != own or (own and proposed.get("learners") != usual):
            propose_learners(visit, usual)
    return visit.part("experiment")["learners"]


def first_two_learners(visit: Visit) -> list[Settings]:
    """Copies of the user's choice, or else of the quick ones that bundled tables start with."""
    rows = (
        learner_rows(visit) if chose_learners(visit) else list(map(learner_row, DEFAULT_LEARNERS))
    )
    return [dict(row) for row in rows[:2]]


def asked_columns(visit: Visit, data: Dataset) -> tuple[str, ...]:
    """Those of “Does this column help?”."""
    return tuple(name for name in table_settings(visit).get("helps", ()) if name in data.kinds)


def running_rows(visit: Visit, data: Dataset) -> list[Settings]:
    """A question about a column is asked of one learner."""
    rows = learner_rows(visit)
    if not (rows and asked_columns(visit, data)):
        return rows
    return [next((row for row in rows if row.get("asked")), rows[0])]


def _learners(visit: Visit, data: Dataset) -> list[Learner]:
    learners, names = list(map(learner_of, running_rows(visit, data))), asked_columns(visit, data)
    if not names:
        return learners
    variants = None, ColumnChoice(False, names), ColumnChoice(True, names)
    return [learner.on(columns) for learner in learners for columns in variants]


def learner_of(row: Settings) -> Learner:
    kind = LEARNERS[row["kind"]]
    return make_learner(kind, {key: row.get(key, "") for key in kind.by_key})


def scheme_key(visit: Visit) -> str:
    """The chosen one, or else the one that the checks call for."""
    if key := table_settings(visit).get("scheme"):
        return key
    return (schemes.DEFAULT_SCHEME if dataset(visit).order is None else schemes.TimeOrder).key


def scheme_sizes(visit: Visit) -> Settings:
    return table_settings(visit).setdefault("sizes", {}).setdefault(scheme_key(visit), {})


def usual_scheme(visit: Visit, data: Dataset) -> Scheme:
    """The chosen scheme, with the sizes that are recommended for this data."""
    kind = SCHEMES[scheme_key(visit)]
    usual = visit.cache.get(
        ("usual scheme", data.name),
        data,
        lambda: schemes.default_scheme(structure_of(data), slow_learners=_own_table(visit)),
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
    data = dataset(visit, whole=True)
    decisions.asked_first(data.notices)
    learners = _learners(visit, data)
    options: Settings = {
        "scheme": replace(usual_scheme(visit, data), **scheme_sizes(visit)),
        "seed": seed(visit),
        "tuning": tuning(visit, running_rows(visit, data), chosen_positive(visit, data.classes)),
        "size_curves": visit.part("experiment").get("size_curves", False),
        "importance": visit.part("experiment").get("importance", False),
    }
    test = _test_source(visit, scheme_key(visit))
    key = data, repr(options), *(each.spec for each in learners)

    def make() -> Plan:
        made = make_plan(source(visit), learners, dataset=data, test=test, **options)
        made.check()
        return made

    return visit.cache.get("plan", key, make)


def signature(visit: Visit) -> Hashable:
    """Equal to a result's for as long as the settings on screen would give that result."""
    try:
        if holds(visit) != "examples":
            tables = (
                batches.batch(visit).tables.values() if has_batch(visit) else [source(visit).table]
            )
            return " ".join(each.fingerprint for each in tables), repr(made_elsewhere(visit).recipe)
        return plan(visit).signature
    except AssessError:
        return "unsettled"
