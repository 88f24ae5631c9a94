"""Hyperedges and graphs over the rows of a table, from files of row IDs."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from manyview.arrays import Array, Sparse
from manyview.errors import InputError, listing
from manyview.io import hif
from manyview.io.joins import find_ids, unknown_ids
from manyview.io.labels import read_groups
from manyview.io.numbers import require_numbers
from manyview.io.table import Table


def read_hyperedges(links: Table, table: Table, id_column: str) -> tuple[Sparse, list[str]]:
    """Rows by hyperedges, from a row's ID, a group that it is in, and an optional weight."""
    _check_width(links, (2, 3), "a row's ID, its group and perhaps a weight")
    is_hif = links.path.suffix.lower() in hif.ENDINGS
    member, group = sorted(links.names[:2], key=lambda name: is_hif or name != id_column)
    links, (rows,), kept, notes = _find_rows(links, [member], table, id_column)
    kept &= np.asarray(links.text(group).is_valid())
    weights = _weights(links)
    if (weights < 0).any():
        raise links.fault(links.names[2], int(weights.argmin()), "is negative. Give 0 or more.")
    groups, edges = np.unique(read_groups(links, group)[kept], return_inverse=True)
    _, once = np.unique(edges * len(table) + rows[kept], return_index=True)
    entries = weights[kept][once], (rows[kept][once], edges[once])
    return sparse.csr_array(entries, (len(table), len(groups))), notes


def read_graph(links: Table, table: Table, id_column: str) -> tuple[Sparse, list[str]]:
    """Rows by rows, from pairs of IDs and an optional weight.

    Repeated edges are summed, and an edge that is listed one way holds both ways.
    """
    _check_width(links, (2, 3), "two row IDs and perhaps a weight")
    links, (sources, targets), kept, notes = _find_rows(links, links.names[:2], table, id_column)
    weights = _weights(links)
    shape = (len(table), len(table))
    graph = sparse.csr_array((weights[kept], (sources[kept], targets[kept])), shape)
    return graph + graph.T - graph.T.multiply(graph != 0), notes


def _weights(links: Table) -> Array:
    """The third column, or ones."""
    if len(links.names) < 3:
        return np.ones(len(links))
    weights = require_numbers(links, links.names[2])
    if (blank := np.isnan(weights)).any():
        raise links.fault(links.names[2], int(blank.argmax()), "is no weight. Give each line one.")
    return weights


def _check_width(links: Table, widths: tuple[int, ...], wanted: str) -> None:
    if len(links.names) not in widths or links.is_array:
        raise InputError(f"{links.path} has the columns {listing(links.names)}. Wanted {wanted}.")


def _find_rows(
    links: Table, names: list[str], table: Table, id_column: str
) -> tuple[Table, list[Array], Array, list[str]]:
    """The links, the rows of `table` in each named column, the links that have all, and notes."""
    notes = list(links.notes)
    first = {name: [cell.strip()] for name, cell in zip(links.names, links.header, strict=True)}
    heading = pa.array([first[name][0] for name in names])
    if links.dialect.delimiter and (find_ids(heading, table, id_column) >= 0).any():
        links = replace(links, cells=pa.concat_tables([pa.table(first), links.cells]))
        notes.append(f"{links.path.name}: the first line holds an ID, so it is read as data.")
    ids = pa.chunked_array([c for name in names for c in pa.chunked_array(links.text(name)).chunks])
    rows = find_ids(ids, table, id_column)
    notes += unknown_ids(ids, rows >= 0, links, table)
    ends = rows.reshape(len(names), -1)
    return links, list(ends), ends.min(axis=0) >= 0, notes
