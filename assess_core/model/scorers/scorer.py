"""What every scorer declares, and the arrays that it is made of."""

from abc import abstractmethod
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, model_validator
from scipy.sparse import csr_array

from assess_core.experiment.sources import StrictModel
from assess_core.stats.results import Floats, Ints
from assess_core.stored_arrays import STORED, array_of, need, within

_LARGEST = 1e200


def _bounded(values: np.ndarray) -> np.ndarray:
    need(within(values, -_LARGEST, _LARGEST), "a number is out of range")
    return values


_BOUNDED = AfterValidator(_bounded)
Places = Annotated[np.ndarray, array_of("iu", np.intp, 1, least=0), STORED]
Vector = Annotated[np.ndarray, array_of("iuf", float, 1, least=0), _BOUNDED, STORED]
Matrix = Annotated[np.ndarray, array_of("iuf", float, 2, least=0), _BOUNDED, STORED]


class SparseMatrix(StrictModel):
    """Compressed sparse rows."""

    width: int
    starts: Places
    columns: Places
    values: Vector

    @classmethod
    def of(cls, matrix: Any) -> Self:
        made = csr_array(matrix)
        return cls(width=made.shape[1], starts=made.indptr, columns=made.indices, values=made.data)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def matrix(self) -> Any:
        return csr_array((self.values, self.columns, self.starts), (len(self), self.width))

    @model_validator(mode="after")
    def _check(self) -> Self:
        ends = self.starts[:1].tolist(), self.starts[-1:].tolist(), len(self.columns)
        whole = ends == ([0], [len(self.values)], len(self.values))
        rising = within(np.diff(self.starts), 0, self.width)
        need(whole and rising and within(self.columns, 0, self.width - 1), "a matrix is broken")
        return self


class Scorer(StrictModel):
    @property
    def probabilities(self) -> bool:
        """Whether its scores are such."""
        return True

    @abstractmethod
    def fits(self, columns: int, classes: int) -> bool:
        """Whether its arrays agree with each other, and with so many inputs and outputs."""

    @abstractmethod
    def scores(self, x: Any) -> Floats:
        """Rows by classes."""

    def answers(self, x: Any) -> tuple[Ints, Floats]:
        """Each row's class, and the scores."""
        scores = self.scores(x)
        return scores.argmax(1), scores
