from typing import Any

import pandas as pd

from assess_core.findings import wording
from assess_core.lessons import binomial
from assess_core.lessons.charts import estimates
from pages._shared import ui
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

frame.enter()
view, controls, stage = lesson.begin(
    "How far off can a measured error be?",
    {"counts": "The distribution", "intervals": "A hundred intervals", "coverage": "Coverage"},
    shared=True,
)
with controls:
    stage.setting("A rule with a known true error is tested on rows drawn at random.")
    n = ask.slider("rows", "Test rows (n)", (*range(5, 100), *range(100, 1001, 10)), 50)
    p = ask.share("error", "True error (p)", range(1, 51), 15)
    confidence = ask.share(
        "confidence",
        "Confidence",
        binomial.LEVELS,
        95,
        "How often an interval is meant to contain the true value.",
    )
tosses = binomial.Tosses(n, p, confidence)
sliders: dict[str, Any] = {"rows": n, "error": p, "confidence": confidence}

if view == "counts":

    def counts(rows: int, error: float, confidence: float) -> lesson.Scene:
        tosses = binomial.Tosses(rows, error, confidence)
        picture = estimates.distribution(tosses)
        return tosses.answer, {"The binomial distribution and its normal curve": picture}

    stage.show(counts, **sliders)
    z = {f"{level}%": [wording.number(each, 2)] for level, each in binomial.z_table().items()}
    ui.text_table(pd.DataFrame({"Confidence": ["z, in standard deviations"], **z}))
    lesson.explain(
        "Testing a rule is like tossing a biased coin once for each row, so the count of errors "
        "follows the binomial distribution. With enough rows a normal curve fits it well, and that "
        "curve gives a simple range for the count.",
        tosses.steps(),
        [
            "Set 600 rows and 11%, as for the lecture's unpruned tree. How wide is the range?",
            "Set 20 rows and 5%. Where does the normal curve give a chance to impossible counts?",
            "Take four times as many rows. By how much does the range grow, as a share of n?",
        ],
        "The Cornell slide's δ is the confidence, the share inside the range. Many books use δ "
        "for the share outside. Its z of 1.00 for 68% is rounded: one standard deviation holds "
        "68.3%.",
    )
elif view == "intervals":
    with controls:
        method = ask.switch("method", "Interval", binomial.METHODS)
        seed = ask.redraw()

    def intervals(rows: int, error: float, confidence: float) -> lesson.Scene:
        drawn = binomial.many_intervals(binomial.Tosses(rows, error, confidence), method, seed)
        picture = estimates.hundred_intervals(drawn)
        return drawn.answer, {"A hundred intervals, with the misses marked": picture}

    stage.show(intervals, **sliders)
    lesson.explain(
        "In practice we see one count and must work back to the true error. An interval does that. "
        "Its confidence level describes the method: of many such intervals, this share contains "
        "the true error. You cannot tell whether yours is one of them.",
        binomial.many_intervals(tosses, method, seed).steps(),
        [
            "Draw again a few times. Is it always five that miss?",
            "Set 20 rows and 5%. Why do so many normal intervals have no width? Try Wilson's.",
            "Lower the confidence to 50%. What do you gain, and what do you lose?",
        ],
    )
else:

    def coverage(rows: int, error: float, confidence: float) -> lesson.Scene:
        tosses = binomial.Tosses(rows, error, confidence)
        picture = estimates.coverage_curves(tosses)
        return tosses.coverage_answer, {"How often each interval contains the true error": picture}

    stage.show(coverage, **sliders)
    lesson.explain(
        "Coverage is the share of intervals that really contain the true error. These curves are "
        "exact sums, and they are jagged because errors come in whole numbers. The normal interval "
        "falls short, the exact one is wider than it need be, and Wilson's stays close to the "
        "stated level. That is why Assess reports Wilson's.",
        tosses.coverage_steps(),
        [
            "Set 32 rows and 20%. The usual rule is met. Is the coverage 95%?",
            "Set 1,000 rows. Where does the normal interval still fail?",
            "Can you find any setting at which the exact interval falls below the stated level?",
        ],
        "The rule np(1−p) ≥ 5 is no guarantee. With 32 rows and a true error of 20% it is met, yet "
        "the 95% normal interval contains the true error only "
        f"{wording.percent(binomial.Tosses(32, 0.2).covers('normal'), 0)} of the time.",
    )
lesson.end()
