"""Reading and writing workbooks."""

import datetime
import math
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from manyview.errors import InputError, listing
from manyview.io.guards import check_size, check_unzipped, reading
from manyview.io.header import HEAD_ROWS, empty_row_notes, find_heading
from manyview.io.numbers import decimal_mark, is_numeric
from manyview.io.table import Column, Dialect, Table, as_text, unique_names
from manyview.io.totals import TAIL_ROWS, find_totals

_MOST_ROWS, _MOST_COLUMNS, _LONGEST = 1_048_575, 16_384, 32_767  # Excel's own, less the header


def read_workbook(path: Path, given: Dialect) -> Table:
    """One worksheet. A column of one type keeps it, and any other becomes text."""
    _check_extent(path)
    with (
        reading(path, CalamineError),
        warnings.catch_warnings(action="ignore"),  # of merged ranges, which are not used
        CalamineWorkbook.from_path(path) as book,
    ):
        every = _worksheet(path, book, given.worksheet).to_python()
    rows = [row for row in every if any(str(cell).strip() for cell in row)]
    at, end, notes = find_heading(path, _as_text(rows[:HEAD_ROWS]))
    names = _as_text(rows[at : at + 1])[0]
    body = rows[end + 1 :] if len(names) > 1 else every[every.index(rows[end]) + 1 :]
    kept = [i for i, name in enumerate(names) if name or any(row[i] != "" for row in body)]
    totals, told = find_totals(
        path, _as_text([[row[i] for i in kept] for row in body[-TAIL_ROWS:]])
    )
    notes += told + empty_row_notes(path, len(every) - end - 1 - len(body))
    body, header = body[: len(body) - totals], tuple(names[i] for i in kept)
    cells = pa.table([_column([row[i] for row in body]) for i in kept], unique_names(header))
    table = Table(path, header, cells, Dialect(), tuple(notes))
    return replace(table, dialect=Dialect(decimal=given.decimal or decimal_mark(table)))


def _check_extent(path: Path) -> None:
    """A worksheet is read as a full rectangle, so one stray cell far away can fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    check_unzipped(path, "bytes of workbook")
    with zipfile.ZipFile(path) as archive:
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as part:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                check_size(path, width * int(corner[2]), "cells in a worksheet")


def _worksheet(path: Path, book: CalamineWorkbook, name: str | None) -> Any:
    """The one that is named, or else the only visible one with a table in it."""
    if name in book.sheet_names:
        return book.get_sheet_by_name(name or "")
    shown = [
        book.get_sheet_by_name(sheet.name)
        for sheet in book.sheets_metadata
        if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    ]
    filled = [sheet for sheet in shown if sheet.height > 1]
    filled = [sheet for sheet in filled if sheet.width > 1] or filled  # one column is a read-me
    if not filled:
        raise InputError(f"{path} has no rows of data.")
    if len(filled) > 1:
        came = f"no worksheet {name!r}" if name else "several worksheets"
        names = listing(sheet.name for sheet in filled)
        raise InputError(f"{path} has {came}. Give --worksheet with one of {names}.")
    return filled[0]


def _whole(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
    )


def _as_text(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [[str(_whole(cell)) for cell in row] for row in rows]


def _column(cells: Sequence[Any]) -> Column:
    values = [None if cell == "" else _whole(cell) for cell in cells]
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) == 1 or kinds == {int, float}:
        return pa.array(values)
    return pa.array([None if value is None else str(value) for value in values], pa.string())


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
