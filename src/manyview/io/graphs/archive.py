"""The variables of a .npy, .npz or .mat file, as arrays. Nothing is unpickled."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from manyview.arrays import Array
from manyview.io.binary import read_mat, read_npy, read_npz
from manyview.io.graphs.limits import MOST_NUMBERS, check_count
from manyview.io.guards import reading


def read_variables(path: Path) -> dict[str, Array]:
    """By name. The one array of a .npy file is called `A`."""
    with reading(path):
        if path.suffix.lower() == ".mat":
            return dict(sorted(_flattened(read_mat(path)), key=lambda pair: pair[0]))
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                return {"A": read_npy(file)}
        return read_npz(path)


def is_square(values: Array) -> bool:
    return values.ndim == 2 and len(values) == values.shape[1] > 1 and values.dtype.kind in "biuf"


def _flattened(variables: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
    """A struct's fields as `struct.field`, and a cell array as one array with its cells last."""
    for name, value in variables.items():
        if isinstance(value, Mapping):
            yield from _flattened({f"{name}.{field}": inner for field, inner in value.items()})
        elif isinstance(value, list) and value:
            cells = [_dense(cell) for cell in value]
            if {cell.dtype.kind for cell in cells if cell.size} == {"U"}:
                cells = [cell if cell.size else np.array("") for cell in cells]
            alike = len({cell.shape for cell in cells}) == 1
            yield name, np.stack(cells, -1) if alike else np.array(None)
        else:
            yield name, _dense(value)


def _dense(value: Any) -> Array:
    if isinstance(value, list):  # cells within cells
        return np.array(None)
    if sparse.issparse(value):
        check_count("A sparse matrix, made dense,", "numbers", math.prod(value.shape), MOST_NUMBERS)
        value = value.toarray()
    return np.asarray(value)
