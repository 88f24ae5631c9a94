"""What was read, and as what, in plain values."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from manyview.errors import InputError
from manyview.io.features import judge_columns
from manyview.io.matrices import default_matrices, read_matrix
from manyview.io.numbers import read_numbers, require_numbers
from manyview.io.table import Table

if TYPE_CHECKING:
    from manyview.io.graphs.source import Source

_MOST_CLASSES = 100


def describe_table(table: Table) -> dict[str, Any]:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = dict(
            zip(table.names, pool.map(partial(_column, table), table.names), strict=True)
        )
    notes = list(table.notes)
    used = default_matrices(table) if table.by_position else {"X"}.intersection(table.matrices)
    for name in used:
        notes += read_matrix(table, name)[2]
    ids = [
        name
        for name, c in columns.items()
        if c["distinct"] == len(table) and c["unused"] and not c["is_measure"]
    ]
    labels = [
        name
        for name, c in columns.items()
        if not c.pop("is_measure")
        and 2 <= (c["distinct"] or 0) <= _MOST_CLASSES
        and c["distinct"] < len(table)
    ]
    labels.sort(key=lambda name: (-columns[name]["missing"], columns[name]["distinct"]))
    return {
        "data": str(table.path),
        "dialect": {
            name: value
            for name, value in asdict(table.dialect).items()
            if value and (name != "decimal" or table.dialect.delimiter)
        },
        "rows": len(table),
        "columns": columns,
        "matrices": {
            n: {"columns": g.width, "default": n in used} for n, g in table.matrices.items()
        },
        "likely_ids": ids,
        "likely_labels": labels,
        "notes": notes,
    }


def describe_graphs(source: "Source") -> dict[str, Any]:
    """The graphs' views and sizes, and the columns that came with them."""
    arrays, table = source.arrays, describe_table(source.table)
    if "A" in arrays:
        names = arrays.get("view_names")
        views = list(map(str, range(arrays["A"].shape[1]) if names is None else names))
        sizes = [arrays["A"].shape[-1]] if arrays.get("n_nodes") is None else arrays["n_nodes"]
    else:
        views, sizes = list(arrays["edges"]), arrays["node_ptr"][1:] - arrays["node_ptr"][:-1]
    return {
        "data": table["data"],
        "graphs": table["rows"],
        "view_names": views,
        "nodes": {"fewest": min(sizes), "most": max(sizes)},
        "masked": dict(source.masked),
        "likely_ids": [source.id_column],
        "likely_labels": table["likely_labels"],
        "notes": list(source.notes),
    }


def _column(table: Table, name: str) -> dict[str, Any]:
    """A column's kind, why it is no feature, and any fault that would stop a run."""
    column, fault = table.column(name), None
    found: dict[str, Any] = {"kind": "number", "unused": None, "is_measure": True}
    is_nested = pa.types.is_nested(column.type)
    text = column if is_nested else table.text(name)
    found |= {"missing": text.null_count, "distinct": None}
    try:
        found["kind"], found["unused"] = judge_columns(table, [name])[name]
        found["is_measure"] = is_nested
        if found["kind"] == "number":
            values = read_numbers(table, name)[0]
            known = values[values == values]
            found |= {
                "missing": len(values) - len(known),
                "is_measure": bool((known != known.round()).any()),
            }
            require_numbers(table, name)
    except InputError as error:
        fault = str(error)
    if not is_nested:
        found["distinct"] = pc.count_distinct(text).as_py()
    if name not in table.content:
        found["unused"] = found["unused"] or "used only if a --view names it"
    return found | {"fault": fault}
