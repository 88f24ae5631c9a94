"""The estimator for graphs."""

from functools import partial
from typing import Any, Self

from manyview.estimator.base import Classifier
from manyview.graphs.auto import fit_auto
from manyview.graphs.descriptors import Describer
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.plain import plain_graphs
from manyview.graphs.rsea import fit_rsea
from manyview.graphs.schema import Schema, as_graph_set
from manyview.nn import RSEASettings


class GraphClassifier(Classifier[GraphSet]):
    """Classify and embed instances that are each a graph in one or more views.

    Parameters
    ----------
    method : "auto" or "rsea"
    unlabelled : the value, or list of values, that means no label, besides None, NaN and "".
    settings : `manyview.nn.RSEASettings`, for that paper's method and its ablations.

    The other parameters, and the fitted attributes, are those of `NodeClassifier`. The default
    method adds `importance_`: the views, nodes and edges that carried its answers.

    >>> import numpy as np
    >>> A = np.random.default_rng(0).normal(size=(40, 2, 6, 6))
    >>> A[20:, 0, :3] += 3
    >>> model = GraphClassifier(random_state=0).fit(A[::2], ["control"] * 10 + ["patient"] * 10)
    >>> model.predict(A[[1, 39]]).tolist()
    ['control', 'patient']
    """

    _methods = ("auto", "rsea")

    def __init__(
        self,
        method: str = "auto",
        *,
        unlabelled: Any = None,
        class_weight: Any = None,
        effort: str = "full",
        settings: RSEASettings | None = None,
        estimate: bool = False,
        permutations: int = 0,
        max_epochs: int | None = None,
        device: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.method = method
        self.unlabelled = unlabelled
        self.class_weight = class_weight
        self.effort = effort
        self.settings = settings
        self.estimate = estimate
        self.permutations = permutations
        self.max_epochs = max_epochs
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, audit_set: Any = None) -> Self:
        """Learn from a `GraphSet`, or from an array that `GraphSet.from_dense` takes.

        Instances that share a value of `groups`, such as one person's scans, stay in one fold.
        `audit_set` marks labelled ones drawn at random: `estimate_` then scores those alone.
        """
        graphs = as_graph_set(X)
        classes, task = self._task(y, len(graphs), groups)
        schema, views = Schema.of(graphs), graphs.view_names
        graphs = schema.conform(graphs)
        if self.method == "auto":
            method = partial(fit_auto, graphs, *Describer.fit(graphs), self.effort == "quick")
        else:
            method = partial(fit_rsea, graphs, self._settings(RSEASettings()))
        self._learn(method, classes, task, plain_graphs(graphs, task.surveyed), views, audit_set)
        self.schema_ = schema
        return self

    def _read(self, X: Any) -> GraphSet:
        return self.schema_.conform(as_graph_set(X))
