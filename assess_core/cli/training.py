"""`assess compare`: from the flags to plans, and running them."""

import sys
from collections.abc import Sequence
from itertools import chain
from time import monotonic
from typing import Any

import click

from assess_core.api import evaluating
from assess_core.cli.options import flags_of, read_options, take
from assess_core.cli.results import Printer, result_flags
from assess_core.data.labels import match_label
from assess_core.data.options import ReadOptions
from assess_core.data.roles import Roles
from assess_core.errors import AssessError, Choice
from assess_core.experiment import schemes
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.plan import Plan, default_learners, make_plan
from assess_core.experiment.running import forecast
from assess_core.experiment.running.defaults import with_usual_learners
from assess_core.experiment.running.dispatch import WORKERS, run_all
from assess_core.experiment.running.runner import Progress
from assess_core.experiment.schemes import SCHEMES, Scheme
from assess_core.experiment.sources import as_source
from assess_core.experiment.tuning import Tuning
from assess_core.findings.question import Question
from assess_core.findings.subgroups import subgroup
from assess_core.findings.verdicts.advice import too_few_data_sets


def _scheme(options: dict[str, Any], roles: Roles) -> Scheme | None:
    """The one that is named, or that a column, a test file or the sizes imply."""
    sizes = take(options, *SCHEMES.values())
    scheme = SCHEMES.get(options["scheme"])
    if scheme is None and not sizes:
        return None
    if scheme in (None, schemes.HoldOut) and options["test_data"]:
        scheme = schemes.SeparateTest
    elif scheme is schemes.HoldOut and sizes.get("repeats", 1) > 1:
        scheme = schemes.RepeatedHoldOut
    by_column = (each for each in SCHEMES.values() if each.role and getattr(roles, each.role))
    by_sizes = (each for each in SCHEMES.values() if sizes.keys() <= each.sizes().keys())
    scheme = scheme or next(chain(by_column, by_sizes), schemes.KFold)
    if "samples" in scheme.sizes() and "folds" in sizes:  # k samples or k folds, it is one k
        sizes.setdefault("samples", sizes.pop("folds"))
    for idle in sorted(sizes.keys() - scheme.sizes()):
        flag = f"--{idle.replace('_', '-')}"
        click.echo(f"{flag} has no effect on the scheme “{scheme.key}”.", err=True)
    if scheme is schemes.KFold and "repeats" in sizes and "folds" not in sizes:
        click.echo(
            f"--repeats without --folds uses {schemes.FOLDS.default} folds, not the "
            f"{schemes.DEFAULT_SCHEME.folds} of the default scheme. Add --folds to choose.",
            err=True,
        )
    return scheme(**{name: size for name, size in sizes.items() if name in scheme.sizes()})


def _ask_about_time(plan: Plan) -> None:
    """A number of folds says how to shuffle, but not that the user has thought about time."""
    for notice in plan.dataset.notices:
        if notice.kind == "spells" and not notice.applied:
            shuffled = Choice("Shuffle them anyway", {"scheme": plan.scheme.key})
            raise AssessError(notice.text, choices=[*notice.choices, shuffled])


class _ProgressLine:
    """Rewritten in place on a terminal, and printed every ten seconds elsewhere."""

    def __init__(self) -> None:
        self._live, self._told = sys.stderr.isatty(), monotonic()

    def __call__(self, progress: Progress) -> None:
        if self._live:
            click.echo(f"{progress.text:<72}\r", nl=False, err=True)
        elif monotonic() - self._told > 10:
            click.echo(progress.text, err=True)
            self._told = monotonic()

    def clear(self) -> None:
        if self._live:
            click.echo(" " * 72 + "\r", nl=False, err=True)


def run_plans(plans: Sequence[Plan], options: dict[str, Any]) -> list[Any]:
    for plan in plans:
        click.echo(f"Running {plan.description} on {plan.dataset.name}…", err=True)
        if notice := forecast.memory_notice(plan):
            click.echo(notice.text, err=True)
    for learner in (each for each in plans[0].learners if each.tuned):
        click.echo(f"{learner.name} · {learner.tuning_text}", err=True)
    line = _ProgressLine()
    results = run_all(plans, options["workers"], options["scheduler"], watch=line)
    line.clear()
    return results


