"""The controls that design an experiment: the learners, the scheme, and tuning."""

from typing import Any

import streamlit as st

from assess_core.data.parameters import Parameter
from assess_core.data.roles import Dataset
from assess_core.errors import AssessError
from assess_core.experiment import schemes
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import MOST_LEARNERS, distinct_names
from assess_core.experiment.plan import SEED, dataset_for
from assess_core.experiment.schemes import SCHEMES, Scheme
from assess_core.experiment.sources import Source
from assess_core.experiment.tuning import INNER_FOLDS, Tuning
from assess_core.options import options_of
from pages._shared import ui
from pages._shared.controls import decisions, widgets, workspace
from pages._shared.session.visit import Upload, Visit

Row = dict[str, Any]


def _parameters(row: Row) -> None:
    kind = LEARNERS[row["kind"]]
    grids = {p.key: p.spell_list(p.grid) for p in kind.parameters if p.grid}

    def fill(tune: bool) -> None:
        row.update(
            grids
            if tune
            else {key: kind.by_key[key].spell(kind.by_key[key].default) for key in grids}
        )

    for each in kind.parameters:
        help_text = f"{each.help} Give {each.allowed}."
        widgets.text(each.label, row, each.key, each.spell(each.default), help=help_text)
    if grids:
        shown = widgets.scratch(row)
        shown["tune"] = all(row.get(key) == values for key, values in grids.items())
        widgets.tick("Tune it over the usual range", shown, "tune", then=fill)
    st.caption(
        "Give several values, such as 1, 3, 5, and the best is chosen inside each training set."
    )


def _learner(row: Row, rows: list[Row]) -> None:
    kind, problem = LEARNERS[row["kind"]], ""
    try:
        learner = workspace.learner_of(row)
        name, about = learner.name, learner.tuning_text if learner.tuned else kind.help
    except AssessError as error:
        name, about, problem = kind.title, kind.help, str(error)

    def remove() -> None:
        rows[:] = [each for each in rows if each is not row]

    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{name}**  \n:small[:gray[{about}]]", width="stretch")
            if kind.parameters:
                with st.popover("Settings", key=f"settings {id(row)}"):
                    _parameters(row)
            st.button(
                f"Remove {kind.title}",
                key=f"icon-only remove {id(row)}",
                icon=":material/delete:",
                type="tertiary",
                help=f"Remove {kind.title}",
                on_click=remove,
            )
        if problem:
            ui.say(problem, "error")


def learners(rows: list[workspace.Settings]) -> None:
    for row in rows:
        _learner(row, rows)

    def add() -> None:
        if st.session_state.new_learner:
            rows.append({"kind": st.session_state.new_learner})
        st.session_state.new_learner = None

    st.selectbox(
        "Add a learner",
        list(LEARNERS),
        None,
        lambda key: LEARNERS[key].title,
        key="new_learner",
        on_change=add,
        placeholder="Add a learner",
        label_visibility="collapsed",
        disabled=len(rows) >= MOST_LEARNERS,
    )


def learners_and_question(owner: Visit, data: Dataset) -> None:
    """The learners, or the one that is asked whether a column helps."""
    rows, running = workspace.learner_rows(owner), workspace.running_rows(owner, data)
    if running is rows:
        learners(rows)
        if reason := workspace.why_left_out(owner):
            ui.say(f"{reason} You can add any learner.", "small")
    else:
        _learner(running[0], rows)
    widgets.several(
        "Does this column help?",
        list(data.kinds),
        workspace.table_settings(owner),
        "helps",
        placeholder="Optional: choose a column to test",
        help="One learner then runs three times on the same splits: with the column, without it, "
        "and with it alone. Choose several columns to test them together.",
    )
    if running is not rows:
        st.caption("This learner runs three times: with it, without it, and with it alone.")
        _asked_learner(owner, rows, running[0])


