"""The columns of a long edge list: graph, view, source, target, weight."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.graphs.source import ONLY_VIEW
from manyview.io.labels import read_names
from manyview.io.numbers import require_numbers
from manyview.io.spelling import spelling_key, tidy_name
from manyview.io.table import Table

_ENDS = ("source", "target")
_HEADINGS = {
    "graph": ("graph", "graphid", "subject", "subjectid", "participantid", "id"),
    "view": ("view", "layer", "modality"),
    "source": ("source", "src", "from", "origin", "node1"),
    "target": ("target", "dst", "to", "destination", "node2"),
    "weight": ("weight", "value", "count"),
}


@dataclass(frozen=True)
class EdgeTable:
    """Each array has an item a row of the file. A blank end is -1."""

    graphs: Table  # a row a graph: its ID, and the columns that are constant within graphs
    view_names: list[str]
    node_names: list[str]
    graph: Array
    view: Array
    ends: Array  # (2, rows)
    weight: Array
    notes: list[str]


def edge_columns(table: Table) -> dict[str, str]:
    """The column that plays each part, by its heading."""
    plain = {re.sub(r"[\W_]", "", name.casefold()): name for name in reversed(table.names)}
    found = {part: [plain[h] for h in usual if h in plain] for part, usual in _HEADINGS.items()}
    return {part: names[0] for part, names in found.items() if names}


def read_edge_table(table: Table, id_column: str | None) -> EdgeTable:
    columns = edge_columns(table)
    if id_column in table.names:
        columns["graph"] = id_column or ""
    if "graph" not in columns:
        raise InputError(
            f"Name the column of {table.path} that says which graph an edge is in with --id: "
            f"{listing(name for name in table.names if name not in columns.values())}."
        )
    graph, ids = _filled(table, columns["graph"])
    view, views = np.zeros(len(table), int), [ONLY_VIEW]
    if "view" in columns:
        view, views = _filled(table, columns["view"], spelling_key)
    ends, nodes = read_names(pd.concat([table.text(columns[c]).to_pandas() for c in _ENDS]))
    weight = np.ones(len(table))
    if "weight" in columns:
        weight = np.nan_to_num(require_numbers(table, columns["weight"]))
        for row in np.flatnonzero(np.abs(weight) > 1e30)[:1]:
            raise table.fault(columns["weight"], row, "is too large. Scale the weights down.")

    kept, unused = {columns["graph"]: pa.array(ids)}, []
    for name in table.names:
        if name not in columns.values():
            cells = table.text(name).to_pandas()
            spelled = cells.groupby(graph).unique().explode().dropna().map(spelling_key)
            if (spelled.groupby(level=0).nunique() > 1).any():
                unused.append(name)
            else:
                kept[name] = pa.array(cells.groupby(graph).first(), pa.string(), from_pandas=True)
    parts = ", ".join(f"{part} {name!r}" for part, name in columns.items())
    notes = [*table.notes, f"Edges: {parts}."]
    if alike := [name for names in (ids, nodes) for name in _lookalikes(names)]:
        notes.append(f"Kept apart, though they may be one name misspelled: {listing(alike)}.")
    varying = [f"Not used, as they vary within a graph: {listing(unused)}."] if unused else []
    notes += varying
    graphs = replace(table, header=tuple(kept), cells=pa.table(kept), notes=tuple(varying))
    return EdgeTable(graphs, views, nodes, graph, view, ends.reshape(2, -1), weight, notes)


def _lookalikes(names: list[str]) -> list[str]:
    """Those that would be one class, if they were labels."""
    keys = pd.Index([spelling_key(name) for name in names])
    return [names[i] for i in np.flatnonzero(keys.duplicated(keep=False))]


def _filled(
    table: Table, name: str, key: Callable[[str], str] = tidy_name
) -> tuple[Array, list[str]]:
    codes, names = read_names(table.text(name).to_pandas(), key)
    for row in np.flatnonzero(codes < 0)[:1]:
        raise table.fault(name, row, "is blank. Fill it in on every row, or remove that row.")
    return codes, names