def plans_of(
    data: Sequence[str],
    learners: Sequence[str],
    options: dict[str, Any],
    question: Question,
    reading: ReadOptions,
) -> list[Plan]:
    """One for each table, checked before anything is fitted."""
    options["types"] = {name: kind.strip().lower() for name, kind in options["types"].items()}
    roles = Roles(**take(options, Roles))
    scheme, plan_options = _scheme(options, roles), take(options, Plan)
    if len(data) > 1 and (options["test_data"] or options["other_data"] or options["shuffles"] > 1):
        raise AssessError(
            "A test file, a second sample and more shuffles go with one data set only."
        )
    if len(data) > 1 and question.by:
        raise AssessError(subgroup.ONE_DATA_SET, setting="by")
    sources = [as_source(each, reading) for each in data]
    jobs = [(each, learners or default_learners(*sources)) for each in sources]
    if other := options["other_data"]:
        extras = options["shuffles"] > 1 or options["test_data"] or plan_options.get("importance")
        if len(learners) not in (1, 2) or extras:
            raise AssessError(
                "With two samples, name one learner for both or one for each, and give no test "
                "file, shuffles or importance.",
                setting="learners",
            )
        jobs, scheme = (
            [(sources[0], learners[:1]), (as_source(other, reading), learners[-1:])],
            scheme or schemes.HoldOut(),
        )
    tuning = Tuning(**take(options, Tuning, prefix="tuning_"), positive=question.positive)
    plans = [
        make_plan(
            source,
            specs,
            roles=roles,
            test=as_source(options["test_data"], reading) if options["test_data"] else None,
            scheme=scheme,
            tuning=tuning,
            **plan_options,
        )
        for source, specs in jobs
    ]
    if len(plans) == 1 and not learners:
        plans[0], left_out = with_usual_learners(plans[0])
        if left_out:
            click.echo(f"{left_out} (See --learner.)", err=True)
    for plan in plans:
        if question.positive is not None:
            match_label(question.positive, plan.dataset.classes)
        if options["shuffles"] > 1 and not plan.scheme.shuffled:
            raise AssessError(
                f"With {plan.description}, every shuffle gives the same splits. Leave out the "
                "shuffles, or choose another scheme.",
                setting="shuffles",
            )
        if not options["scheme"]:
            _ask_about_time(plan)
        plan.check()
        if not other:  # two samples need not both have the column, or vary in it
            subgroup.check_before_run(plan.dataset, question.by)
        if not options["allow_long"] and (notice := forecast.long_run_notice(plan)):
            raise AssessError(f"{notice.text} Or add --allow-long to run it as it is.")
    return plans


@click.command("compare")
@click.argument("data", nargs=-1, required=True, metavar="FILE|NAME...")
@click.option(
    "--learner",
    "learners",
    metavar="SPEC",
    multiple=True,
    help=f"One of {', '.join(LEARNERS)}; with settings, tree:max_depth=3; "
    "to tune, knn:n_neighbors=1,3,5 or knn:tune; with its own columns, logistic:without=COL or "
    "logistic:only=COL+COL.",
)
@click.option(
    "--scheme",
    type=click.Choice(list(SCHEMES), case_sensitive=False),
    help="By default cross-validation, repeated as often as suits the table and the learners.",
)
@flags_of(*SCHEMES.values(), Plan)
@flags_of(Roles)
@click.option("--test-data", metavar="FILE", help="Validate on this file.")
@click.option(
    "--other-data", metavar="FILE", help="Give the second learner this sample of its own."
)
@flags_of(Tuning, prefix="tuning_")
@click.option(
    "--shuffles",
    type=click.IntRange(1, 20),
    default=1,
    metavar="N",
    help="Repeat the verdicts under N seeds.",
)
@click.option(
    "--workers", type=click.IntRange(1, int(WORKERS.highest)), metavar="N", help=WORKERS.help
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the fits to this Dask cluster.")
@click.option("--allow-long", is_flag=True, help="Start even a run that would take very long.")
@click.option(
    "--save-model",
    metavar="OUT.assess-model",
    help="Train the recommended learner on all the rows, and save it for `assess predict`.",
)
@result_flags
@flags_of(ReadOptions)
def compare_command(data: tuple[str, ...], learners: tuple[str, ...], **options: Any) -> None:
    """Train and validate learners on a file or a bundled data set; on several, rank them."""
    output, reading = Printer(options), read_options(options)
    plans = plans_of(data, learners, options, output.question, reading)
    output.check_plans(plans)
    count = len(plans[0].learners)
    if len(data) > 1 < count and (few := too_few_data_sets(len(data), count, output.question)):
        click.echo(few.text, err=True)
    plans += plans[0].reshuffled(options["shuffles"] - 1)
    first, *rest = run_plans(plans, options)
    if len(data) > 1:
        output.deliver(evaluating.collect([first, *rest]))
    elif options["other_data"]:
        output.deliver(evaluating.compare_samples(first, *rest))
    else:
        output.deliver(first, rest)
