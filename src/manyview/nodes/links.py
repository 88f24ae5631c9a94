"""Given hyperedges and graphs as checked sparse matrices."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from manyview.arrays import Array, Sparse
from manyview.errors import InputError
from manyview.sources.walk import Walk


@dataclass(frozen=True, eq=False)
class Links:
    hyperedges: Sparse | None  # rows by hyperedges
    graphs: dict[str, Sparse]  # rows by rows, without self-loops

    @classmethod
    def read(cls, count: int, hyperedges: Any, graphs: Mapping[Any, Any] | None) -> "Links":
        if hyperedges is not None:
            if isinstance(hyperedges, list | tuple):
                hyperedges = _from_lists(count, hyperedges)
            hyperedges = _checked("hyperedges", hyperedges, count, None)
            if (hyperedges.data < 0).any():
                raise InputError("hyperedges has negative weights; a membership weighs 0 or more.")
        if graphs is not None and not isinstance(graphs, Mapping):
            raise InputError("graphs must be a dict of a name and its adjacency, one a view.")
        if hyperedges is not None and "hyperedges" in (graphs or ()):
            raise InputError("A graph is called 'hyperedges', as the hyperedges are. Rename it.")
        adjacencies = {}
        for name in sorted(graphs or {}, key=str):
            graph = _checked(f"Graph {name!r}", (graphs or {})[name], count, count)
            adjacencies[str(name)] = sp.csr_array(graph - sp.diags_array(graph.diagonal()))
        return cls(hyperedges, adjacencies)

    @property
    def names(self) -> list[str]:
        return [*self.graphs] + ["hyperedges"] * (self.hyperedges is not None)

    def incidences(self) -> dict[str, Sparse]:
        """Each as rows by hyperedges. A graph has one a node: the node and its positive links."""
        found = {}
        for name, graph in self.graphs.items():
            positive = graph.maximum(0)
            own = sp.eye_array(graph.shape[0], dtype=np.float32)
            found[name] = sp.csr_array(positive.T / (positive.max() or 1) + own)
        if self.hyperedges is not None:
            found["hyperedges"] = self.hyperedges / (self.hyperedges.data.max(initial=0) or 1)
        return found

    def walks(self, device: torch.device) -> dict[str, Walk]:
        """A random walk on each: on a graph's positive links, both ways, and a self-loop."""
        found = {}
        for name, incidence in self.incidences().items():
            if name in self.graphs:
                found[name] = Walk.on_graph(incidence.maximum(incidence.T), device)
            else:
                found[name] = Walk.on_hypergraph(covering(incidence), device)
        return found


def covering(incidence: Sparse) -> Sparse:
    """The incidence with a hyperedge of its own for each row that is in none."""
    alone = np.flatnonzero(incidence.sum(1) == 0)
    return sp.hstack(
        [incidence, from_neighbours(alone[:, None], width=incidence.shape[0]).T], "csr"
    )


def from_neighbours(index: Array, weight: Array | None = None, width: int | None = None) -> Sparse:
    """The matrix whose row i has `weight[i]` in the columns `index[i]`."""
    n, k = index.shape
    values = np.ones(n * k, np.float32) if weight is None else weight.ravel()
    return sp.csr_array((values, index.ravel(), np.arange(n + 1) * k), (n, width or n), copy=True)


def _from_lists(count: int, hyperedges: Any) -> Sparse:
    members = [np.unique(list(edge)) for edge in hyperedges]
    rows = np.concatenate([np.zeros(0, int), *(edge for edge in members if len(edge))])
    if rows.dtype.kind not in "iu" or ((rows < 0) | (rows >= count)).any():
        raise InputError(f"hyperedges must list row numbers from 0 to {count - 1:,}.")
    edges = np.repeat(np.arange(len(members)), [len(edge) for edge in members])
    return sp.csr_array((np.ones(len(rows)), (rows, edges)), shape=(count, len(members)))


def _checked(what: str, matrix: Any, rows: int, columns: int | None) -> Sparse:
    matrix = sp.csr_array(matrix, dtype=np.float32, copy=True)
    if matrix.shape != (rows, columns or matrix.shape[-1]):
        raise InputError(
            f"{what} has shape {matrix.shape}, but X's rows need ({rows}, {columns or 'any'})."
        )
    if not np.isfinite(matrix.data).all():
        raise InputError(f"{what} has weights that are NaN or infinite.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
