"""Everything that classifying graphs needs, gathered from the user's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from manyview.errors import InputError, listing
from manyview.io.answers import earlier_answers
from manyview.io.cohort import Cohort, make_cohort
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.roster import Roster, find_table, join
from manyview.io.graphs.source import Location, Source
from manyview.io.label_files import Roles, join_labels
from manyview.io.read import read_table
from manyview.io.sheets import is_sheet
from manyview.io.table import UNNAMED_INDEX

_USUAL_TARGETS = ("label", "labels", "y")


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
    files = [read_table(path, at.dialect) for path in request.labels]
    given = next((file for file in files if not is_sheet(file)), None)
    if given or len(source.table.names) == 1:
        table = given or find_table(source, at, request.target)
        roster, offered = join(source, table, at.id_column), table.names
        if table.is_array:
            offered = ["label"]
    else:
        roster = Roster(source.table, source.id_column, np.arange(len(source.table)), [])
        offered = source.table.names
        source.table.column(at.id_column or source.id_column)
    table = roster.table
    taken = {roster.id_column, *request.others, *earlier_answers(offered)}
    free = [name for name in offered if name not in taken and not UNNAMED_INDEX.fullmatch(name)]
    usual = [name for name in free if name.rpartition(".")[2].lower() in _USUAL_TARGETS] or free
    if not request.target and len(usual) != 1:
        raise InputError(
            f"Name the column of labels in {table.path} with --target: {listing(free or offered)}."
        )
    target = request.target or usual[0]
    table.column(target)
    more = [file for file in files if file is not given]
    joined = join_labels(table, more, target, roster.id_column, request, minus_one_is_class=True)
    cohort = make_cohort(joined, roster.id_column, target, request, roster.rows)
    notes = [f"Labels: {target!r} in {table.path.name}, by {roster.id_column!r}.", *roster.notes]
    return GraphTask(source, cohort, [*notes, *source.notes, *joined.notes])
