"""The user's X as named views, each a frame, an array or a sparse matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp
from sklearn.utils import check_array

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.store import record

WHOLE = "features"  # the name of the one view of an X that has no others


def as_table(X: Any) -> Any:
    """A pandas frame with text for column names, a CSR array or a 2-D array of numbers."""
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns") and not hasattr(X, "iloc"):
        X = pa.table(X).to_pandas()
    elif isinstance(X, np.ndarray | list) and _holds_text(X):
        X = pd.DataFrame(X).infer_objects()
    if not isinstance(X, pd.DataFrame):
        X = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
        return sp.csr_array(X) if sp.issparse(X) else X
    X = X.rename(columns=str)
    if X.columns.has_duplicates:
        raise InputError(f"Columns share a name: {listing(X.columns[X.columns.duplicated()])}.")
    if X.empty:
        raise InputError(f"X has {len(X)} rows and {X.shape[1]} columns; it needs some of each.")
    return X


def _holds_text(X: Any) -> bool:
    cells = np.asarray(X, dtype=object if isinstance(X, list) else None)
    textual = cells.ndim == 2 and cells.dtype == object
    return textual and any(isinstance(cell, str) for cell in cells.flat)


@record("row-layout")
@dataclass(frozen=True, eq=False)
class Layout:
    """How one table is cut into views."""

    width: int
    names: tuple[str, ...] | None  # a frame's columns
    positions: dict[str, Array]

    @classmethod
    def of(cls, table: Any, views: Mapping[Any, Any] | None) -> "Layout":
        width = table.shape[1]
        names = tuple(table.columns) if isinstance(table, pd.DataFrame) else None
        if views is None:
            return cls(width, names, {WHOLE: np.arange(width)})
        if not isinstance(views, Mapping) or not views:
            raise InputError(f"views must be a dict of a name and its columns, got {views!r}.")
        found = {str(view): _positions(view, cols, width, names) for view, cols in views.items()}
        return cls(width, names, found)

    def cut(self, table: Any) -> dict[str, Any]:
        """The views of a table. A frame's columns are matched by name, if fit had names."""
        if isinstance(table, pd.DataFrame) and self.names is not None:
            names = np.array(self.names, object)
            wanted = pd.Index(names[np.unique(np.concatenate(list(self.positions.values())))])
            missing = wanted.difference(table.columns, sort=False)
            if len(missing):
                raise InputError(f"The model needs columns that are missing: {listing(missing)}.")
            return {view: table[names[at]] for view, at in self.positions.items()}
        if table.shape[1] != self.width:
            raise InputError(
                f"X has {table.shape[1]} features, but NodeClassifier is expecting"
                f" {self.width} features as input."
            )
        cells = getattr(table, "iloc", table)
        whole = np.arange(self.width)
        return {
            view: table if np.array_equal(at, whole) else cells[:, at]
            for view, at in self.positions.items()
        }


def _positions(view: Any, columns: Any, width: int, names: tuple[str, ...] | None) -> Array:
    """Columns given as names, positions, a slice or a mask."""
    try:
        if not isinstance(columns, slice):
            columns = np.atleast_1d(np.asarray(columns))
            if columns.dtype.kind in "OU":
                position = {name: at for at, name in enumerate(names or ())}
                columns = [position[str(name)] for name in columns]
        positions: Array = np.arange(width)[columns]
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"View {view!r} names a column that X lacks: {error}.") from error
    if not len(positions):
        raise InputError(f"View {view!r} has no columns.")
    return positions
