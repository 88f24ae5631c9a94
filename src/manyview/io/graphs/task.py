"""Everything that classifying graphs needs, gathered from the user's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from manyview.errors import InputError, listing
from manyview.io.answers import earlier_answers
from manyview.io.cohort import Cohort, make_cohort
from manyview.io.graphs.bids import MISSING, SCAN, TABLES
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.roster import Roster, find_table, join
from manyview.io.graphs.sessions import by_scan
from manyview.io.graphs.source import Location, Source
from manyview.io.label_files import Roles, join_labels
from manyview.io.labels import read_groups
from manyview.io.read import read_table
from manyview.io.sheets import is_sheet
from manyview.io.table import UNNAMED_INDEX, Table

_USUAL_TARGETS = ("label", "labels", "y")
_ONLY_FOR = {
    "atlas": "--atlas is for an XCP-D folder",
    "smiles": "--smiles is for a table of molecules",
    "shared_nodes": "--shared-nodes and --own-nodes are for an edge list",
    "directed": "--directed and --undirected are for an edge list",
}


@dataclass(frozen=True)
class GraphRequest(Roles):
    """The files, and the part that each column plays: the options of `manyview classify`."""

    graphs: Location
    labels: Sequence[Path] = ()


@dataclass(frozen=True)
class GraphTask:
    """The arguments of `fit`, and the table to answer in."""

    source: Source
    cohort: Cohort
    notes: list[str]


def read_graph_task(request: GraphRequest) -> GraphTask:
    """Read, check and join the files of a request.

    The label table is the first label file that is no sheet. The others are joined on top.
    """
    at = request.graphs
    source = read_graphs(at, list(request.labels))
    for setting, use in _ONLY_FOR.items():
        if getattr(at, setting) is not None and setting not in source.settled:
            raise InputError(f"{use}, which {at.path} is not.")
    files = [read_table(path, at.dialect) for path in request.labels]
    given = next((file for file in files if not is_sheet(file)), None)
    roster, offered = _roster(source, given, request.spelled_as(source.table))
    table, id_column = roster.table, roster.id_column
    request = request.spelled_as(table)
    target = request.target or _only_target(table, offered, request)
    more = [file for file in files if file is not given or source.rows is not None]
    if not any(target in file.content or file.is_array for file in more):
        table.column(target)
    in_bids = table.path.name in TABLES
    if in_bids and target in table.names and MISSING in table.text(target).to_pylist():
        request = replace(request, unlabelled=[*request.unlabelled, MISSING])
    joined = join_labels(table, more, target, id_column, request, minus_one_is_class=True)
    cohort = make_cohort(joined, id_column, target, request, roster.rows)
    if in_bids and request.group:
        groups = read_groups(joined.table, request.group, [MISSING])
        cohort = replace(cohort, groups=groups[roster.rows])
    by = f", by {id_column!r}" if id_column else ""
    notes = [f"Labels: {target!r} in {(given or table).path.name}{by}.", *roster.notes]
    if SCAN in source.table.names and source.person_column and not request.group:
        cohort = replace(cohort, groups=read_groups(source.table, source.person_column))
        notes.append("The sessions of one person stay in one fold.")
    return GraphTask(source, cohort, [*notes, *source.notes, *joined.notes])


def _roster(source: Source, given: Table | None, request: GraphRequest) -> tuple[Roster, list[str]]:
    """The table to answer in, and those of its columns that may hold the labels."""
    at, own = request.graphs, source.table
    taken = [at.id_column, source.settled.get("smiles")]
    if source.rows is not None:
        own.column(at.id_column or own.names[0])
        roster, table = Roster(own, at.id_column, source.rows, []), given or own
    elif own.notes and not given and (request.target or own.names[-1]) not in own.names[1:]:
        raise InputError(
            f"{at.path} needs a column with one label a graph, or --labels. {' '.join(own.notes)}"
        )
    elif given or source.person_column or len(own.names) == 1:
        table = given or find_table(source, at, request.target)
        if SCAN in own.names and source.person_column and not table.is_array:
            scans, taken = by_scan(source, table, at.id_column)
            roster = join(source, scans, SCAN)
        else:
            roster = join(source, table, at.id_column)
    else:
        own.column(at.id_column or source.id_column)
        roster, table = Roster(own, source.id_column, np.arange(len(own)), []), own
    names = ["label"] if table.is_array else table.names
    return roster, [name for name in names if name not in (*taken, roster.id_column)]


def _only_target(table: Table, offered: list[str], roles: Roles) -> str:
    taken = {*roles.others, *earlier_answers(offered)}
    free = [name for name in offered if name not in taken and not UNNAMED_INDEX.fullmatch(name)]
    usual = [name for name in free if name.rpartition(".")[2].lower() in _USUAL_TARGETS] or free
    if len(usual) != 1:
        raise InputError(
            f"Name the column of labels in {table.path} with --target: "
            f"{listing(free or table.names)}."
        )
    return usual[0]
