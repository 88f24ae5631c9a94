"""The sheet on which a person labels the rows that manyview asks about."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.io.answers import CHOSEN_AS, earlier_answers, free_suffix
from manyview.io.joins import match_rows
from manyview.io.read import read_table
from manyview.io.table import ROW, Dialect, Table

SUGGESTED, AUDIT = "suggested", "audit"


def is_sheet(table: Table) -> bool:
    return CHOSEN_AS in table.names


def numbered(table: Table) -> tuple[Table, str]:
    """The table with a column that counts its rows from 0, and that column's name."""
    name = ROW + free_suffix(table, [ROW])
    return table.with_column(name, pa.array(np.arange(len(table)))), name


def make_sheet(table: Table, key: str, target: str, asked: Mapping[str, Array]) -> Table:
    """For the rows `asked` for each reason: the key, a blank label, the reason, and the cells.

    The model's answers are left out, so that they do not sway the person who labels.
    """
    cells = table.cells.take(np.concatenate(list(asked.values())))
    columns = {
        key: cells[key],
        target: pa.nulls(len(cells), pa.string()),
        CHOSEN_AS: [reason for reason, rows in asked.items() for _ in rows],
    }
    hidden = {*columns, *earlier_answers(table.names)}
    for name in table.names:
        if name not in hidden and not pa.types.is_nested(cells[name].type):
            columns[name] = cells[name]
    return Table(Path(), tuple(columns), pa.table(columns), table.dialect)


def sheet_path(chosen: Path | None, out: Path, target: str, busy: Collection[Path]) -> Path:
    """Where a sheet can go and lose nobody's work: `chosen`, or the first free name by `out`."""
    if chosen is None:
        return next(p for p in _beside(out) if p.resolve() not in busy and _is_free(p, target))
    if chosen.is_file() and not _is_free(chosen, target):
        raise InputError(
            f"{chosen} has labels or other data in it, and is never overwritten. "
            "Give it to --labels, and name a new file with --sheet."
        )
    return chosen


def match_sheet(table: Table, sheet: Table, id_column: str | None) -> tuple[Array, list[str]]:
    """As `match_rows`, but by row number if the table has no IDs."""
    counted, key = numbered(table)
    if id_column or table.key or key not in sheet.names:
        return match_rows(table, sheet, id_column)
    rows, notes = match_rows(counted, sheet, key)
    ours = replace(table, cells=table.cells.filter(pa.array(rows >= 0)))
    if not _alike(ours, replace(sheet, cells=sheet.cells.take(rows[rows >= 0]))):
        raise InputError(
            f"{sheet.path} refers to rows by number, but its cells differ from those rows of "
            f"{table.path}. Put the table back in its old order, or join by a column with --id."
        )
    return rows, notes


def _beside(out: Path) -> Iterator[Path]:
    stem = Path(out.name.removesuffix(".gz")).stem
    return (out.with_name(f"{stem}-sheet-{n}.csv") for n in count(1))


def _is_free(path: Path, target: str) -> bool:
    """Whether there is no such file, or only a sheet with no label filled in."""
    try:
        sheet = read_table(path, Dialect(decimal="."))
        return is_sheet(sheet) and sheet.text(target).null_count == len(sheet)
    except InputError:
        return not path.exists()


def _alike(table: Table, sheet: Table) -> bool:
    """Whether a column that tells the rows apart agrees. A spreadsheet may reformat others."""
    shared = set(table.names).intersection(sheet.names[sheet.names.index(CHOSEN_AS) + 1 :])
    variety = {name: pc.count_distinct(sheet.text(name)).as_py() for name in shared}
    most = max(variety.values(), default=0)

    def agrees(name: str) -> bool:
        cells = [side.text(name).fill_null("").to_pandas() for side in (table, sheet)]
        ours, theirs = (pd.to_numeric(c.str.replace(",", "."), errors="coerce") for c in cells)
        return bool(((cells[0] == cells[1]) | np.isclose(ours, theirs, rtol=1e-3)).all())

    return not most or any(agrees(name) for name in shared if 2 * variety[name] > most)
