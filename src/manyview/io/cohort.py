"""What is known of the rows or graphs, apart from their features."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.io.features import feature_frame, kind_of
from manyview.io.joins import find_ids
from manyview.io.label_files import Joined, Roles
from manyview.io.labels import read_groups
from manyview.io.sheets import AUDIT, numbered
from manyview.io.table import Table, unique_names


@dataclass(frozen=True)
class Cohort:
    """The table to answer in. Each array has an item for each instance given to `fit`."""

    table: Table
    id_column: str | None
    target: str
    rows: Array  # in the table
    labels: Array
    chosen_as: Array
    groups: Array | None
    confounds: dict[str, Array]

    @property
    def audit_set(self) -> Array | None:
        marked: Array = self.chosen_as == AUDIT
        return marked if marked.any() else None

    @property
    def n_unlabelled(self) -> int:
        return int(pd.isna(self.labels).sum())

    @property
    def keyed(self) -> tuple[Table, str]:
        """The table and the column that names its rows: their IDs, or else their numbers."""
        return (self.table, self.id_column) if self.id_column else numbered(self.table)

    def names(self, instances: Array | slice = slice(None)) -> list[str]:
        """What the user calls these instances."""
        table, key = self.keyed
        return list(table.text(key).take(self.rows[instances]).fill_null("").to_pylist())

    def fold_table(self, held_out: Any) -> Table:
        """The name, label and fold of each instance that an estimator held out."""
        table, key = self.keyed
        names = table.column(key).take(self.rows[held_out.index])
        labels = pa.array(self.labels[held_out.index].tolist())
        header = tuple(unique_names([key, self.target, "fold"]))
        return Table(
            Path(), header, pa.table([names, labels, held_out.folds], header), table.dialect
        )

    def find(self, names: Sequence[str]) -> Array:
        """The instances that the user calls by these names."""
        table, key = self.keyed
        rows = find_ids(pa.array(names, pa.string()), table, key)
        found: Array = pd.Index(self.rows).get_indexer(rows)
        if (found < 0).any():
            hint = "" if self.id_column else " Without --id, rows are numbered from 0."
            raise InputError(f"{table.path} has no {key} {names[int(found.argmin())]!r}.{hint}")
        return found

    def check_names(self) -> None:
        """Refuse IDs by which a sheet could not be joined again."""
        table, key = self.keyed
        found = find_ids(table.text(key), table, key)[self.rows]
        if (found < 0).any():
            raise table.fault(key, self.rows[found.argmin()], "is blank. Give each row an ID.")


def make_cohort(
    joined: Joined,
    id_column: str | None,
    target: str,
    roles: Roles,
    rows: Array,
    categories: Collection[str] = (),
) -> Cohort:
    """The cohort of the instances at `rows` of the table."""
    table = joined.table
    if target in roles.confounds:
        raise InputError(f"--confound names the labels, {target!r}. Name a site, batch or age.")
    groups = read_groups(table, roles.group)[rows] if roles.group else None
    confounds = {name: _confound(table, name, categories)[rows] for name in roles.confounds}
    labels, chosen_as = joined.labels[rows], joined.chosen_as[rows]
    return Cohort(table, id_column, target, rows, labels, chosen_as, groups, confounds)


def _confound(table: Table, name: str, categories: Collection[str]) -> Array:
    """The column as numbers, or as text if it holds categories."""
    text = table.text(name)
    if pa.types.is_nested(table.column(name).type) or len(text.drop_null().unique()) < 2:
        raise InputError(f"{table.path}: --confound {name!r} needs one value a row, that varies.")
    if name not in categories and kind_of(table, name) == "number":
        return np.asarray(feature_frame(table, {name: "number"})[name])
    return np.array(text.to_pylist(), object)
