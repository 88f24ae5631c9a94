"""Tables from NumPy's and MATLAB's files. Nothing is unpickled."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from manyview.errors import InputError, listing
from manyview.io.guards import check_size
from manyview.io.matlab import read_mat
from manyview.io.npy import read_npy, read_npz
from manyview.io.table import ROW, VALUES, Dialect, Grid, Table, array_column


def stored_variables(path: Path) -> tuple[dict[str, Any], list[str]]:
    """What a .mat or .npz file holds, by name, and notes."""
    return read_mat(path) if path.suffix.lower() == ".mat" else (read_npz(path), [])


def read_array(path: Path, _: Dialect) -> Table:
    """Two columns: the row's number from 0, and its values."""
    with path.open("rb") as file:
        array = read_npy(file)
    if array.ndim == 1:
        values = pa.array(array)
    elif array.ndim == 2 and array.shape[1] and array.dtype.kind in "biuf":
        values = pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])
    else:
        raise ValueError(f"it is {array.dtype} of shape {array.shape}, not rows of numbers")
    check_size(path, len(array), "rows")
    cells = pa.table({ROW: np.arange(len(array)), VALUES: values})
    return Table(path, (ROW, VALUES), cells, Dialect(decimal="."), key=ROW)


def read_variables(path: Path, _: Dialect) -> Table:
    """A variable with one value a row is a column, and one with several is a matrix."""
    stored, notes = stored_variables(path)
    found = dict(sorted(_as_arrays(stored), key=lambda pair: pair[0]))
    lists = {n: v for n, v in found.items() if v.ndim == 1 and v.dtype.kind in "biufUSM"}
    grids = {n: v for n, v in found.items() if v.ndim == 2 and v.dtype.kind in "biuf"}
    if not lists and not grids:
        cause = f"{path} has no variable of rows by features. For graphs, use classify."
        raise InputError(" ".join([cause, *notes]))
    count = _count_rows(lists, grids)
    check_size(path, count, "rows")
    columns = {ROW: np.arange(count)} | {
        n: array_column(v) for n, v in lists.items() if len(v) == count
    }
    turned = [n for n, v in grids.items() if v.shape[0] != count == v.shape[1]]
    grids |= {name: grids[name].T for name in turned}
    matrices = {n: Grid.of(v) for n, v in grids.items() if v.shape[0] == count}
    notes += [f"{path.name}: read with a column for each row: {listing(turned)}."] * bool(turned)
    if unused := [name for name in found if name not in columns and name not in matrices]:
        notes.append(
            f"{path.name}: not used, as they are not {count:,} rows of values: {listing(unused)}."
        )
    cells, dialect = pa.table(columns), Dialect(decimal=".")
    return Table(path, tuple(columns), cells, dialect, tuple(notes), ROW, matrices)


def _count_rows(lists: Mapping[str, Any], grids: Mapping[str, Any]) -> int:
    """The length of a list that fits a matrix's rows, or else its columns."""
    lengths = Counter(len(values) for values in lists.values())
    largest = sorted(grids.values(), key=lambda grid: -math.prod(grid.shape))
    fitting = [size for grid in largest for size in grid.shape if size in lengths]
    counts = fitting or [grid.shape[0] for grid in largest] or [n for n, _ in lengths.most_common()]
    return int(counts[0])


def _as_arrays(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A cell array's matrices as `cells.1` and so on, and other cells as a list of text."""
    for name, value in variables.items():
        if isinstance(value, list) and any(getattr(cell, "ndim", 0) > 1 for cell in value):
            yield from _as_arrays({f"{name}.{i}": cell for i, cell in enumerate(value, 1)})
        elif isinstance(value, list):
            yield name, np.array([str(cell) if str(cell).strip("[]") else "" for cell in value])
        elif sparse.issparse(value):
            yield name, value
        else:
            array = np.asarray(value)
            yield name, array[:, 0] if array.shape[1:] == (1,) else array
