"""Numbers as people write them: decimal commas, thousands marks, words for a missing value."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manyview.arrays import Array
from manyview.io.table import Column, Table, blanked

_MISSING = r"^(n/?a|n\.a\.|-?nan|<na>|null|none|missing|unknown|#n/a|#\S+!|[?.–—]|-*)$"
_SPELLINGS = {
    r"[$€£¥%'’\s]": "",
    "−": "-",
    r"^\(([\d.,]+)\)$|^([\d.,]+)-$": r"-\1\2",  # an accountant's negatives
    "^true$": "1",
    "^false$": "0",
}
_NO_WORD = re.compile(rf"{_MISSING}|\W?(inf|infinity)|true|false|[\W\d]*(\d\.?e[+−-]?\d+)?")
_WITH_UNIT = re.compile(r"[+−-]?\d[\d.,]*(?:\s|(?<=[.,]\d)|(?<=[.,]\d\d))((?:°|[^\W\d])\S{0,7})")
_OTHER = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(\{_OTHER[mark]}\d{{3}})+"
    return rf"^[+-]?((({whole})(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d+)?|inf|infinity)$"


def _bare(text: Column) -> Column:
    """Respelled plainly, and null where the cell says that it is missing."""
    bare = pc.replace_substring_regex(text, r"\pN*\p{No}", "x")  # or 10² would become 102
    bare = pc.utf8_lower(pc.utf8_normalize(bare, "NFKC"))
    for pattern, plain in _SPELLINGS.items():
        bare = pc.replace_substring_regex(bare, pattern, plain)
    return blanked(bare, pc.match_substring_regex(bare, _MISSING))


def _read_with(bare: Column, mark: str) -> Array:
    fitting = blanked(bare, pc.invert(pc.match_substring_regex(bare, _pattern(mark))))
    plain = pc.replace_substring(pc.replace_substring(fitting, _OTHER[mark], ""), mark, ".")
    return _floats(plain)


def _floats(column: Column) -> Array:
    return np.asarray(column.cast(pa.float64(), safe=False))


def _plain_floats(text: Column, mark: str | None) -> Array:
    """Numbers as a program writes them. Any other cell raises."""
    if mark == ",":  # a point, which may mark thousands, is made to fail
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    with suppress(pa.ArrowInvalid):
        _floats(text[:1000])  # a cast goes on to the end before it fails
        return _floats(text)
    return _floats(blanked(text, pc.is_in(text, pa.array(["", "NA"]))))


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a way of saying that one is missing."""
    return not _NO_WORD.fullmatch(cell.strip().lower())


def is_missing(cell: str) -> bool:
    return bool(re.fullmatch(_MISSING, cell.strip().lower()))


def has_unit(text: Column) -> bool:
    """Whether the cells are many different numbers, nearly all with one unit typed after them."""
    cells = text[:1000].drop_null().unique().to_pylist()
    units = Counter(found[1] for cell in cells if (found := _WITH_UNIT.fullmatch(cell)))
    return max(units.values(), default=0) > max(10, 0.9 * len(cells))


def is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def decimal_mark(table: Table) -> str | None:
    """The decimal mark of most cells, near the top of a text table, that allow only one."""
    top = table.cells.slice(0, max(5, 20_000 // len(table.header)))
    parts = [part for column in top.columns if column.type == pa.string() for part in column.chunks]
    bare = _bare(pa.chunked_array(parts, pa.string()).combine_chunks())
    points, commas = (np.isfinite(_read_with(bare, mark)).sum() for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def read_numbers(table: Table, name: str) -> tuple[Array, Array]:
    """A column as floats, NaN where missing, and the rows whose cells are not numbers."""
    if name not in table.numbers:
        table.numbers[name] = _read_numbers(table, name)
    return table.numbers[name]


def _read_numbers(table: Table, name: str) -> tuple[Array, Array]:
    column, mark = table.column(name), table.dialect.decimal
    if is_numeric(column.type):
        return _floats(column), np.empty(0, int)
    if column.type == pa.string() and (mark or table.dialect.delimiter != ";"):
        with suppress(pa.ArrowInvalid):  # the common cases, many times faster than patterns
            _plain_floats(column[:1000], mark)
            return _plain_floats(column, mark), np.empty(0, int)

    text = table.text(name)
    if mark == "." or (mark is None and table.dialect.delimiter != ";"):
        with suppress(pa.ArrowInvalid):
            _floats(text[:1000])
            return _floats(text), np.empty(0, int)
    readings, faults = read_both_ways(text)
    table.marks[name] = best = likelier_mark({m: len(faults[m]) for m in ".,"}, mark)
    if mark is None and not any(map(len, faults.values())):
        for row in np.flatnonzero(~np.isnan(readings["."]) & (readings["."] != readings[","]))[:1]:
            raise table.fault(
                name,
                row,
                f"could be {readings['.'][row]:.15g} or {readings[','][row]:.15g}. "
                "Give --decimal . or --decimal , to say which is the decimal mark.",
            )
    return readings[best], faults[best]


def read_both_ways(text: Column) -> tuple[dict[str, Array], dict[str, Array]]:
    """For each decimal mark: the values, and the rows whose cells are no numbers with it."""
    spellings = pc.unique(text)  # a column of categories has few
    cells, bare = np.asarray(pc.index_in(text, spellings)), _bare(spellings)
    filled = np.asarray(bare.is_valid())[cells]
    readings = {m: _read_with(bare, m)[cells] for m in ".,"}
    return readings, {m: np.flatnonzero(filled & np.isnan(readings[m])) for m in ".,"}


def likelier_mark(faults: Mapping[str, int], usual: str | None) -> str:
    """The decimal mark with which fewer cells are no numbers; in a tie, the file's usual one."""
    return min(".,", key=lambda mark: (faults[mark], mark != usual))


def require_numbers(table: Table, name: str, remedy: str = "Mend or blank that cell.") -> Array:
    """A column as finite floats or NaN, or an error that names the first cell that is neither."""
    values, faults = read_numbers(table, name)
    if len(faults):
        unit = " Move the column's unit to its heading." * has_unit(table.text(name))
        raise table.fault(name, faults[0], f"is not a number.{unit} {remedy}")
    if (infinite := np.isinf(values)).any():
        raise table.fault(name, int(infinite.argmax()), "is infinite. Mend or blank that cell.")
    return values
