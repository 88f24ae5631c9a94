"""From a column of labels, as typed, to classes."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.numbers import is_numeric
from manyview.io.spelling import spelling_key, tidy_name
from manyview.io.table import Table, as_text

_MAY_MEAN_UNLABELLED = {"-1", "na", "n/a", "#n/a", "nan", "null", "?", "-", "unknown", "unlabelled"}


def read_labels(
    table: Table, name: str, unlabelled: Sequence[str] = (), minus_one_is_class: bool = False
) -> tuple[Array, list[str]]:
    """Each row's class or None, and notes. Blank cells and `unlabelled` values are None.

    A class is named by its commonest spelling, or else its plainest. Typed numbers stay numbers.
    """
    column = table.column(name)
    if pa.types.is_nested(column.type):
        raise InputError(f"{table.path}: column {name!r} holds lists. Give one label a row.")
    written = as_text(column).to_pandas().where(np.asarray(table.text(name).is_valid()))
    codes, spellings = pd.factorize(written)
    classes: dict[str, list[int]] = {}
    untidy = np.array([one != tidy_name(one).rstrip(".") for one in spellings], bool)
    for code in np.lexsort([untidy, -np.bincount(codes[codes >= 0])]):
        classes.setdefault(spelling_key(spellings[code]), []).append(code)

    notes = []
    suspect = _MAY_MEAN_UNLABELLED - {"-1"} if minus_one_is_class else _MAY_MEAN_UNLABELLED
    doubtful = [spellings[c[0]].strip() for key, c in classes.items() if key in suspect]
    if doubtful and not unlabelled and set(classes) != {"-1", "1"}:
        flag = f"--unlabelled={doubtful[0]!r}"
        if (codes >= 0).all():
            raise InputError(
                f"{table.path}: column {name!r} has no blank, but it has {listing(doubtful)}. "
                f"Give {flag} if that means no label, or --unlabelled='' if it is a class."
            )
        notes.append(f"Taken as a class: {listing(doubtful)}. If it means no label, give {flag}.")
    for value in unlabelled:
        if not classes.pop(spelling_key(value), None) and value.strip():
            notes.append(f"No label is {value!r}, which --unlabelled names.")

    labels = np.full(len(spellings) + 1, None, dtype=object)  # the last is for code -1
    typed = is_numeric(column.type) or pa.types.is_boolean(column.type)
    for same in classes.values():
        first = int((codes == same[0]).argmax())
        labels[same] = label = column[first].as_py() if typed else spellings[same[0]].strip()
        if len(same) > 1:
            notes.append(f"Taken as one class, {label!r}: {listing(spellings[same])}.")
    if not classes:
        raise InputError(f"{table.path}: column {name!r} has no label. Label a few rows a class.")
    return labels[codes], notes


def read_names(cells: pd.Series, key: Callable[[str], str] = tidy_name) -> tuple[Array, list[str]]:
    """A number for each cell's name, or -1 for a blank, and the names in the order they come.

    Cells with the same `key` have one name.
    """
    codes, spellings = pd.factorize(cells)
    same, _ = pd.factorize(np.array([key(name) for name in spellings], object))
    firsts = spellings[np.unique(same, return_index=True)[1]]
    return np.r_[same, -1][codes], [tidy_name(name) for name in firsts]


def read_groups(table: Table, name: str, missing: Collection[str] = ()) -> Array:
    """A whole number for each row's group. A blank or `missing` cell is a group of its own."""
    cells = table.text(name).to_pandas()
    codes, _ = read_names(cells.mask(cells.isin(missing)))
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
