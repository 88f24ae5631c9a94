"""Views as matrices of finite numbers: categories spread out, missing cells filled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from manyview.arrays import Array, Matrix, joined, sample_of
from manyview.errors import InputError, listing
from manyview.nodes.inputs import Layout, as_table
from manyview.progress import track
from manyview.store import record
from manyview.threads import by_rows

MOST_LEVELS = 200  # of a category; rarer ones count as none of these
_CHUNK = 50_000
_FAR = 1e12  # in a view's own unit; keeps squares within single precision


@dataclass(frozen=True, eq=False)
class Block:
    """One view of some rows."""

    values: Matrix  # (n, columns) in single precision: the numbers, then the categories' levels
    present: Array  # (n,) False where a row lacks the view
    n_numeric: int
    zero: Array | None  # where each number column's 0 lies, if the view had no negative number


Rows = dict[str, Block]


def count_rows(rows: Rows) -> int:
    return len(next(iter(rows.values())).present)


def take(rows: Rows, chosen: Array | slice) -> Rows:
    return {
        view: replace(b, values=b.values[chosen], present=b.present[chosen])
        for view, b in rows.items()
    }


def in_chunks(rows: Rows, chosen: Array | None = None) -> Iterator[Rows]:
    """All rows, or the `chosen`, in pieces small enough that answering takes little memory."""
    starts = range(0, count_rows(rows) if chosen is None else len(chosen), _CHUNK)
    for start in track(starts, "Predicting"):
        piece = slice(start, start + _CHUNK)
        yield take(rows, piece if chosen is None else chosen[piece])


@record("view-encoder")
@dataclass(frozen=True, eq=False)
class ViewEncoder:
    levels: dict[int, list[str]]  # by position, the columns that hold categories
    centre: Array | None  # of each number column, and its missing cells' value; None if sparse
    unit: float  # one for all number columns, so that their proportions stay
    signed: bool  # whether any number was negative

    @classmethod
    def fit(cls, table: Any) -> "ViewEncoder":
        if sp.issparse(table):
            sizes = np.abs(table.data[np.isfinite(table.data)].astype(float))
            return cls({}, None, float(sizes.max(initial=0)) or 1.0, bool((table.data < 0).any()))
        levels = {}
        if isinstance(table, pd.DataFrame):
            for at in np.flatnonzero([dtype.kind not in "biufMm" for dtype in table.dtypes]):
                if not _holds_numbers(column := table.iloc[:, at]):
                    counts = _as_text(column).value_counts().sort_index()
                    common = counts[counts > 1].sort_values(ascending=False, kind="stable")
                    levels[int(at)] = sorted(common.index[:MOST_LEVELS])
        sample = _numbers(getattr(table, "iloc", table)[sample_of(table.shape[0])], levels)
        sample = np.ascontiguousarray(sample, np.result_type(sample.dtype, np.float32))
        known = np.isfinite(sample)
        centre = np.sum(sample, 0, np.float64, where=known) / np.maximum(known.sum(0), 1)
        high = np.max(sample, 0, where=known, initial=-np.inf)
        return cls(
            levels, centre, float((high - centre).max(initial=0)) or 1.0, bool((sample < 0).any())
        )

    def encode(self, view: str, table: Any) -> Block:
        if self.centre is None:
            values = table if sp.issparse(table) else _numbers(table, {})
            values = sp.csr_array(values.astype(np.float64))
            values.sum_duplicates()
            _refuse_infinity(view, values.data, values)
            values.data = np.clip(np.nan_to_num(values.data) / self.unit, -_FAR, _FAR)
            (n, width), zero = table.shape, None if self.signed else np.zeros(0)
            return Block(values.astype(np.float32), np.ones(n, bool), width, zero)
        if sp.issparse(table):
            table = table.toarray()
        numbers = _numbers(table, self.levels)
        present: Any = np.full(len(numbers), numbers.shape[1] > 0)
        centre = self.centre.astype(np.result_type(numbers.dtype, np.float32))

        def scaled(piece: slice) -> Array:
            values: Array = numbers[piece] - centre
            values /= self.unit
            if values.size and not -_FAR < values.min() <= values.max() < _FAR:
                if np.isinf(numbers[piece]).any():
                    _refuse_infinity(view, numbers, table, self.levels)
                missing = np.isnan(values)
                values[missing], present[piece] = 0, ~missing.all(1)
                np.clip(values, -_FAR, _FAR, out=values)
            return values

        parts = [by_rows(scaled, numbers.shape)]
        for at, levels in self.levels.items():
            text = _as_text(pd.DataFrame(table).iloc[:, at])
            present |= text.notna().to_numpy()
            codes = pd.Index(levels, dtype=object).get_indexer(text)
            parts.append((codes[:, None] == np.arange(len(levels))).astype(np.float32))
        zero = None if self.signed else (-self.centre / self.unit).astype(np.float32)
        return Block(joined(parts), present, numbers.shape[1], zero)


@record("row-encoder")
@dataclass(frozen=True, eq=False)
class RowEncoder:
    """From the user's X to blocks, the same way in fit and afterwards."""

    layouts: dict[str | None, Layout]  # by X's key; None where X is one table
    views: dict[str, ViewEncoder]

    @classmethod
    def fit(cls, X: Any, views: Mapping[Any, Any] | None) -> tuple["RowEncoder", Rows]:
        if _is_dict(X) and (views is not None or not X):
            raise InputError("A dict X needs at least one view, and views=None: it names its own.")
        tables = _tables(X)
        layouts = {
            key: Layout.of(table, views if key is None else {key: slice(None)})
            for key, table in tables.items()
        }
        parts = _cut(layouts, tables)
        encoder = cls(layouts, {view: ViewEncoder.fit(part) for view, part in parts.items()})
        rows = encoder._encode(parts)
        if empty := [view for view, block in rows.items() if not block.values.shape[1]]:
            raise InputError(
                f"The views {listing(empty)} hold only text that never repeats, such as IDs or"
                " sentences. Give numbers, categories or embeddings."
            )
        return encoder, rows

    def encode(self, X: Any) -> Rows:
        tables = _tables(X)
        if missing := [key for key in self.layouts if key not in tables]:
            wanted = "one table" if None in missing else f"a dict with the views {listing(missing)}"
            raise InputError(f"X must be {wanted}, as it was in fit.")
        return self._encode(_cut(self.layouts, tables))

    def column_names(self, view: str) -> list[str]:
        """A frame's own, and else "column 0" and so on."""
        (layout,) = (layout for layout in self.layouts.values() if view in layout.positions)
        return [
            layout.names[at] if layout.names else f"column {at}" for at in layout.positions[view]
        ]

    def _encode(self, parts: dict[str, Any]) -> Rows:
        """By name, so that the order of the user's views changes nothing."""
        return {view: self.views[view].encode(view, parts[view]) for view in sorted(parts)}


