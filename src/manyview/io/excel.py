"""Writing a table as an Excel workbook."""

import datetime
import math
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from manyview.errors import InputError
from manyview.io.numbers import is_numeric
from manyview.io.table import Column, Dialect, as_text

_MOST_ROWS, _MOST_COLUMNS, _LONGEST = 1_048_575, 16_384, 32_767  # Excel's own, less the header


def check_room(rows: int, columns: int, path: Path) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"Cannot write {path.name}: a sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} "
            f"columns, not {rows:,} and {columns:,}. Write .csv or .parquet."
        )


def write_workbook(header: Sequence[str], cells: pa.Table, dialect: Dialect, draft: Path) -> None:
    """Text is written as text, so that it never becomes a formula, a link or a date."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    check_room(len(cells), len(header), draft)
    book = xlsxwriter.Workbook(draft, {"remove_timezone": True, "use_zip64": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    stamps = [book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm:ss")]
    for at, (name, column) in enumerate(zip(header, cells.columns, strict=True)):
        for row, cell in enumerate([name, *_typed(column, dialect).to_pylist()]):
            if isinstance(cell, int | float) and abs(cell) < (
                1e15 if isinstance(cell, int) else math.inf
            ):
                sheet.write(row, at, cell)
            elif isinstance(cell, datetime.date) and cell.year >= 1900:
                sheet.write_datetime(row, at, cell, stamps[isinstance(cell, datetime.datetime)])
            elif cell not in (None, "") and cell == cell and sheet.write_string(row, at, str(cell)):
                raise InputError(
                    f"Cannot write {draft.name}: column {name!r} has a cell of more than "
                    f"{_LONGEST:,} characters. Write .csv or .parquet."
                )
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(f"Cannot write {draft.name}: {error}") from error


def _typed(column: Column, dialect: Dialect) -> Column:
    """A text file's column as numbers, if that loses no leading zero, digit or difference."""
    if not dialect.delimiter or is_numeric(column.type):
        return column
    mark = dialect.decimal or ("," if dialect.delimiter == ";" else ".")
    text = as_text(column)
    text = pc.if_else(pc.equal(text, ""), None, text)
    plain = rf"^-?(0|[1-9]\d{{0,14}})(\{mark}\d+(e[+-]\d\d?)?)?$"
    if not pc.all(pc.match_substring_regex(text, plain)).as_py():
        return column
    numbers = pc.replace_substring(text, mark, ".").cast(pa.float64())
    return numbers if pc.count_distinct(numbers) == pc.count_distinct(text) else column
