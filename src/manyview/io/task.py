"""Everything that labelling a table needs, gathered from the user's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from manyview.arrays import Array, Sparse
from manyview.errors import InputError, listing
from manyview.io.joins import match_rows, take
from manyview.io.labels import read_groups, read_labels
from manyview.io.links import read_graph, read_hyperedges
from manyview.io.read import read_table
from manyview.io.table import ROW, Dialect, Table
from manyview.io.views import plan_views, select_columns, view_file, view_frames


@dataclass(frozen=True)
class Request:
    """The files, and the part that each column plays: the options of `manyview label`."""

    table: Path
    target: str | None = None
    id_column: str | None = None
    group: str | None = None
    labels: Path | None = None
    ignore: Sequence[str] = ()
    categories: Sequence[str] = ()
    unlabelled: Sequence[str] = ()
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
        return [self.table, self.labels, *self.view_files.values(), *links]


@dataclass(frozen=True)
class Task:
    """The arguments of `fit`, the table to answer in, and the recipe for reading new rows."""

    table: Table
    views: dict[str, pd.DataFrame]
    labels: Array
    groups: Array | None
    hyperedges: Sparse | None
    graphs: dict[str, Sparse]
    recipe: dict[str, Any]
    notes: list[str]


def read_task(request: Request) -> Task:
    """Read, check and join the files of a request."""
    table = read_table(request.table, request.dialect)
    notes = list(table.notes)
    table, target, labels, label_notes = _with_labels(table, request)
    id_column = request.id_column or (ROW if table.is_array else None)
    if id_column:
        table.column(id_column)
    groups = read_groups(table, request.group) if request.group else None

    files = {view: read_table(path, request.dialect) for view, path in request.view_files.items()}
    tables = [table, *files.values()]
    reserved = {target, *filter(None, [id_column, request.group]), *_named(request.ignore, tables)}
    selections = {view: source for view, source in request.views.items() if view not in files}
    categories = _named(request.categories, tables)
    layout, layout_notes = plan_views(table, selections, files, reserved, categories)
    views, view_notes = view_frames(table, layout, files, request.id_column)
    notes += label_notes + layout_notes + view_notes

    def linked(read: Any, path: Path) -> Sparse:
        if id_column is None:
            raise InputError(f"{path} refers to rows by ID. Name the table's ID column with --id.")
        matrix, link_notes = read(read_table(path, request.dialect), table, id_column)
        notes.extend(link_notes)
        return matrix

    hyperedges = linked(read_hyperedges, request.hyperedges) if request.hyperedges else None
    graphs = {name: linked(read_graph, path) for name, path in request.graphs.items()}
    recipe = {"id": request.id_column, "layout": layout, "files": list(files)}
    return Task(table, views, labels, groups, hyperedges, graphs, recipe, notes)


def _with_labels(table: Table, request: Request) -> tuple[Table, str, Array, list[str]]:
    """The table with the label file's columns joined on, the target, its labels, and notes."""
    if request.labels is None:
        if table.is_array:
            raise InputError(f"{table.path} is an array. Give its labels with --labels.")
        if request.target is None:
            raise InputError(f"Name the column of labels with --target: {listing(table.names)}.")
        return table, request.target, *read_labels(table, request.target, request.unlabelled)

    source = read_table(request.labels, request.dialect)
    roles = [request.id_column, request.group, ROW if table.is_array else None]
    free = [name for name in source.content if name not in roles]
    if request.target is None and len(free) != 1:
        raise InputError(
            f"Name the column of labels in {source.path} with --target: {listing(free)}."
        )
    column = free[0] if source.is_array or request.target is None else request.target
    target = request.target or ("label" if source.is_array else column)
    labels, notes = read_labels(source, column, request.unlabelled)
    rows, unmatched = match_rows(table, source, request.id_column)
    if target in table.names:
        raise InputError(
            f"{table.path} has a column {target!r} already. Leave out --labels to use it, "
            f"or rename it to use the labels in {source.path}."
        )
    for name in filter(None, roles):
        if name in source.names and name not in table.names:
            table = table.with_column(name, take(source.column(name), rows))
    table = table.with_column(target, take(source.column(column), rows))
    return (
        table,
        target,
        np.where(rows >= 0, labels[rows], np.array(None)),
        [*source.notes, *unmatched, *notes],
    )


def _named(selections: Sequence[str], tables: Sequence[Table]) -> set[str]:
    """The columns that the selections name, in any of the tables."""
    names = list(dict.fromkeys(name for table in tables for name in table.names))
    return {name for text in selections for name in select_columns(tables[0], text, names)}
