"""Opening a set of graphs, in the layout that its files show."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from manyview.errors import InputError, listing
from manyview.io.graphs.archive import ARCHIVES
from manyview.io.graphs.benchmarks import read_binary_ogb, read_ogb, read_tu
from manyview.io.graphs.bids import find_matrices, read_bids
from manyview.io.graphs.edge_list import read_edge_list
from manyview.io.graphs.edge_table import edge_columns
from manyview.io.graphs.folder import read_folder
from manyview.io.graphs.molecules import read_molecules, smiles_columns
from manyview.io.graphs.source import Location, Source
from manyview.io.graphs.variables import read_archive
from manyview.io.read import names_a_table, read_table
from manyview.io.table import Table

_MARKERS = {
    "[!.]*_graph_indicator.txt": read_tu,
    "num-node-list.csv*": read_ogb,
    "graph-label.npz": read_binary_ogb,
}


def read_graphs(at: Location | str | PathLike[str], aside: Collection[Path | None] = ()) -> Source:
    """Read the graphs at a path or location. Files set `aside` lie among the matrices but are none.

    The result's `graphs()` is a `GraphSet`, and its `table` has a row a graph.
    """
    at = at if isinstance(at, Location) else Location(Path(at))
    source = _read(at, aside)
    if at.nodes and "A" not in source.arrays:
        raise InputError(f"The graphs in {at.path} do not share their nodes. Leave out --nodes.")
    return source


def holds_graphs(table: Table) -> bool:
    """Whether the headings are those of molecules or of an edge list."""
    return bool(smiles_columns(table)) or {"source", "target"} <= edge_columns(table).keys()


def _read(at: Location, aside: Collection[Path | None]) -> Source:
    if not at.path.exists():
        raise InputError(f"{at.path} does not exist.")
    if not at.path.is_dir():
        if at.path.suffix.lower() in ARCHIVES:
            return read_archive(at)
        if names_a_table(at.path.name):
            return _from_table(read_table(at.path, at.dialect), at)
        raise InputError(
            f"Cannot read graphs from {at.path}: wanted a folder, a table, .npz, .npy or .mat."
        )
    if matrices := find_matrices(at.path):
        return read_bids(at, matrices)
    for pattern, read in _MARKERS.items():
        found = sorted(at.path.glob(pattern)) or sorted(at.path.glob(f"*/{pattern}"))
        if len(found) > 1:
            raise InputError(
                f"{at.path} holds several sets: {listing(found)}. Give a folder of one."
            )
        if found:
            return read(found[0])
    return read_folder(at, [at.nodes, *aside])


def _from_table(table: Table, at: Location) -> Source:
    smiles = [at.smiles] if at.smiles else smiles_columns(table)
    if len(smiles) > 1:
        raise InputError(f"Name the molecules in {at.path} with --smiles: {listing(smiles)}.")
    if smiles:
        return read_molecules(table, smiles[0])
    if not holds_graphs(table):
        raise InputError(
            f"{at.path} has the columns {listing(table.names)}: wanted a folder of matrices, an "
            "edge list with the columns graph, source and target, or molecules in a column that "
            "--smiles names."
        )
    return read_edge_list(table, at)
