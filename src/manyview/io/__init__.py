"""Tables and graphs in, tables out: what stands between a user's files and the estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from manyview.io.graphs.read import read_graphs
    from manyview.io.graphs.source import Location
    from manyview.io.read import read_table
    from manyview.io.table import Dialect, Table

__all__ = ["Dialect", "Location", "Table", "read_graphs", "read_table"]

# Imported on first use, so that reading a table does not wait for the readers of graphs.
_HOMES = {
    "Dialect": "table",
    "Location": "graphs.source",
    "Table": "table",
    "read_graphs": "graphs.read",
    "read_table": "read",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'manyview.io' has no attribute {name!r}")
    return getattr(import_module(f"manyview.io.{_HOMES[name]}"), name)
