"""A table as the user wrote it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError, listing

Column: TypeAlias = Any  # an Arrow array; PyArrow ships no types

ROW, VALUES = "row", "values"  # the two columns of a table made from an array
UNNAMED_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")


@dataclass(frozen=True)
class Dialect:
    """How a file is written. None leaves a setting to be found from the file."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    worksheet: str | None = None


@dataclass(frozen=True)
class Grid:
    """A dense or sparse matrix that lies beside a table's columns, with a row for each of its."""

    load: Callable[[], Any]
    width: int
    columns: Sequence[str] | None = None  # the genes of an AnnData

    @classmethod
    def of(cls, values: Any) -> "Grid":
        return cls(lambda: values, values.shape[1])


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
    key: str | None = None  # the column that names the rows, in a format that has one
    matrices: Mapping[str, Grid] = field(default_factory=dict)
    start: int = 0  # the rows before these, if the file is read in chunks

    def __len__(self) -> int:
        return int(self.cells.num_rows)

    @property
    def names(self) -> list[str]:
        return list(self.cells.column_names)

    @property
    def is_array(self) -> bool:
        """Whether the file is one bare array."""
        return self.path.suffix.lower() == ".npy" and VALUES in self.header

    @property
    def by_position(self) -> bool:
        """Whether the format knows its rows by their position alone."""
        return self.key == ROW

    @cached_property
    def numbers(self) -> dict[str, tuple[Array, Array]]:
        """What `read_numbers` has found so far, so that no column is parsed twice."""
        return {}

    @cached_property
    def marks(self) -> dict[str, str]:
        """The decimal mark of each column for which `read_numbers` had to weigh the two."""
        return {}

    @property
    def content(self) -> list[str]:
        """The columns that are features unless the user says otherwise: none beside a matrix."""
        return [VALUES] if self.is_array else [] if self.matrices else self.names

    def features(self, *leave_out: str, views: Mapping[str, str] | None = None) -> Any:
        """`X` for an estimator, as `manyview label` would choose it, less the named columns.

        One view comes as a frame or a matrix, and several as a dict. `views` is as `--view`.
        """
        from manyview.io.views import read_views

        for name in leave_out:
            self.column(name)
        found = read_views(self, views or {}, {}, set(leave_out), (), None).values
        return found if len(found) > 1 else next(iter(found.values()))

    def labels(self, name: str, unlabelled: Sequence[str] = ()) -> Array:
        """`y` for an estimator: None for a blank, and for the `unlabelled` values."""
        from manyview.io.labels import read_labels

        return read_labels(self, name, unlabelled)[0]

    def spelled(self, name: str) -> str:
        """This table's spelling of a name that may differ in case, or else the name."""
        alike = [own for own in self.names if own.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else name

    def has(self, name: str) -> bool:
        return bool(self.cells.schema.get_field_index(name) >= 0)

    def column(self, name: str) -> Column:
        if not self.has(name):
            raise self.lacks(name)
        return self.cells[name]

    def text(self, name: str) -> Column:
        """A column as trimmed text, null where blank."""
        if name not in self._texts:
            column = self.column(name)
            if pa.types.is_floating(column.type):
                column = blanked(column, pc.is_nan(column))
            text = pc.utf8_trim_whitespace(as_text(column))
            self._texts[name] = blanked(text, pc.equal(text, ""))
        return self._texts[name]

    @cached_property
    def _texts(self) -> dict[str, Column]:
        return {}

    def with_column(self, name: str, column: Column) -> "Table":
        cells = self.cells.append_column(name, column)
        return replace(self, header=(*self.header, name), cells=cells)

    def lacks(self, name: str) -> InputError:
        """The error for a column that is not there, with the nearest that is."""
        alike = self.spelled(name)
        near = [alike] if alike != name else get_close_matches(name, self.names, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"It has {listing(self.names)}."
        if len(self.header) == 1 and self.dialect.delimiter:
            hint += " If that is several columns, give --delimiter."
        if self.matrices:
            hint = " ".join([hint, f"Its matrices are {listing(self.matrices)}.", *self.notes])
        return InputError(f"{self.path} has no column {name!r}. {hint}")

    def fault(self, name: str, row: int, problem: str) -> InputError:
        """The error for one cell."""
        value = self.text(name)[row].as_py() or ""
        number = self.start + row + 1
        return InputError(
            f"{self.path}, column {name!r}, data row {number:,}: {value[:60]!r} {problem}"
        )


def as_text(column: Column) -> Column:
    """Any column as text."""
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and bytes
        return pa.array([None if v is None else str(v) for v in column.to_pylist()], pa.string())


def array_column(values: Array) -> Column:
    """Bytes as text, NaN as blank, and whole numbers as integers even if stored as floats."""
    if values.dtype.kind == "S":
        values = np.char.decode(values, "utf-8", "replace")
    if values.dtype.kind != "f":
        return pa.array(values)
    blank = np.isnan(values)
    known = np.where(blank, 0, values).astype(float)
    whole = (np.abs(known) < 2**63).all() and not (known % 1).any()
    return pa.array(known.astype(np.int64) if whole else values, mask=blank)


def blanked(column: Column, where: Column) -> Column:
    if not pc.any(where).as_py() and not where.null_count:
        return column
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
