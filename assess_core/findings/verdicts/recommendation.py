"""Which learner to use, which others could still be the best, and what the choice could lose.

All of it is read from the verdicts: a learner is ruled out exactly when one shows another to be
better, and the regret is the far end of the intervals that they show.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from math import isnan

from assess_core.data.phrases import agree, join
from assess_core.findings import wording
from assess_core.findings.verdicts.verdict import Family, Verdict

_MOST_NAMED = 4


@dataclass(frozen=True)
class Recommendation:
    """The learner to use.

    Attributes
    ----------
    learner : str
    contenders : tuple of str
        Those that could still be the best, the recommended one first.
    regret : float
        The most that the choice could lose against the true best, in the metric's units.
    text : str
    ruled_out : tuple of str
    advice : str
        What to do next, where something would help.
    """

    learner: str
    contenders: tuple[str, ...]
    regret: float
    text: str
    ruled_out: tuple[str, ...] = ()
    advice: str = ""


def most_lost(chosen: str, verdict: Verdict, family: Family) -> float:
    """The most by which the other of the pair could be better."""
    found = verdict.interval or verdict.result.interval
    lost = -found.low if (verdict.a == chosen) == family.metric.higher_is_better else found.high
    return 0.0 if isnan(lost) else max(lost, 0.0)


def _named(names: Sequence[str], many: str = "Another") -> str:
    return join(names) if len(names) <= _MOST_NAMED else f"{many} {len(names):,}"


def contenders_of(ranking: Sequence[str], verdicts: Sequence[Verdict]) -> tuple[str, ...]:
    """Those that no verdict shows to be worse than another, the best first."""
    losers = {verdict.loser for verdict in verdicts}
    return tuple(name for name in ranking if name not in losers)


def recommend(
    ranking: Sequence[str],
    verdicts: Sequence[Verdict],
    family: Family,
    sharper_design: str = "",
    objection: str = "",
    simple: Container[str] = (),
) -> Recommendation | None:
    """An `objection` to using even the best comes first. A person can follow the `simple` ones."""
    if not ranking:
        return None
    chosen, *rivals = contenders = contenders_of(ranking, verdicts)
    ruled_out = tuple(name for name in ranking if name not in contenders)
    by_names = {frozenset((verdict.a, verdict.b)): verdict for verdict in verdicts}
    against = [by_names[frozenset((chosen, rival))] for rival in rivals]
    losses = (most_lost(chosen, verdict, family) for verdict in against)
    regret = min(max(losses, default=0.0), family.metric.span) + 0.0

    opening = f"If you use one, take {chosen}." if objection else f"Use {chosen}."
    if not ranking[1:]:
        opening = "" if objection else f"{chosen} is the only one to choose from."
    said = [objection, opening]
    if rivals:
        worst = ""
        if regret > 0 and all(verdict.interval for verdict in against):
            worst = f"; at worst you lose {wording.gap(family.metric, regret)}"
            worst += "" if family.metric.percent else f" of {family.subject}"
        said.append(f"{_named(rivals)} may be as good{worst}.")
    if chosen not in simple and (plain := next((n for n in rivals if n in simple), None)):
        said.append(f"{plain} is simpler to explain, and is not shown to be worse.")
    if ruled_out:
        named = _named(ruled_out, "A further" if rivals else "Another")
        said.append(f"{named} {agree(len(ruled_out), 'is', 'are')} ruled out.")
    names = dict.fromkeys(name for verdict in verdicts for name in (verdict.a, verdict.b))
    if unscored := [name for name in names if name not in ranking]:
        said.append(f"{_named(unscored)} cannot be ranked by {family.subject}.")

    advice, margin = "", family.question.margin
    if doubts := [
        verdict.advice for verdict in against if verdict.reason and verdict.p_adjusted is None
    ]:
        advice = doubts[0]
    elif rivals and margin and regret < margin:
        advice = "That is within your margin, so nothing more is needed."
    elif open_pairs := [verdict for verdict in against if verdict.outcome == "undecided"]:
        advice = sharper_design or _more_data(open_pairs, family)
    return Recommendation(chosen, contenders, regret, wording.sentences(*said), ruled_out, advice)


def _more_data(verdicts: Sequence[Verdict], family: Family) -> str:
    """For the nearest rival, which takes the most to tell from the leader."""
    if (needed := verdicts[0].rows_needed) is None:
        return "If such a loss would not matter, choose whichever is simpler or cheaper."
    return (
        f"If such a loss would matter, roughly {wording.roughly(needed)} {family.unit} could tell "
        f"{verdicts[0].a} from {verdicts[0].b}."
    )


def comparison(leader: str, value: str, verdicts: Sequence[Verdict], family: Family) -> str:
    """The verdicts in brief: whom the best scorer beats, and how sure that is."""
    judged = (v for v in verdicts if leader in (v.a, v.b) and v.difference is not None)
    mine = {verdict.rival_of(leader): verdict for verdict in judged}
    if len(mine) == 1:
        return next(iter(mine.values())).statement

    def named(names: list[str]) -> str:
        if len(names) <= 3:
            return wording.listed(names)
        return (
            f"all {len(names)} others" if len(names) == len(mine) else f"{len(names)} of the others"
        )

    beaten = [name for name, v in mine.items() if v.winner == leader]
    alike = [name for name, v in mine.items() if v.outcome == "equivalent"]
    undecided = [name for name, v in mine.items() if v.outcome == "undecided"]
    tied = [name for name in undecided if mine[name].difference == 0]
    losers = {verdict.loser for verdict in verdicts}
    outdone = [name for name in undecided if name in losers and name not in tied]
    still_open = [name for name in undecided if name not in (*tied, *outdone)]
    ahead = [name for name, v in mine.items() if v.winner == name]
    sure = f"with {wording.level(family.question.confidence)} confidence"
    if beaten:
        beats = wording.beats(family.metric, family.subject)
        sentences = [f"{leader} ({value}) {beats} {named(beaten)}, {sure}."]
    else:
        opening = "No clear winner: " if tied or still_open or alike else ""
        has = "shares" if tied else "has"
        sentences = [f"{opening}{leader} {has} the best {family.subject} here ({value})."]
    remarks = (
        (tied, "It ties with {}."),
        (alike, f"It is practically equivalent to {{}}, {sure}."),
        (still_open, "Its lead over {} is undecided."),
        (outdone, "A rival beats {}."),
        (ahead, "Pair by pair, it loses to {}."),
    )
    return " ".join([*sentences, *(text.format(named(names)) for names, text in remarks if names)])
