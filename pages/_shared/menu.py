"""The pages, in the order of the menu. A page's address is its file's name."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

_FOLDER = Path(__file__).parents[1]


@dataclass(frozen=True)
class MenuEntry:
    stem: str
    title: str
    icon: str
    section: str = ""
    purpose: str = ""  # with one, the foot of the page before leads here
    # Of the result, to be worth a visit. Marks have rows, but no predictions.
    needs: Literal["rows", "predictions", "training"] | None = None

    @property
    def suits_marks(self) -> bool:
        return self.needs in (None, "rows")

    @property
    def path(self) -> Path:
        return _FOLDER / f"{self.stem}.py"


BEST, FAILS, WHY, USE, MORE = "Which is best?", "Where does it fail?", "Why?", "Use it", "More"
LEARN = "Learn"  # listed on the Lessons page instead of the menu
HIDDEN = "Hidden"  # in no list

PAGES = {
    entry.stem: entry
    for entry in (
        MenuEntry("start", "Start", "home", "", "to try it on your own table"),
        MenuEntry("classroom", "Class code", "qr_code_2", HIDDEN),
        MenuEntry("data", "Data", "table"),
        MenuEntry("experiment", "Experiment", "science"),
        MenuEntry("summary", "Summary", "leaderboard", BEST),
        MenuEntry("verdicts", "Verdicts", "balance", BEST, "to see which gaps are real"),
        MenuEntry("intervals", "Intervals", "align_horizontal_center", BEST,
                  "to see how precise each score is", "rows"),
        MenuEntry("contingency", "Contingency", "grid_on", FAILS,
                  "to see the mistakes in a confusion matrix", "predictions"),
        MenuEntry("roc", "ROC", "show_chart", FAILS,
                  "to see how well the scores rank the rows", "predictions"),
        MenuEntry("subgroups", "Subgroups and rows", "groups", FAILS,
                  "to see for whom it works, and which rows fail", "rows"),
        MenuEntry("drivers", "What drives it", "bar_chart", WHY,
                  "to see which columns matter, by permutation importance", "training"),
        MenuEntry("training", "Tuning and curves", "trending_down", WHY,
                  "to look inside the training", "training"),
        MenuEntry("decisions", "Decisions", "tune", USE, "to choose a cut-off", "predictions"),
        MenuEntry("predict", "Predict", "online_prediction", USE, "to score new rows", "training"),
        MenuEntry("share", "Share", "ios_share", USE, "to send or save the result"),
        MenuEntry("many", "Many data sets", "stacks", MORE),
        MenuEntry("samples", "Two samples", "compare_arrows", MORE),
        MenuEntry("lessons", "Lessons", "school", MORE),
        MenuEntry("learn_true_error", "Sample and true error", "counter_1", LEARN,
                  "what a measured error says about the real one"),
        MenuEntry("learn_binomial", "The binomial", "counter_2", LEARN,
                  "how far a validation error can be off"),
        MenuEntry("learn_four_trees", "The four trees", "counter_3", LEARN,
                  "intervals on the lecture's own example"),
        MenuEntry("learn_accuracy", "Why not accuracy?", "counter_4", LEARN,
                  "when counting errors misleads"),
        MenuEntry("learn_roc", "ROC and AUC", "counter_5", LEARN,
                  "judging a rule at every threshold at once"),
        MenuEntry("learn_validation", "Hold-out and k-fold", "counter_6", LEARN,
                  "making the most of few rows"),
        MenuEntry("learn_two_rules", "Is h1 better than h2?", "counter_7", LEARN,
                  "telling a real gap from chance"),
        MenuEntry("learn_two_algorithms", "Is A1 better than A2?", "counter_8", LEARN,
                  "from two rules to two ways of learning"),
        MenuEntry("learn_adaboost", "The AdaBoost lab", "counter_9", LEARN,
                  "all of this on real data"),
        MenuEntry("learn_winners_curse", "The winner's curse", "trophy", LEARN,
                  "why the top score falls back"),
        MenuEntry("calculator", "Calculator", "calculate", LEARN,
                  "the same methods for your own numbers, and the rows that a study needs"),
    )
}  # fmt: skip


def after(stem: str) -> Iterator[MenuEntry]:
    """The pages that follow this one, and then those from the top."""
    entries = list(PAGES.values())
    place = entries.index(PAGES[stem])
    yield from entries[place + 1 :] + entries[:place]
