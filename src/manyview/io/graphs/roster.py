"""The label table: finding it, and joining it to the graphs."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.answers import earlier_answers
from manyview.io.graphs.bids import find_tables
from manyview.io.graphs.folder import contents
from manyview.io.graphs.source import NUMBER, Location, Source
from manyview.io.joins import find_ids, spread
from manyview.io.read import names_a_table, read_table
from manyview.io.sheets import is_sheet
from manyview.io.table import UNNAMED_INDEX, Column, Table, as_text


@dataclass(frozen=True)
class Roster:
    """The user's rows as they were, then a row for each graph that they leave out."""

    table: Table
    id_column: str | None
    rows: Array  # each graph's row
    notes: list[str]


def find_table(source: Source, at: Location, target: str | None) -> Table:
    """The one table beside the view folders that lists the graphs' IDs."""
    for path in find_tables(at.path) if source.person_column else []:
        table = read_table(path, at.dialect)
        if not target or table.has(table.spelled(target)):
            return table
    taken = {path.resolve() for path in [*source.files, at.nodes] if path}
    paths = [path for path in (contents(at.path) if at.path.is_dir() else []) if path.is_file()]
    tables, faults = [], []
    for path in paths:
        if names_a_table(path.name) and path.resolve() not in taken:
            try:
                tables.append(read_table(path, at.dialect))
            except InputError as fault:
                faults.append(f" {fault}")
    tables = [table for table in tables if not is_sheet(table)]
    ids = source.table.text(source.person_column or source.id_column)
    for suits in (
        lambda table: _id_columns(ids, table),
        lambda table: table.spelled(target or "") in table.names,
        lambda table: at.id_column in table.names,
        lambda table: not earlier_answers(table.names),
    ):
        tables = list(filter(suits, tables)) or tables
    if len(tables) != 1:
        found = f"the tables {listing(t.path.name for t in tables)}" if tables else "no labels"
        raise InputError(
            f"{at.path} has {found}. Name the label table with --labels.{''.join(faults)}"
        )
    return tables[0]


def join(source: Source, table: Table, id_column: str | None) -> Roster:
    """Match by ID. Only graphs or labels that have no IDs are matched by position."""
    own, notes = source.table, list(table.notes)
    numbered = source.id_column == NUMBER and pa.types.is_integer(own.column(NUMBER).type)
    if numbered and NUMBER in table.names:
        id_column = id_column or NUMBER
    if table.is_array or (numbered and not id_column):
        return _by_position(source, table)
    ids = own.text(source.id_column)
    id_column = id_column or find_id_column(ids, table)
    find_ids(ids, own, source.id_column)  # refuses repeats
    rows = np.full(len(own), -1)
    if id_column:
        rows = find_ids(_spelled_as(ids, table.text(id_column)), table, id_column)
    if not id_column or (rows < 0).all():
        raise InputError(
            f"No ID of the graphs in {own.path} ({listing(ids.to_pylist(), 3)}) is in "
            f"{table.path}{f', column {id_column!r}' * bool(id_column)}. IDs are text: write them "
            "alike in both, leading zeros included."
        )
    idle = np.setdiff1d(np.arange(len(table)), rows)
    if len(idle):
        known = pc.coalesce(table.text(id_column), table.text(table.names[0]), "")
        unmatched = listing(known.take(idle).to_pylist())
        notes.append(f"In {table.path.name}, but without a graph ({len(idle):,}): {unmatched}.")
    if extra := int((rows < 0).sum()):
        added = ids.filter(pa.array(rows < 0))
        notes.append(
            f"Not in {table.path.name}, so unlabelled ({extra:,}): {listing(added.to_pylist())}."
        )
        rows = np.where(rows < 0, len(table) + (rows < 0).cumsum() - 1, rows)
        table = _with_rows(table, id_column, added)
    for name in own.names[1:]:
        if name not in table.names:
            table = table.with_column(name, spread(own.column(name), rows, len(table)))
    return Roster(table, id_column, rows, notes)


def find_id_column(ids: Column, table: Table) -> str | None:
    """The one column that holds these IDs, if any does."""
    candidates = _id_columns(ids, table)
    if len(candidates) > 1:
        raise InputError(f"Name the ID column of {table.path} with --id: {listing(candidates)}.")
    return candidates[0] if candidates else None


def _spelled_as(ids: Column, column: Column) -> Column:
    """The IDs, with or without BIDS's `sub-`, whichever `column` has."""
    bare = pc.replace_substring_regex(ids, "^sub-", "")
    other = pc.if_else(pc.equal(bare, ids), pc.binary_join_element_wise("sub-", ids, ""), bare)
    keep = pc.or_(pc.is_in(ids, column), pc.is_in(other, ids))
    return pc.if_else(keep, ids, other)


def _id_columns(ids: Column, table: Table) -> list[str]:
    """The columns that hold many of the graphs' IDs. A row number is the last resort."""
    columns = {name: table.text(name) for name in table.names}
    hits = {
        name: pc.sum(pc.is_in(_spelled_as(ids, cells), cells, skip_nulls=True)).as_py()
        for name, cells in columns.items()
    }
    likely = [name for name in hits if 2 * hits[name] > max(hits.values())]
    likely = [name for name in likely if not UNNAMED_INDEX.fullmatch(name)] or likely
    likely = [
        n for n in likely if len(columns[n].drop_null().unique()) == pc.count(columns[n]).as_py()
    ] or likely
    return likely[:1] + [
        name for name in likely[1:] if not columns[name].equals(columns[likely[0]])
    ]


def _by_position(source: Source, table: Table) -> Roster:
    own = source.table
    if len(table) != len(own):
        raise InputError(
            f"{own.path} has {len(own):,} graphs and {table.path} has {len(table):,} rows. Without "
            f"IDs they are matched by position, so give as many, or a table with a column "
            f"{source.id_column!r} that starts from {own.column(source.id_column)[0]}."
        )
    notes = [*table.notes, f"{table.path.name}: rows matched by position."]
    if table.is_array:
        table = Table(own.path, ("label",), pa.table({"label": table.cells[-1]}), table.dialect)
    for name in own.names:
        if name not in table.names:
            table = table.with_column(name, own.column(name))
    return Roster(table, source.id_column, np.arange(len(own)), notes)


def _with_rows(table: Table, id_column: str, ids: Column) -> Table:
    """The table with a row for each of `ids`, blank in every other column."""
    cells = table.cells.set_column(
        table.names.index(id_column), id_column, as_text(table.column(id_column))
    )
    added = pa.table({id_column: ids})
    return replace(table, cells=pa.concat_tables([cells, added], promote_options="default"))
