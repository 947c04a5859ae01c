"""Which learner to use, which others could still be the best, and what the choice could lose.

This is Hsu's multiple comparison with the best, with Bonferroni's bound. Only the true best's
comparisons with the others must all come out right, and each of those on one side. So with k
learners there are k - 1 one-sided tests, where all pairs take k (k - 1) / 2 two-sided ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assess_core.data.phrases import agree, join
from assess_core.findings import wording
from assess_core.findings.verdicts.verdict import Family, Pair, Verdict
from assess_core.stats.intervals import agreeing_interval

_MOST_NAMED = 5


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

    def below_baseline(self, baseline: str, *, surely: bool) -> "Recommendation":
        """Where the learner's interval does not lie above the baseline, that is the answer."""
        how = "does worse than" if surely else "is not clearly better than"
        answer = f"{self.learner} {how} {baseline}."
        if self.text.startswith(use := f"Use {self.learner}."):
            rest = self.text.removeprefix(use)
            answer = f"Even the best, {self.learner}, {how} {baseline}. If you must, use it.{rest}"
        return replace(self, text=answer, advice="" if surely else self.advice)


def _loser(verdict: Verdict, pair: Pair, level: float, family: Family) -> str | None:
    """The one of the two that cannot be the best. Being practically equivalent rules none out."""
    if pair.gap is None or pair.gap.no_winner_because or verdict.outcome == "equivalent":
        return None
    lead = pair.gap.result.estimate * family.metric.sign
    if lead and (verdict.winner is not None or pair.gap.result.p_value < level):
        return pair.b if lead > 0 else pair.a
    return None


def _most_lost(chosen: str, pair: Pair, level: float, family: Family) -> float:
    """The most by which the other of the pair could be better."""
    assert pair.gap is not None
    found = agreeing_interval(pair.interval(level, family), pair.gap.result, level, decided=False)
    return -found.low if (pair.a == chosen) == family.metric.higher_is_better else found.high


def _named(names: Sequence[str]) -> str:
    return join(names, most=_MOST_NAMED)


def recommend(
    ranking: Sequence[str],
    pairs: Sequence[Pair],
    verdicts: Sequence[Verdict],
    family: Family,
    sharper_design: str = "",
) -> Recommendation | None:
    if not ranking:
        return None
    # Never laxer than a single pair's test, so that with two learners it is their verdict.
    level = (1 - family.question.confidence) * min(2 / max(len(ranking) - 1, 1), 1)
    losers = {_loser(*each, level, family) for each in zip(verdicts, pairs, strict=True)}
    chosen, *rivals = contenders = tuple(name for name in ranking if name not in losers)
    ruled_out = tuple(name for name in ranking if name in losers)
    by_names = {frozenset((p.a, p.b)): (p, v) for p, v in zip(pairs, verdicts, strict=True)}
    against = [by_names[frozenset((chosen, rival))] for rival in rivals]
    losses = (_most_lost(chosen, pair, level, family) for pair, _ in against)
    regret = min(max(losses, default=0.0), family.metric.span) + 0.0

    doubts = [
        pair.gap.no_winner_because for pair, _ in against if pair.gap and not pair.gap.trusted
    ]
    sentences = [f"Use {chosen}." if ranking[1:] else f"{chosen} is the only one to choose from."]
    if rivals:
        worst = ""
        if regret > 0 and not doubts:  # an interval that cannot be trusted bounds no loss
            worst = f"; at worst you lose {wording.gap(family.metric, regret)}"
            worst += "" if family.metric.percent else f" of {family.subject}"
        sentences.append(f"{_named(rivals)} may be as good{worst}.")
    if ruled_out:
        sentences.append(f"{_named(ruled_out)} {agree(len(ruled_out), 'is', 'are')} ruled out.")
    names = dict.fromkeys(name for pair in pairs for name in (pair.a, pair.b))
    if unscored := [name for name in names if name not in ranking]:
        sentences.append(f"{_named(unscored)} could not be judged by {family.subject}.")

    advice, margin = "", family.question.margin
    if doubts:
        advice = doubts[0]
    elif rivals and margin and regret < margin:
        advice = "That is within your margin, so nothing more is needed."
    elif open_pairs := [verdict for _, verdict in against if verdict.outcome == "undecided"]:
        advice = sharper_design or _more_data(open_pairs, family)
    return Recommendation(chosen, contenders, regret, " ".join(sentences), ruled_out, advice)


def _more_data(verdicts: Sequence[Verdict], family: Family) -> str:
    """For the nearest rival, which takes the most to tell from the leader."""
    if (needed := verdicts[0].rows_needed) is None:
        return "If that loss would not matter, choose whichever is simpler or cheaper."
    return (
        f"If that loss would matter, roughly {wording.roughly(needed)} {family.unit} could tell "
        f"{verdicts[0].a} from {verdicts[0].b}."
    )


def headline(
    leader: str,
    value: str,
    verdicts: Sequence[Verdict],
    recommendation: Recommendation | None,
    family: Family,
) -> str:
    """The verdicts in brief: whom the best scorer beats, and how sure that is."""
    mine = {v.b if v.a == leader else v.a: v for v in verdicts if leader in (v.a, v.b) and v.shown}
    if len(mine) == 1:
        return next(iter(mine.values())).statement

    def named(names: list[str]) -> str:
        if len(names) <= 3:
            return wording.listed(names)
        return (
            f"all {len(names)} others" if len(names) == len(mine) else f"{len(names)} of the others"
        )

    ruled_out = recommendation.ruled_out if recommendation else ()
    beaten = [name for name, v in mine.items() if v.winner == leader]
    alike = [name for name, v in mine.items() if v.outcome == "equivalent"]
    undecided = [name for name, v in mine.items() if v.outcome == "undecided"]
    tied = [name for name in undecided if mine[name].difference == 0]
    still_open = [name for name in undecided if name not in (*tied, *ruled_out)]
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
        (still_open, "Its lead over {} is undecided: it could be chance."),
    )
    return " ".join([*sentences, *(text.format(named(names)) for names, text in remarks if names)])
