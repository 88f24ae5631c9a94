"""Reading a table from one worksheet of a workbook."""

import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from manyview.errors import InputError, listing
from manyview.io.guards import check_size, check_unzipped, reading
from manyview.io.header import HEAD_ROWS, empty_row_notes, find_heading
from manyview.io.numbers import decimal_mark
from manyview.io.table import Column, Dialect, Table, unique_names
from manyview.io.totals import TAIL_ROWS, find_totals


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
