"""The scorers that are made of weights: linear models, networks, naive Bayes and the blend."""

from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.special import softmax

from assess_core.experiment.learners.naive_bayes import bell_evidence
from assess_core.experiment.learners.preprocessing import without_terms
from assess_core.experiment.sources import StrictModel
from assess_core.model.scorers.scorer import Matrix, Places, Scorer, Vector
from assess_core.model.scorers.trees import Trees
from assess_core.stats.results import Floats
from assess_core.stored_arrays import Number, shaped, within


class Layer(StrictModel):
    weights: Matrix  # inputs by outputs
    offsets: Vector

    def of(self, x: Any) -> Floats:
        return x @ self.weights + self.offsets

    def fits(self, inputs: int, outputs: int) -> bool:
        return shaped([self.weights], inputs, outputs) and shaped([self.offsets], outputs)


class Network(Scorer):
    """Rectified units, and then a softmax. With one layer it is a linear model."""

    kind: Literal["network"] = "network"
    layers: tuple[Layer, ...] = Field(min_length=1)

    def fits(self, columns: int, classes: int) -> bool:
        sizes = [columns, *(len(each.offsets) for each in self.layers[:-1]), classes]
        return all(e.fits(*size) for e, size in zip(self.layers, pairwise(sizes), strict=True))

    def scores(self, x: Any) -> Floats:
        for layer in self.layers[:-1]:
            x = np.maximum(layer.of(x), 0)
        return softmax(self.layers[-1].of(x), axis=1)


class Bayes(Scorer):
    kind: Literal["naive_bayes"] = "naive_bayes"
    counted: Layer
    numbers: Places
    step: Vector
    means: Matrix
    deviations: Matrix

    def fits(self, columns: int, classes: int) -> bool:
        return (
            self.counted.fits(columns, classes)
            and within(self.numbers, 0, columns - 1)
            and shaped([self.step], len(self.numbers))
            and shaped([self.means, self.deviations], classes, len(self.numbers))
        )

    def scores(self, x: Any) -> Floats:
        bells = bell_evidence(x[:, self.numbers], self.step, self.means, self.deviations)
        return softmax(bells + self.counted.of(x), axis=1)


class Share(StrictModel):
    """A member of a blend."""

    scorer: Annotated[Network | Trees, Field(discriminator="kind")]
    weight: Number
    floor: Number = Field(gt=0)
    reads_words: bool


class Blended(Scorer):
    kind: Literal["blend"] = "blend"
    members: tuple[Share, ...] = Field(min_length=1)
    offsets: Vector
    terms: int = Field(ge=0)

    def fits(self, columns: int, classes: int) -> bool:
        return shaped([self.offsets], classes) and all(
            each.scorer.fits(columns - self.terms * (not each.reads_words), classes)
            for each in self.members
        )

    def scores(self, x: Any) -> Floats:
        dense = without_terms(x, self.terms)
        evidence = (
            each.weight * np.log(each.scorer.scores(x if each.reads_words else dense) + each.floor)
            for each in self.members
        )
        return softmax(sum(evidence, self.offsets), axis=1)
