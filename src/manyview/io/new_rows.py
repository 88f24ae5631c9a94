"""Reading new rows the way that a saved model's own rows were read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from manyview.errors import InputError, listing
from manyview.io.features import feature_frame, kind_of
from manyview.io.read import read_table
from manyview.io.table import Dialect, Table
from manyview.io.views import view_frames


def read_new_rows(
    table: Table,
    recipe: Mapping[str, Any] | None,
    view_files: Mapping[str, Path],
    id_column: str | None,
    dialect: Dialect,
) -> tuple[Any, list[str]]:
    """The features of `table` by a `Task`'s recipe, and notes. Columns are matched by name."""
    if recipe is None:
        return _plain_rows(table, view_files), []
    if unknown := [view for view in view_files if view not in recipe["layout"]]:
        raise InputError(
            f"The model has no view {listing(unknown)}. It has {listing(recipe['layout'])}."
        )
    for view in recipe["files"]:
        at_hand = not table.is_array and set(recipe["layout"][view]) <= set(table.names)
        if view not in view_files and not at_hand:
            raise InputError(
                f"The model's view {view!r} came from a file. Give --view {view}=FILE."
            )
    files = {view: read_table(path, dialect) for view, path in view_files.items()}
    return view_frames(table, recipe["layout"], files, id_column or recipe["id"])


def _plain_rows(table: Table, view_files: Mapping[str, Path]) -> Any:
    """The features of `table` for a model that was fitted in Python, and so has no recipe."""
    if view_files:
        raise InputError("--view needs a model that was saved by manyview label.")
    kinds = {name: kind_of(table, name) for name in table.content}
    frame = feature_frame(table, kinds, as_spelled=True)
    return frame.to_numpy() if table.is_array else frame
