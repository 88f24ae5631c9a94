"""Which columns are features, of what kind, and their values as the estimators take them."""

import re
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.answers import earlier_answers
from manyview.io.numbers import has_unit, is_numeric, is_word, read_numbers, require_numbers
from manyview.io.spelling import spelling_key
from manyview.io.table import UNNAMED_INDEX, Column, Table

Kind: TypeAlias = Literal["number", "category"] | int  # an integer is the length of a vector

_NAMED_AS_ID = re.compile(r"(?i:(.*[\W_])?(id|index|row))|.*[a-z]I[dD]")
_MOSTLY = 0.9
_LEAST_OVERLAP = 0.5


def kind_of(table: Table, name: str) -> Kind:
    """What a column holds. A few stray words, or a unit, do not turn numbers into categories."""
    column = table.column(name)
    if pa.types.is_nested(column.type):
        return _vector_length(column) or "category"
    if column.type == pa.string() and _only_words(column):
        return "category"
    values, faults = read_numbers(table, name)
    if len(faults):
        numbers = values[np.isfinite(values)]
        share = len(numbers) / (len(numbers) + len(faults))
        varied = share >= _MOSTLY and len(np.unique(numbers)) > 10
        measured = varied or (share > 0.5 and _has_fractions(numbers)) or has_unit(table.text(name))
        return "number" if measured else "category"
    if is_numeric(column.type) or _has_fractions(values):
        return "number"
    is_code = pc.any(pc.match_substring_regex(table.text(name), r"^0\d+$")).as_py()
    return "category" if is_code else "number"


def judge_columns(
    table: Table, names: Sequence[str], categories: Collection[str] = ()
) -> dict[str, tuple[Kind, str | None]]:
    """Each column's kind, and any reason why it is no feature."""
    answers = earlier_answers(table.names)

    def judge(name: str) -> tuple[Kind, str | None]:
        kind = "category" if name in categories else kind_of(table, name)
        return kind, "output of manyview" if name in answers else _reason_to_skip(table, name, kind)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow parses without Python's lock
        return dict(zip(names, pool.map(judge, names), strict=True))


def check_overlap(
    table: Table, wanted: Collection[str], present: Collection[str], allow_missing: bool
) -> list[str]:
    """A note on the columns of a view that new rows lack; an error unless that is allowed."""
    known = set(present)
    missing = [name for name in wanted if name not in known]
    if not missing:
        return []
    shared = len(wanted) - len(missing)
    enough, overlap = shared >= _LEAST_OVERLAP * len(wanted), f"{shared:,} of {len(wanted):,}"
    if allow_missing and enough:
        return [f"Went on with {overlap} columns. Missing: {listing(missing)}."]
    remedy = (
        "is enough for --allow-missing"
        if enough
        else f"is under the {_LEAST_OVERLAP:.0%} that --allow-missing needs"
    )
    raise InputError(
        f"{table.path} lacks columns that the model needs: {listing(missing)}. "
        f"It has {overlap}, which {remedy}."
    )


def choose_features(
    table: Table, names: Sequence[str], categories: Collection[str] = ()
) -> tuple[dict[str, Kind], list[str]]:
    """The kinds of those columns that can serve as features, and notes on the others."""
    kinds: dict[str, Kind] = {}
    unused: dict[str, list[str]] = {}
    for name, (kind, reason) in judge_columns(table, names, categories).items():
        if reason:
            unused.setdefault(reason, []).append(name)
        else:
            kinds[name] = kind
    notes = [f"Not a feature ({why}): {listing(which)}." for why, which in unused.items()]
    for name in (name for name, kind in kinds.items() if kind == "category"):
        levels: dict[str, list[str]] = {}
        for spelling in table.text(name).drop_null().unique().to_pylist():
            levels.setdefault(spelling_key(spelling), []).append(spelling)
        if merged := ["/".join(same) for same in levels.values() if len(same) > 1]:
            notes.append(f"Spellings taken as one category in {name!r}: {listing(merged)}.")
    return kinds, notes


