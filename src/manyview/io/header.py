"""Finding the header, between any title and units, in a text table or a worksheet."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from manyview.errors import InputError, listing
from manyview.io.numbers import is_missing, is_word

Rows: TypeAlias = Sequence[Sequence[str]]

HEAD_ROWS = 60
_NO_UNIT = re.compile(r"(.*[\s<>~≈])?[+−-]?[\d.,]*\d")  # a number, perhaps after a remark
_BESIDE_UNITS = re.compile(r"(?i)units?:?|\W*|[(\[].*[)\]]")  # under a column of text


class Heading(NamedTuple):
    header: int  # the row of column names
    end: int  # the last row that is no data
    notes: list[str]


def find_heading(path: Path, rows: Rows) -> Heading:
    """Where the data starts among the first rows, none of which is empty."""
    if not rows:
        raise InputError(f"{path} is empty.")
    header = _header_at(rows)
    notes = skip_notes(path, "above the header", rows[:header])
    if not _starts_with_units(rows[header + 1 :]):
        return Heading(header, header, notes)
    return Heading(header, header + 1, notes + skip_notes(path, "as units", [rows[header + 1]]))


def empty_row_notes(path: Path, count: int) -> list[str]:
    return [f"{path.name}: empty rows skipped: {count:,}."] if count else []


def _header_at(rows: Rows) -> int:
    """The first row that fills more than half of the table's width, unless it heads groups."""
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    used = {i for row in rows for i, cell in enumerate(row[:width]) if cell.strip()}

    def is_header(row: Sequence[str]) -> bool:
        is_remark = row[0].startswith(("#", "sep=")) and len(row) != width
        return not is_remark and 2 * (1 + sum(bool(c.strip()) for c in row[1:])) > len(used)

    def names_all(row: Sequence[str]) -> bool:
        return all(i < len(row) and row[i].strip() for i in used - {0})

    at = next((i for i, row in enumerate(rows) if is_header(row)), 0)
    below = rows[at + 1 :]
    heads_groups = len(below) > 1 and not names_all(rows[at]) and names_all(below[0])
    if heads_groups and all(is_word(cell) for cell in below[0] if cell.strip()):
        return at + bool(_number_columns(below[1:]))
    return at


def _starts_with_units(rows: Rows) -> bool:
    """Whether the first row has no number, and nothing to say but over columns of numbers."""
    cells = [cell.strip() for cell in rows[0]] if len(rows) > 1 else []
    if len(cells) < 2 or any(_is_number(cell) or _NO_UNIT.fullmatch(cell) for cell in cells):
        return False
    measured = _number_columns(rows[1:])
    units = [cell for i, cell in enumerate(cells) if i in measured]
    others = [cell for i, cell in enumerate(cells) if i not in measured]
    said = any(cell == "-" or not is_missing(cell) for cell in units)
    return said and all(map(_BESIDE_UNITS.fullmatch, others))


def _is_number(cell: str) -> bool:
    return any(map(str.isdecimal, cell)) and not is_word(cell)


def _number_columns(rows: Rows) -> set[int]:
    """Those with more numbers than words."""
    votes: Counter[int] = Counter()
    for row in rows:
        votes.update({i: _is_number(cell) - is_word(cell) for i, cell in enumerate(row)})
    return set(+votes)


def skip_notes(path: Path, how: str, rows: Rows) -> list[str]:
    return [f"{path.name}: skipped {how}: {listing(map(quoted, rows), 3)}."] if rows else []


def quoted(row: Sequence[str]) -> str:
    return ", ".join(cell.strip() for cell in row if cell.strip())[:80]
