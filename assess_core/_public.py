"""Where each public name of `assess_core` lives."""

# ruff: noqa: F401

from assess_core.api import (
    compare_samples,
    evaluate,
    evaluate_many,
    from_counts,
    from_predictions,
    from_scores,
    read,
)
from assess_core.data.model import ModelColumns
from assess_core.errors import AssessError, Choice, Notice
from assess_core.experiment.evaluation import Collection, Evaluation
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
from assess_core.findings.findings import Findings
from assess_core.findings.importance import Importance
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.listed_rows import rows_all_get_wrong, rows_that_differ
from assess_core.findings.prediction import Prediction
from assess_core.findings.rankings import Rankings
from assess_core.findings.recommendation import Recommendation
from assess_core.findings.subgroup_differences import Difference
from assess_core.findings.subgroups import Subgroup
from assess_core.findings.summary import summarize
from assess_core.findings.thresholds import BestThreshold, best_threshold
from assess_core.findings.verdicts import Verdict
from assess_core.output.study.study import Study
from assess_core.predicting import predict, write_predictions
from assess_core.sharing import (
    open_study,
    save_study,
    write_report,
    write_script,
    write_tables,
)
