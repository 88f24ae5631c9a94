"""One square matrix from a text file, with or without the names of its nodes."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.delimited import decode
from manyview.io.numbers import is_word, read_numbers
from manyview.io.spelling import tidy_name
from manyview.io.table import VALUES, Dialect, Table, blanked
from manyview.io.totals import TOTAL

Rows: TypeAlias = list[list[str]]

_REMARK = re.compile(r'\s*"?(#(?!N/A|[\w/]+!)|sep=|```)')
_COMMONLY_MISSING = pa.array(["n/a", "NA"])  # blanked first, to stay on the fast way of reading


@dataclass(frozen=True, eq=False)
class Matrix:
    place: str  # where it came from, for messages
    values: Array
    names: tuple[str, ...] | None = None


class _Cells(Table):
    """A matrix's cells as one column, so that they are read as a table's numbers are."""

    def fault(self, name: str, row: int, problem: str) -> InputError:
        i, j = divmod(int(row), round(len(self) ** 0.5))
        value = self.text(name)[row].as_py()
        return InputError(f"{self.path}, row {i + 1}, column {j + 1}: {value[:60]!r} {problem}")


def read_text_matrix(path: Path, dialect: Dialect) -> Matrix:
    """Read the cells between any `#` lines, title and names. A missing cell is NaN."""
    text = decode(path, dialect.encoding)[0].decode()
    lines = [line for line in text.splitlines() if line.strip(" ") and not _REMARK.match(line)]
    if not lines:
        raise InputError(f"{path} is empty. Remove it if the subject lacks this view.")
    rows, delimiter = _split(lines, dialect.delimiter)
    while len(rows) > 2 and _is_title(rows[0]):
        del rows[0]
    if _ends_in_names(rows):
        rows = [row[-1:] + row[:-1] for row in rows]
    # A row of blanks is a missing region if the matrix is square with it, and else just empty.
    parts = _take_apart(rows) or _take_apart(_without_blanks(rows))
    if parts is None:
        raise _not_square(path, rows, delimiter)
    across, down, body = parts
    column = pa.array(list(chain.from_iterable(body)), pa.string())
    column = blanked(column, pc.is_in(column, _COMMONLY_MISSING))
    cells = _Cells(
        path, (VALUES,), pa.table({VALUES: column}), replace(dialect, delimiter=delimiter)
    )
    values, faults = read_numbers(cells, VALUES)
    if len(faults):
        raise cells.fault(VALUES, faults[0], "is not a number. Mend that cell, or make it n/a.")
    return _named(path, values.reshape(len(body), -1), across, down)


def only_counts(names: Sequence[str]) -> bool:
    """Whether the names are those that pandas and R make up: 0, 1, 2 or V1, V2, V3."""
    numbers = [name.lstrip("VX") for name in names]
    return any(numbers == [str(i + first) for i in range(len(names))] for first in (0, 1))


def _split(lines: list[str], given: str | None) -> tuple[Rows, str]:
    """The cells, by the delimiter that brings the rows closest to a square."""

    def split(some: list[str], mark: str) -> Rows:
        if mark == " ":
            some = [line.strip().replace("\t", " ") for line in some]
        return list(csv.reader(some, delimiter=mark, skipinitialspace=True))

    def misfit(mark: str) -> tuple[bool, int]:
        width = max(map(len, split(sample, mark)), default=0)
        return width < 2, abs(width - len(filled))

    filled = [line for line in lines if line.strip(",;|\t ")]
    if not filled:
        return [[""] * len(lines) for _ in lines], ","
    data = [line for line in filled if re.search(r"\d\W*$", line[-40:])] or filled
    sample = [max(data[len(data) > 2 :], key=len), data[-1]]  # a title may be the longest line
    marks = next(([m] for m in "\t;|" if m in re.sub(r'"[^"]*"', "", sample[-1])), [",", " "])
    delimiter = given or min(marks, key=misfit)
    return split(lines, delimiter), delimiter


def _is_title(row: list[str]) -> bool:
    return bool(row) and is_word(row[0]) and not "".join(row[1:]).strip()


def _ends_in_names(rows: Rows) -> bool:
    """Whether the rows' names stand on the right."""
    if len(rows) < 3 or not all(rows):
        return False
    left, right = ([row[side] for row in rows[1:]] for side in (0, -1))
    return _mostly_words(right) and not _mostly_words(left)


