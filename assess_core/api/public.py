"""Where each public name of `assess_core` lives."""

# ruff: noqa: F401

from assess_core.api.evaluating import (
    compare_samples,
    evaluate,
    evaluate_many,
    from_counts,
    from_marks,
    from_predictions,
    from_scores,
    read,
)
from assess_core.api.planning import plan
from assess_core.api.predicting import open_model, predict, save_model, write_predictions
from assess_core.api.sharing import (
    open_study,
    save_study,
    write_figures,
    write_report,
    write_risk_workbook,
    write_script,
    write_tables,
)
from assess_core.data.roles import ModelColumns
from assess_core.errors import AssessError, Choice, Notice
from assess_core.experiment.evaluation import Collection, Evaluation, MarkSheet
from assess_core.experiment.schemes import (
    FiveByTwo,
    HoldOut,
    IndependentSamples,
    KFold,
    LeaveOneOut,
    RepeatedHoldOut,
    Scheme,
    TimeOrder,
)
from assess_core.experiment.sources import Source
from assess_core.experiment.tuning import Tuning
from assess_core.findings.cutoffs.best import BestThreshold, best_threshold
from assess_core.findings.details.listed_rows import rows_all_get_wrong, rows_that_differ
from assess_core.findings.drivers.importance import Importance
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.marks.costs import Cheapest
from assess_core.findings.marks.standings import Standings
from assess_core.findings.planning import SampleSize
from assess_core.findings.rankings import Rankings
from assess_core.findings.subgroups.differences import Difference
from assess_core.findings.subgroups.subgroup import Subgroup
from assess_core.findings.summary import summarize
from assess_core.findings.verdicts.recommendation import Recommendation
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.model.drift import Drift
from assess_core.model.observed import Observed
from assess_core.model.prediction import Prediction
from assess_core.model.saved import SavedModel
from assess_core.output.study.study import Study
