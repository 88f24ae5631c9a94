"""A folder a view, with a matrix file a subject."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from manyview.errors import InputError, listing
from manyview.io.graphs.archive import ARCHIVES, is_square, read_arrays
from manyview.io.graphs.limits import check_matrices
from manyview.io.graphs.matrix import Matrix, read_text_matrix
from manyview.io.graphs.source import ONLY_VIEW, Location, Source, graph_table
from manyview.io.graphs.stack import stack
from manyview.io.guards import reading
from manyview.io.spelling import natural
from manyview.io.table import Dialect, Table
from manyview.progress import track

T = TypeVar("T")

_ENDING = re.compile(r"(?i)\.((csv|tsv|tab|txt|dat|edge)(\.gz)?|npy|npz|mat)$")
_NOT_DATA = re.compile(r"(?i)\.|~\$|__MACOSX|readme|licen[cs]e")


def contents(folder: Path) -> list[Path]:
    """What the folder holds, less what systems and people leave beside data. 2 comes before 10."""
    kept = (path for path in folder.iterdir() if not _NOT_DATA.match(path.name))
    return sorted(kept, key=lambda path: natural(path.name))


def read_folder(at: Location, aside: Collection[Path | None]) -> Source:
    """The views in subfolders, or else the folder's own files, but for those set `aside`."""
    skipped = {path.resolve() for path in aside if path}
    folders = [path for path in contents(at.path) if path.is_dir()]
    found = {f.name: files for f in folders if (files := _files_by_id(f, skipped))}
    found = found or {ONLY_VIEW: _files_by_id(at.path, skipped)}
    ids = sorted({subject for files in found.values() for subject in files}, key=natural)
    if not ids:
        raise InputError(
            f"{at.path} holds no graphs. Wanted a folder a view with a matrix file a subject, "
            "XCP-D's output, a TU folder or OGB's raw folder."
        )
    table = graph_table(at.path, {at.id_column or "id": np.array(ids)})
    paths = [path for files in found.values() for path in files.values()]
    return read_views(found, lambda path: read_matrix(path, at.dialect), table, paths, at)


def read_views(
    found: Mapping[str, Mapping[str, T]],
    read: Callable[[T], Matrix],
    table: Table,
    paths: Sequence[Path],
    at: Location,
) -> Source:
    """Read what was `found`, by view and ID. The first matrix shows if all would be too many."""
    rows = {subject: row for row, subject in enumerate(table.text(table.names[0]).to_pylist())}
    views: dict[str, dict[int, Matrix]] = {view: {} for view in found}
    for view, files in found.items():
        for subject in track(files, f"Reading {view}"):
            matrix = views[view][rows[subject]] = read(files[subject])
            check_matrices(at.path, len(rows), len(found), len(matrix.values))
    return stack(views, table, paths, at)


def read_matrix(path: Path, dialect: Dialect) -> Matrix:
    """The one square matrix in a text, .npy, .npz or .mat file."""
    if path.suffix.lower() not in ARCHIVES:
        with reading(path):
            return read_text_matrix(path, dialect)
    variables, _ = read_arrays(path)
    squares = [values for values in variables.values() if is_square(values)]
    if len(squares) != 1:
        shapes = (f"{name} {values.shape}" for name, values in variables.items())
        raise InputError(f"{path} holds {listing(shapes)}, but one square matrix is wanted.")
    return Matrix(str(path), squares[0])


def _files_by_id(folder: Path, skipped: Collection[Path]) -> dict[str, Path]:
    """The ID is the file's name, less its ending and any `_view` or `view_`."""
    view = re.escape(folder.name)
    files: dict[str, Path] = {}
    for path in contents(folder):
        if _ENDING.search(path.name) and path.resolve() not in skipped:
            subject = _ENDING.sub("", path.name).strip()
            if files.setdefault(subject, path) != path:
                raise InputError(f"{files[subject]} and {path} have the same ID. Keep one.")
    bare = {re.sub(rf"(?i)^{view}[_.-]|[_.-]{view}$", "", i): path for i, path in files.items()}
    return bare if len(bare) == len(files) and files.keys().isdisjoint(bare) else files
