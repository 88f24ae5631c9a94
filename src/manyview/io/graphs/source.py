"""What every reader of graphs gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

import manyview
from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.graphs.limits import MOST_NODES, check_count
from manyview.io.table import Dialect, Table, array_column

if TYPE_CHECKING:
    from manyview.graphs import GraphSet

NUMBER = "graph"  # the column that numbers graphs which have no IDs
ONLY_VIEW = "graph"  # the name of a view that the files leave unnamed


@dataclass(frozen=True)
class Location:
    """Where the graphs are, and what the files cannot say for themselves."""

    path: Path
    id_column: str | None = None
    nodes: Path | None = None
    subject_axis: str | None = None
    dialect: Dialect = field(default_factory=Dialect)
    atlas: str | None = None
    smiles: str | None = None
    shared_nodes: bool | None = None
    directed: bool | None = None
    known_nodes: Sequence[str] = ()  # shared nodes that an edge list need not mention

    def as_fitted(self, metadata: Mapping[str, Any]) -> "Location":
        """This location, to be read as the graphs were that a model was fitted on."""
        recalled = {"id_column": metadata.get("id"), **metadata.get("reading", {})}
        unset = {name: v for name, v in recalled.items() if getattr(self, name) in (None, ())}
        return replace(self, **unset)


@dataclass(frozen=True)
class Source:
    """Graphs as read. `table` has a row a graph: its ID first, then any values stored with it.

    Molecules keep the user's own table instead. `rows` are then those that hold a molecule, and
    the graph of any other row has no nodes.
    """

    arrays: dict[str, Any]  # the arguments of `GraphSet.from_dense` or `GraphSet.from_edges`
    table: Table
    files: Sequence[Path]
    notes: Sequence[str] = ()
    masked: Mapping[str, int] = field(default_factory=dict)  # by region, the graphs that lack it
    settled: Mapping[str, Any] = field(default_factory=dict)  # fields of `Location`, as decided
    person_column: str | None = None  # in BIDS, whose scan each graph is
    rows: Array | None = None

    def __post_init__(self) -> None:
        offsets = self.arrays.get("node_ptr")
        if offsets is not None and offsets.dtype.kind in "iu":
            check_count(self.table.path, "nodes", int(offsets.max(initial=0)), MOST_NODES)

    @property
    def id_column(self) -> str:
        return self.table.names[0]

    def graphs(self) -> "GraphSet":
        kind = manyview.GraphSet
        try:
            return (kind.from_dense if "A" in self.arrays else kind.from_edges)(**self.arrays)
        except InputError as error:
            raise InputError(f"{self.table.path}: {error}") from error

    def readable_graphs(self) -> "GraphSet":
        """The graphs of `rows` alone."""
        return self.graphs() if self.rows is None else self.graphs()[self.rows]


def graph_table(path: Path, columns: Mapping[str, Array]) -> Table:
    """A table of one value a graph in each column."""
    cells = pa.table({name: array_column(values) for name, values in columns.items()})
    return Table(path, tuple(columns), cells, Dialect(decimal="."))


def lacking_notes(table: Table, lacking: Mapping[str, Array]) -> list[str]:
    """For each view, which of the graphs in `table` are without it."""
    ids = np.array(table.text(table.names[0]).to_pylist())
    return [
        f"Without the view {view!r} ({lack.sum():,}): {listing(ids[lack])}."
        for view, lack in lacking.items()
        if lack.any()
    ]
