"""Starting a run, and filing its result in the visit."""

from collections.abc import Callable, Hashable, Sequence

from assess_core.experiment.evaluation import Evaluation, Result
from assess_core.experiment.plan import Plan
from pages._shared import background, shared_study, ui, visit, workspace
from pages._shared.visit import Entry, Job, Visit

_QUICK_SECONDS = 0.3  # a run that is over this soon needs no progress bar


def file_result(
    owner: Visit,
    result: Result,
    *,
    signature: Hashable = None,
    plan: Plan | None = None,
    positive: str | None = None,
) -> None:
    label = result.name
    if isinstance(result, Evaluation):
        label += f", {result.description}"
    question = {"positive": positive} if positive else {}
    owner.message = ""
    owner.add(Entry(result, label, signature, {"question": question}, plan=plan))


def start(
    plans: Sequence[Plan],
    finish: Callable[[Visit, list[Evaluation]], None],
    *,
    replaces: bool = True,
) -> None:
    """A visit has one run at a time, so a new one cancels the last."""
    shared_study.leave()
    owner = visit.own()
    earlier = (entry.result for entry in owner.results if isinstance(entry.result, Evaluation))
    run = background.runner().submit(plans, [each for result in earlier for each in result.working])
    if owner.job:
        owner.job.run.cancel()
    owner.job, owner.message = Job(run, finish, replaces), ""
    run.wait(_QUICK_SECONDS)


def start_experiment() -> None:
    """Run what the Data and Experiment pages now say, and go to the Summary."""
    plan = workspace.plan(visit.own())
    positive = workspace.chosen_positive(visit.own(), plan.dataset.classes)

    def finish(owner: Visit, evaluations: list[Evaluation]) -> None:
        file_result(owner, evaluations[0], signature=plan.signature, plan=plan, positive=positive)

    start([plan], finish)
    ui.go_to("summary")


def start_example(
    dataset: str = "ionosphere", learners: Sequence[str] = ("adaboost", "stump", "tree")
) -> None:
    """Run a bundled set with the usual settings. An uploaded file keeps its own."""
    owner = visit.own()
    for name in [
        each
        for each in owner.settings
        if each.startswith(("scheme ", "tuning", f"bundled {dataset}"))
    ]:
        del owner.settings[name]
    owner.part("data").update(origin="bundled", bundled=dataset)
    owner.settings["experiment"] = {"learners": list(map(workspace.learner_row, learners))}
    with ui.mendable():
        start_experiment()
