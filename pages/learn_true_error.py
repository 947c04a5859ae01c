from assess_core.lessons import true_error
from assess_core.lessons.charts import estimates
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

frame.enter()
view, controls, stage = lesson.begin(
    "How wrong is a rule, really?", {"one": "One sample", "many": "Many samples"}, shared=True
)
with controls:
    stage.setting(
        "In this world class 1 lies inside a circle. A decision tree learns from 70% of a sample; "
        "the rest validates it."
    )
    sizes = (20, 30, 50, 100, 200, 300, 500, 1000, 2000)
    rows = ask.slider("rows", "Rows in the sample", sizes, 500)
    depth = ask.slider(
        "depth",
        "Depth of the tree",
        range(1, true_error.DEEPEST + 1),
        10,
        help="The most questions that the tree may ask about a row.",
    )
    noise = ask.share(
        "noise", "Noise", range(0, 41, 2), 16, "The share of examples that have the other class."
    )
    seed = ask.redraw()
by_depth = lesson.remembered(true_error.by_depth)
steps = by_depth(rows, noise, seed)[depth - 1].steps()

if view == "one":

    def one_sample(rows: int, depth: int, noise: float) -> lesson.Scene:
        rules = by_depth(rows, noise, seed)
        rule = rules[depth - 1]
        return rule.answer, {
            "The training rows, the true border and the tree's regions": estimates.world_map(rule),
            "Training, validation and true error by depth": estimates.errors_by_depth(rules, depth),
        }

    stage.show(one_sample, [2, 3], rows=rows, depth=depth, noise=noise)
    lesson.explain(
        "A learning problem is a distribution P(X,Y): the chance of meeting each example with each "
        "class. The true error is how often a rule fails on that distribution. Here we made the "
        "world, so we can work it out; in practice we only have a sample. The orange band is the "
        "95% interval that the validation rows give.",
        steps,
        [
            "Deepen the tree. Training error falls towards zero. What does the true error do?",
            "Set the noise to 0%. Does a deep tree still do harm?",
            "Use 30 rows and draw again a few times. Would you trust the validation error?",
        ],
    )
else:
    errors = lesson.remembered(true_error.over_samples)(rows, noise, depth, seed)
    pictures = {"The three errors over many samples": estimates.errors_over_samples(errors)}
    stage.show(lambda: (true_error.many_answer(errors), pictures))
    lesson.explain(
        "Each dot repeats the whole experiment on a fresh sample. Validation error is right on "
        "average, which is what “unbiased” means, yet any one value can be far off. Training error "
        "is too low, and repeating does not fix that. The formulas are for the first sample.",
        steps,
        [
            "Go from 100 rows to 2,000. Which cloud of dots shrinks the most?",
            "Set the depth to 1. Why is training error now nearly unbiased?",
            "With 20% noise, can any setting bring the true error below 20%?",
        ],
    )
lesson.end()
