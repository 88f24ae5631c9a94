"""Writing a table, in the format that its name gives."""

import codecs
import gzip
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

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


def write_table(table: Table, path: Path, arrays: Mapping[str, Array] | None = None) -> None:
    """Write the table whole or not at all. An array's values are not copied, only its rows.

    Only an AnnData has a place for `arrays`.
    """
    if table.is_array:
        cells = table.cells.drop_columns(VALUES)
        header = cells.column_names
    else:
        cells, header = table.cells, table.header
    name, dialect = path.name.lower(), table.dialect
    with replacing(path) as draft:
        if name.endswith(".parquet"):
            pyarrow.parquet.write_table(cells, draft)
        elif name.endswith(".h5ad"):
            h5ad.write_h5ad(table, draft, arrays or {})
        elif name.endswith(".xlsx"):
            excel.write_workbook(header, cells, dialect, draft)
        else:
            _write_text(header, cells, dialect, draft, name)


def _write_text(
    header: Sequence[str], cells: pa.Table, dialect: Dialect, draft: Path, name: str
) -> None:
    # A file from a spreadsheet should open there again: keep its marks, and flag the Unicode.
    delimiter = ";" if dialect.delimiter == ";" else ","
    if name.removesuffix(".gz").endswith(".tsv"):
        delimiter = "\t"
    with gzip.open(draft, "wb", 6) if name.endswith(".gz") else draft.open("wb") as file:
        if dialect.encoding not in (None, "utf_8"):
            file.write(codecs.BOM_UTF8)
        file.write(_lines([pa.array([title]) for title in header], delimiter))
        for batch in cells.to_batches(max(1, _CELLS_AT_ONCE // len(header))):
            file.write(_lines([_text(c, dialect.decimal) for c in batch.columns], delimiter))


def _text(column: Column, decimal: str | None) -> Column:
    text = as_text(column).fill_null("")
    is_float = pa.types.is_floating(column.type)
    return pc.replace_substring(text, ".", decimal or ".") if is_float else text


def _lines(columns: Sequence[Column], delimiter: str) -> bytes:
    """Rows of text, with quotes only where a cell needs them, which Arrow's writer cannot do."""

    def quoted(text: Column) -> Column:
        needs = pc.match_substring_regex(text, f'["\r\n{re.escape(delimiter)}]')
        if not pc.any(needs).as_py():
            return text
        wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        return pc.if_else(needs, wrapped, text)

    rows = pc.binary_join_element_wise(*map(quoted, columns), delimiter)
    return "".join(f"{row}\n" for row in rows.to_pylist()).encode()
