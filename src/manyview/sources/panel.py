"""The sources of one fit, weighed against each other; and what of them answers later."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from manyview.arrays import Array
from manyview.evidence import Answers, Opinions
from manyview.evidence.fusion import Fusion, fit_fusion, skill
from manyview.evidence.opinions import belief_from
from manyview.sources.protocol import Labels, Reader, Reading, array
from manyview.store import record

_MOST_JUDGES = 2_000_000  # labels times classes from which the weights are learned
_NOISE_GAIN = 2.0  # a view of noise seldom gains more; see `skill`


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
    """The fitted panel."""

    members: dict[str, Member]
    weight: dict[str, float]  # by member
    bias: Array
    sharpness: dict[str, float]  # by view: the factor that calibrates its own member
    reliability: dict[str, float]  # by view, up to 1

    def answer(
        self,
        features: Mapping[str, Any],
        present: Mapping[str, Array],
        embedding: Array,
        device: torch.device,
    ) -> Answers:
        """`present` marks, by view, the instances that have it."""
        scores = {}
        for name, member in self.members.items():
            if member.reader is not None:
                read = _tamed(member.reader.read(features[member.features], device), member.unit)
                scores[name] = array(read) * (present[member.view][:, None] if member.view else 1)
        return self.combine(scores, present, embedding)

    def combine(
        self, scores: Mapping[str, Array], present: Mapping[str, Array], embedding: Array
    ) -> Answers:
        logits = np.zeros((len(embedding), len(self.bias)), np.float32) + self.bias
        for name, part in scores.items():
            logits += self.weight[name] * part
        proba, views = softmax(logits, 1), tuple(present)
        own = {self.members[name].view: part for name, part in scores.items()}
        by_view = [softmax(self.sharpness[v] * own.get(v, 0 * proba), 1) for v in self.sharpness]
        has = np.stack(list(present.values()), 1)
        belief = belief_from(np.stack(by_view or [proba], 1)) * has[..., None]
        # As in RSEA-MVGNN's Eq. 11, an inclined and certain view leads; here times its record.
        inclination = belief.var(2) / (1.05 - belief.sum(2)) + 0.1 / proba.shape[1]
        weight = (
            inclination
            * has
            * np.array([self.reliability.get(v, 1) + 1e-3 for v in views], np.float32)
        )
        weight /= np.maximum(weight.sum(1, keepdims=True), 1e-30)
        opinions = Opinions(1 - belief_from(proba).sum(1), views, belief, weight)
        return Answers(proba, embedding, opinions).tempered(has.max(1))


@dataclass(eq=False)
class Panel:
    """Collects readings. A later one of the same name takes the earlier one's place."""

    labels: Labels
    present: dict[str, Array]  # by view, the instances that have it
    members: dict[str, Member] = field(default_factory=dict)
    scores: dict[str, Tensor] = field(default_factory=dict)
    prior: dict[str, float] = field(default_factory=dict)
    roaming: set[str] = field(default_factory=set)
    clumping: float = 0  # the part of the weight that goes to roaming sources alone

    def __post_init__(self) -> None:
        labels = self.labels
        # A label cannot judge a copy that saw none of its class.
        self._judges = labels.counts[labels.fold, labels.truth] > 0
        surplus = np.flatnonzero(self._judges)
        surplus = np.random.default_rng(labels.seed).permutation(surplus)[
            _MOST_JUDGES // labels.n_classes :
        ]
        self._judges[surplus] = False

    def add(
        self,
        name: str,
        features: str,
        reading: Reading,
        prior: float = 1,
        view: str | None = None,
        roams: bool = False,
    ) -> None:
        """`prior` is the source's share of the weight where labels are too few to judge it.

        A source `roams` if it follows the unlabelled instances far from any label.
        """
        if roams:
            self.roaming.add(name)
        scores, labels = reading.scores, self.labels
        unseen = labels.tensor(labels.counts == 0)[:, None] > 0
        if unseen.any():
            scores = scores.amin(2, keepdim=True).where(unseen, scores)
        if view is not None:
            scores = scores * labels.tensor(self.present[view])[:, None]
        # The unit is the usual margin between the best two classes, where no label was seen.
        sample = slice(None, None, -(-labels.count // 5000))
        top = scores[:, sample].topk(2).values[labels.targets[:, sample].sum(2) == 0]
        unit = float((top[:, 0] - top[:, 1]).mean().nan_to_num()) + 1e-4
        self.members[name] = Member(reading.reader, features, unit, view)
        self.scores[name], self.prior[name] = _tamed(scores, unit), prior

    def labels_in(self, view: str) -> Labels:
        """The labels of the instances that have the view."""
        return self.labels.only(self.present[view][self.labels.index])

    def _view_skills(self) -> dict[str, tuple[float, float]]:
        found = {}
        for name, member in self.members.items():
            if member.view is not None:
                judges = self._judges & self.present[member.view][self.labels.index]
                found[member.view] = skill(
                    self.labels.held_out(self.scores[name])[judges], self.labels.truth[judges]
                )
        return found

    def reliability(self) -> dict[str, float]:
        """By view, from 0 for one that predicts no better than chance to 1 for the best."""
        gains = {
            view: max(gain - _NOISE_GAIN, 0) for view, (_, gain) in self._view_skills().items()
        }
        best = max(gains.values(), default=0)
        return {view: (gains[view] / best) ** 0.5 if best else 1.0 for view in self.present}

    def fuse(self) -> tuple[Tensor, Verdict]:
        """Each copy's logits, by weights that its own fold had no say in; and the last copy's."""
        labels, names = self.labels, list(self.members)
        held_out = np.stack([labels.held_out(self.scores[name]) for name in names])
        prior = np.array([self.prior[name] for name in names])
        roaming = np.isin(names, list(self.roaming))

        def fit(judges: Array, counts: Array) -> Fusion:
            given = held_out[:, judges], labels.truth[judges], labels.class_weight, counts
            fusion = fit_fusion(*given, prior)
            return (
                fusion.toward(fit_fusion(*given, prior * roaming), self.clumping)
                if self.clumping
                else fusion
            )

        fusions = list(map(fit, labels.known & self._judges, labels.counts))
        weight = labels.tensor(np.stack([fusion.weight for fusion in fusions], 1))
        logits = labels.tensor(np.stack([fusion.bias for fusion in fusions]))[:, None]
        for name, by_copy in zip(names, weight, strict=True):
            logits = logits.addcmul(by_copy[:, None, None], self.scores[name])
        last = dict(zip(names, fusions[-1].weight.tolist(), strict=True))
        kept = {name: member for name, member in self.members.items() if last[name] or member.view}
        skills = self._view_skills()
        sharpness = {view: skills[view][0] for view in self.present if view in skills}
        return logits, Verdict(kept, last, fusions[-1].bias, sharpness, self.reliability())

    def conclude(self, embedding: Array) -> tuple[Verdict, Answers, Array]:
        """The fitted panel, its answers for these instances, and the labels' held-out ones."""
        logits, verdict = self.fuse()
        scores = {name: array(self.scores[name][-1]) for name in verdict.members}
        answers = verdict.combine(scores, self.present, embedding)
        return verdict, answers, softmax(self.labels.held_out(logits), 1)


def _tamed(scores: Tensor, unit: float) -> Tensor:
    """Centred, in `unit`s, and with large margins compressed, so that no source has a veto."""
    scores = -2 * torch.log1p((scores.amax(-1, keepdim=True) - scores) / (2 * unit))
    return scores - scores.mean(-1, keepdim=True)
