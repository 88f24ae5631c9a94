"""The methods to compare with, on the input of "dualhgnn" and the paper's 15-neighbour graph.

Each maps a problem to a class for every row. A peer package is imported only when it is run.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from benchmarks.papers.dualhgnn.protocol import Problem
from manyview.nn import DualHGNNSettings
from manyview.nodes.encoding import RowEncoder
from manyview.nodes.space import Space

NETWORKS = ("GCN", "GAT", "GraphSAGE", "APPNP", "SGC", "GCNII", "DropEdge", "HGNN")
_NEIGHBOURS = 15


class Geometry:
    """A data set's principal components, at unit length, and each row's nearest rows."""

    def __init__(self, X: np.ndarray | dict[str, np.ndarray]) -> None:
        space, coordinates = Space.fit(RowEncoder.fit(X, None)[1], DualHGNNSettings().n_components)
        self.points = space.chart(coordinates)
        directed = sp.csr_array(kneighbors_graph(self.points, _NEIGHBOURS), dtype=np.float32)
        self.nearest = directed.indices.reshape(-1, _NEIGHBOURS)
        self.graph = directed.maximum(directed.T)


def _best(problem: Problem, candidates: Iterable[np.ndarray]) -> np.ndarray:
    """The answers that are right most often on the validation rows."""
    rows = problem.validation
    return max(candidates, key=lambda answers: np.mean(answers[rows] == problem.y[rows]))


def _supervised(kind: type, problem: Problem, geometry: Geometry) -> np.ndarray:
    x, train = geometry.points, problem.train
    models = (kind(C=C).fit(x[train], problem.y[train]) for C in (1, 10, 100))
    return _best(problem, (model.predict(x) for model in models))


def _spreading(problem: Problem, geometry: Geometry) -> np.ndarray:
    x, y = geometry.points, problem.training_labels
    models = (
        LabelSpreading(lambda *_: geometry.graph.astype(float), alpha=alpha, max_iter=1000)
        for alpha in (0.5, 0.9, 0.99)
    )
    return _best(problem, (model.fit(x, y).transduction_ for model in models))


def _poisson(problem: Problem, geometry: Geometry) -> np.ndarray:
    import graphlearning

    x = geometry.points
    index = np.c_[np.arange(len(x)), geometry.nearest]
    distance = np.linalg.norm(x[index] - x[:, None], axis=2).astype(float)
    weights = graphlearning.weightmatrix.knn(None, _NEIGHBOURS, knn_data=(index, distance))
    model = graphlearning.ssl.poisson(weights)
    return model.fit_predict(problem.train, problem.y[problem.train])


def _network(name: str, problem: Problem, geometry: Geometry) -> np.ndarray:
    from benchmarks.papers.dualhgnn import networks

    return networks.run(name, problem, geometry.points, geometry.graph, geometry.nearest)


BASELINES: dict[str, Callable[[Problem, Geometry], np.ndarray]] = {
    **{name: partial(_network, name) for name in NETWORKS},
    "Logistic regression": partial(_supervised, partial(LogisticRegression, max_iter=1000)),
    "SVM": partial(_supervised, SVC),
    "Label spreading": _spreading,
    "Poisson learning": _poisson,
}
