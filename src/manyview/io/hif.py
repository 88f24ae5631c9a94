"""Hypergraphs as JSON, in the Hypergraph Interchange Format (HIF)."""

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from scipy import sparse

from manyview.arrays import Sparse
from manyview.errors import InputError
from manyview.files import replacing
from manyview.io.guards import check_size, reading
from manyview.io.table import Dialect, Table

ENDINGS = (".json", ".hif")


def read_hif(path: Path) -> Table:
    """A row for each incidence: its node, its edge, and its weight times the edge's."""
    with reading(path, RecursionError):
        check_size(path, path.stat().st_size, "bytes of text")
        document = json.loads(path.read_bytes())
        try:
            found = document["incidences"]
            heft = {edge["edge"]: edge.get("weight", 1) for edge in document.get("edges", ())}
            columns = {key: [str(one[key]) for one in found] for key in ("node", "edge")}
            weights = [float(one.get("weight", 1)) * heft.get(one["edge"], 1) for one in found]
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f'{path} is not HIF. Wanted {{"incidences": [{{"edge": ..., "node": ...}}, ...]}}.'
            ) from error
    if not found:
        raise InputError(f"{path} has no incidences.")
    notes = [f"{path.name}: directions are not used."] * (
        document.get("network-type") == "directed"
    )
    cells = pa.table({**columns, "weight": weights})
    return Table(path, tuple(cells.column_names), cells, Dialect(decimal="."), tuple(notes))


def write_hif(incidence: Sparse, ids: Sequence[str], path: Path) -> None:
    """Write a rows-by-hyperedges matrix, an incidence a line. The nodes are the rows' `ids`."""
    names, entries = [json.dumps(name) for name in ids], sparse.csc_array(incidence).tocoo()
    with replacing(path) as draft, draft.open("w", encoding="ascii") as file:
        nodes = ",\n".join(f'{{"node": {name}}}' for name in names)
        file.write(f'{{"network-type": "undirected",\n"nodes": [\n{nodes}],\n"incidences": [')
        file.writelines(
            f'{"," if i else ""}\n{{"edge": {edge}, "node": {names[row]}, "weight": {weight:.6g}}}'
            for i, (row, edge, weight) in enumerate(zip(*entries.coords, entries.data, strict=True))
        )
        file.write("]}\n")
