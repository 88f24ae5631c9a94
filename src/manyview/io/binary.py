"""Tables from NumPy's and MATLAB's files. Nothing is unpickled."""

import math
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from scipy import sparse
from scipy.io.matlab import MatReadError, matfile_version, whosmat

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.guards import check_size, check_unzipped, optional
from manyview.io.table import ROW, VALUES, Dialect, Grid, Table


def read_npy(file: IO[bytes]) -> Array:
    """An array in NumPy's format, unless it is pickled or too large."""
    start, is_first = file.tell(), npy.read_magic(file) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if kind.hasobject:
        raise ValueError(
            "it holds pickled objects, which could run code. Save arrays of numbers or text"
        )
    check_size(getattr(file, "name", "The array"), math.prod(shape) * kind.itemsize)
    file.seek(start)
    array = npy.read_array(file, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def read_npz(path: Path) -> dict[str, Array]:
    check_unzipped(path)
    with zipfile.ZipFile(path) as archive:
        return {n.removesuffix(".npy"): read_npy(archive.open(n)) for n in archive.namelist()}


def read_mat(path: Path) -> dict[str, Any]:
    """The variables of any version, with the axes in MATLAB's order."""
    library = optional("pymatreader", "matlab", path)
    try:
        if matfile_version(path)[0] == 2:
            with optional("h5py", "matlab", path).File(path) as file:
                check_size(path, stored_bytes(file))
        else:
            dense = [shape for _, shape, kind in whosmat(path) if kind not in ("sparse", "logical")]
            check_size(path, 8 * sum(map(math.prod, dense)))
        with warnings.catch_warnings(action="ignore"):  # of classes that are not arrays
            variables = library.read_mat(path)
    except (MatReadError, IndexError, TypeError, KeyError) as error:
        raise ValueError(f"it is damaged, or not a MATLAB file ({error})") from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def stored_bytes(node: Any) -> int:
    """The unpacked size of an HDF5 dataset or group."""
    if hasattr(node, "values"):
        return sum(map(stored_bytes, node.values()))
    return int(getattr(node, "nbytes", 0))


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
    stored: dict[str, Any] = read_mat(path) if path.suffix.lower() == ".mat" else read_npz(path)
    if {"format", "shape", "data"} <= stored.keys():  # by scipy.sparse.save_npz
        stored = {"X": sparse.load_npz(path)}
    found = dict(sorted(_flattened(stored), key=lambda pair: pair[0]))
    lists = {n: v for n, v in found.items() if v.ndim == 1 and v.dtype.kind in "biufUSM"}
    grids = {n: v for n, v in found.items() if v.ndim == 2 and v.dtype.kind in "biuf"}
    count = _count_rows(path, lists, grids)
    columns = {ROW: np.arange(count)} | {n: _column(v) for n, v in lists.items() if len(v) == count}
    turned = [n for n, v in grids.items() if v.shape[0] != count == v.shape[1]]
    grids |= {name: grids[name].T for name in turned}
    matrices = {n: Grid.of(v) for n, v in grids.items() if v.shape[0] == count}
    notes = [f"{path.name}: read with a column for each row: {listing(turned)}."] * bool(turned)
    if unused := [name for name in found if name not in columns and name not in matrices]:
        notes.append(
            f"{path.name}: not used, as they are not {count:,} rows of values: {listing(unused)}."
        )
    cells, dialect = pa.table(columns), Dialect(decimal=".")
    return Table(path, tuple(columns), cells, dialect, tuple(notes), ROW, matrices)


def _count_rows(path: Path, lists: Mapping[str, Any], grids: Mapping[str, Any]) -> int:
    """The length of a list that fits a matrix's rows, or else its columns."""
    lengths = Counter(len(values) for values in lists.values())
    largest = sorted(grids.values(), key=lambda grid: -math.prod(grid.shape))
    fitting = [size for grid in largest for size in grid.shape if size in lengths]
    counts = fitting or [grid.shape[0] for grid in largest] or [n for n, _ in lengths.most_common()]
    if not counts:
        raise InputError(f"{path} has no variable of rows by features. For graphs, use classify.")
    check_size(path, counts[0], "rows")
    return int(counts[0])


def _flattened(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A struct's fields as `struct.field`, and a cell array's matrices as `cells.1` and so on."""
    for name, value in variables.items():
        if isinstance(value, list) and any(np.ndim(c) > 1 for c in value if hasattr(c, "ndim")):
            value = dict(enumerate(value, 1))
        if isinstance(value, Mapping):
            yield from _flattened({f"{name}.{field}": inner for field, inner in value.items()})
        elif isinstance(value, list):
            yield (
                name,
                np.array([str(cell) if len(str(cell).strip("[]")) else "" for cell in value]),
            )
        else:
            value = value if sparse.issparse(value) else np.asarray(value)
            yield (
                name,
                value[:, 0] if value.shape[1:] == (1,) and not sparse.issparse(value) else value,
            )


def _column(values: Array) -> Any:
    """Text as text, and whole numbers as integers even where they were stored as floats."""
    column = pa.array(values.astype(str) if values.dtype.kind == "S" else values, from_pandas=True)
    try:
        return column.cast(pa.int64()) if values.dtype.kind == "f" else column
    except pa.ArrowException:
        return column
