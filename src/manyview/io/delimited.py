"""Reading CSV and TSV, with every cell kept as text."""

import csv
import gzip
import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from manyview.errors import InputError
from manyview.io.guards import check_size
from manyview.io.header import HEAD_ROWS, empty_row_notes, find_heading
from manyview.io.numbers import decimal_mark
from manyview.io.table import Dialect, Table, unique_names
from manyview.io.totals import TAIL_ROWS, find_totals

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)")
_FILLED = re.compile(rb"[^\s,;|]")


def read_delimited(path: Path, given: Dialect) -> Table:
    """Read a text table. The notes name the rows left out: a title, units, totals, empty ones."""
    data, encoding = decode(path, given.encoding)
    return next(read_blocks(path, [data], encoding, given))


def read_blocks(
    path: Path, blocks: Iterable[bytes], encoding: str, given: Dialect
) -> Iterator[Table]:
    """A table for each block of whole rows in UTF-8, with the notes on the file so far."""
    blocks = iter(blocks)
    data = next(blocks)
    head = [line[0].decode() for line in islice(_LINE.finditer(data), HEAD_ROWS)]
    delimiter = given.delimiter or sniff(head)
    header, line, start, skip_notes = _find_header(path, head, delimiter)
    offset, dialect = len("".join(head[:start]).encode()), None
    met = parsed = kept = 0  # rows: all, those as wide as the header, and those not empty
    tail: list[tuple[str, ...]] = []
    while data:
        body = pa.py_buffer(data)[offset:]
        rows, skipped = _parse(path, body, header, delimiter, line, b'"' in data, met)
        met, parsed = met + len(rows) + skipped, parsed + len(rows)
        check_size(path, parsed, "rows")
        if not (following := next(blocks, b"")):
            _check_last_quote(path, data, rows, parsed)
        cells = _without_empty_rows(rows) if len(header) > 1 else rows
        tail = (tail + _last_rows(cells))[-TAIL_ROWS:]
        if _FILLED.search(data) and not _FILLED.search(following):
            totals, told = find_totals(path, tail)
            totals = min(totals, len(cells))
            cells, parsed = cells[: len(cells) - totals], parsed - totals
            skip_notes += told

        notes = skip_notes + empty_row_notes(path, parsed - kept - len(cells))
        if encoding == "cp1252" and not given.encoding:
            notes.append(f"{path.name}: read as Windows-1252. If that is wrong, give --encoding.")
        table = Table(path, tuple(header), cells, Dialect(encoding, delimiter), tuple(notes))
        if not dialect or not kept:
            dialect = replace(table.dialect, decimal=given.decimal or decimal_mark(table))
        yield replace(table, dialect=dialect, start=kept)
        data, offset, kept = following, 0, kept + len(cells)


