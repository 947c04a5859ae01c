"""The settings of the pruned trees, apart from the learners so that listing them is instant."""

from assess_core.experiment.parameters import Parameter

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
