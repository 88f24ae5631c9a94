"""Hyperedges and graphs over the rows of a table, from files of row IDs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from manyview.arrays import Array, Sparse
from manyview.errors import InputError, listing
from manyview.io.joins import find_ids, unknown_ids
from manyview.io.labels import read_groups
from manyview.io.numbers import require_numbers
from manyview.io.table import Table


def read_hyperedges(links: Table, table: Table, id_column: str) -> tuple[Sparse, list[str]]:
    """Rows by hyperedges, from a row's ID, a group that it is in, and an optional weight."""
    headings = ("node", id_column.casefold()), ("group", "hyperedge", "edge")
    links = _arranged(links, headings, "a row's ID, its group and perhaps a weight")
    member, group = links.names[:2]
    links, (rows,), kept, notes = _find_rows(links, [member], table, id_column)
    kept &= np.asarray(links.text(group).is_valid())
    if not kept.any():
        raise InputError(f"{links.path}: column {group!r} is blank. Give each row's group in it.")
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
    headings = ("source", "from"), ("target", "to")
    links = _arranged(links, headings, "two row IDs and perhaps a weight")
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


def _arranged(links: Table, headings: Sequence[Sequence[str]], wanted: str) -> Table:
    """The two columns and any weight, each found by a usual heading or else by its position."""
    written = dict(zip(links.names, links.header, strict=True))
    free = [n for n in written if written[n].strip() or links.text(n).null_count < len(links)]
    found: list[str | None] = []
    for usual in [*headings, ["weight"]]:
        found.append(next((n for one in usual for n in free if n.casefold() == one), None))
        free = [name for name in free if name != found[-1]]
    chosen = [name or (free.pop(0) if free else "") for name in found]
    if not all(chosen[:2]) or (free and not all(found)) or links.is_array:
        raise InputError(f"{links.path} has the columns {listing(links.names)}. Wanted {wanted}.")
    names = list(filter(None, chosen))
    unused = [f"{links.path.name}: columns not used: {listing(free)}."] if free else []
    header, cells = tuple(written[name] for name in names), links.cells.select(names)
    return replace(links, header=header, cells=cells, notes=(*links.notes, *unused))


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
