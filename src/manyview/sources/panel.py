"""The sources of one fit, weighed against each other on labels that they did not see."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from torch import Tensor

from manyview.arrays import Array
from manyview.evidence import Answers
from manyview.evidence.fusion import Fusion, fit_fusion, skill
from manyview.sources.protocol import Labels, Reading, array
from manyview.sources.support import labelled_lead
from manyview.sources.verdict import Member, Verdict, tamed

_MOST_JUDGES = 2_000_000  # labels times classes from which the weights are learned
_NOISE_GAIN = 2.0  # a view of noise seldom gains more; see `skill`
_CLEAR_GAIN = 7.0  # and hardly ever this much


class Conclusion(NamedTuple):
    verdict: Verdict
    answers: Answers  # for the panel's instances
    held_out: Array  # (labelled, classes)
    typical: bool  # whether the labelled instances look like the others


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
        """`_judges` (copies, labelled) marks the labels by which each copy weighs its sources."""
        labels = self.labels
        able = labels.counts[labels.fold, labels.truth] > 0  # its copy saw some of its class
        shuffled = np.random.default_rng(labels.seed).permutation(np.flatnonzero(able))
        able[shuffled[_MOST_JUDGES // labels.n_classes :]] = False
        self._judges = labels.known & able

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
        self.scores[name], self.prior[name] = tamed(scores, unit), prior

    def labels_in(self, view: str) -> Labels:
        """The labels of the instances that have the view."""
        return self.labels.only(self.present[view][self.labels.index])

    def skills(self, copy: int = -1) -> dict[str, tuple[float, float]]:
        """For each view that has sources of its own, the `skill` of their mean."""
        labels, found = self.labels, {}
        for view, present in self.present.items():
            own = [self.scores[name] for name, m in self.members.items() if m.view == view]
            if own:
                judges = self._judges[copy] & present[labels.index]
                voice = np.mean([labels.held_out(scores)[judges] for scores in own], 0)
                found[view] = skill(voice, labels.truth[judges])
        return found

    def reliability(self, copy: int = -1) -> dict[str, float]:
        """By view, from 0 for one no better than chance to 1 for the best; 1 if none is good."""
        gains = {view: gain for view, (_, gain) in self.skills(copy).items()}
        best = max(gains.values(), default=0)
        if best < _CLEAR_GAIN:
            return dict.fromkeys(self.present, 1.0)
        return {
            v: (max(g - _NOISE_GAIN, 0) / (best - _NOISE_GAIN)) ** 0.5 for v, g in gains.items()
        }

    def fuse(self) -> tuple[Tensor, list[Fusion]]:
        """Each copy's logits, and its weights, in which its own fold had no say."""
        labels = self.labels
        held_out = np.stack([labels.held_out(scores) for scores in self.scores.values()])
        fusions = [self._weigh(held_out, copy) for copy in range(len(labels.known))]
        weight = labels.tensor(np.stack([fusion.weight for fusion in fusions], 1))
        bias = labels.tensor(np.stack([fusion.bias for fusion in fusions]))
        logits = bias[:, None].repeat(1, labels.count, 1)
        for scores, by_copy in zip(self.scores.values(), weight, strict=True):
            logits.addcmul_(by_copy[:, None, None], scores)
        return logits, fusions

    def _weigh(self, held_out: Array, copy: int) -> Fusion:
        labels, judges, prior = self.labels, self._judges[copy], np.array([*self.prior.values()])
        views = [member.view for member in self.members.values()]
        if any(view and share for view, share in zip(views, prior, strict=True)):
            reliability = self.reliability(copy)
            prior = prior * [reliability[view] ** 2 if view else 1 for view in views]
        given = held_out[:, judges], labels.truth[judges], labels.class_weight, labels.counts[copy]
        fusion = fit_fusion(*given, prior)
        if not (self.clumping and self.roaming):
            return fusion
        roaming = np.isin(list(self.members), list(self.roaming))
        return fusion.toward(fit_fusion(*given, prior * roaming), self.clumping)

    def conclude(self, embedding: Array) -> Conclusion:
        logits, (*_, fusion) = self.fuse()
        weight = dict(zip(self.members, fusion.weight.tolist(), strict=True))
        kept = {name: m for name, m in self.members.items() if weight[name] or m.view}
        sharpness = {view: factor for view, (factor, _) in self.skills().items()}
        verdict = Verdict(kept, weight, fusion.bias, sharpness, self.reliability())
        scores = {name: array(self.scores[name][-1]) for name in kept}
        top = logits.topk(2).values
        lead, error = labelled_lead(array(top[..., 0] - top[..., 1]), self.labels)
        return Conclusion(
            verdict,
            verdict.combine(scores, self.present, embedding),
            softmax(self.labels.held_out(logits), 1),
            typical=abs(lead) < max(3 * error, 0.05) and self.clumping < 0.5,
        )
