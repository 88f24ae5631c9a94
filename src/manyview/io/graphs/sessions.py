"""A label table of people, made into one of their scans."""

import re
from collections import defaultdict
from dataclasses import replace

import pyarrow as pa

from manyview.io.graphs.bids import PERSON, SCAN, SESSION
from manyview.io.graphs.roster import find_id_column
from manyview.io.graphs.source import Source
from manyview.io.joins import find_ids
from manyview.io.table import Table

_SESSION = re.compile(r"(?i)ses(sion)?(_?id)?")


def by_scan(source: Source, table: Table, id_column: str | None) -> tuple[Table, list[str | None]]:
    """The table with a column of scans, and its columns of people and of sessions.

    A row is repeated for each of its person's scans, unless it names a session.
    """
    own = source.table
    if SCAN in table.names:
        return table, [PERSON, SESSION]
    person = id_column or find_id_column(own.text(PERSON), table) or PERSON
    session = next(filter(_SESSION.fullmatch, table.names), None)
    if not session:
        find_ids(table.text(person), table, person)  # refuses repeats
    scans = defaultdict(list)
    keys = _keys(own, PERSON, session and SESSION)
    for key, scan in zip(keys, own.text(SCAN).to_pylist(), strict=True):
        scans[key].append(scan)
    wanted = enumerate(_keys(table, person, session))
    pairs = [(row, scan) for row, key in wanted for scan in scans.get(key, [None])]
    rows, names = zip(*pairs, strict=True)
    repeated = replace(table, cells=table.cells.take(list(rows)))
    return repeated.with_column(SCAN, pa.array(names, pa.string())), [person, session]


def _keys(table: Table, *names: str | None) -> list[tuple[str, ...]]:
    columns = [table.text(name).fill_null("").to_pylist() for name in names if name]
    return [tuple(re.sub("^(sub|ses)-", "", c) for c in row) for row in zip(*columns, strict=True)]
