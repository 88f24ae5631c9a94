"""What a source is: a function from features and `Labels` to a `Reading`.

Every source is fitted as several copies at once. Copy f never sees the labels of fold f, and
the last copy sees them all. A source that learns from other sources' answers takes them from
the same copy, so no label reaches its own out-of-fold score by way of its neighbours.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from manyview.arrays import Array


@dataclass(frozen=True, eq=False)
class Labels:
    index: Array  # (labelled,) positions among the instances
    truth: Array  # (labelled,) class positions
    fold: Array  # (labelled,) from 0
    class_weight: Array  # (classes,)
    count: int  # of all instances, labelled or not
    seed: int
    device: torch.device

    @property
    def n_classes(self) -> int:
        return len(self.class_weight)

    @cached_property
    def unlabelled(self) -> Array:
        return np.setdiff1d(np.arange(self.count), self.index)

    @cached_property
    def known(self) -> Array:
        """(copies, labelled): the labels that each copy may see."""
        known: Array = np.arange(self.fold.max() + 2)[:, None] != self.fold
        return known

    @cached_property
    def targets(self) -> Tensor:
        """(copies, instances, classes): one-hot where a copy sees a label, and else zero."""
        targets = np.zeros((len(self.known), self.count, self.n_classes), np.float32)
        targets[:, self.index, self.truth] = self.known
        return self.tensor(targets)

    @cached_property
    def counts(self) -> Array:
        """(copies, classes): how many labels each copy sees."""
        return np.stack([np.bincount(self.truth, seen, self.n_classes) for seen in self.known])

    def overrule(self, proba: Tensor) -> Tensor:
        """(copies, instances, classes), with each copy's labels in place of its guesses."""
        copy, label = (torch.tensor(at, device=self.device) for at in np.nonzero(self.known))
        row = torch.tensor(self.index, device=self.device)[label]
        return proba.index_put((copy, row), self.targets[copy, row])

    def held_out(self, scores: Tensor) -> Array:
        """(labelled, classes): each label's scores from the copy that did not see it."""
        return array(scores[torch.tensor(self.fold), torch.tensor(self.index)])

    def only(self, kept: Array) -> "Labels":
        """These labels without those that the mask `kept` leaves out. The copies stay."""
        fewer = replace(self, index=self.index[kept], truth=self.truth[kept], fold=self.fold[kept])
        vars(fewer)["known"] = self.known[:, kept]
        return fewer

    def sample(self, most: int, rng: np.random.Generator) -> Array:
        """A mask of at most `most` labels, from which the commonest classes lose first."""
        order = rng.permutation(len(self.truth))
        order = order[np.argsort(self.truth[order], kind="stable")]
        turn = np.arange(len(order)) - np.searchsorted(self.truth[order], self.truth[order])
        kept = np.zeros(len(order), bool)
        kept[order[np.argsort(turn, kind="stable")[:most]]] = True
        return kept

    def tensor(self, values: Array) -> Tensor:
        return tensor(values, self.device)


class Reader(Protocol):
    """A source's last copy, as a record of arrays."""

    def read(self, features: Any, device: torch.device) -> Tensor:
        """(new instances, classes): scores, the higher the likelier."""


@dataclass(frozen=True, eq=False)
class Reading:
    scores: Tensor  # (copies, instances, classes)
    reader: Reader | None  # None if the source has nothing to say of new instances
    slopes: Tensor | None = None  # (copies, features, classes), if it is linear


def tensor(values: Array, device: torch.device) -> Tensor:
    return torch.as_tensor(np.require(values, np.float32, ["C", "W"]), device=device)


def array(values: Tensor) -> Array:
    return values.detach().cpu().numpy()


def probabilities(scores: Tensor) -> Tensor:
    """A softmax over (copies, instances, classes). PyTorch's is slow on a short last axis."""
    return scores.mT.softmax(1).mT.contiguous()


def log_shares(mass: Tensor, floor: float = 0.01) -> Tensor:
    """Non-negative (..., classes) as scores. The floor bounds what one source can veto."""
    mass = mass + 1e-12
    return (mass / mass.sum(-1, keepdim=True) + floor / mass.shape[-1]).log()
