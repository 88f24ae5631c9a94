"""Views: sets of columns, in the table or in files of their own."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from manyview.errors import InputError, listing
from manyview.io.features import Kind, choose_features, feature_frame, kind_of
from manyview.io.joins import match_rows
from manyview.io.read import names_a_table
from manyview.io.table import Table

Layout: TypeAlias = dict[str, dict[str, Kind]]  # for each view, the kind of each column

MAIN_VIEW = "table"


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
        if files and not layout[MAIN_VIEW]:
            del layout[MAIN_VIEW]
    for view, file in files.items():
        add(view, file, file.content)
    if empty := [view for view, kinds in layout.items() if not kinds]:
        raise InputError(" ".join([f"No column is left as a feature in {listing(empty)}.", *notes]))
    return layout, notes


def view_frames(
    table: Table, layout: Layout, files: Mapping[str, Table], id_column: str | None
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each view's values in the table's row order, all NaN where a view's file lacks the row."""
    frames, notes = {}, []
    for view, kinds in layout.items():
        source = files.get(view, table)
        frames[view] = feature_frame(source, kinds)
        if view in files:
            rows, unmatched = match_rows(table, source, id_column)
            frames[view] = frames[view].reindex(rows).reset_index(drop=True)
            notes += [*source.notes, *unmatched]
            if lacking := (rows < 0).sum():
                notes.append(f"Rows that lack the view {view!r}: {lacking:,}.")
    return frames, notes


def view_file(source: str) -> Path | None:
    """The file that the value of `--view` names, or None if it names columns."""
    return Path(source).expanduser() if names_a_table(source) else None
