"""The benchmark collections' folders: TU Dortmund's and the Open Graph Benchmark's."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.graphs.archive import read_arrays
from manyview.io.graphs.limits import MOST_GRAPHS, check_count
from manyview.io.graphs.source import NUMBER, ONLY_VIEW, Source, graph_table
from manyview.io.graphs.variables import code_columns
from manyview.io.guards import reading
from manyview.io.table import Table


def read_tu(indicator: Path) -> Source:
    """`NAME_graph_indicator.txt` and the rest. Graphs count from 1, and nodes across graphs."""
    parts = _Parts(indicator.parent, indicator.name.removesuffix("graph_indicator.txt") + "{}.txt")
    labels = parts.labels("graph_labels")
    owner = parts.whole_numbers("graph_indicator", 1)[:, 0]
    count = int(owner.max(initial=0))
    if labels is not None:
        labels = labels[:count] if pd.isna(labels[count:]).all() else labels  # blank last lines
        count = len(labels)
    check_count(indicator, "graphs", count, MOST_GRAPHS)
    parts.check_range("graph_indicator", owner[:, None], 1, count)
    edges = parts.whole_numbers("A", 2)
    parts.check_range("A", edges, 1, len(owner))
    for line in np.flatnonzero(np.diff(owner[edges - 1]))[:1]:
        raise InputError(f"{parts.path('A')}, line {line + 1:,}: the edge joins two graphs.")

    codes, numbers = (parts.optional(f"node_{n}", len(owner)) for n in ("labels", "attributes"))
    order = np.argsort(owner, kind="stable")
    given = [part for part in (codes, numbers) if part is not None]
    kinds, measures = (parts.optional(f"edge_{n}", len(edges)) for n in ("labels", "attributes"))
    notes = []
    if kinds is not None and measures is not None:
        notes.append(f"{parts.path('edge_attributes').name} is not used: the edges have labels.")
    elif measures is not None:
        kinds = measures.astype(float)
    arrays = {
        "node_ptr": np.bincount(owner, minlength=count + 1).cumsum(),
        "edges": {ONLY_VIEW: np.argsort(order)[edges.T - 1]},
        "node_features": np.hstack(given)[order] if given else None,
        "edge_features": None if kinds is None else {ONLY_VIEW: kinds},
        "categorical": code_columns(codes),
    }
    return Source(arrays, _label_table(indicator.parent, count, labels, 1), parts.read, notes)


def read_ogb(sizes: Path) -> Source:
    """`num-node-list.csv.gz` and the rest. Graphs count from 0, and so do each graph's nodes."""
    parts = _Parts(sizes.parent, "{}" + sizes.name.removeprefix("num-node-list"))
    n_nodes = parts.whole_numbers("num-node-list", 1)[:, 0]
    n_edges = parts.whole_numbers("num-edge-list", 1, len(n_nodes))[:, 0]
    edges = parts.whole_numbers("edge", 2, int(n_edges.sum()))
    parts.check_range("edge", edges, 0, n_nodes.repeat(n_edges)[:, None] - 1)
    features = parts.optional("node-feat", int(n_nodes.sum()))
    arrays = _ogb_arrays(
        n_nodes, n_edges, edges.T, features, parts.optional("edge-feat", len(edges))
    )
    labels = parts.labels("graph-label", len(n_nodes))
    return Source(arrays, _label_table(sizes.parent, len(n_nodes), labels), parts.read)


def read_binary_ogb(label_file: Path) -> Source:
    """`graph-label.npz` and `data.npz`, as OGB's `DatasetSaver` writes them."""
    path = label_file.with_name("data.npz")
    stored = read_arrays(label_file)[0] | read_arrays(path)[0]
    wanted = ("num_nodes_list", "num_edges_list", "edge_index", "graph_label")
    if lacking := [name for name in wanted if name not in stored]:
        raise InputError(f"{path.parent} lacks OGB's arrays {listing(lacking)}.")
    n_nodes, n_edges, edges, labels = (stored[name] for name in wanted)
    with reading(path):  # arrays that do not fit each other
        arrays = _ogb_arrays(
            n_nodes, n_edges, edges, stored.get("node_feat"), stored.get("edge_feat")
        )
        table = _label_table(path.parent, len(n_nodes), labels.reshape(len(labels), -1))
    return Source(arrays, table, [path, label_file])


