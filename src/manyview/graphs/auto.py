"""The default method for graphs: describe each view a few ways, and let reliable sources lead."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from manyview.arrays import Array, Matrix
from manyview.estimator.base import Outcome
from manyview.estimator.task import Task
from manyview.evidence import Answers
from manyview.graphs.descriptors import Describer, Descriptors
from manyview.graphs.graph_set import GraphSet
from manyview.progress import track
from manyview.sources.forest import forest
from manyview.sources.linear import logistic
from manyview.sources.panel import Panel, Verdict
from manyview.sources.protocol import Labels, Reading
from manyview.sources.ridge import ridge
from manyview.sparse.components import principal_axes
from manyview.store import record

Source = Callable[[Any, Labels], Reading]

_EMBEDDING = 64
# By name: the kinds of descriptor that a source reads, and whether it is cheap.
_SOURCES: dict[str, tuple[tuple[str, ...], Source, bool]] = {
    "edge ridge": (("edges",), partial(ridge, kernel="linear", penalty=1.5), True),
    "strength ridge": (("strengths",), partial(ridge, kernel="linear", penalty=1.5), True),
    "loop logistic": (("loops",), logistic, True),
    "strength forest": (("strengths", "loops"), partial(forest, trees=200), False),
    "pooled ridge": (("pooled",), partial(ridge, kernel="linear", penalty=1), True),
    "pooled kernel": (("pooled",), partial(ridge, kernel="gaussian", penalty=1), False),
    "subtree kernel": (("subtrees",), partial(ridge, kernel="tanimoto", penalty=0.3), False),
    "forest": (("pooled", "small subtrees"), partial(forest, trees=200), False),
}


@record("panel-for-graphs")
@dataclass(frozen=True, eq=False)
class FittedPanel:
    describer: Describer
    verdict: Verdict
    axes: Array  # from the node-level descriptors to the embedding

    def answer(self, data: GraphSet, device: torch.device) -> Answers:
        described, reliability = self.describer(data), self.verdict.reliability
        features = {
            member.features: _alone(described, member.view)
            if member.view
            else _joined(described, member.features.split(", "), reliability)
            for member in self.verdict.members.values()
        }
        return self.verdict.answer(
            features, _presence(data), _summary(described, reliability) @ self.axes, device
        )


def fit_auto(graphs: GraphSet, quick: bool, task: Task) -> Outcome[GraphSet]:
    labels = task.labels()
    describer, described = Describer.fit(graphs)
    panel = Panel(labels, _presence(graphs))

    # Each view speaks alone, and its record decides its part in what the others read.
    if len(graphs.views) > 1:
        for view in panel.present:
            reading = ridge(_alone(described, view), panel.labels_in(view), "linear", 1.5)
            panel.add(f"view {view}", f"view {view}", reading, 0, view)
    reliability = panel.reliability()
    varied = [
        kind
        for kind, parts in described.items()
        if kind != "loops" or any(p.any() for p in parts.values())
    ]
    chosen = {name: s for name, s in _SOURCES.items() if s[0][0] in varied and (s[2] or not quick)}
    for name in track(chosen, "Fitting"):
        kinds, source, _ = chosen[name]
        panel.add(name, ", ".join(kinds), source(_joined(described, kinds, reliability), labels))

    summary = _summary(described, reliability)
    axes = principal_axes(summary, _EMBEDDING)[1]
    verdict, answers, held_out = panel.conclude(summary @ axes)
    return Outcome(FittedPanel(describer, verdict, axes), answers, 1, held_out)


def _presence(graphs: GraphSet) -> dict[str, Array]:
    return dict(zip(graphs.view_names, graphs.present.T, strict=True))


def _alone(described: Descriptors, view: str) -> Array:
    """One view's dense descriptors, each kind with the same variance."""
    parts = [
        described[kind][view]
        for kind in ("edges", "strengths", "loops", "pooled")
        if kind in described
    ]
    return np.hstack([part / max(part.shape[1], 1) ** 0.5 for part in parts])


def _joined(described: Descriptors, kinds: Any, reliability: dict[str, float]) -> Matrix:
    """The views side by side, each with its reliability as variance."""
    parts = [
        (part, reliability[view])
        for kind in kinds
        for view, part in described[kind].items()
        if reliability[view]
    ]
    if sp.issparse(parts[0][0]):
        return sp.hstack([part * share**0.5 for part, share in parts], "csr")
    return np.hstack([part * share**0.5 for part, share in parts])


def _summary(described: Descriptors, reliability: dict[str, float]) -> Array:
    summary: Array = _joined(
        described, ["pooled" if "pooled" in described else "strengths"], reliability
    )
    return summary
