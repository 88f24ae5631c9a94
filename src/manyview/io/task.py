"""Everything that labelling a table needs, gathered from the user's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from manyview.arrays import Sparse
from manyview.errors import InputError, listing
from manyview.io import hif
from manyview.io.cohort import Cohort, make_cohort
from manyview.io.joins import id_in
from manyview.io.label_files import Roles, join_labels, target_in
from manyview.io.links import read_graph, read_hyperedges
from manyview.io.read import read_table
from manyview.io.table import Dialect, Table
from manyview.io.views import read_views, select_columns, view_file


@dataclass(frozen=True)
class Request(Roles):
    """The files, and the part that each column plays: the options of `manyview label`."""

    table: Path
    id_column: str | None = None
    labels: Sequence[Path] = ()
    ignore: Sequence[str] = ()
    categories: Sequence[str] = ()
    views: Mapping[str, str] = field(default_factory=dict)
    hyperedges: Path | None = None
    graphs: Mapping[str, Path] = field(default_factory=dict)
    dialect: Dialect = field(default_factory=Dialect)

    @property
    def view_files(self) -> dict[str, Path]:
        return {view: path for view, source in self.views.items() if (path := view_file(source))}

    @property
    def inputs(self) -> list[Path | None]:
        links = [self.hyperedges, *self.graphs.values()]
        return [self.table, *self.labels, *self.view_files.values(), *links]


@dataclass(frozen=True)
class Task:
    """The arguments of `fit`, and the recipe for reading new rows."""

    cohort: Cohort
    views: dict[str, Any]
    hyperedges: Sparse | None
    graphs: dict[str, Sparse]
    recipe: dict[str, Any]
    notes: list[str]


def read_task(request: Request) -> Task:
    """Read, check and join the files of a request."""
    table = read_table(request.table, request.dialect)
    if table.is_array and not request.labels:
        raise InputError(f"{table.path} is an array. Give its labels with --labels.")
    named_id = request.id_column and table.spelled(request.id_column)
    request = replace(request.spelled_as(table), id_column=named_id)
    label_files = [read_table(path, request.dialect) for path in request.labels]
    target = request.target or _only_target(table, label_files, request)
    joined = join_labels(table, label_files, target, request.id_column, request)
    table, notes = joined.table, [*table.notes, *joined.notes]
    id_column = request.id_column or table.key
    if id_column:
        table.column(id_column)

    files = {view: read_table(path, request.dialect) for view, path in request.view_files.items()}
    tables = [table, *files.values()]
    reserved = {target, *filter(None, [id_column]), *request.others}
    reserved |= _named(request.ignore, tables)
    selections = {view: source for view, source in request.views.items() if view not in files}
    categories = _named(request.categories, tables)
    cohort = make_cohort(joined, id_column, target, request, np.arange(len(table)), categories)
    views = read_views(table, selections, files, reserved, categories, request.id_column)
    notes += views.notes

    def linked(read: Any, path: Path) -> Sparse:
        if id_column is None:
            raise InputError(f"{path} refers to rows by ID. Name the table's ID column with --id.")
        is_hif = read is read_hyperedges and path.suffix.lower() in hif.ENDINGS
        links = hif.read_hif(path) if is_hif else read_table(path, request.dialect)
        matrix, link_notes = read(links, table, id_column)
        notes.extend(link_notes)
        return matrix

    hyperedges = linked(read_hyperedges, request.hyperedges) if request.hyperedges else None
    graphs = {name: linked(read_graph, path) for name, path in request.graphs.items()}
    recipe = {
        "id": request.id_column,
        "layout": views.layout,
        "matrices": views.matrices,
        "files": list(files),
    }
    return Task(cohort, views.values, hyperedges, graphs, recipe, notes)


def _only_target(table: Table, label_files: Sequence[Table], request: Request) -> str:
    """The column of labels, where `--target` does not name it."""
    if label_files:
        file = label_files[0]
        key = id_in(file, table, request.id_column or table.key)
        return target_in(file, [key, file.key, table.key, *request.others])
    raise InputError(f"Name the column of labels with --target: {listing(table.names)}.")


def _named(selections: Sequence[str], tables: Sequence[Table]) -> set[str]:
    """The columns that the selections name, in any of the tables."""
    names = list(dict.fromkeys(name for table in tables for name in table.names))
    return {name for text in selections for name in select_columns(tables[0], text, names)}
