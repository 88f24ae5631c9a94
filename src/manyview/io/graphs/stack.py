"""From each subject's matrices to one array on shared nodes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.graphs.limits import check_matrices
from manyview.io.graphs.matrix import Matrix, only_counts
from manyview.io.graphs.nodes import name_nodes
from manyview.io.graphs.source import Location, Source, lacking_notes
from manyview.io.table import Table

_LARGEST = float(np.finfo(np.float32).max)


def stack(
    views: Mapping[str, Mapping[int, Matrix]], table: Table, files: Sequence[Path], at: Location
) -> Source:
    """Align the matrices that each view has, by row of `table`. What a graph lacks is NaN."""
    size, names = _shared_nodes([m for matrices in views.values() for m in matrices.values()])
    check_matrices(at.path, len(table), len(views), size)
    position = {name: i for i, name in enumerate(names or ())}
    A = np.full((len(table), len(views), size, size), np.nan, np.float32)
    absent = np.zeros(A.shape[:3], bool)
    loops, notes = np.zeros(A.shape[:3], np.float32), []
    for v, (view, matrices) in enumerate(views.items()):
        values, mirrored = _mirrored([_without_diagonal(m) for m in matrices.values()])
        for (row, matrix), cells in zip(matrices.items(), values, strict=True):
            named = matrix.names and set(matrix.names) <= position.keys()
            where = [position[name] for name in matrix.names or ()] if named else list(range(size))
            A[row, v][np.ix_(where, where)] = cells
            if (np.abs(diagonal := matrix.values.diagonal()) <= _LARGEST).any():
                loops[row, v, where] = np.where(np.abs(diagonal) > _LARGEST, np.inf, diagonal)
        absent[:, v] = np.isnan(A[:, v]).all(2)
        if mirrored:
            notes.append(f"Matrices of {view!r} mirrored from one triangle: {mirrored:,}.")
    lacking = np.asarray(absent.all(2))
    notes += lacking_notes(table, dict(zip(views, lacking.T, strict=True)))
    if at.nodes:
        names = name_nodes(at.nodes, at.dialect, size, names)
    counts = (absent & ~lacking[..., None]).any(1).sum(0)
    masked = {names[i] if names else f"node {i + 1}": int(counts[i]) for i in counts.nonzero()[0]}
    A[..., range(size), range(size)] = np.where(absent, np.nan, loops)
    return Source(
        {"A": A, "view_names": list(views), "node_names": names}, table, files, notes, masked
    )


def _shared_nodes(matrices: Sequence[Matrix]) -> tuple[int, list[str] | None]:
    """The number of nodes, and the names that occur, in the order of the largest matrix."""
    named = [m.names for m in matrices if m.names and not only_counts(m.names)]
    real = set().union(*named)
    named += [m.names for m in matrices if m.names and real.intersection(m.names)]
    orders = sorted(dict.fromkeys(named), key=len, reverse=True)
    names = list(dict.fromkeys(name for order in orders for name in order))
    size = len(names) or Counter(len(m.values) for m in matrices).most_common(1)[0][0]
    for matrix in matrices:
        if matrix.names in orders and 2 * len(set(orders[0]) & set(matrix.names)) < len(
            matrix.names
        ):
            raise InputError(
                f"{matrix.place} names its nodes {listing(matrix.names, 3)}, but other files have "
                f"{listing(orders[0], 3)}. All must use the names of one atlas."
            )
    unnamed = [m for m in matrices if m.names not in orders]
    if odd := [f"{m.place} ({len(m.values)})" for m in unnamed if len(m.values) != size]:
        raise InputError(
            f"The matrices have {size} nodes, except {listing(odd)}. To align them, give every "
            "file a row or column of node names; or else fill out the missing nodes with n/a."
        )
    if unnamed and sum(len(order) == size for order in orders) != min(len(orders), 1):
        raise InputError(
            f"{unnamed[0].place} does not name its nodes, and the files that do differ in their "
            "order. Give every file a row or column of node names."
        )
    return size, names or None


def _without_diagonal(matrix: Matrix) -> Array:
    values = matrix.values.astype(float)
    np.fill_diagonal(values, np.nan)
    for i, j in np.argwhere(np.abs(values) > _LARGEST)[:1]:
        between = f" ({matrix.names[i]} to {matrix.names[j]})" if matrix.names else ""
        raise InputError(
            f"{matrix.place}, row {i + 1}, column {j + 1}{between}: {values[i, j]:g} is infinite "
            "or too large, which only the diagonal may be. Make it a number or n/a."
        )
    return values.astype(np.float32)


def _mirrored(matrices: list[Array]) -> tuple[list[Array], int]:
    """Triangles made whole, and how many. A view with a directed matrix is left as it is."""
    whole, count = [], 0
    for values in matrices:
        edges = np.nan_to_num(values)
        upper, lower = np.triu(edges).any(), np.tril(edges).any()
        if upper and lower and not np.allclose(edges, edges.T, rtol=1e-3, atol=1e-6):
            return matrices, 0
        if upper != lower:
            below = np.tri(len(values), dtype=bool)
            values, count = np.where(below == lower, values, values.T), count + 1
        whole.append(values)
    return whole, count
