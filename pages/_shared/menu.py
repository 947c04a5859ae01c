"""The pages, in the order of the menu. A page's address is its file's name."""

from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).parents[1]


@dataclass(frozen=True)
class Entry:
    stem: str
    title: str
    icon: str
    section: str = ""

    @property
    def path(self) -> Path:
        return _FOLDER / f"{self.stem}.py"


RESULTS, MORE, LEARN = "Results", "Other designs", "Learn"

PAGES = {
    entry.stem: entry
    for entry in (
        Entry("start", "Start", "home"),
        Entry("data", "Data", "table"),
        Entry("experiment", "Experiment", "science"),
        Entry("summary", "Summary", "leaderboard", RESULTS),
        Entry("contingency", "Contingency", "grid_on", RESULTS),
        Entry("roc", "ROC", "show_chart", RESULTS),
        Entry("intervals", "Intervals", "align_horizontal_center", RESULTS),
        Entry("verdicts", "Verdicts", "balance", RESULTS),
        Entry("decisions", "Decisions", "tune", RESULTS),
        Entry("training", "Tuning and curves", "trending_down", RESULTS),
        Entry("share", "Share", "ios_share", RESULTS),
        Entry("many", "Many data sets", "stacks", MORE),
        Entry("samples", "Two samples", "compare_arrows", MORE),
        Entry("learn_true_error", "Sample and true error", "counter_1", LEARN),
        Entry("learn_binomial", "The binomial", "counter_2", LEARN),
        Entry("learn_four_trees", "The four trees", "counter_3", LEARN),
        Entry("learn_accuracy", "Why not accuracy?", "counter_4", LEARN),
        Entry("learn_roc", "ROC and AUC", "counter_5", LEARN),
        Entry("learn_validation", "Hold-out and k-fold", "counter_6", LEARN),
        Entry("learn_two_rules", "Is h1 better than h2?", "counter_7", LEARN),
        Entry("learn_two_algorithms", "Is A1 better than A2?", "counter_8", LEARN),
        Entry("learn_adaboost", "The AdaBoost lab", "counter_9", LEARN),
        Entry("calculator", "Calculator", "calculate", LEARN),
    )
}
