"""Does this column help? The same learner with it, without it, and with it alone."""

from contextlib import suppress
from dataclasses import dataclass

from assess_core.data.phrases import agree, listing
from assess_core.errors import AssessError
from assess_core.experiment.learners.columns import ColumnChoice
from assess_core.experiment.learners.learner import parse_learner
from assess_core.findings import wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.verdicts.verdict import Verdict, interval_text


@dataclass(frozen=True)
class AddedValue:
    """The names of learners that differ in these columns and in nothing else."""

    columns: tuple[str, ...]
    with_them: str
    without: str
    alone: str | None
    verdict: Verdict  # of the first two


def added_values(found: EvaluationAnswer) -> list[AddedValue]:
    """One for each learner that lacks some columns and has a counterpart with all of them."""
    named: dict[tuple[str | None, ColumnChoice | None], str] = {}
    for each in found.evaluation.working:
        with suppress(AssessError):  # a study may come from a later version, with other learners
            if each.spec and each.name in found.ranking:
                learner = parse_learner(each.spec)
                named.setdefault((learner.on(None).spec, learner.columns), each.name)
    answers = []
    for (spec, choice), without in named.items():
        if choice and not choice.only and (whole := named.get((spec, None))):
            verdict = next(v for v in found.verdicts if {v.a, v.b} == {whole, without})
            alone = named.get((spec, ColumnChoice(True, choice.names, choice.quoted)))
            answers.append(AddedValue(choice.names, whole, without, alone, verdict))
    return [] if found.evaluation.design_info.separate else answers


def answer_text(found: EvaluationAnswer, added: AddedValue) -> str:
    metric, verdict, size = found.metric, added.verdict, len(added.columns)
    names, it = listing(added.columns), agree(size, "it", "them")
    helps, does = agree(size, "helps", "help"), agree(size, "does", "do")
    equivalent = verdict.outcome == "equivalent"
    if verdict.winner is not None:
        gains = verdict.winner == added.with_them
        opening = f"Yes, {names} {helps}" if gains else f"No, {names} {does} harm"
    elif equivalent:
        opening = f"No, {names} {does} not help by as much as your margin"
    else:
        opening = f"It is undecided whether {names} {helps}"
    scores = [
        wording.score(metric, found.score(name).value) for name in (added.with_them, added.without)
    ]
    assert verdict.difference is not None
    forwards = verdict.a == added.with_them
    gap = wording.gap(metric, verdict.difference if forwards else -verdict.difference, signed=True)
    if within := verdict.interval:
        pairs = 1 if equivalent else found.question.adjusted_for(len(found.verdicts))
        within = within if forwards else within.negated()
        gap += f" ({interval_text(metric, within, found.question.confidence, pairs)})"
    return (
        f"{opening}: the {found.subject()} of {added.with_them} is {scores[0]} with {it} and "
        f"{scores[1]} without, a change of {gap}."
    )


def alone_text(found: EvaluationAnswer, added: AddedValue) -> str:
    if added.alone is None:
        return ""
    metric, score = found.metric, found.score(added.alone)
    within = wording.score_range(metric, score.low, score.high)
    return (
        f"Alone, {agree(len(added.columns), 'it gives', 'they give')} "
        f"{wording.score(metric, score.value)} "
        f"({wording.level(found.question.confidence)} interval {within})."
    )
