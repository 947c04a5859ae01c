"""`assess compare`: train learners on one table, two, or many."""

import sys
from collections.abc import Sequence
from itertools import chain
from time import monotonic
from typing import Any

import click

from assess_core.api import evaluating
from assess_core.cli.options import case_flags, read_options, reading_flags, take
from assess_core.cli.results import Printer, result_flags
from assess_core.data.labels import match_label
from assess_core.data.options import ReadOptions
from assess_core.data.roles import Roles
from assess_core.errors import AssessError, Choice
from assess_core.experiment import schemes
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.plan import Plan, default_learners, make_plan
from assess_core.experiment.running import forecast
from assess_core.experiment.running.runner import Runner, run_here
from assess_core.experiment.schemes import SCHEMES, Scheme
from assess_core.experiment.sources import as_source
from assess_core.experiment.tuning import INNER_SCHEMES, TUNING_METRICS, Tuning
from assess_core.findings.question import Question
from assess_core.findings.subgroups import subgroup
from assess_core.findings.verdicts.advice import too_few_data_sets

_WORTH_WORKERS_SECONDS = 8  # shorter runs are over before a worker has started
_SIZES = ("folds", "repeats", "test_share", "samples")


def _scheme(options: dict[str, Any], roles: Roles) -> Scheme | None:
    """The one that is named, or that a column, a test file or the sizes imply."""
    sizes = {name: options[name] for name in _SIZES if options[name] is not None}
    scheme = SCHEMES.get(options["scheme"])
    if scheme is None and not sizes:
        return None
    if scheme in (None, schemes.HoldOut) and options["test_data"]:
        scheme = schemes.SeparateTest
    elif scheme is schemes.HoldOut and sizes.get("repeats", 1) > 1:
        scheme = schemes.RepeatedHoldOut
    by_column = (each for each in SCHEMES.values() if each.role and getattr(roles, each.role))
    by_sizes = (each for each in SCHEMES.values() if sizes.keys() <= each.sizes())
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
            shuffled = Choice("Shuffle them all the same", {"scheme": plan.scheme.key})
            raise AssessError(notice.text, choices=[*notice.choices, shuffled])


def _types(pairs: Sequence[str]) -> dict[str, Any]:
    if not all("=" in pair for pair in pairs):
        raise AssessError(
            "Write a column's type as COLUMN=number, category, text or date.", setting="types"
        )
    return {column: kind.strip().lower() for column, _, kind in (p.rpartition("=") for p in pairs)}


def run_plans(
    plans: Sequence[Plan], workers: int | None, scheduler: str | None
) -> list[Evaluation]:
    seconds = sum(map(forecast.total_seconds, plans))
    for plan in plans:
        click.echo(f"Running {plan.description} on {plan.dataset.name}…", err=True)
    for learner in dict.fromkeys(
        f"{e.name} · {e.tuning_text}" for e in plans[0].learners if e.tuned
    ):
        click.echo(learner, err=True)
    if not scheduler and (workers == 1 or (workers is None and seconds < _WORTH_WORKERS_SECONDS)):
        return list(map(run_here, plans))
    runner, told = Runner(workers, scheduler=scheduler), monotonic()
    try:
        run, live = runner.submit(plans), sys.stderr.isatty()
        while not run.wait(0.5):
            if live or monotonic() - told > 10:
                line, told = run.progress().text, monotonic()
                click.echo(f"{line:<60}\r" if live else line, nl=not live, err=True)
        click.echo(" " * 60 + "\r" if live else "", nl=False, err=True)
        return run.evaluations()
    finally:
        runner.close()


