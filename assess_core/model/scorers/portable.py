"""Any scorer, answering in the classes of its data set."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from assess_core.errors import AssessError
from assess_core.experiment.learners.outputs import Output, with_all_classes
from assess_core.experiment.sources import StrictModel
from assess_core.model.scorers.rows import Margins, Neighbours
from assess_core.model.scorers.trees import Trees
from assess_core.model.scorers.weights import Bayes, Blended, Network
from assess_core.stored_arrays import within

AnyScorer = Network | Trees | Bayes | Blended | Neighbours | Margins


class Portable(StrictModel):
    scorer: Annotated[AnyScorer, Field(discriminator="kind")]
    taught: tuple[bool, ...]  # for each class, whether the training rows had it

    def fits(self, columns: int, classes: int) -> bool:
        known = len(self.taught) == classes and any(self.taught)
        return known and self.scorer.fits(columns, sum(self.taught))

    def output_of(self, x: Any) -> Output:
        (predicted, scores), seen = self.scorer.answers(x), np.flatnonzero(self.taught)
        shares = self.scorer.probabilities
        if not np.isfinite(scores).all() or (shares and not within(scores, 0, 1 + 1e-9)):
            raise AssessError("its scores are out of range, so its file may have been edited")
        unseen = 0.0 if shares else -np.abs(scores).max() - 1
        scores = with_all_classes(scores, seen, len(self.taught), unseen)
        return Output(seen[predicted], scores, shares)
