"""A table as the user wrote it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from manyview.errors import InputError, listing

Column: TypeAlias = Any  # an Arrow array; PyArrow ships no types

ROW, VALUES = "row", "values"  # the two columns of a table made from an array
UNNAMED_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")


@dataclass(frozen=True)
class Dialect:
    """How a text file is written. None leaves a setting to be found from the file."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Table:
    """The cells of a file, unchanged: text from a text file, typed from any other.

    `header` has the column names as written, and `cells` has them trimmed and made unique.
    `notes` tell the user what was decided while reading.
    """

    path: Path
    header: tuple[str, ...]
    cells: pa.Table
    dialect: Dialect
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return int(self.cells.num_rows)

    @property
    def names(self) -> list[str]:
        return list(self.cells.column_names)

    @property
    def is_array(self) -> bool:
        """Whether the rows are known by their position alone."""
        return self.path.suffix.lower() == ".npy" and VALUES in self.header

    @property
    def content(self) -> list[str]:
        """The columns that may hold features or labels: for an array, its values alone."""
        return [VALUES] if self.is_array else self.names

    def column(self, name: str) -> Column:
        if self.cells.schema.get_field_index(name) < 0:
            raise self.lacks(name)
        return self.cells[name]

    def text(self, name: str) -> Column:
        """A column as trimmed text, null where blank."""
        column = self.column(name)
        if pa.types.is_floating(column.type):
            column = blanked(column, pc.is_nan(column))
        text = pc.utf8_trim_whitespace(as_text(column))
        return blanked(text, pc.equal(text, ""))

    def with_column(self, name: str, column: Column) -> "Table":
        cells = self.cells.append_column(name, column)
        return replace(self, header=(*self.header, name), cells=cells)

    def lacks(self, name: str) -> InputError:
        """The error for a column that is not there, with the nearest that is."""
        near = get_close_matches(name, self.names, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"It has {listing(self.names)}."
        if len(self.header) == 1 and self.dialect.delimiter:
            hint += " If that is several columns, give --delimiter."
        return InputError(f"{self.path} has no column {name!r}. {hint}")

    def fault(self, name: str, row: int, problem: str) -> InputError:
        """The error for one cell."""
        value = self.text(name)[row].as_py() or ""
        return InputError(
            f"{self.path}, column {name!r}, data row {row + 1:,}: {value[:60]!r} {problem}"
        )


def as_text(column: Column) -> Column:
    """Any column as text."""
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and bytes
        return pa.array([None if v is None else str(v) for v in column.to_pylist()], pa.string())


def blanked(column: Column, where: Column) -> Column:
    return pc.if_else(where, pa.scalar(None, column.type), column)


def unique_names(header: Iterable[str]) -> Sequence[str]:
    """Trimmed names; a blank becomes `Unnamed: 0` and a repeat `name.1`, as in pandas."""
    seen: Counter[str] = Counter()
    for position, written in enumerate(header):
        name = base = written.strip() or f"Unnamed: {position}"
        while name in seen:
            name = f"{base}.{seen[base]}"
            seen[base] += 1
        seen[name] = 1
    return list(seen)
