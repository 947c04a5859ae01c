"""The settings that the learners offer: their words, ranges and grids."""

from dataclasses import replace

from assess_core.data.parameters import Parameter

SIGNIFICANCE = Parameter(
    "significance",
    "Significance",
    "A question is asked only if chance would split the classes so well less often than this. "
    "Smaller values give a smaller tree.",
    0.001,
    1e-12,
    1,
    False,
    phrase="significance {}",
    grid=(1e-6, 0.0001, 0.001, 0.01, 0.05),
)
PRUNING_SHARE = Parameter(
    "pruning_share",
    "Share for pruning",
    "The share of the training rows that is set aside to judge the branches.",
    0.33,
    0.05,
    0.9,
    False,
    phrase="pruned on {}",
    grid=(0.2, 0.33, 0.5),
)
CAUTION = Parameter(
    "caution",
    "Caution",
    "How much a rule that rests on few rows is distrusted. Higher values give shorter rules.",
    0.9,
    0.5,
    0.9999,
    False,
    phrase="caution {}",
    grid=(0.5, 0.75, 0.9, 0.99),
)
TREES = Parameter("n_estimators", "Trees", "How many trees vote.", 100, phrase="{} trees")
LEAVES = Parameter(
    "max_leaf_nodes",
    "Leaves",
    "The most answers that one tree can give. Automatic grows with the rows, from 6 to 63.",
    None,
    2,
    1000,
    unset="automatic",
    phrase="{} leaves",
)
SMOOTHING = Parameter(
    "var_smoothing",
    "Smoothing",
    "Adds a little to every variance, so that one rare value cannot decide alone.",
    1e-9,
    1e-12,
    100,
    False,
    phrase="smoothing {}",
    grid=(1e-9, 1e-6, 0.001, 0.01, 0.1, 1.0),
)
SHRINKAGE = Parameter(
    "shrinkage",
    "Shrinkage",
    "From 0 to 1: how far it ignores the links between columns.",
    0.0,
    0,
    1,
    False,
    phrase="shrinkage {}",
    grid=(0.0, 0.1, 0.3, 0.6, 0.9),
)
NEIGHBOURS = Parameter(
    "n_neighbors",
    "Neighbours",
    "How many similar rows vote.",
    5,
    phrase="k = {}",
    grid=(1, 3, 5, 7, 11, 15, 21, 31),
)
VOTES = Parameter(
    "weights",
    "Votes",
    "Uniform counts every neighbour alike; distance favours the nearest.",
    "uniform",
    choices=("uniform", "distance"),
    phrase="{} votes",
)
KERNEL = Parameter(
    "kernel",
    "Kernel",
    "The border's shape: rbf bends freely, linear is straight, poly is curved.",
    "rbf",
    choices=("rbf", "linear", "poly"),
)
GAMMA = Parameter(
    "gamma",
    "Sharpness (gamma)",
    "How tightly the border may bend round single rows.",
    None,
    1e-9,
    1000,
    False,
    unset="scale",
    phrase="gamma {}",
)
HIDDEN_UNITS = Parameter(
    "hidden_layer_sizes",
    "Hidden units",
    "The size of the hidden layer.",
    50,
    highest=2000,
    phrase="{} units",
)
PENALTY = Parameter(
    "alpha",
    "Weight penalty",
    "Larger values keep the network simpler.",
    0.01,
    0,
    1000,
    False,
    phrase="penalty {}",
    grid=(0.0001, 0.01, 1.0),
)
PASSES = Parameter(
    "max_iter",
    "Passes",
    "The most passes over the training rows.",
    1000,
    phrase="{} passes",
)
CLASS_WEIGHT = Parameter(
    "class_weight",
    "Class weights",
    "Balanced makes each class count as much in training, however rare. It finds more of a rare "
    "class, and overstates its probability.",
    None,
    choices=("no", "balanced"),
    unset="no",
    phrase="{} class weights",
)


def rounds(default: int, grid: tuple[int, ...]) -> Parameter:
    text = "How many small trees are added, each correcting the mistakes so far."
    return Parameter(
        "n_estimators", "Rounds", text, default, 1, 5000, phrase="{} rounds", grid=grid
    )


def depth(default: int | None, grid: tuple[int | None, ...] = ()) -> Parameter:
    text = "The most questions on the way to an answer. Deeper trees fit noise more easily."
    return Parameter(
        "max_depth", "Depth", text, default, 1, 200, unset="unlimited", phrase="depth {}", grid=grid
    )


def leaf(default: int, grid: tuple[int, ...] = ()) -> Parameter:
    text = "The fewest training rows behind one answer. More gives a simpler tree."
    return Parameter(
        "min_samples_leaf", "Rows per leaf", text, default, phrase="leaves of {}", grid=grid
    )


def rate(default: float, grid: tuple[float, ...] = ()) -> Parameter:
    text = "How much each round counts. Smaller steps need more rounds."
    return Parameter(
        "learning_rate",
        "Learning rate",
        text,
        default,
        1e-4,
        10,
        False,
        phrase="rate {}",
        grid=grid,
    )


def flexibility(grid: tuple[float, ...]) -> Parameter:
    text = "How closely it follows the training rows. Smaller values give a smoother rule."
    return Parameter(
        "C", "Flexibility (C)", text, 1.0, 1e-6, 1e6, False, phrase="C = {}", grid=grid
    )


def automatic(parameter: Parameter, rule: str) -> Parameter:
    return replace(parameter, default=None, unset="automatic", help=f"{parameter.help} {rule}")
