"""New rows in chunks, with the values and the errors that the whole file would give."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from manyview.errors import InputError
from manyview.io.chunks import read_chunks
from manyview.io.read import read_table
from manyview.io.settling import odd_marks, settle
from manyview.io.table import Dialect, Table

Result = TypeVar("Result")
Features = Callable[[Table], tuple[Any, list[str]]]  # as `read_new_rows`
Piece = tuple[Table, Any, list[str]]  # some rows, their features, and notes


class _Unsettled(Exception):
    """How a chunk is to be read depends on the rest of the file."""


def stream(
    path: Path,
    dialect: Dialect,
    recipe: Mapping[str, Any] | None,
    features: Features,
    use: Callable[[Iterable[Piece]], Result],
) -> Result:
    """What `use` makes of the file's pieces. It starts over if a late row changes earlier ones."""
    chunks = partial(read_chunks, path, dialect)
    try:
        return use(_ahead(_while_plain(chunks(), features, guessed=recipe is None)))
    except _Unsettled:
        pass
    tables: Iterable[Table]
    if recipe is None:  # nothing but the whole of a column tells its kind
        tables = [read_table(path, dialect)]
    else:
        kinds = {name: kind for view in recipe["layout"].values() for name, kind in view.items()}
        settled, faulty = settle(chunks, kinds)
        tables = [faulty] if faulty else settled()
    return use((table, *features(table)) for table in tables)


def _ahead(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Read each piece while the one before it is in use. Arrow parses without Python's lock."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, pieces, None)
        while piece := coming.result():
            coming = pool.submit(next, pieces, None)
            yield piece


def _while_plain(chunks: Iterable[Table], features: Features, guessed: bool) -> Iterator[Piece]:
    kinds = set()
    for chunk in chunks:
        try:
            values, notes = features(chunk)
        except InputError:
            raise _Unsettled from None
        if guessed:
            kinds.add(tuple(map(str, values.dtypes)))
        if odd_marks(chunk) or len(kinds) > 1:
            raise _Unsettled
        yield chunk, values, notes
