"""Matching the rows of two files."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.table import ROW, Column, Table


def find_ids(ids: Column, table: Table, id_column: str) -> Array:
    """The row of `table` that has each ID, or -1. IDs are text: `007` is not `7`."""
    own = table.text(id_column)
    repeats = own.to_pandas().dropna().duplicated()
    if repeats.any():
        raise table.fault(id_column, repeats.idxmax(), "is a repeated ID. Give each row its own.")
    return np.asarray(pc.index_in(ids, value_set=own, skip_nulls=True).fill_null(-1))


def unknown_ids(ids: Column, found: Array, source: Table, table: Table) -> list[str]:
    """A note on the IDs of `source` that `table` lacks; an error if that is all of them."""
    unknown = ids.filter(pa.array(~found)).fill_null("").unique().to_pylist()
    if not found.any():
        raise InputError(
            f"No ID in {source.path} ({listing(unknown, 3)}) is in {table.path}. "
            "IDs must be written alike in both, in the column that --id names."
        )
    note = f"{source.path.name}: skipped IDs that {table.path.name} lacks: {listing(unknown)}."
    return [note] if unknown else []


def id_in(other: Table, table: Table, id_column: str | None) -> str | None:
    """The column of `other` with the IDs. An AnnData's have no name that other files must use."""
    if id_column is None or table.by_position or other.by_position:
        return id_column
    if other.has(other.spelled(id_column)):
        return other.spelled(id_column)
    return other.key or (other.names[0] if id_column == table.key else id_column)


def match_rows(table: Table, other: Table, id_column: str | None) -> tuple[Array, list[str]]:
    """The row of `other` for each row of `table`, or -1, and notes on what did not match.

    Rows are matched by ID. Only an array, which has no IDs, is matched by position.
    """
    has_array = table.by_position or other.by_position
    shared = set(table.names).intersection(other.names)
    if table.by_position and not other.by_position and ROW in shared:
        id_column = ROW
    if has_array and id_column not in shared:
        if len(table) != len(other):
            raise InputError(
                f"{table.path} has {len(table):,} rows and {other.path} has {len(other):,}. "
                "An array is matched by position, so give as many, or give the other file a "
                f"column {ROW!r} of positions from 0."
            )
        return np.arange(len(table)), [f"{other.path.name}: rows matched by position."]
    id_column = id_column or table.key
    if id_column is None:
        raise InputError(
            f"To match the rows of {other.path} with those of {table.path}, "
            "name the column that identifies them in both with --id."
        )
    theirs = id_in(other, table, id_column) or id_column
    rows = find_ids(table.text(id_column), other, theirs)
    used = np.isin(np.arange(len(other)), rows)
    return rows, unknown_ids(other.text(theirs), used, other, table)


def take(column: Column, rows: Array) -> Column:
    """The cells at `rows`, null at -1."""
    return column.take(pa.array(rows, mask=rows < 0))


def spread(column: Column, rows: Array, length: int) -> Column:
    """A column of `length` cells, with those of `column` at `rows` and null elsewhere."""
    origin = np.full(length, -1)
    origin[rows] = np.arange(len(rows))
    return take(column, origin)
