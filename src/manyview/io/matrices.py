"""Views that are whole matrices, such as an AnnData's `X`, and reading them again for new rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from manyview.arrays import Array, Matrix
from manyview.errors import InputError, listing
from manyview.io.features import check_overlap, feature_frame
from manyview.io.table import VALUES, Grid, Table

_TOTAL = 10_000
_SAMPLE = 2_000  # rows from which a column's usual value is taken


def find_matrix(table: Table, text: str) -> str | None:
    """The matrix called `obsm/X_pca`, `obsm:X_pca` or just `X_pca`, if the table has it."""
    full = re.sub(r"^(layers|obsm)[:.]", r"\1/", text)
    forms = [full] if text in table.names else [full, f"layers/{text}", f"obsm/{text}"]
    return next((name for name in forms if name in table.matrices), None)


def default_matrices(table: Table) -> list[str]:
    """`X`, or the cells of a cell array `X`. Without either, every matrix but an AnnData's."""
    main = [name for name in table.matrices if re.fullmatch(r"(?i)x(\.\d+)?", name)]
    if not main and table.matrices and not table.by_position:
        raise InputError(
            f"{table.path} has no X. Give --view NAME=MATRIX, one of {listing(table.matrices)}."
        )
    return main or list(table.matrices)


def read_matrix(table: Table, name: str) -> tuple[Matrix, dict[str, Any], list[str]]:
    """A matrix's values, the recipe for making the same of new rows, and notes."""
    grid = table.matrices[name]
    values = _numbers(table, name, grid.load())
    counts = grid.columns is not None and _are_counts(values)
    recipe = {"name": name, "width": grid.width, "columns": grid.columns, "counts": counts}
    values = _normalised(values) if counts else values
    if grid.columns is not None:
        recipe["usual"] = _usual(values).tolist()
    return values, recipe, _count_notes(name, counts)


def read_matrix_again(
    table: Table, recipe: Mapping[str, Any], name: str | None, allow_missing: bool
) -> tuple[Matrix, list[str]]:
    """New rows' values by a recipe, from the matrix `name` if that is not the recipe's own."""
    name, wanted, notes = name or recipe["name"], recipe["columns"], []
    grid = _grid(table, name, wanted)
    by_name = wanted is not None and grid.columns is not None and list(grid.columns) != wanted
    if not by_name and grid.width != recipe["width"]:
        raise InputError(
            f"{table.path}: {name!r} has {grid.width:,} columns, and the model needs "
            f"{recipe['width']:,}."
        )
    values = _numbers(table, name, grid.load())
    if by_name:
        notes = check_overlap(table, wanted, grid.columns or (), allow_missing)
        at = pd.Index(grid.columns).get_indexer(wanted)
        values = values[:, at[at >= 0]]
    if wanted is not None and _are_counts(values) != recipe["counts"]:
        had, has = ("raw counts", "other values")[:: 1 if recipe["counts"] else -1]
        raise InputError(
            f"{table.path}: the model was fitted on {had}, but {name!r} holds {has}. "
            "Prepare it alike, or name the right matrix with --view NAME=MATRIX."
        )
    values = _normalised(values) if recipe["counts"] else values
    return _widened(
        values, at >= 0, np.array(recipe["usual"])
    ) if by_name else values, notes + _count_notes(name, recipe["counts"])


def take_rows(values: Matrix, rows: Array, source: Table) -> Matrix:
    """The values at `rows`, NaN at -1."""
    if (rows >= 0).all():
        return values[rows]
    if sparse.issparse(values):
        raise InputError(
            f"{source.path} lacks {(rows < 0).sum():,} of the rows, which a sparse matrix cannot "
            "mark as missing. Give both files the same rows."
        )
    return np.where(rows[:, None] < 0, np.float32("nan"), values[rows])


def _grid(table: Table, name: str, wanted: Sequence[str] | None) -> Grid:
    """The matrix of that name. A plain table stands in with its columns, an array as a whole."""
    if found := find_matrix(table, name):
        return table.matrices[found]
    if table.is_array:
        return Grid.of(np.stack(table.column(VALUES).to_numpy()).reshape(len(table), -1))
    if len(table.matrices) == 1 and table.by_position:
        return next(iter(table.matrices.values()))
    if wanted and not table.matrices:
        shared = [column for column in wanted if table.has(column)]
        frame = feature_frame(table, dict.fromkeys(shared, "number"))
        return Grid(frame.to_numpy, len(shared), shared)
    held = f" It has {listing(table.matrices)}." if table.matrices else ""
    raise InputError(f"{table.path} has no matrix {name!r}, which the model needs.{held}")


def _numbers(table: Table, name: str, stored: Any) -> Matrix:
    values = sparse.csr_array(stored) if sparse.issparse(stored) else np.asarray(stored)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{table.path}: {name!r} holds more than numbers, so it is no view.")
    check = values.data if sparse.issparse(values) else values
    if np.isinf(check).any():
        raise InputError(f"{table.path}: {name!r} has an infinite value. Make it NaN.")
    return values.astype(np.result_type(values.dtype, np.float32), copy=False)


def _are_counts(values: Any) -> bool:
    cells = values.data if sparse.issparse(values) else values
    return not any(((part < 0) | (part > np.floor(part))).any() for part in (cells[:100], cells))


def _normalised(counts: Any) -> Matrix:
    """As scanpy's `normalize_total(target_sum=1e4)` and then `log1p`."""
    values = sparse.csr_array(counts, dtype=np.float32, copy=True)
    np.nan_to_num(values.data, copy=False)
    scale = _TOTAL / np.maximum(values.sum(axis=1), 1)
    values.data = np.log1p(values.data * np.repeat(scale, np.diff(values.indptr)))
    return values


def _usual(values: Any) -> Array:
    """What stands in for each column where it is absent: its mean, or 0 if it is mostly 0."""
    sample = sparse.csr_array(values[:: 1 + values.shape[0] // _SAMPLE], copy=True)
    np.nan_to_num(sample.data, copy=False)
    return np.where((sample != 0).mean(axis=0) > 0.5, sample.mean(axis=0), 0).round(4)


def _widened(values: Any, present: Array, usual: Array) -> Matrix:
    """With a column of the `usual` value wherever `present` is False."""
    shape, fill = (values.shape[0], len(present)), np.where(present, 0, usual).astype(values.dtype)
    if sparse.issparse(values):
        columns = np.flatnonzero(present)[values.indices]
        filled = sparse.csr_array(fill[None])[np.zeros(shape[0], int)]
        return sparse.csr_array((values.data, columns, values.indptr), shape) + filled
    wide = np.tile(fill, (shape[0], 1))
    wide[:, present] = values
    return wide


def _count_notes(name: str, counts: bool) -> list[str]:
    return [f"{name!r} holds counts: scaled to {_TOTAL:,} a cell, then log(1 + x)."] * counts
