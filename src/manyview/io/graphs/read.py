"""Opening a set of graphs, in the layout that its files show."""

from collections.abc import Collection
from pathlib import Path

from manyview.errors import InputError, listing
from manyview.io.graphs.benchmarks import read_ogb, read_tu
from manyview.io.graphs.folder import read_folder
from manyview.io.graphs.source import Location, Source
from manyview.io.graphs.variables import read_archive

_MARKERS = {"[!.]*_graph_indicator.txt": read_tu, "num-node-list.csv*": read_ogb}


def read_graphs(at: Location, aside: Collection[Path | None] = ()) -> Source:
    """Read the graphs at a location. Files set `aside` lie among the matrices but are none."""
    source = _read(at, aside)
    if at.nodes and "A" not in source.arrays:
        raise InputError(f"The graphs in {at.path} do not share their nodes. Leave out --nodes.")
    return source


def _read(at: Location, aside: Collection[Path | None]) -> Source:
    if not at.path.exists():
        raise InputError(f"{at.path} does not exist.")
    if not at.path.is_dir():
        if at.path.suffix.lower() in (".npz", ".npy", ".mat"):
            return read_archive(at)
        raise InputError(f"Cannot read graphs from {at.path}: wanted a folder, .npz, .npy or .mat.")
    for pattern, read in _MARKERS.items():
        found = sorted(at.path.glob(pattern)) or sorted(at.path.glob(f"*/{pattern}"))
        if len(found) > 1:
            raise InputError(
                f"{at.path} holds several sets: {listing(found)}. Give a folder of one."
            )
        if found:
            return read(found[0])
    return read_folder(at, [at.nodes, *aside])
