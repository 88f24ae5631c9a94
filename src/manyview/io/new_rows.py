"""Reading new rows the way that a saved model's own rows were read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from manyview.errors import InputError, listing
from manyview.io.features import feature_frame, kind_of
from manyview.io.matrices import default_matrices, read_matrix, read_matrix_again
from manyview.io.read import names_a_table, read_table
from manyview.io.table import Dialect, Table
from manyview.io.views import aligned, view_frames


def read_new_rows(
    table: Table,
    recipe: Mapping[str, Any] | None,
    sources: Mapping[str, Path],
    id_column: str | None,
    dialect: Dialect,
    allow_missing: bool = False,
) -> tuple[Any, list[str]]:
    """The features of `table` by a `Task`'s recipe, and notes. Columns are matched by name.

    A view's source is a file, or the name of one of the table's matrices.
    """
    if recipe is None:
        if sources or allow_missing:
            raise InputError("--view and --allow-missing need a model that manyview label saved.")
        return _plain_rows(table)
    layout, matrices = recipe["layout"], recipe.get("matrices", {})
    if unknown := [view for view in sources if view not in layout]:
        raise InputError(f"The model has no view {listing(unknown)}. It has {listing(layout)}.")
    for view in recipe["files"]:
        at_hand = not table.is_array and set(layout[view]) <= set(table.names)
        if view not in sources and not at_hand:
            raise InputError(
                f"The model's view {view!r} came from a file. Give --view {view}=FILE."
            )
    inner = {
        v: p.as_posix() for v, p in sources.items() if v in matrices and not names_a_table(p.name)
    }
    files = {view: read_table(path, dialect) for view, path in sources.items() if view not in inner}
    plain = {view: kinds for view, kinds in layout.items() if view not in matrices}
    views, notes = view_frames(table, plain, files, allow_missing)
    for view, made in matrices.items():
        source = files.get(view, table)
        views[view], told = read_matrix_again(source, made, inner.get(view), allow_missing)
        notes += told
    views, unmatched = aligned(views, table, files, id_column or recipe["id"])
    return views, notes + unmatched


def _plain_rows(table: Table) -> tuple[Any, list[str]]:
    """The features of `table` for a model that was fitted in Python, and so has no recipe."""
    if names := default_matrices(table):
        read = {name: read_matrix(table, name) for name in names}
        views = {name: values for name, (values, _, _) in read.items()}
        notes = [note for _, _, told in read.values() for note in told]
        return views if len(views) > 1 else views[names[0]], notes
    kinds = {name: kind_of(table, name) for name in table.content}
    frame = feature_frame(table, kinds, as_spelled=True)
    return frame.to_numpy() if table.is_array else frame, []
