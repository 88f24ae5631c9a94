"""Writing a table, in the format that its name gives."""

import codecs
import gzip
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.files import replacing
from manyview.io import excel, h5ad
from manyview.io.table import VALUES, Column, Dialect, Table, as_text

_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx", ".h5ad")
_CELLS_AT_ONCE = 5_000_000

Write = Callable[[Table, Mapping[str, Array]], None]


def check_outputs(
    table: Path | None, others: Iterable[Path | None], inputs: Iterable[Path | None]
) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would replace an input."""
    if table and not table.name.lower().endswith(_ENDINGS):
        raise InputError(f"Cannot write {table}: wanted a name that ends in {', '.join(_ENDINGS)}.")
    if table and table.suffix.lower() == ".h5ad":
        h5ad.library(table)
    taken = dict.fromkeys(filter(None, inputs), "an input")
    for path in filter(None, [table, *others]):
        target = path.resolve()
        for other, role in taken.items():
            exist = path.exists() and other.exists()
            if target == other.resolve() or (exist and path.samefile(other)):
                raise InputError(f"{path} is also {role}. Choose another name for it.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if not all(os.access(p, os.W_OK) for p in (target.parent, target) if p.exists()):
            raise InputError(f"Cannot write {path}: permission denied.")
        taken[path] = "another output"


def check_room(table: Table, path: Path | None) -> None:
    """Refuse a format that could not hold the table."""
    if path and path.suffix.lower() == ".xlsx":
        excel.check_room(len(table), len(table.header), path)


def writes_in_chunks(path: Path) -> bool:
    return path.suffix.lower() not in (".xlsx", ".h5ad")


def write_table(table: Table, path: Path, arrays: Mapping[str, Array] | None = None) -> None:
    """Write the table whole or not at all. An array's values are not copied, only its rows.

    Only an AnnData has a place for `arrays`.
    """
    with writing(path) as write:
        write(table, arrays or {})


@contextmanager
def writing(path: Path, drafts: Path | None = None) -> Iterator[Write]:
    """`write_table` for each chunk in turn, if `writes_in_chunks`. The file appears at the end."""
    name, append = path.name.lower(), None
    with replacing(path, drafts) as draft, ExitStack() as opened:

        def write(table: Table, arrays: Mapping[str, Array]) -> None:
            nonlocal append
            cells = table.cells.drop_columns(VALUES) if table.is_array else table.cells
            header = cells.column_names if table.is_array else table.header
            if name.endswith(".h5ad"):
                h5ad.write_h5ad(table, draft, arrays)
            elif name.endswith(".xlsx"):
                excel.write_workbook(header, cells, table.dialect, draft)
            else:
                append = append or opened.enter_context(
                    _parquet_file(cells, draft)
                    if name.endswith(".parquet")
                    else _text_file(header, table.dialect, draft, name)
                )
                append(cells)

        yield write


@contextmanager
def _parquet_file(first: pa.Table, draft: Path) -> Iterator[Callable[[pa.Table], None]]:
    # Trying a dictionary on values that do not repeat takes most of the time of writing them.
    coded = [name for name in first.column_names if _repeats(first[name][:1000])]
    with pyarrow.parquet.ParquetWriter(draft, first.schema, use_dictionary=coded) as file:
        yield file.write_table


def _repeats(column: Column) -> bool:
    try:
        return pa.types.is_dictionary(column.type) or 2 * len(column.unique()) <= len(column)
    except pa.ArrowNotImplementedError:  # lists and records
        return False


@contextmanager
def _text_file(
    header: Sequence[str], dialect: Dialect, draft: Path, name: str
) -> Iterator[Callable[[pa.Table], None]]:
    # A file from a spreadsheet should open there again: keep its marks, and flag the Unicode.
    delimiter = ";" if dialect.delimiter == ";" else ","
    if name.removesuffix(".gz").endswith(".tsv"):
        delimiter = "\t"

    def append(cells: pa.Table) -> None:
        for batch in cells.to_batches(max(1, _CELLS_AT_ONCE // len(header))):
            file.write(_lines([_text(c, dialect.decimal) for c in batch.columns], delimiter))

    with gzip.open(draft, "wb", 6) if name.endswith(".gz") else draft.open("wb") as file:
        if dialect.encoding not in (None, "utf_8"):
            file.write(codecs.BOM_UTF8)
        file.write(_lines([pa.array([title]) for title in header], delimiter))
        yield append


def _text(column: Column, decimal: str | None) -> Column:
    text = as_text(column).fill_null("")
    with_comma = decimal == "," and pa.types.is_floating(column.type)
    return pc.replace_substring(text, ".", ",") if with_comma else text


def _lines(columns: Sequence[Column], delimiter: str) -> Any:
    """Rows of text, with quotes only where a cell needs them, which Arrow's writer cannot do."""
    special = f'"\r\n{delimiter}'

    def quoted(text: Column) -> Column:
        joined = _joined(text).to_pybytes()
        if not any(mark in joined for mark in special.encode()):
            return text
        needs = pc.match_substring_regex(text, f"[{re.escape(special)}]")
        wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        return pc.if_else(needs, wrapped, text)

    *cells, last = map(quoted, columns)
    ended = pc.binary_join_element_wise(last, "", "\n")
    return _joined(pc.binary_join_element_wise(*cells, ended, delimiter))


def _joined(text: Column) -> pa.Buffer:
    """The cells' bytes end to end, which is how Arrow holds them."""
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int32)[text.offset :]
    return data[ends[0] : ends[len(text)]] if len(text) and data else pa.py_buffer(b"")
