"""`manyview inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from manyview.cli import options
from manyview.cli.summary import Summary, show
from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.io.graphs.source import Location


def inspect(
    data: Annotated[Path, Argument(metavar="DATA", help="A table, or graphs.")],
    id_column: options.Id = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    worksheet: options.Worksheet = None,
) -> None:
    """Show what is read from a table or from graphs, and as what."""
    from manyview.io.graphs.source import Location
    from manyview.io.table import Dialect

    dialect = Dialect(encoding, delimiter, decimal, worksheet)
    show(_describe(Location(data, id_column, nodes, subject_axis, dialect)), as_json)


def _describe(at: "Location") -> Summary:
    from manyview.io.describe import describe_graphs, describe_table
    from manyview.io.graphs.archive import ARCHIVES  # may hold rows or graphs
    from manyview.io.graphs.read import holds_graphs, read_graphs
    from manyview.io.read import read_table

    ending, not_graphs = at.path.suffix.lower(), []
    if at.nodes or at.subject_axis or (at.path.is_dir() and ending != ".parquet"):
        return describe_graphs(read_graphs(at))
    try:
        table = read_table(at.path, at.dialect)
    except InputError as error:
        if ending not in ARCHIVES:
            raise
        try:
            return describe_graphs(read_graphs(at))
        except InputError as other:
            causes = dict.fromkeys([str(error), str(other)])
            raise InputError(" As graphs: ".join(causes)) from error
    if ending in ARCHIVES or holds_graphs(table):
        try:
            return describe_graphs(read_graphs(at))
        except InputError as error:
            if not (table.matrices or table.is_array):
                not_graphs.append(f"Not read as graphs: {error}")
    found = describe_table(table)
    return found | {"notes": found["notes"] + not_graphs}