def _asked_learner(owner: Visit, rows: list[Row], asked: Row) -> None:
    def ask(place: int) -> None:
        for at, row in enumerate(rows):
            row["asked"] = at == place

    if len(rows) > 1:
        titles = dict(enumerate(distinct_names(LEARNERS[row["kind"]].title for row in rows)))
        place = [row is asked for row in rows].index(True)
        store = widgets.scratch(rows)
        store["place"] = place
        widgets.select("Test it with", titles, store, "place", then=ask)


def _number(parameter: Parameter, store: Row, default: Any = None) -> None:
    """A box that takes any number, for the plan to refuse.

    One with limits would keep its last value behind the typed one, and Run would use that.
    """
    step = 1 if parameter.whole else 0.05
    widgets.number(parameter, store, default, step=step, min_value=None, max_value=None)


def scheme_choice(owner: Visit) -> type[Scheme]:
    titles = {key: scheme.title for key, scheme in SCHEMES.items()}
    key = widgets.select(
        "Scheme",
        titles,
        workspace.table_settings(owner),
        "scheme",
        workspace.scheme_key(owner),
        help="How the rows are split into those to learn from and those to validate on.",
    )
    st.caption(SCHEMES[key].help)
    return SCHEMES[key]


def scheme_sizes(owner: Visit, scheme: Scheme, *, without: str = "") -> None:
    with st.container(horizontal=True):
        for parameter in scheme.sizes().values():
            if parameter.key != without:
                _number(parameter, workspace.scheme_sizes(owner), getattr(scheme, parameter.key))
    sizes = workspace.scheme_sizes(owner)
    if isinstance(scheme, schemes.KFold) and scheme.repeats > 1 and sizes.keys() == {"folds"}:
        ui.say(
            f"The {sizes['folds']:,} folds are still repeated {scheme.repeats} times, so each "
            f"learner is fitted {sizes['folds'] * scheme.repeats:,} times.",
            "note",
        )
        with st.container(horizontal=True):
            for label, repeats in (("Do not repeat", 1), ("Keep the repeats", scheme.repeats)):
                st.button(label, on_click=sizes.update, kwargs={"repeats": repeats})


def seed(owner: Visit) -> None:
    _number(SEED, owner.part("experiment"))


def tuning(owner: Visit, rows: list[workspace.Settings]) -> None:
    """Shown only once some learner has several values to choose from."""
    try:
        if not any(workspace.learner_of(row).tuned for row in rows):
            return
    except AssessError:
        return
    store, declared = owner.part("tuning"), options_of(Tuning)
    with st.expander("How hyperparameters are tuned"):
        st.caption("Each training set is split again, so tuning never sees the validation rows.")
        inner = SCHEMES[widgets.select("Inner scheme", declared["inner"].choices, store, "inner")]
        for idle in {INNER_FOLDS.key, schemes.TEST_SHARE.key} - inner.sizes().keys():
            store.pop(idle, None)  # or a box that is out of sight could stop the run
        if INNER_FOLDS.key in inner.sizes():
            _number(INNER_FOLDS, store)
        else:
            _number(schemes.TEST_SHARE, store)
        widgets.select("Choose by", declared["metric"].choices, store, "metric")
        widgets.tick(
            "Retrain the winner on the whole training set", store, "retrain", Tuning.retrain
        )


def side_dataset(upload: Upload, source: Source) -> Dataset | None:
    """For one of several tables: draw its class column and its checks. None until they pass."""
    settings, names = upload.settings, list(source.table.kinds)
    roles = workspace.roles(settings, source.table.kinds, settings.get("scheme"))
    data, problem = None, None
    try:
        key = source, repr(roles)
        data = upload.cache.get("dataset", key, lambda: dataset_for(source, roles, None, None))
        decisions.asked_first(data.notices)
    except AssessError as error:
        problem = error
    widgets.select("Class column", names, settings, "target", data.target if data else names[-1])
    if problem:
        decisions.problem(problem, settings)
        return None
    decisions.notices(data.notices if data else (), settings)
    return data


def side_scheme(data: Dataset | None, usual: Scheme) -> Scheme:
    return schemes.TimeOrder() if data and data.order is not None else usual
