"""Views: sets of columns or whole matrices, in the table or in files of their own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from manyview.errors import InputError, listing
from manyview.io.features import Kind, check_overlap, choose_features, feature_frame, kind_of
from manyview.io.joins import match_rows
from manyview.io.matrices import default_matrices, find_matrix, read_matrix, take_rows
from manyview.io.read import names_a_table
from manyview.io.table import Table

Layout: TypeAlias = dict[str, dict[str, Kind]]  # for each view, the kind of each column

MAIN_VIEW = "table"


@dataclass(frozen=True)
class Views:
    """Each view's values, and how they were made."""

    values: dict[str, Any]
    layout: Layout
    matrices: dict[str, dict[str, Any]]  # the recipes of the views that are whole matrices
    notes: list[str]


def select_columns(table: Table, selection: str, names: list[str]) -> list[str]:
    """Those of `names` in a comma-separated list of names, patterns (`px*`) and ranges (`a:f`)."""
    chosen = []
    for part in [selection] if selection in names else map(str.strip, selection.split(",")):
        first, _, last = part.partition(":")
        if part in names:
            chosen.append(part)
        elif first in names and last in names:
            low, high = sorted([names.index(first), names.index(last)])
            chosen += names[low : high + 1]
        elif matches := [name for name in names if fnmatchcase(name, part)]:
            chosen += matches
        else:
            raise table.lacks(part)
    return list(dict.fromkeys(chosen))


def plan_views(
    table: Table,
    selections: Mapping[str, str],
    files: Mapping[str, Table],
    reserved: Collection[str],
    categories: Collection[str],
    has_matrices: bool,
) -> tuple[Layout, list[str]]:
    """Decide each view's columns, of those that are not `reserved`, and note what is left out.

    The table's own features are one view, unless `selections` name views among them.
    """
    layout: Layout = {}
    notes: list[str] = []

    def add(view: str, source: Table, names: list[str], insisted: Collection[str] = ()) -> None:
        free = [name for name in names if name not in reserved]
        kinds, left_out = choose_features(
            source, [n for n in free if n not in insisted], categories
        )
        for name in set(free).intersection(insisted):
            kinds[name] = "category" if name in categories else kind_of(source, name)
        layout[view] = {name: kinds[name] for name in free if name in kinds}
        notes.extend(left_out)

    selected: set[str] = set()
    for view, selection in selections.items():
        names = select_columns(table, selection, table.names)
        add(view, table, names, insisted=[part.strip() for part in selection.split(",")])
        selected.update(names)
    rest = [name for name in table.content if name not in selected and name not in reserved]
    if selections and rest:
        notes.append(f"Not a feature (in no view): {listing(rest)}.")
    if not selections:
        if MAIN_VIEW in files:
            raise InputError(f"The view {MAIN_VIEW!r} is the table's own. Choose another name.")
        add(MAIN_VIEW, table, rest)
        if (files or has_matrices) and not layout[MAIN_VIEW]:
            del layout[MAIN_VIEW]
    for view, file in files.items():
        add(view, file, file.content)
    if empty := [view for view, kinds in layout.items() if not kinds]:
        cause = f"No column is left as a feature in {listing(empty)}."
        raise InputError(" ".join([cause, *table.notes, *notes]))
    return layout, notes


def view_frames(
    table: Table, layout: Layout, files: Mapping[str, Table], allow_missing: bool = False
) -> tuple[dict[str, Any], list[str]]:
    """Each view's values, in the row order of its own file, and notes."""
    frames, notes = {}, []
    for view, kinds in layout.items():
        source = files.get(view, table)
        notes += check_overlap(source, kinds, source.names, allow_missing)
        frames[view] = feature_frame(source, kinds)
    return frames, notes


def aligned(
    views: Mapping[str, Any], table: Table, files: Mapping[str, Table], id_column: str | None
) -> tuple[dict[str, Any], list[str]]:
    """The views in the table's row order, all NaN where a view's file lacks the row."""
    ordered, notes = dict(views), []
    for view, source in files.items():
        rows, unmatched = match_rows(table, source, id_column)
        if isinstance(views[view], pd.DataFrame):
            ordered[view] = views[view].reindex(rows).reset_index(drop=True)
        else:
            ordered[view] = take_rows(views[view], rows, source)
        notes += [*source.notes, *unmatched]
        if lacking := (rows < 0).sum():
            notes.append(f"Rows that lack the view {view!r}: {lacking:,}.")
    return ordered, notes


def read_views(
    table: Table,
    selections: Mapping[str, str],
    files: Mapping[str, Table],
    reserved: Collection[str],
    categories: Collection[str],
    id_column: str | None,
) -> Views:
    """The views that `selections` name in the table, or else its usual ones, and the files'."""
    whole = {view: name for view, s in selections.items() if (name := find_matrix(table, s))}
    columns = {view: text for view, text in selections.items() if view not in whole}
    if not selections:
        whole = {name: name for name in default_matrices(table)}
    for view, file in files.items():
        names = default_matrices(file)
        if view in whole:
            raise InputError(f"The view {view!r} is the table's own. Choose another name.")
        if len(names) > 1:
            raise InputError(f"{file.path} has several matrices, {listing(names)}. A view is one.")
        whole |= dict.fromkeys([view], names[0]) if names else {}
    plain = {view: file for view, file in files.items() if view not in whole}
    layout, notes = plan_views(table, columns, plain, reserved, categories, bool(whole))
    values, _ = view_frames(table, layout, files)
    recipes = {}
    for view, name in whole.items():
        values[view], recipes[view], told = read_matrix(files.get(view, table), name)
        layout[view] = {name: recipes[view]["width"]}
        notes += told
    if table.matrices and not selections:
        others = [n for n in [*table.matrices, *table.names[1:]] if n not in {*whole, *reserved}]
        notes += [f"Not a feature unless a --view names it: {listing(others)}."] * bool(others)
    values, unmatched = aligned(values, table, files, id_column)
    return Views(values, layout, recipes, notes + unmatched)


def view_file(source: str) -> Path | None:
    """The file that the value of `--view` names, or None if it names columns."""
    return Path(source).expanduser() if names_a_table(source) else None