def feature_frame(
    table: Table, kinds: Mapping[str, Kind], as_spelled: bool = False
) -> pd.DataFrame:
    """Floats and categories; a vector column `v` is spread over `v[0]`, `v[1]` and so on.

    A category is named by what its spellings share, so that it is the same in every file.
    A column that the table lacks is all missing.
    """
    remedy = (
        "Mend or blank that cell, or, when labelling, name the column in --category or --ignore."
    )
    plain, vectors = {}, []
    for name, kind in kinds.items():
        if isinstance(kind, str) and not table.has(name):
            plain[name] = np.full(len(table), np.nan)
        elif kind == "number":
            plain[name] = require_numbers(table, name, remedy)
        elif kind == "category":
            spelled = table.text(name).to_pandas().astype("category")
            levels = spelled if as_spelled else spelled.map(spelling_key, na_action="ignore")
            plain[name] = levels.astype("category")
        else:
            spread = [f"{name}[{i}]" for i in range(kind)]
            vectors.append(pd.DataFrame(_vectors(table, name, kind), columns=spread, copy=False))
    return pd.concat([pd.DataFrame(plain, index=range(len(table)), copy=False), *vectors], axis=1)


def _reason_to_skip(table: Table, name: str, kind: Kind) -> str | None:
    if UNNAMED_INDEX.fullmatch(name):
        return "an unnamed index"
    if kind == "category":
        text = table.text(name).drop_null()
        if not len(text):
            return "empty"
        return "text that hardly repeats" if len(text.unique()) > _MOSTLY * len(text) else None
    if kind == "number":
        values, faults = read_numbers(table, name)
        if not len(faults) and np.isnan(values[0]) and np.isnan(values).all():
            return "empty"
        return "a row number or ID" if _counts_rows(name, values) else None
    return None


def _counts_rows(name: str, values: Array) -> bool:
    """Whole numbers, all different, that are consecutive, long in order, or named as an ID."""
    for part in (values[:1000], values):
        if not np.isfinite(part).all() or _has_fractions(part) or len(np.unique(part)) < len(part):
            return False
    consecutive = np.ptp(values) == len(values) - 1
    in_order = len(values) >= 20 and abs(np.sign(np.diff(values)).sum()) == len(values) - 1
    return bool(consecutive or in_order or _NAMED_AS_ID.fullmatch(name))


def _only_words(text: Column) -> bool:
    """Whether every cell is a word with no digit, which is quicker to see than to parse them."""
    return all(
        all(cell and cell.isalpha() and is_word(cell) for cell in part.unique().to_pylist())
        for part in (text[:20], text)
    )


def _has_fractions(values: Array) -> bool:
    return any((part > np.floor(part)).any() for part in (values[:1000], values))


def _vector_length(column: Column) -> int:
    """The length of the longest list, or 0 if the cells are not lists of numbers."""
    item = getattr(column.type, "value_type", pa.null())
    if not (is_numeric(item) or pa.types.is_boolean(item)):
        return 0
    return int(pc.max(pc.list_value_length(column)).as_py() or 0)


def _vectors(table: Table, name: str, length: int) -> Array:
    """Rows by `length`; a null or empty list is a row of NaN."""
    column = table.column(name) if table.has(name) else pa.nulls(len(table))
    is_list = pa.types.is_nested(column.type) and hasattr(column.type, "value_type")
    if column.null_count == len(column) or (is_list and not len(pc.list_flatten(column))):
        return np.full((len(table), length), np.nan)
    if not _vector_length(column):
        raise InputError(f"{table.path}: column {name!r} should hold lists of {length} numbers.")
    lengths = np.asarray(pc.list_value_length(column).fill_null(0))
    if (odd := (lengths != 0) & (lengths != length)).any():
        row = int(odd.argmax())
        raise table.fault(name, row, f"has {lengths[row]} numbers, where {length} are wanted.")
    flat = np.asarray(pc.list_flatten(column))
    values = filled = flat.astype("f4" if flat.itemsize <= 4 else "f8", copy=False).reshape(
        -1, length
    )
    if not lengths.all():
        values = np.full((len(table), length), np.nan, filled.dtype)
        values[lengths != 0] = filled
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise table.fault(name, int(infinite.argmax()), "has an infinite value. Make it NaN.")
    return values
