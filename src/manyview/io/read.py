"""Opening a table, in the format that its name gives."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import pyarrow.parquet

from manyview.errors import InputError
from manyview.io.binary import read_array, read_variables
from manyview.io.delimited import read_delimited
from manyview.io.guards import check_size, reading
from manyview.io.h5ad import read_h5ad
from manyview.io.table import Dialect, Table, unique_names
from manyview.io.worksheet import read_workbook

TEXT = (".csv", ".tsv", ".tab", ".txt", ".gz")
PARQUET = (".parquet", ".pq")


def _read_parquet(path: Path, _: Dialect) -> Table:
    return parquet_table(path, open_parquet(path).read())


def open_parquet(path: Path) -> pyarrow.parquet.ParquetDataset:
    """The file, unless it is too large."""
    dataset = pyarrow.parquet.ParquetDataset(path)
    parts = [part.metadata for part in dataset.fragments]
    groups = [part.row_group(i) for part in parts for i in range(part.num_row_groups)]
    values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
    check_size(path, sum(group.num_rows for group in groups), "rows")
    check_size(path, max(4 * values, sum(group.total_byte_size for group in groups)))
    return dataset


def parquet_table(path: Path, cells: pyarrow.Table) -> Table:
    header = tuple(cells.column_names)
    names = list(unique_names(header))
    if names != cells.column_names:
        cells = cells.rename_columns(names)
    return Table(path, header, cells, Dialect(decimal="."))


_READERS: dict[str, Callable[[Path, Dialect], Table]] = {
    **dict.fromkeys(TEXT, read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys(PARQUET, _read_parquet),
    **dict.fromkeys([".npz", ".mat"], read_variables),
    ".npy": read_array,
    ".h5ad": read_h5ad,
}


def names_a_table(text: str) -> bool:
    """Whether `text` ends as the name of a readable file does."""
    return Path(text).suffix.lower() in _READERS


def read_table(path: str | PathLike[str], dialect: Dialect | None = None) -> Table:
    """Read CSV, TSV, Excel, Parquet, .npy, .npz, .mat or .h5ad. Nothing in the file is executed.

    The table's `features` and `labels` are what `NodeClassifier.fit` takes.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not names_a_table(path.name):
        raise InputError(f"Cannot read {path}: wanted a name that ends in {', '.join(_READERS)}.")
    with reading(path):
        table = _READERS[path.suffix.lower()](path, dialect or Dialect())
    if not len(table):
        raise InputError(f"{path} has no rows of data.")
    for grid in table.matrices.values():
        check_size(path, grid.width, "columns")
    return table
