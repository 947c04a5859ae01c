"""Starting a run, and filing its result in the visit."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from assess_core.data.phrases import join
from assess_core.data.reading.bundled import EXAMPLE_MARKS
from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult, Result, current_versions
from assess_core.experiment.learners.learner import DEFAULT_LEARNERS, resolve_learners
from assess_core.experiment.plan import Plan
from assess_core.experiment.recipes import Evaluate
from assess_core.experiment.running import forecast
from assess_core.experiment.running.tasks import Request
from pages._shared import ui
from pages._shared.controls import widgets, workspace
from pages._shared.session import background, choices, questions, shared_study, snapshots, visit
from pages._shared.session.visit import Entry, Job, Origin, Visit

_QUICK_SECONDS = 0.3  # a run that is over this soon needs no progress bar


def file_result(
    owner: Visit, result: Result, *, signature: Hashable = None, positive: str | None = None
) -> None:
    question = {"positive": positive} if positive else {}
    entry = Entry(result, result.name, signature, {"question": question})
    questions.settle(entry)
    owner.message = ""
    owner.add(entry)


def plan_of(entry: Entry) -> Plan | None:
    """What to run again, if the result is one experiment on one table."""
    result = entry.result
    is_experiment = isinstance(result, Evaluation) and isinstance(result.recipe, Evaluate)
    return result.evaluations[0].plan if is_experiment else None


def _fitted(owner: Visit) -> list[LearnerResult]:
    """What need not be fitted again. Kept work may be older than the libraries."""
    results = [entry.result for entry in owner.results if isinstance(entry.result, Evaluation)]
    return [each for r in results if r.versions == current_versions() for each in r.working]


def check_time(owner: Visit, plans: Sequence[Plan]) -> None:
    forecast.check_limit(plans, background.time_limit(), {each.key for each in _fitted(owner)})


def long_run_notice(plan: Plan) -> Notice | None:
    return forecast.long_run_notice(plan, background.time_limit())


def start(
    requests: Sequence[Request],
    finish: Callable[[Visit, list[Any]], None],
    *,
    replaces: bool = True,
    origin: Origin | None = None,
) -> None:
    """A visit has one run at a time, so a new one cancels the last."""
    widgets.require_whole_numbers()
    shared_study.leave()
    owner = visit.own()
    check_time(owner, [each for each in requests if isinstance(each, Plan)])
    run = background.runner().submit(requests, _fitted(owner))
    with owner.lock:
        if owner.job and not owner.job.run.cancel():
            background.collect(owner)
        origin = origin or (st.session_state.page, None)
        background.follow(owner, Job(run, finish, origin, replaces))
    run.wait(_QUICK_SECONDS)


def start_experiment() -> None:
    """Run what the Data and Experiment pages now say, and go to the Summary."""
    plan = workspace.plan(visit.own())
    positive = workspace.chosen_positive(visit.own(), plan.dataset.classes)

    def finish(owner: Visit, evaluations: list[Evaluation]) -> None:
        file_result(owner, evaluations[0], signature=plan.signature, positive=positive)

    start([plan], finish, origin=("experiment", plan.signature))
    ui.go_to("summary")


def judge_made_elsewhere() -> None:
    """File the predictions or marks as the Data page now reads them, and go to the Summary."""
    widgets.require_whole_numbers()
    owner = visit.own()
    made = workspace.made_elsewhere(owner)
    positive = workspace.chosen_positive(
        owner, made.classes if isinstance(made, Evaluation) else ()
    )
    file_result(owner, made, signature=workspace.signature(owner), positive=positive)
    ui.go_to("summary")


def recover_plan(owner: Visit, entry: Entry) -> None:
    """A result comes back from the disk without its plan, which matching settings make again."""
    made = entry.result.recipe
    if plan_of(entry) or not (entry.signature and isinstance(made, Evaluate)):
        return
    if entry.signature == workspace.signature(owner):
        extras: dict[str, Any] = {"size_curves": made.size_curves, "importance": made.importance}
        plan = replace(workspace.plan(owner), **extras)
        entry.result = snapshots.same_result(entry.result, plan=plan)


def _refit(entry: Entry, plan: Plan, adopt: Callable[[Visit], None] | None = None) -> None:
    """Put a fuller run in the entry's place. `adopt` changes the settings to match it."""

    def keep(owner: Visit, evaluations: list[Evaluation]) -> None:
        if adopt and entry.signature == workspace.signature(owner):
            adopt(owner)
            entry.signature = workspace.signature(owner)
        elif adopt:
            entry.signature = plan.signature
        entry.result = evaluations[0]
        questions.settle(entry)

    start([plan], keep, replaces=False)
    st.rerun()


def extend(entry: Entry, plan: Plan, option: str) -> None:
    """Run it again with one of the plan's extras switched on, for this result and no later one."""
    extra: dict[str, Any] = {option: True}
    with ui.showing_errors():
        _refit(entry, replace(plan, **extra))


def add_learner(entry: Entry, plan: Plan, spec: str) -> None:
    def adopt(owner: Visit) -> None:
        workspace.learner_rows(owner).append(workspace.learner_row(spec))

    with ui.showing_errors():
        learners = resolve_learners([*plan.learners, spec])
        _refit(entry, replace(plan, learners=learners), adopt)


def _losses(owner: Visit, dataset: str) -> list[str]:
    """What running the example would cancel or replace."""
    experiment = {key: value for key, value in owner.part("experiment").items() if value}
    tables = workspace.table_settings(owner), owner.part("bundled").get(dataset, {})
    losses = {
        "cancel the run that is under way": owner.job,
        "replace the learners that you chose": workspace.chose_learners(owner),
        "use its own scheme and settings in place of yours": (
            experiment.keys() - {"learners"}
            or owner.part("tuning")
            or any(map(choices.any_made, tables))
        ),
    }
    return [what for what, applies in losses.items() if applies]


def start_example(dataset: str = "ionosphere", learners: Sequence[str] = DEFAULT_LEARNERS) -> None:
    """Run a bundled set with the usual settings, after asking if that undoes anything."""
    owner = visit.own()

    def run() -> None:
        owner.part("data").update(origin="bundled", bundled=dataset)
        owner.part("bundled").pop(dataset, None)
        owner.settings |= {"tuning": {}, "experiment": {}}
        workspace.propose_learners(owner, learners)
        with ui.showing_errors():
            start_experiment()

    if losses := _losses(owner, dataset):
        text = f"It would {join(losses)}."
        if owner.uploads.get("data"):
            text += " Your file stays on the Data page, with its own choices."
        ui.confirm("Run the example?", text, "Run it", run)
    else:
        run()


def show_example_marks() -> None:
    """Nothing of the user's is replaced: their files stay on the Data page."""
    visit.own().part("data").update(origin="bundled", bundled=EXAMPLE_MARKS.key)
    with ui.showing_errors():
        judge_made_elsewhere()
