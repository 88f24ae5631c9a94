"""The names of the nodes, from a table with a row a node."""

from pathlib import Path

from manyview.errors import InputError, listing
from manyview.io.numbers import is_word
from manyview.io.read import read_table
from manyview.io.spelling import tidy_name
from manyview.io.table import Dialect


def name_nodes(path: Path, dialect: Dialect, size: int, own: list[str] | None) -> list[str]:
    """A name for each of `size` nodes: by position, or looked up by the matrices' `own` names."""
    table = read_table(path, dialect)
    headless = len(table) == size - 1 and not any("name" in n.lower() for n in table.names)
    columns: dict[str, list[str]] = {
        name: [tidy_name(c or "") for c in [title] * headless + table.text(name).to_pylist()]
        for name, title in zip(table.names, table.header, strict=True)
    }
    distinct = [n for n, cells in columns.items() if len(set(cells) - {""}) == len(cells)]
    if not distinct:
        raise InputError(f"{path} has no column with a different name in each row.")
    names = columns[
        max(distinct, key=lambda n: (any(map(is_word, columns[n])), "name" in n.lower()))
    ]
    if own is None:
        if len(names) != size:
            raise InputError(f"{path} names {len(names):,} nodes, but the matrices have {size:,}.")
        return names
    key = next((columns[n] for n in reversed(distinct) if set(own) <= set(columns[n])), None)
    if key is None:
        raise InputError(
            f"The matrices name their nodes {listing(own, 3)}, and no column of {path} has all "
            "of those. Add them to it, or leave out --nodes."
        )
    return [names[key.index(name)] for name in own]
