"""The default method for graphs: describe each view a few ways, and let reliable sources lead."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from manyview.arrays import Array, Matrix
from manyview.estimator.assessment import refit_by_fold
from manyview.estimator.task import Outcome, Task
from manyview.evidence import Answers
from manyview.graphs.descriptors import Describer, Descriptors
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.importance import Importance
from manyview.progress import track
from manyview.sources.forest import Columns, forest
from manyview.sources.linear import logistic
from manyview.sources.panel import Panel
from manyview.sources.protocol import Labels, Reading, array
from manyview.sources.ridge import ridge
from manyview.sources.verdict import Verdict
from manyview.sparse.components import principal_axes
from manyview.store import record

_EMBEDDING = 64
_MOST_TO_REFIT = 500  # labels


class _Source(NamedTuple):
    kinds: tuple[str, ...]  # of descriptor; it runs on each view in which the first varies
    fit: Callable[[Any, Labels], Reading]
    cheap: bool = False


_SOURCES = {
    "edge ridge": _Source(("edges",), partial(ridge, kernel="linear", penalty=1.5), cheap=True),
    "strength ridge": _Source(("strengths",), partial(ridge, kernel="linear", penalty=1.5), True),
    "loop logistic": _Source(("loops",), logistic, cheap=True),
    "strength forest": _Source(("strengths", "loops"), partial(forest, trees=100)),
    "pooled ridge": _Source(("pooled",), partial(ridge, kernel="linear", penalty=1), cheap=True),
    "subtree kernel": _Source(("subtrees",), partial(ridge, kernel="tanimoto", penalty=0.3)),
    "forest": _Source(("pooled", "small subtrees"), partial(forest, trees=200)),
}


@record("panel-for-graphs")
@dataclass(frozen=True, eq=False)
class FittedPanel:
    describer: Describer
    verdict: Verdict
    features: dict[str, tuple[str, tuple[str, ...]]]  # by name: the view and kinds of descriptor
    axes: Array  # from the summary to the embedding

    def answer(self, data: GraphSet, device: torch.device) -> Answers:
        described, present = self.describer(data), _presence(data)
        wanted = {member.features for member in self.verdict.members.values()}
        features = {name: _features(described, *self.features[name]) for name in wanted}
        embedding = _summary(described, self.verdict.reliability) @ self.axes
        return self.verdict.combine(
            self.verdict.read(features, present, device), present, embedding
        )


def fit_auto(
    graphs: GraphSet, describer: Describer, described: Descriptors, quick: bool, task: Task
) -> Outcome[GraphSet]:
    """With few labels, the estimate comes from whole refits.

    A copy's weights are learned from the other copies, which did see its fold. On a hundred
    subjects with thousands of edges, that alone flatters the estimate by some points.
    """
    method = partial(_fit, graphs, describer, described, quick)
    outcome = method(task)
    if len(task.labelled) > _MOST_TO_REFIT or not task.folds.any():
        return outcome
    return replace(outcome, held_out=refit_by_fold(method, task))


def _fit(
    graphs: GraphSet, describer: Describer, described: Descriptors, quick: bool, task: Task
) -> Outcome[GraphSet]:
    """Each source reads one view, so a view that an instance lacks is simply not heard."""
    panel = Panel(task.labels(), _presence(graphs))
    features: dict[str, tuple[str, tuple[str, ...]]] = {}
    slopes: dict[str, dict[str, Array]] = {view: {} for view in graphs.views if graphs.shared_nodes}
    plan = [
        (view, name, source)
        for view in graphs.views
        for name, source in _SOURCES.items()
        if source.kinds[0] in described and (source.cheap or not quick)
        if source.kinds[0] != "loops" or described["loops"][view].any()
    ]
    for view, title, source in track(plan, "Fitting"):
        name = f"{title} in {view}"
        features[name] = view, source.kinds
        reading = source.fit(_features(described, view, source.kinds), panel.labels_in(view))
        panel.add(name, name, reading, view=view if len(graphs.views) > 1 else None)
        if view in slopes and reading.slopes is not None:
            slopes[view][source.kinds[0]] = array(reading.slopes).var(2)

    by_copy = [panel.reliability(copy) for copy in range(len(panel.labels.known))]
    summary = _summary(described, by_copy[-1])
    axes = principal_axes(summary[:: -(-len(summary) // 20_000)], _EMBEDDING)[1]
    verdict, answers, held_out, typical = panel.conclude(summary @ axes)
    names = graphs.node_names or map(str, range(graphs.node_ptr[1] * graphs.shared_nodes))
    views = {view: np.array([found[view] for found in by_copy]) for view in graphs.views}
    extras = {"importance_": Importance.of(views, slopes, list(names))}
    return Outcome(
        FittedPanel(describer, verdict, features, axes), answers, 1, held_out, typical, extras
    )


def _presence(graphs: GraphSet) -> dict[str, Array]:
    return dict(zip(graphs.view_names, graphs.present.T, strict=True))


def _features(described: Descriptors, view: str, kinds: tuple[str, ...]) -> Matrix | Columns:
    parts = [described[kind][view] for kind in kinds]
    return parts if len(parts) > 1 else parts[0]


def _summary(described: Descriptors, reliability: dict[str, float]) -> Array:
    """The views' node-level descriptors side by side, each with its reliability as variance."""
    parts = described["pooled" if "pooled" in described else "strengths"]
    return np.hstack([part * reliability[view] ** 0.5 for view, part in parts.items()])
