"""Finding the header among the first rows of a text table or a worksheet."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from manyview.errors import InputError, listing

HEAD_ROWS = 60


def header_at(path: Path, rows: Sequence[Sequence[str]]) -> int:
    """The first of the rows that fills more than half of the table's width."""
    if not rows:
        raise InputError(f"{path} is empty.")
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    used = {i for row in rows for i, cell in enumerate(row[:width]) if cell.strip()}

    def is_header(row: Sequence[str]) -> bool:
        is_remark = row[0].startswith(("#", "sep=")) and len(row) != width
        return not is_remark and 2 * (1 + sum(bool(c.strip()) for c in row[1:])) > len(used)

    return next((i for i, row in enumerate(rows) if is_header(row)), 0)


def skip_notes(path: Path, title: Sequence[str], empty_rows: int, cells: pa.Table) -> list[str]:
    """What was left out, and what perhaps should have been."""
    notes = []
    if title:
        notes.append(f"{path.name}: skipped above the header: {listing(title, 3)}.")
    if empty_rows:
        notes.append(f"{path.name}: empty rows skipped: {empty_rows:,}.")
    if len(cells) and re.fullmatch(r"(?i)\s*(grand )?(totals?|sum):?\s*", str(cells[0][-1])):
        notes.append(f"{path.name}: the last row looks like a total. If it is, remove it.")
    return notes
