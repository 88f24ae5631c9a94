"""The variables of a .npy, .npz or .mat file, as arrays. Nothing is unpickled."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from manyview.arrays import Array
from manyview.io.binary import stored_variables
from manyview.io.graphs.limits import MOST_NUMBERS, check_count
from manyview.io.guards import reading
from manyview.io.npy import read_npy

ARCHIVES = (".npy", ".npz", ".mat")


def read_arrays(path: Path) -> tuple[dict[str, Array], list[str]]:
    """Dense arrays by name, and notes. The one array of a .npy file is called `A`."""
    with reading(path):
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                return {"A": read_npy(file)}, []
        stored, notes = stored_variables(path)
        return {name: _stacked(value) for name, value in stored.items()}, notes


def is_square(values: Array) -> bool:
    return values.ndim == 2 and len(values) == values.shape[1] > 1 and values.dtype.kind in "biuf"


def _stacked(value: Any) -> Array:
    """A cell array as one array with its cells last."""
    if not (isinstance(value, list) and value):
        return _dense(value)
    cells = [_dense(cell) for cell in value]
    if {cell.dtype.kind for cell in cells if cell.size} == {"U"}:
        cells = [cell if cell.size else np.array("") for cell in cells]
    return np.stack(cells, -1) if len({cell.shape for cell in cells}) == 1 else np.array(None)


def _dense(value: Any) -> Array:
    if isinstance(value, list):  # cells within cells
        return np.array(None)
    if sparse.issparse(value):
        check_count("A sparse matrix, made dense,", "numbers", math.prod(value.shape), MOST_NUMBERS)
        value = value.toarray()
    return np.asarray(value)
