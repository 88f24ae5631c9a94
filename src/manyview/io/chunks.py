"""Reading a table a few rows at a time, with the readers that read it whole."""

import codecs
import gzip
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet

from manyview.errors import InputError
from manyview.io.delimited import decode_bytes, not_text, read_blocks, sniff
from manyview.io.guards import check_size, reading
from manyview.io.header import HEAD_ROWS
from manyview.io.read import PARQUET, TEXT, open_parquet, parquet_table
from manyview.io.table import Dialect, Table

MOST_ROWS = 50_000
MOST_BYTES = 1 << 24

# Text up to the first quoted cell that is left open. A quote opens a cell only at its start.
_CLOSED = r'(?:[^"]++|(?<![^{0}\r\n])"[^"]*+(?:""[^"]*+)*+"|(?<=[^{0}\r\n])")*+'


def reads_in_chunks(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in (*TEXT, *PARQUET)


def read_chunks(path: Path, dialect: Dialect) -> Iterator[Table]:
    """The rows of `read_table`, in order. The last chunk has the notes on the whole file."""
    held, is_text = None, path.suffix.lower() in TEXT
    with reading(path):
        for table in _text_parts(path, dialect) if is_text else _parquet_parts(path):
            for at in range(0, len(table), MOST_ROWS):
                if held:
                    yield held
                held = replace(
                    table, cells=table.cells.slice(at, MOST_ROWS), start=table.start + at
                )
    if held is None:
        raise InputError(f"{path} has no rows of data.")
    yield replace(held, notes=table.notes)


def _parquet_parts(path: Path) -> Iterator[Table]:
    open_parquet(path)
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
        groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
        width = max((_bytes(group) // max(group.num_rows, 1) for group in groups), default=0)
        start = 0
        for batch in file.iter_batches(min(MOST_ROWS, MOST_BYTES // (width + 1) + 1)):
            yield replace(parquet_table(path, pa.Table.from_batches([batch])), start=start)
            start += len(batch)


def _bytes(group: Any) -> int:
    """About what a row group takes in memory."""
    values = sum(group.column(i).num_values for i in range(group.num_columns))
    return int(max(4 * values, group.total_byte_size))


def _text_parts(path: Path, given: Dialect) -> Iterator[Table]:
    check_size(path, path.stat().st_size, "bytes of text")
    encoding = _encoding(path, given.encoding)
    with _open(path, "rt", encoding=encoding, newline="") as file:
        try:
            lines = [file.readline() for _ in range(HEAD_ROWS)]
            lines[0] = lines[0].removeprefix("\ufeff")
            given = replace(given, delimiter=given.delimiter or sniff(lines))
            yield from read_blocks(
                path, _blocks(path, "".join(lines), file, given), encoding, given
            )
        except UnicodeDecodeError:
            raise not_text(path, given.encoding) from None


def _open(path: Path, mode: str, **text: Any) -> Any:
    return (
        gzip.open(path, mode, **text) if path.suffix.lower() == ".gz" else path.open(mode, **text)
    )


def _encoding(path: Path, given: str | None) -> str:
    """Judged by the first bytes that are not UTF-8, however far down; or by the file's first."""
    if given and codecs.lookup(given).name != "utf-8":
        return given
    decoder, size = codecs.getincrementaldecoder("utf_8")(), 0
    with _open(path, "rb") as file:
        sample = codecs.BOM_UTF8 * file.peek(3).startswith(codecs.BOM_UTF8) + b"text"
        try:
            while block := file.read(1 << 20):
                check_size(path, size := size + len(block), "bytes of text")
                decoder.decode(block)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            sample = error.object[error.start // 4 * 4 :][:4]
    return decode_bytes(path, sample, given)[1]


def _blocks(path: Path, head: str, file: IO[str], given: Dialect) -> Iterator[bytes]:
    """Whole rows in UTF-8. A line that ends inside a quoted cell does not end its row."""
    closed = re.compile(_CLOSED.format(re.escape(given.delimiter or "")))

    text = head + file.read(MOST_BYTES) or "\n"
    while text:
        parts = [text + file.readline()]
        inside = '"' in parts[0] and not closed.fullmatch(parts[0])
        while inside and (line := file.readline()):
            parts.append(line)
            inside = not closed.fullmatch('"' + line)
        text = file.read(MOST_BYTES)
        if len(text) < MOST_BYTES:  # the last rows are judged among those above them
            parts, text = [*parts, text], ""
        if "\0" in (block := "".join(parts)):
            raise not_text(path, given.encoding)
        yield (block if block.endswith(("\n", "\r")) else block + "\n").encode()
