"""The leaderboard of a run that is under way. It ranks nobody, and names no winner."""

from assess_core.data.phrases import agree, join
from assess_core.errors import AssessError
from assess_core.experiment.running.provisional import Provisional
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.output.charts.scores import score_forest
from assess_core.output.sections.blocks import Block, Chart, Text

TITLE = "Provisional leaderboard"


def provisional_leaderboard(so_far: Provisional) -> list[Block]:
    """Empty while the rows so far give no score."""
    try:
        found = Findings(so_far.evaluation(), Question())
    except AssessError:
        return []
    if not (names := [name for name in found.names if name in found.ranking]):
        return []
    total = len(so_far.plan.splits)
    missing = [each.name for each in so_far.plan.learners if each.name not in found.names]
    said = [f"From {so_far.splits:,} of {total:,} splits. These scores will still move."]
    said = said if total > 1 else []
    if missing:
        said.append(f"{join(missing)} {agree(len(missing), 'has', 'have')} no score yet.")
    said.append("No winner is named until the run ends, since an early lead is often luck.")
    forest = score_forest(found, names)
    return [Text(" ".join(said), "note"), Chart("Provisional scores", lambda: forest)]
