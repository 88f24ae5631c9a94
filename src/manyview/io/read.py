"""Opening a table, in the format that its name gives."""

import csv
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.io.delimited import read_delimited
from manyview.io.table import ROW, VALUES, Dialect, Table, unique_names


def _read_parquet(path: Path, _: Dialect) -> Table:
    cells = pyarrow.parquet.read_table(path)
    header = tuple(cells.column_names)
    names = list(unique_names(header))
    if names != cells.column_names:
        cells = cells.rename_columns(names)
    return Table(path, header, cells, Dialect(decimal="."))


def read_npy(file: IO[bytes]) -> Array:
    """An array in NumPy's format, unless it is pickled."""
    try:
        array = np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise ValueError(
            "it holds pickled objects, which could run code. Save arrays of numbers or text"
        ) from error
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _read_array(path: Path, _: Dialect) -> Table:
    """Two columns: the row's number from 0, and its values."""
    with path.open("rb") as file:
        array = read_npy(file)
    if array.ndim == 1:
        values = pa.array(array)
    elif array.ndim == 2 and array.shape[1] and array.dtype.kind in "biuf":
        values = pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])
    else:
        raise ValueError(f"it is {array.dtype} of shape {array.shape}, not rows of numbers")
    cells = pa.table({ROW: np.arange(len(array)), VALUES: values})
    return Table(path, (ROW, VALUES), cells, Dialect(decimal="."))


_READERS: dict[str, Callable[[Path, Dialect], Table]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".gz"], read_delimited),
    **dict.fromkeys([".parquet", ".pq"], _read_parquet),
    ".npy": _read_array,
}
_DAMAGE = (
    ValueError,
    OSError,
    EOFError,
    zlib.error,
    zipfile.BadZipFile,
    csv.Error,
    duckdb.Error,
    pa.ArrowException,
)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what libraries raise for a damaged file into one message that names it."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"Cannot read {path}: {cause}.") from error


def names_a_table(text: str) -> bool:
    """Whether `text` ends as the name of a readable file does."""
    return Path(text).suffix.lower() in _READERS


def read_table(path: Path, dialect: Dialect | None = None) -> Table:
    """Read CSV, TSV (gzipped too), Parquet or .npy. Nothing in the file is executed."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not names_a_table(path.name):
        raise InputError(f"Cannot read {path}: wanted a name that ends in {', '.join(_READERS)}.")
    with reading(path):
        table = _READERS[path.suffix.lower()](path, dialect or Dialect())
    if not len(table):
        raise InputError(f"{path} has no rows of data.")
    return table
