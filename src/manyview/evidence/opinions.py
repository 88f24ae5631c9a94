"""What a model says about each instance, and how firmly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from manyview.arrays import Array
from manyview.store import record


@record("opinions")
@dataclass(frozen=True, eq=False)
class Opinions:
    """Subjective-logic opinions. In each view, the beliefs and the uncertainty sum to 1."""

    uncertainty: Array  # (n,) from 0 to 1
    view_names: tuple[str, ...]
    belief: Array  # (n, views, classes)
    weight: Array  # (n, views); 0 for a view that the instance lacks

    @property
    def view_uncertainty(self) -> Array:
        """(n, views); 1 for a view that the instance lacks."""
        uncertainty: Array = np.clip(1 - self.belief.sum(2), 0, 1)
        return uncertainty

    @property
    def conflict(self) -> Array:
        """(n,) from 0 to 1: the most that any two views believe and do not share."""
        mass = self.belief.sum(2)
        conflict = np.zeros(len(mass), mass.dtype)
        for view in range(1, len(self.view_names)):
            shared = np.minimum(self.belief[:, :view], self.belief[:, view, None]).sum(2)
            clash = np.minimum(mass[:, :view], mass[:, view, None]) - shared
            conflict = np.maximum(conflict, clash.max(1))
        return conflict

    def ordered(self, first: Sequence[str]) -> "Opinions":
        """The same opinions, with those of the views `first` that are here in that order."""
        view_names = tuple(
            name for name in dict.fromkeys([*first, *self.view_names]) if name in self.view_names
        )
        order = [self.view_names.index(name) for name in view_names]
        belief, weight = self.belief[:, order], self.weight[:, order]
        return replace(self, view_names=view_names, belief=belief, weight=weight)


@record("answers")
@dataclass(frozen=True, eq=False)
class Answers:
    """Everything that one pass of a model gives."""

    proba: Array  # (n, classes)
    embedding: Array  # (n, width)
    opinions: Opinions

    def tempered(self, familiarity: Array) -> "Answers":
        """Discount what is said about instances unlike any seen: `familiarity` is 0 to 1."""
        trust, old = familiarity.astype(self.proba.dtype)[:, None], self.opinions
        opinions = replace(
            old,
            uncertainty=1 - trust[:, 0] * (1 - old.uncertainty),
            belief=old.belief * trust[:, None],
        )
        proba = trust * self.proba + (1 - trust) / self.proba.shape[1]
        return Answers(proba, self.embedding, opinions)


def belief_from(proba: Array) -> Array:
    """Belief in the classes of `proba` (..., classes), scaled by how far it is from a guess."""
    chance = 1 / proba.shape[-1]
    belief: Array = proba * np.clip((proba.max(-1, keepdims=True) - chance) / (1 - chance), 0, 1)
    return belief
