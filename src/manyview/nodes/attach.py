"""Answers for new rows, from the fitted rows nearest to each."""

from dataclasses import dataclass

import numpy as np
import torch

from manyview.arrays import Array, Sparse
from manyview.estimator.task import Task
from manyview.evidence import Answers, Opinions
from manyview.nodes.encoding import Rows, in_chunks
from manyview.nodes.links import from_neighbours
from manyview.nodes.space import Space, side_by_side
from manyview.sources.protocol import tensor
from manyview.sparse import nearest
from manyview.store import record

NEIGHBOURS = 15


def search(
    points: Array, k: int, device: torch.device, queries: Array | None = None
) -> tuple[Array, Array]:
    """Squared distances and indices of the nearest `points`, which have unit length."""
    asked = None if queries is None else tensor(queries, device)
    similarity, index = nearest(tensor(points, device), k, asked)
    return (2 - 2 * similarity).clamp_min(0).cpu().numpy(), index.cpu().numpy()


def neighbourhoods(points: Array, most: int, task: Task) -> Sparse:
    """One hyperedge a row, of the row and its nearest: hyperedges by rows."""
    k = int(np.clip(len(points) // task.n_classes // 2 - 1, 1, most))  # well within a class
    return from_neighbours(np.c_[np.arange(len(points)), search(points, k, task.device)[1]])


def attachment(points: Array, queries: Array, device: torch.device) -> tuple[Sparse, Array]:
    """Queries by points, each row a weighted mean of its nearest; and the least squared distance.

    Weights fall to zero at the last neighbour, so a near-tie there cannot change an answer.
    """
    index = search(points, NEIGHBOURS + 1, device, queries)[1]
    distance = np.empty(index.shape, np.float32)
    for start in range(0, len(index), 512):  # by differences: inner products lose small distances
        piece = slice(start, start + 512)
        apart = points[index[piece]] - queries[piece, None]
        distance[piece] = np.einsum("qkd,qkd->qk", apart, apart)
    beyond = distance - distance.min(1, keepdims=True)
    weight = (1 - beyond / (beyond.max(1, keepdims=True) + 1e-12)) ** 3 + 1e-6
    return from_neighbours(index, weight / weight.sum(1, keepdims=True), len(points)), distance.min(
        1
    )


def familiarity(coordinates: Array, radius: float) -> Array:
    """1 within half again the radius that held the fitted rows, and falling to 0 beyond it."""
    reach = np.linalg.norm(coordinates, axis=1) / (1.5 * radius or 1.0)
    share: Array = np.maximum(reach, 1) ** -2
    return share


@record("attached-rows")
@dataclass(frozen=True, eq=False)
class Attached:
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
        mean, old = (
            attachment(self.points, self.space.chart(coordinates), device)[0],
            self.fitted.opinions,
        )
        belief = (mean @ old.belief.reshape(len(self.points), -1)).reshape(
            -1, *old.belief.shape[1:]
        )
        opinions = Opinions(mean @ old.uncertainty, old.view_names, belief, mean @ old.weight)
        answers = Answers(mean @ self.fitted.proba, mean @ self.fitted.embedding, opinions)
        seen = np.any([block.present for block in data.values()], 0)
        return answers.tempered(familiarity(coordinates, self.radius) * seen)