def _ogb_arrays(
    n_nodes: Array,
    n_edges: Array,
    edges: Array,
    features: Array | None,
    edge_features: Array | None,
) -> dict[str, Any]:
    node_ptr = np.concatenate([[0], n_nodes.cumsum()])
    return {
        "node_ptr": node_ptr,
        "edges": {ONLY_VIEW: edges + node_ptr[:-1].repeat(n_edges)},
        "node_features": features,
        "edge_features": None if edge_features is None else {ONLY_VIEW: edge_features},
        "categorical": code_columns(features),
    }


def _label_table(folder: Path, count: int, labels: Array | None, first: int = 0) -> Table:
    """The graphs' numbers, and a column of labels for each task."""
    if not count:
        raise InputError(f"{folder} holds no graphs.")
    tasks = [] if labels is None else list(labels.T)
    columns = {f"label_{i}" if len(tasks) > 1 else "label": y for i, y in enumerate(tasks)}
    return graph_table(folder, {NUMBER: np.arange(count) + first} | columns)


class _Parts:
    """The files of one collection: comma-separated numbers without a header."""

    def __init__(self, folder: Path, pattern: str) -> None:
        self.folder, self.pattern = folder, pattern
        self.read: list[Path] = []

    def path(self, part: str) -> Path:
        return self.folder / self.pattern.replace("{}", part)

    def optional(self, part: str, lines: int) -> Array | None:
        return self._numbers(part, lines) if self.path(part).exists() else None

    def labels(self, part: str, lines: int | None = None) -> Array | None:
        """A blank line is a graph without a label."""
        return self._values(part, lines, blanks=True) if self.path(part).exists() else None

    def whole_numbers(self, part: str, width: int, lines: int | None = None) -> Array:
        values = self._numbers(part, lines)
        if values.size and (values.shape[1] != width or (values % 1).any() or values.min() < 0):
            raise InputError(f"{self.path(part)} must have {width} whole numbers on each line.")
        return values.astype(np.int64).reshape(-1, width)

    def check_range(self, part: str, values: Array, low: int, high: Array | int) -> None:
        for line, at in np.argwhere((values < low) | (values > high))[:1]:
            raise InputError(
                f"{self.path(part)}, line {line + 1:,}: {values[line, at]} is not between "
                f"{low} and {np.broadcast_to(high, values.shape)[line, at]}."
            )

    def _numbers(self, part: str, lines: int | None) -> Array:
        values = self._values(part, lines)
        if values.dtype.kind not in "iuf":
            raise InputError(f"{self.path(part)} must hold only numbers, with commas between.")
        return values

    def _values(self, part: str, lines: int | None, blanks: bool = False) -> Array:
        path = self.path(part)
        self.read.append(path)
        with reading(path):
            try:
                frame = pd.read_csv(
                    path,
                    header=None,
                    skipinitialspace=True,
                    skip_blank_lines=not blanks,
                    low_memory=False,
                    # The width cannot be found from a first line that is blank.
                    names=range(pd.read_csv(path, header=None, nrows=1).shape[1]),
                )
            except pd.errors.EmptyDataError:
                frame = pd.DataFrame(np.empty((0, 1), int))
        if lines is not None and len(frame) != lines:
            raise InputError(f"{path} has {len(frame):,} lines, where {lines:,} are wanted.")
        numeric = all(dtype.kind in "iuf" for dtype in frame.dtypes)
        values: Array = frame.to_numpy() if numeric else frame.fillna("").to_numpy(str)
        return values
