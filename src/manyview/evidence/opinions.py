"""What a model says about each instance, and how firmly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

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

    @classmethod
    def joined(cls, parts: Sequence["Answers"], order: Array | None = None) -> "Answers":
        """The answers for several sets of instances, one after another or taken in `order`."""

        def join(arrays: Iterable[Array]) -> Array:
            whole = np.concatenate(list(arrays))
            return whole if order is None else whole[order]

        held = [part.opinions for part in parts]
        opinions = Opinions(
            join(o.uncertainty for o in held),
            held[0].view_names,
            join(o.belief for o in held),
            join(o.weight for o in held),
        )
        return cls(join(p.proba for p in parts), join(p.embedding for p in parts), opinions)

    def doubted(self, support: Array) -> "Answers":
        """Raise the uncertainty of instances that have little `support`, from 0 to 1."""
        certainty = (support * (1 - self.opinions.uncertainty)).astype(self.proba.dtype)
        return replace(self, opinions=replace(self.opinions, uncertainty=1 - certainty))

    def tempered(self, familiarity: Array) -> "Answers":
        """Discount what is said about instances unlike any seen: `familiarity` is 0 to 1."""
        trust, doubted = familiarity.astype(self.proba.dtype)[:, None], self.doubted(familiarity)
        opinions = replace(doubted.opinions, belief=self.opinions.belief * trust[:, None])
        proba = trust * self.proba + (1 - trust) / self.proba.shape[1]
        return Answers(proba, self.embedding, opinions)


def outvoted(proba: Array, present: Array) -> Array:
    """(n, views): the one view, if any, that all but rules out a class the others are sure of.

    `proba` is (n, views, classes). It takes three other views: two agree by chance too often.
    """
    classes = proba.shape[2]
    scores = np.log(proba + 0.1 / classes) * present[..., None]
    others = softmax(scores.sum(1, keepdims=True) - scores, 2)
    agreement = np.where(present & (others.max(2) > 0.8), (proba * others).sum(2), np.inf)
    worst = np.arange(proba.shape[1]) == agreement.argmin(1)[:, None]
    dropped: Array = worst & (agreement < 0.8 / classes) & (present.sum(1, keepdims=True) > 3)
    return dropped


def belief_from(proba: Array) -> Array:
    """Belief in the classes of `proba` (..., classes), scaled by how far it is from a guess."""
    chance = 1 / proba.shape[-1]
    belief: Array = proba * np.clip((proba.max(-1, keepdims=True) - chance) / (1 - chance), 0, 1)
    return belief
