"""The last step of every command: add the results to the user's table, and write it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from manyview.cli.summary import Summary, counts
from manyview.errors import listing

if TYPE_CHECKING:
    from manyview.arrays import Array
    from manyview.io.table import Column, Table


def arrays_for(
    out: Path | None,
    table: "Table",
    rows: "Array | None",
    classes: "Array",
    proba: "Array",
    embedding: "Array",
) -> dict[str, "Array"]:
    """What an AnnData output holds beside its columns: the answers at `rows`, and NaN elsewhere."""
    import numpy as np

    from manyview.io.h5ad import result_arrays
    from manyview.io.matrices import take_rows

    if not out or out.suffix.lower() != ".h5ad":
        return {}
    origin = np.full(len(table), -1)
    origin[slice(None) if rows is None else rows] = np.arange(len(proba))
    return result_arrays(classes, *(take_rows(part, origin, table) for part in (proba, embedding)))


def deliver(
    table: "Table",
    columns: Mapping[str, "Column"],
    out: Path | None,
    notes: Sequence[str],
    rows: "Array | None" = None,
    arrays: Mapping[str, "Array"] | None = None,
) -> tuple["Table", Summary]:
    """The table with `columns` at `rows`, and a summary that counts the first of them."""
    from manyview.io.answers import with_columns
    from manyview.io.write import write_table

    answered = with_columns(table, columns, rows)
    if out:
        write_table(answered, out, arrays)
    added = answered.names[-len(columns) :]
    if added != list(columns):
        notes = [*notes, f"The usual names are taken, so the results are {listing(added, 3)}."]
    name, first = next(iter(columns.items()))
    summary = {"rows": len(answered), name: counts(first.to_pylist())}
    return answered, summary | {"out": out and str(out), "notes": list(notes)}
