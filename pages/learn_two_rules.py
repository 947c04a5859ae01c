from typing import Any

from assess_core.lessons import two_rules
from assess_core.lessons.charts import comparisons
from assess_core.working.steps import whole_rows
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

SIZES = (50, 100, 200, 300, 600, 1000, 2000, 5000, 10_000)

frame.enter()
view, controls, stage = lesson.begin(
    "Is rule h1 really better than rule h2?",
    {"same": "On the same sample", "different": "On different samples"},
)

if view == "same":
    with controls:
        stage.setting("Two trained rules are tested on the same rows, a dot each.")
        first = ask.slider("only_h1", "Only h1 is wrong", range(61), 6)
        second = ask.slider("only_h2", "Only h2 is wrong", range(61), 18)
        both = ask.slider("both", "Both are wrong", range(81), 24)
        rows = ask.slider("rows", "Rows in all", range(200, 1001, 100), 300)
    sample = two_rules.SameSample(first, second, both, rows)

    def same(only_h1: int, only_h2: int, both: int, rows: int) -> lesson.Scene:
        sample = two_rules.SameSample(only_h1, only_h2, both, rows)
        return sample.answer, {
            "A dot for each row, by who gets it wrong": comparisons.agreement(sample),
            "How a fair coin would split the disagreements": comparisons.coin_tosses(sample),
        }

    stage.show(same, [2, 3], only_h1=first, only_h2=second, both=both, rows=rows)
    lesson.explain(
        "Where the rules agree, neither gains, so only the coloured dots count. Suppose that the "
        "two are equally good: this is the null hypothesis. Then each disagreement is a coin toss, "
        "and the p-value is how often a coin would split them as unevenly. This is McNemar's test, "
        "also called the binomial sign test.",
        [sample.error_step()],
        [
            "Move “Both are wrong” and “Rows in all”. Does the p-value change?",
            "With h1 never wrong alone, how many errors of h2 does it take to decide?",
            "Compare 6 to 18 with 48 to 60. The gap is the same. Why is the verdict not?",
        ],
        "The verdict is about these two trained rules. Train again on other rows and the order may "
        "change. And “undecided” never means “equal”.",
        sample.methods,
    )
else:
    with controls:
        stage.setting("Each rule is tested on a sample of its own, so no rows can be paired.")
        sliders: dict[str, Any] = {}
        for name, start in (("h1", 10), ("h2", 14)):
            error, size = f"error_{name}", f"rows_{name}"
            sliders[error] = ask.share(error, f"Error of {name}", range(2, 51), start)
            sliders[size] = ask.slider(size, f"Rows that test {name}", SIZES, 300)

    def counted(
        error_h1: float, rows_h1: int, error_h2: float, rows_h2: int
    ) -> two_rules.SeparateSamples:
        return two_rules.SeparateSamples(
            (whole_rows(error_h1, rows_h1), rows_h1), (whole_rows(error_h2, rows_h2), rows_h2)
        )

    def different(**sliders: Any) -> lesson.Scene:
        samples = counted(**sliders)
        picture = comparisons.gap_against_chance(samples)
        return samples.answer, {"The gap seen, among those that chance would give": picture}

    stage.show(different, **sliders)
    lesson.explain(
        "Now one sample may simply be easier than the other, and that chance difference no longer "
        "cancels. The curve shows the gaps that two equal rules would give. The shaded tails are "
        "the p-value of the z-test. With very few errors the curve is too rough, and Fisher's "
        "exact test decides.",
        [],
        [
            "The first part also opens with 10% against 14% on 300 rows. Why is only that decided?",
            "How many rows does each rule need before this gap counts as real?",
            "Give h1 10,000 rows and h2 only 50. Which sample sets the width of the curve?",
            "Set 2% against 14%, on 50 rows each. Why do the two tests disagree?",
        ],
        methods=counted(**sliders).methods,
    )
lesson.end()