def _not_square(path: Path, rows: Rows, delimiter: str) -> InputError:
    """The error, with the row or column that is too many if the names tell."""
    widths = " or ".join(map(str, sorted({len(row) for row in rows})[-4:]))
    remedy = f"Mend the file, or give --delimiter if the cells are not separated by {delimiter!r}."
    down = [tidy_name(row[0]) if row else "" for row in rows[1:]]
    across = [tidy_name(name) for name in rows[0][1:]]
    if down and not any(down):
        remedy = "Its first column is blank: fill in the names of the rows, or remove it."
    elif _mostly_words(down):
        shared = set(down) & set(across) - {""}
        odd = [f"row {name or 'without a name'}" for name in down if name not in shared]
        odd += [f"column {name}" for name in across if name and name not in shared]
        if shared and odd:
            remedy = f"Remove what is no node: {listing(odd)}."
        elif len(rows) > 2 and _mostly_words(rows[1][1:]):
            remedy = "Keep one row of names above the numbers."
    return InputError(
        f"{path} has {len(rows):,} rows of {widths} cells, but a square matrix is wanted. {remedy}"
    )


def _without_blanks(rows: Rows) -> Rows:
    """Without the empty rows, and the empty columns on the left."""
    rows = [row for row in rows if "".join(row).strip()]
    while rows and not any(row[0].strip() for row in rows):
        rows = [row[1:] for row in rows]
    return rows


def _mostly_words(cells: Sequence[str]) -> bool:
    some = [cell for cell in cells[:20] if cell.strip()]
    return 2 * sum(map(is_word, some)) > max(len(some), len(cells[:20]) > 1)


def _are_names(cells: Sequence[str]) -> bool:
    """Words, or the rising whole numbers of an atlas."""
    numbers = [int(cell) for cell in cells if cell.strip().isdecimal()]
    rising = len(numbers) == len(cells) and all(a < b for a, b in pairwise(numbers))
    return rising or _mostly_words(cells)


def _take_apart(rows: Rows) -> tuple[list[str], list[str], Rows] | None:
    """The column names, the row names and the square of values, or None if there is no square."""
    if not rows or not all(rows):
        return None
    top, left = rows[0], [row[0] for row in rows]
    n = len(rows) - 1
    across = top[1 : n + 1] if any(top[n:]) else top[:n]  # R leaves out the corner
    cornered = not any(map(str.isdigit, top[0])) or is_word(top[0]) or not any(top[n:])
    both = _mostly_words(left[1:]) or (cornered and _are_names(left[1:]))
    if both and _are_names(across) and not _is_blank_diagonal(rows):
        body = _square([row[1:] for row in rows[1:]])
        if body:
            return across, left[1:], body
    if _mostly_words(top[1:]) and _mostly_words(left[1:]):
        return None
    if not _mostly_words(top) and not _mostly_words(left) and (body := _square(rows)):
        return [], [], body
    if _are_names(top[:n]) and not any(top[n:]) and (body := _square(rows[1:])):
        return top[:n], [], body
    if _are_names(left) and (body := _square([row[1:] for row in rows])):
        return [], left, body
    return None


def _is_blank_diagonal(rows: Rows) -> bool:
    """Whether the corner is just the first cell of a diagonal of blanks, NaN or infinities."""
    diagonal = {row[i] if i < len(row) else None for i, row in enumerate(rows)}
    names = rows[0][1:]
    by_pandas = not rows[0][0] and names == [str(i) for i in range(len(names))]
    return len(diagonal) == 1 and not by_pandas and not _mostly_words(names)


def _square(rows: Rows) -> Rows | None:
    """As many cells a row as there are rows. A triangle with its diagonal is filled out."""
    n, widths = len(rows), [len(row) for row in rows]
    if n > 1 and widths == list(range(1, n + 1)) and len({row[-1] for row in rows}) == 1:
        return [row + [""] * (n - len(row)) for row in rows]
    if n > 1 and widths == list(range(n, 0, -1)) and len({row[0] for row in rows}) == 1:
        return [[""] * (n - len(row)) + row for row in rows]
    if n < 2 or any(len(row) < n or "".join(row[n:]).strip() for row in rows):
        return None
    return [row[:n] for row in rows]


def _named(path: Path, values: Array, across: list[str], down: list[str]) -> Matrix:
    """The matrix with one list of names, and its columns in the order of its rows."""
    across, down = ([tidy_name(name) for name in names] for names in (across, down))
    names = down if down and not (across and only_counts(down)) else across
    if names and TOTAL.fullmatch(names[-1]):
        raise InputError(f"{path} ends with {names[-1]!r}. Remove that row and column of totals.")
    if len(set(names)) < len(names):
        repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise InputError(f"{path} repeats the names {listing(repeated)}. Give each node its own.")
    if down and set(across) == set(down):
        position = {name: i for i, name in enumerate(across)}
        values, names = values[:, [position[name] for name in down]], down
    elif across and down and not only_counts(across) and not only_counts(down):
        for row, column in zip(down, across, strict=True):
            # R rewrites a header: `7 left` becomes `X7.left`.
            if len({re.sub(r"^x|\W", "", name.casefold()) for name in (row, column)}) > 1:
                raise InputError(
                    f"{path} has a row {row!r} where the column is {column!r}. "
                    "Rows and columns must name the same nodes."
                )
    return Matrix(str(path), values, tuple(names) or None)
