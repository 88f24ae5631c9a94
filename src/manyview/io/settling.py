"""What one chunk cannot tell of a file: a column's own decimal mark, and the first fault."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from manyview.errors import InputError
from manyview.io.features import Kind, feature_frame
from manyview.io.numbers import likelier_mark, read_both_ways
from manyview.io.table import Table

Chunks = Callable[[], Iterator[Table]]  # each call reads the file from its top


def odd_marks(chunk: Table) -> set[str]:
    """The columns, of those read so far, whose decimal mark is not that of the file."""
    return {name for name, mark in chunk.marks.items() if mark != (chunk.dialect.decimal or ".")}


def settle(chunks: Chunks, kinds: Mapping[str, Kind]) -> tuple[Chunks, Table | None]:
    """Chunks whose columns read as in the whole file, and the one with its first fault, if any."""
    odd: set[str] = set()
    for chunk in chunks():
        odd |= {name for name, kind in kinds.items() if _fails(chunk, name, kind)}
        odd |= odd_marks(chunk)
    if not odd:
        return chunks, None
    marks = _marks(chunks, [name for name in odd if kinds[name] == "number"])
    settled, faulty = partial(_marked, chunks, marks), None
    suspects = [name for name in kinds if name in odd]
    for chunk in settled():
        for at, name in enumerate(suspects):
            if _fails(chunk, name, kinds[name]):
                faulty, suspects = chunk, suspects[:at]  # an earlier column would be named first
                break
    return settled, faulty


def _fails(chunk: Table, name: str, kind: Kind) -> bool:
    try:
        feature_frame(chunk, {name: kind})
    except InputError:
        return True
    return False


def _marks(chunks: Chunks, names: list[str]) -> dict[str, str]:
    """The decimal mark of each of these columns that has a cell to show it."""
    faults: dict[str, Counter[str]] = {name: Counter() for name in names}
    for chunk in chunks():
        for name in names:
            rows = read_both_ways(chunk.text(name))[1]
            faults[name].update({mark: len(rows[mark]) for mark in rows})
    usual = chunk.dialect.decimal
    return {name: likelier_mark(count, usual) for name, count in faults.items() if count.total()}


def _marked(chunks: Chunks, marks: Mapping[str, str]) -> Iterator[Table]:
    for chunk in chunks():
        for name, mark in marks.items():
            values, faults = read_both_ways(chunk.text(name))
            chunk.numbers[name] = values[mark], faults[mark]
        yield chunk
