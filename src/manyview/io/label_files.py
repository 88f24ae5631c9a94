"""Labels from several files, joined on top of those in the table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.answers import CHOSEN_AS, earlier_answers
from manyview.io.joins import match_rows, take
from manyview.io.labels import read_labels
from manyview.io.sheets import is_sheet, match_sheet
from manyview.io.spelling import spelling_key
from manyview.io.table import ROW, VALUES, Column, Table, as_text, blanked


@dataclass(frozen=True, kw_only=True)
class Roles:
    """The part that each column plays, in either job."""

    target: str | None = None
    group: str | None = None
    confounds: Sequence[str] = ()
    unlabelled: Sequence[str] = ()

    @property
    def others(self) -> list[str]:
        """The columns that are neither labels nor features."""
        return list(filter(None, [self.group, *self.confounds]))

    def spelled_as(self, table: Table) -> Self:
        """With the columns' names in the letter case that `table` has them in."""
        return replace(
            self,
            target=self.target and table.spelled(self.target),
            group=self.group and table.spelled(self.group),
            confounds=[table.spelled(name) for name in self.confounds],
        )


@dataclass(frozen=True)
class Joined:
    """The table, with the columns that only a file had, and for each of its rows a label."""

    table: Table
    labels: Array
    chosen_as: Array  # the sheet's mark, for a label that came from one
    notes: list[str]


def target_in(file: Table, taken: Collection[str | None]) -> str:
    """What to call the labels of a file, where the user did not say."""
    if file.is_array:
        return "label"
    if is_sheet(file):
        return file.names[file.names.index(CHOSEN_AS) - 1]
    free = [n for n in file.names if n not in taken and n not in earlier_answers(file.names)]
    free = [name for name in free if file.text(name).null_count < len(file)] or free
    if not free:
        raise InputError(f"{file.path} has no column of labels, only {listing(file.names)}.")
    if len(free) > 1:
        raise InputError(
            f"Name the column of labels in {file.path} with --target: {listing(free)}."
        )
    return free[0]


def join_labels(
    table: Table,
    files: Sequence[Table],
    target: str,
    id_column: str | None,
    roles: Roles,
    minus_one_is_class: bool = False,
) -> Joined:
    """Each file fills in rows that have no label yet. Two labels for one row must agree."""
    cells = table.column(target) if target in table.names or not files else pa.nulls(len(table))
    origin = np.full(len(table), table.path, object)
    chosen_as = np.full(len(table), None, object)
    notes: list[str] = []
    for file in files:
        column = VALUES if file.is_array else file.spelled(target)
        if not is_sheet(file):
            read_labels(file, column, roles.unlabelled, minus_one_is_class)  # for its checks
        rows, unmatched = (match_sheet if is_sheet(file) else match_rows)(table, file, id_column)
        notes += [*file.notes, *unmatched]
        for name in filter(None, [id_column, *roles.others]):
            if name in file.names and name not in table.names:
                table = table.with_column(name, take(file.column(name), rows))
        offered = take(file.column(column), rows)
        old, new = _keys(cells, roles.unlabelled), _keys(offered, roles.unlabelled)
        clashes = np.flatnonzero((old != "") & (new != "") & (old != new))
        if len(clashes):
            row = int(clashes[0])
            name = repr(table.text(id_column)[row].as_py()) if id_column else str(row)
            raise InputError(
                f"{id_column or ROW} {name} is labelled {str(cells[row])!r} in {origin[row]} and "
                f"{str(offered[row])!r} in {file.path} (rows that clash: {len(clashes):,}). "
                "Make them agree, or blank one."
            )
        fresh = (old == "") & (new != "")
        cells, origin[fresh] = _filled(cells, offered, fresh), file.path
        if is_sheet(file):
            marks = _keys(take(file.column(CHOSEN_AS), rows))
            chosen_as[new != ""] = marks[new != ""]
            if blank := int(((rows >= 0) & (new == "")).sum()):
                notes.append(f"{file.path.name}: rows not filled in: {blank:,} of {len(file):,}.")
    merged = replace(table, header=(target,), cells=pa.table({target: cells}))
    labels, label_notes = read_labels(merged, target, roles.unlabelled, minus_one_is_class)
    if target not in table.names:
        table = table.with_column(target, cells)
    return Joined(table, labels, chosen_as, notes + label_notes)


def _keys(column: Column, unlabelled: Sequence[str] = ()) -> Array:
    """Each cell's spelling key, empty where it is no label."""
    if pa.types.is_floating(column.type):
        column = blanked(column, pc.is_nan(column))
    text = as_text(column).fill_null("").to_pandas()
    keys = text.map({spelling: spelling_key(spelling) for spelling in text.unique()})
    return np.where(keys.isin([spelling_key(v) for v in unlabelled]), "", keys.to_numpy(object))


def _filled(cells: Column, offered: Column, where: Array) -> Column:
    """`cells` with `offered` at `where`, in the type of `cells` if they fit it."""
    if pa.types.is_null(cells.type):
        return offered
    try:
        return pc.if_else(where, blanked(offered, pa.array(~where)).cast(cells.type), cells)
    except pa.ArrowException:
        return pc.if_else(where, as_text(offered), as_text(cells))