def plans_of(
    data: Sequence[str],
    learners: Sequence[str],
    options: dict[str, Any],
    question: Question,
    reading: ReadOptions,
) -> list[Plan]:
    """One for each table, checked before anything is fitted."""
    options["types"] = _types(options["types"])
    roles = Roles(**take(options, Roles))
    scheme = _scheme(options, roles)
    if len(data) > 1 and (options["test_data"] or options["other_data"] or options["shuffles"] > 1):
        raise AssessError(
            "A test file, a second sample and more shuffles go with one data set only."
        )
    if len(data) > 1 and question.by:
        raise AssessError(subgroup.ONE_DATA_SET, setting="by")
    sources = [as_source(each, reading) for each in data]
    jobs = [(each, learners or default_learners(*sources)) for each in sources]
    if other := options["other_data"]:
        extras = options["shuffles"] > 1 or options["test_data"] or options["importance"]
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
    tuning = Tuning(
        inner=options["inner"],
        folds=options["inner_folds"],
        metric=options["tune_metric"],
        positive=question.positive,
        retrain=options["retrain"],
    )
    plans = [
        make_plan(
            source,
            specs,
            roles=roles,
            test=as_source(options["test_data"], reading) if options["test_data"] else None,
            scheme=scheme,
            seed=options["seed"],
            tuning=tuning,
            size_curves=options["size_curves"],
            importance=options["importance"],
        )
        for source, specs in jobs
    ]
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
    "--target", metavar="COL", help="The class column. By default one named so, or the last."
)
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
    help=f"By default {schemes.DEFAULT_SCHEME.describe()}.",
)
@click.option(
    "--folds", type=int, metavar="K", help=f"{schemes.FOLDS.help} Alone, it is done once."
)
@click.option(
    "--repeats", type=int, metavar="R", help=f"{schemes.REPEATS.help} Alone, it uses 10 folds."
)
@click.option("--test-share", type=float, help=f"{schemes.TEST_SHARE.help} By default 0.3.")
@click.option("--samples", type=int, metavar="K", help=schemes.SAMPLES.help)
@click.option("--seed", type=int, default=0, metavar="S", help=schemes.SEED.help)
@case_flags
@click.option(
    "--order", metavar="COL", help='Train on earlier rows by this, validate on later; "" for none.'
)
@click.option("--sample", metavar="COL", help="The column that names independent samples.")
@click.option("--test-data", metavar="FILE", help="Validate on this file.")
@click.option("--keep-overlap", is_flag=True, help="Also score test rows that were trained on.")
@click.option(
    "--other-data", metavar="FILE", help="Give the second learner this sample of its own."
)
@click.option("--exclude", metavar="COL", multiple=True, help="Leave this column out.")
@click.option("--include", metavar="COL", multiple=True, help="Use it although a check objects.")
@click.option("--text", metavar="COL", multiple=True, help="Use this column as a bag of words.")
@click.option("--date", "dates", metavar="COL", multiple=True, help="Use this column of dates.")
@click.option(
    "--type", "types", metavar="COL=TYPE", multiple=True, help="number, category, text or date."
)
@click.option(
    "--inner",
    type=click.Choice(list(INNER_SCHEMES)),
    default="kfold",
    help="How tuning splits each training set.",
)
@click.option("--inner-folds", type=int, default=Tuning.folds, metavar="K", help="By default 5.")
@click.option(
    "--tune-metric",
    type=click.Choice(TUNING_METRICS),
    default="accuracy",
    help="What tuning picks by.",
)
@click.option(
    "--retrain/--no-retrain", default=True, help="Refit the winner on the whole training set."
)
@click.option("--size-curves", is_flag=True, help="Also fit on smaller training sets.")
@click.option("--importance", is_flag=True, help="Also find the columns that drive each model.")
@click.option(
    "--shuffles",
    type=click.IntRange(1, 20),
    default=1,
    metavar="N",
    help="Repeat the verdicts under N seeds.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Processes that fit at the same time.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the fits to this Dask cluster.")
@click.option("--allow-long", is_flag=True, help="Start even a run that would take very long.")
@result_flags
@reading_flags
def compare_command(data: tuple[str, ...], learners: tuple[str, ...], **options: Any) -> None:
    """Train and validate learners on a file or a bundled data set; on several, rank them."""
    output, reading = Printer(options), read_options(options)
    plans = plans_of(data, learners, options, output.question, reading)
    output.check_plans(plans)
    count = len(plans[0].learners)
    if len(data) > 1 < count and (few := too_few_data_sets(len(data), count, output.question)):
        click.echo(few.text, err=True)
    plans += plans[0].reshuffled(options["shuffles"] - 1)
    first, *rest = run_plans(plans, options["workers"], options["scheduler"])
    if len(data) > 1:
        output.deliver(evaluating.collect([first, *rest]))
    elif options["other_data"]:
        output.deliver(evaluating.compare_samples(first, *rest))
    else:
        output.deliver(first, rest)