def decode(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """The file as UTF-8 that ends in a newline, and the encoding that it had."""
    return decode_bytes(path, _contents(path), encoding)


def decode_bytes(path: Path, raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    matches = from_bytes(
        raw,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        threshold=float("inf"),  # a table is not prose, and may look as messy as it likes
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda m: m.encoding == "cp1252", default=None)  # Unicode first
    if match is None or "\0" in str(match):
        raise not_text(path, encoding)
    found = "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding
    data = raw if found == "utf_8" else str(match).removeprefix("\ufeff").encode()
    return data if data.endswith((b"\n", b"\r")) else data + b"\n", found


def not_text(path: Path, encoding: str | None) -> InputError:
    return InputError(
        f"{path} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
        "If it is a text table, name its encoding with --encoding."
    )


def _contents(path: Path) -> bytes:
    check_size(path, path.stat().st_size, "bytes of text")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file, io.BytesIO() as unpacked:  # its header has no true size
        while block := file.read(1 << 24):
            unpacked.write(block)
            check_size(path, unpacked.tell(), "bytes of text")
        return unpacked.getvalue()


def sniff(head: list[str]) -> str:
    """The delimiter, by DuckDB, from the lines that have one to show."""
    lines = re.sub(r'"[^"]*"?', "quoted", "".join(head)).splitlines()  # the head may end mid-quote
    sample = [line for line in lines if re.search(r"^(?!#|sep=).*[,;\t|]", line)]
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        file = Path(folder, "head.csv")
        file.write_text("\n".join(sample or ["one column"]) + "\n", encoding="utf-8")
        query = """SELECT Delimiter FROM sniff_csv(?, all_varchar = true, header = true,
            comment = '', ignore_errors = true, strict_mode = false)"""
        return str(database.execute(query, [str(file)]).fetchall()[0][0])


def _find_header(
    path: Path, head: list[str], delimiter: str
) -> tuple[list[str], int, int, list[str]]:
    """The column names, their line, the number of lines before the data, and notes."""
    reader = csv.reader(head, delimiter=delimiter)
    numbered = [(row, reader.line_num) for row in reader if "".join(row).strip()]
    rows = [row for row, _ in numbered]
    at, end, notes = find_heading(path, rows)
    header, below = rows[at], rows[end + 1 :]
    if below and all(len(row) == len(header) + 1 for row in below):
        # Every row ends in a delimiter, or else R left the row names without a heading.
        header = ["", *header] if any(row[-1].strip() for row in below) else [*header, ""]
    return header, numbered[at][1], numbered[end][1], notes


def _last_rows(cells: pa.Table) -> list[tuple[str, ...]]:
    """The bottom left corner of the table."""
    corner = (cells[i][-TAIL_ROWS:].to_pylist() for i in range(min(TAIL_ROWS, cells.num_columns)))
    return list(zip(*corner, strict=True))


def _parse(
    path: Path,
    body: pa.Buffer,
    header: list[str],
    delimiter: str,
    header_line: int,
    quoted: bool,
    before: int,
) -> tuple[pa.Table, int]:
    """The rows that follow `before` others, and how many short, empty ones were skipped."""
    names = unique_names(header)
    schema = pa.schema([(name, pa.string()) for name in names])
    ragged, skipped = [], []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(delimiter + " \t"):
            skipped.append(row.number)
            return "skip"
        ragged.append(row)
        return "error"

    def parse(careful: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(
                use_threads=not careful, block_size=1 << (26 if careful else 24), column_names=names
            ),
            # In a table of one column, an empty line is a blank cell.
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=quoted,
                ignore_empty_lines=len(names) > 1,
                invalid_row_handler=on_ragged if careful else None,
            ),
            pyarrow.csv.ConvertOptions(column_types=schema, check_utf8=False),
        )

    if not body.size:
        return schema.empty_table(), 0
    with suppress(pa.ArrowInvalid):  # threads are faster, but cannot say which row is at fault
        return parse(careful=False), 0
    try:
        return parse(careful=True), len(skipped)
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        raise InputError(
            f"{path}, data row {before + row.number:,}: {row.text[:60]!r} has "
            f"{row.actual_columns} cells, but the header on line {header_line} has {len(names)}. "
            f"Mend or remove that row, or give --delimiter if the cells are not separated by "
            f"{delimiter!r}."
        ) from None


def _check_last_quote(path: Path, data: bytes, rows: pa.Table, number: int) -> None:
    """Arrow takes all that follows an unclosed quote for one cell, which would lose rows."""
    last = rows[-1][-1].as_py() if len(rows) else ""
    if last.endswith(("\r", "\n")) and data.endswith(last.replace('"', '""').encode()):
        raise InputError(f"{path}, data row {number:,}: a quote is never closed. Mend that row.")


def _without_empty_rows(cells: pa.Table) -> pa.Table:
    empty = True
    for column in cells.columns:
        empty = pc.and_(empty, pc.equal(pc.utf8_trim_whitespace(column), ""))
        if not pc.any(empty).as_py():
            return cells
    return cells.filter(pc.invert(empty))