def _is_dict(X: Any) -> bool:
    return isinstance(X, Mapping) and not sp.issparse(X)  # SciPy's DOK format is a dict too


def _tables(X: Any) -> dict[str | None, Any]:
    if _is_dict(X):
        return {str(key): as_table(table) for key, table in X.items()}
    return {None: as_table(X)}


def _cut(layouts: dict[str | None, Layout], tables: dict[str | None, Any]) -> dict[str, Any]:
    parts = {v: part for key, at in layouts.items() for v, part in at.cut(tables[key]).items()}
    counts = {view: part.shape[0] for view, part in parts.items()}
    if len(set(counts.values())) > 1:
        raise InputError(f"The views must have the same rows, but their counts are {counts}.")
    return parts


def _holds_numbers(column: Any) -> bool:
    """Whether a column of Python objects holds nothing but numbers."""
    if column.dtype != object:
        return False
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind == "mixed" and column.map(pd.api.types.is_list_like).any():
        raise InputError(
            f"Column {column.name!r} holds lists. Stack them into a matrix, and pass it as a view."
        )
    return kind in ("integer", "floating", "mixed-integer-float", "decimal", "boolean")


def _as_text(column: Any) -> Any:
    """Categories as text, with 1 and 1.0 alike; a missing or empty cell stays missing."""
    codes, levels = pd.factorize(column)
    names = [str(int(v) if isinstance(v, float) and v.is_integer() else v) or None for v in levels]
    return pd.Series(np.array([*names, None], object)[codes], dtype=object)


def _numbers(table: Any, levels: Mapping[int, Any]) -> Array:
    """The columns that are not categories, in a precision that loses nothing."""
    if levels or isinstance(table, pd.DataFrame):
        frame = pd.DataFrame(table)
        frame = frame.iloc[:, [at for at in range(frame.shape[1]) if at not in levels]]
        for name, dtype in frame.dtypes.items():
            if dtype.kind not in "biuf":
                frame[name] = _to_number(frame[name])
        narrow = all(dtype == np.float32 for dtype in frame.dtypes)
        table = frame.to_numpy(np.float32 if narrow else np.float64, na_value=np.nan)
    return np.asarray(table)


def _to_number(column: Any) -> Any:
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    try:
        return pd.to_numeric(column.astype(object)).astype(float)
    except (ValueError, TypeError) as error:
        raise InputError(f"Column {column.name!r} held numbers in fit, but: {error}.") from error


def _refuse_infinity(view: str, numbers: Array, table: Any, levels: Any = ()) -> None:
    if not np.isinf(numbers).any():
        return
    where = np.argwhere(np.isinf(numbers))[0]
    row, at = (axis[where[0]] for axis in table.tocoo().coords) if sp.issparse(table) else where
    names = getattr(table, "columns", range(table.shape[1]))
    name = [name for position, name in enumerate(names) if position not in levels][at]
    raise InputError(
        f"View {view!r} has an infinity in column {name!r} of row {row} (from 0)."
        " Make it a number or a missing cell."
    )
