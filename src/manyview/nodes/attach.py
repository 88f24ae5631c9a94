"""Answers for new rows, from the fitted rows nearest to each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from manyview.arrays import Array, Sparse
from manyview.estimator.task import Task
from manyview.evidence import Answers, Opinions
from manyview.nodes.encoding import Rows, in_chunks
from manyview.nodes.links import from_neighbours
from manyview.nodes.space import Space, side_by_side
from manyview.sparse import Index
from manyview.store import record
from manyview.threads import by_rows

NEIGHBOURS = 15


def neighbourhoods(points: Array, most: int, task: Task) -> Sparse:
    """One hyperedge a row, of the row and its nearest: hyperedges by rows."""
    k = int(np.clip(len(points) // task.n_classes // 2 - 1, 1, most))  # well within a class
    index = Index(points).neighbours(k, task.device)[1]
    return from_neighbours(np.c_[np.arange(len(points)), index])


class Attaching:
    """A record whose fitted `points`, of unit length, new rows attach to."""

    points: Array

    @cached_property
    def _index(self) -> Index:
        return Index(self.points)

    def attachment(self, queries: Array, device: torch.device) -> tuple[Sparse, Array]:
        """Queries by points, each a weighted mean of its nearest; and the least squared distance.

        Weights fall to zero at the last neighbour, so a near-tie there cannot change an answer.
        """
        index = self._index.nearest(queries, NEIGHBOURS + 1, device)[1]

        def squared(piece: slice) -> Array:  # by differences: inner products lose small distances
            apart = self.points.take(index[piece], 0)
            apart -= queries[piece, None]
            return np.asarray(np.einsum("qkd,qkd->qk", apart, apart))

        distance = by_rows(squared, index.shape, index.shape[1] * queries.shape[1])
        least = distance.min(1)
        beyond = distance - least[:, None]
        weight = (1 - beyond / (beyond.max(1, keepdims=True) + 1e-12)) ** 3 + 1e-6
        weight /= weight.sum(1, keepdims=True)
        return from_neighbours(index, weight, len(self.points)), least


def familiarity(coordinates: Array, radius: float) -> Array:
    """1 within half again the radius that held the fitted rows, and falling to 0 beyond it."""
    reach = np.linalg.norm(coordinates, axis=1) / (1.5 * radius or 1.0)
    share: Array = np.maximum(reach, 1) ** -2
    return share


@record("attached-rows")
@dataclass(frozen=True, eq=False)
class Attached(Attaching):
    """A network's answers for the fitted rows, which each new row takes from its neighbours."""

    space: Space
    points: Array
    radius: float
    fitted: Answers

    @classmethod
    def of(cls, space: Space, coordinates: Array, fitted: Answers) -> "Attached":
        radius = float(np.linalg.norm(coordinates, axis=1).max())
        return cls(space, space.chart(coordinates), radius, fitted)

    def answer(self, data: Rows, device: torch.device) -> Answers:
        return Answers.joined([self._answer(chunk, device) for chunk in in_chunks(data)])

    def _answer(self, data: Rows, device: torch.device) -> Answers:
        coordinates = side_by_side(self.space.reductions, data)
        mean, old = self.attachment(self.space.chart(coordinates), device)[0], self.fitted.opinions
        belief = (mean @ old.belief.reshape(len(self.points), -1)).reshape(
            -1, *old.belief.shape[1:]
        )
        opinions = Opinions(mean @ old.uncertainty, old.view_names, belief, mean @ old.weight)
        answers = Answers(mean @ self.fitted.proba, mean @ self.fitted.embedding, opinions)
        seen = np.any([block.present for block in data.values()], 0)
        return answers.tempered(familiarity(coordinates, self.radius) * seen)
