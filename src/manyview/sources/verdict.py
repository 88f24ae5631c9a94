"""What remains of a fitted panel, and how it turns its sources' scores into answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from manyview.arrays import Array
from manyview.evidence import Answers, Opinions
from manyview.evidence.opinions import belief_from
from manyview.sources.protocol import Reader, array
from manyview.store import record


@record("member")
@dataclass(frozen=True, eq=False)
class Member:
    """A source's reader, with the name of the features that it reads and its scores' unit."""

    reader: Reader | None
    features: str
    unit: float
    view: str | None  # the user's view that it speaks for, if it reads that alone


@record("verdict")
@dataclass(frozen=True, eq=False)
class Verdict:
    members: dict[str, Member]
    weight: dict[str, float]  # by member
    bias: Array
    sharpness: dict[str, float]  # by view: the factor that calibrates its members' mean
    reliability: dict[str, float]  # by view, up to 1

    def read(
        self, features: Mapping[str, Any], present: Mapping[str, Array], device: torch.device
    ) -> dict[str, Array]:
        """The scores of the members whose features are given. `present` is by view."""
        scores = {}
        for name, member in self.members.items():
            if member.reader is not None and member.features in features:
                read = tamed(member.reader.read(features[member.features], device), member.unit)
                scores[name] = array(read) * (present[member.view][:, None] if member.view else 1)
        return scores

    def voices(self, scores: Mapping[str, Array], count: int) -> Array:
        """(instances, views, classes): each view's own probabilities."""
        logits = np.zeros((count, len(self.sharpness), len(self.bias)), np.float32)
        for v, (view, factor) in enumerate(self.sharpness.items()):
            if own := [part for name, part in scores.items() if self.members[name].view == view]:
                logits[:, v] = factor * np.mean(own, 0)
        proba: Array = softmax(logits, 2)
        return proba

    def combine(
        self,
        scores: Mapping[str, Array],
        present: Mapping[str, Array],
        embedding: Array,
        heard: Mapping[str, Array] | None = None,
    ) -> Answers:
        """Only the views that were `heard`, by default all that are present, get weight."""
        logits = np.zeros((len(embedding), len(self.bias)), np.float32) + self.bias
        for name, part in scores.items():
            logits += self.weight[name] * part
        proba, has = softmax(logits, 1), np.stack(list(present.values()), 1)
        by_view = self.voices(scores, len(proba)) if self.sharpness else proba[:, None]
        belief = belief_from(by_view) * has[..., None]
        # As in RSEA-MVGNN's Eq. 11, an inclined and certain view leads; here times its record.
        inclination = belief.var(2) / (1.05 - belief.sum(2)) + 0.1 / proba.shape[1]
        records = np.array([self.reliability[view] + 1e-3 for view in present], np.float32)
        weight = inclination * np.stack([*(heard or present).values()], 1) * records
        weight /= np.maximum(weight.sum(1, keepdims=True), 1e-30)
        opinions = Opinions(1 - belief_from(proba).sum(1), tuple(present), belief, weight)
        return Answers(proba, embedding, opinions).tempered(has.max(1))


def tamed(scores: Tensor, unit: float) -> Tensor:
    """Centred, in `unit`s, and with large margins compressed, so that no source has a veto."""
    behind = (scores.amax(-1, keepdim=True) - scores).div_(2 * unit).log1p_()
    return behind.sub_(behind.mean(-1, keepdim=True)).mul_(-2)
