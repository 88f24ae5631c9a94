"""Reading CSV and TSV, with every cell kept as text."""

import csv
import gzip
import re
import tempfile
from collections import Counter
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from manyview.errors import InputError, listing
from manyview.io.numbers import decimal_mark
from manyview.io.table import Dialect, Table, unique_names

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_HEAD_LINES = 60
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)")


def read_delimited(path: Path, given: Dialect) -> Table:
    """Read a text table. Only a title and empty rows are left out, and the notes say so."""
    data, encoding = decode(path, given.encoding)
    head = [line[0].decode() for line in islice(_LINE.finditer(data), _HEAD_LINES)]
    delimiter = given.delimiter or _sniff(head)
    title, header, start = _find_header(path, head, delimiter)
    body = pa.py_buffer(data)[len("".join(head[:start]).encode()) :]
    rows = _parse(path, body, header, delimiter, start)
    _check_last_quote(path, data, rows)
    cells = _without_empty_rows(rows) if len(header) > 1 else rows

    notes = []
    if title:
        notes.append(f"{path.name}: skipped above the header: {listing(title, 3)}.")
    if len(cells) < len(rows):
        notes.append(f"{path.name}: empty rows skipped: {len(rows) - len(cells):,}.")
    if len(cells) and re.fullmatch(r"(?i)(grand )?(totals?|sum):?", cells[0][-1].as_py().strip()):
        notes.append(f"{path.name}: the last row looks like a total. If it is, remove it.")
    if encoding == "cp1252" and not given.encoding:
        notes.append(f"{path.name}: read as Windows-1252. If that is wrong, give --encoding.")
    dialect = Dialect(encoding, delimiter, given.decimal)
    table = Table(path, tuple(header), cells, dialect, tuple(notes))
    return replace(table, dialect=replace(dialect, decimal=given.decimal or decimal_mark(table)))


def decode(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """The file as UTF-8 that ends in a newline, and the encoding that it had."""
    raw = path.read_bytes()
    matches = from_bytes(
        gzip.decompress(raw) if path.suffix.lower() == ".gz" else raw,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        threshold=float("inf"),  # a table is not prose, and may look as messy as it likes
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda m: m.encoding == "cp1252", default=None)  # Unicode first
    if match is None or "\0" in str(match):
        raise InputError(
            f"{path} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is a text table, name its encoding with --encoding."
        )
    text = str(match).removeprefix("\ufeff")
    ended = text if text.endswith(("\n", "\r")) else text + "\n"
    return (
        ended.encode(),
        "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding,
    )


def _sniff(head: list[str]) -> str:
    """The delimiter, by DuckDB, from the lines that have one to show."""
    lines = re.sub(r'"[^"]*"?', "quoted", "".join(head)).splitlines()  # the head may end mid-quote
    sample = [line for line in lines if re.search(r"^(?!#|sep=).*[,;\t|]", line)]
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        file = Path(folder, "head.csv")
        file.write_text("\n".join(sample or ["one column"]) + "\n", encoding="utf-8")
        query = """SELECT Delimiter FROM sniff_csv(?, all_varchar = true, header = true,
            comment = '', ignore_errors = true, strict_mode = false)"""
        return str(database.execute(query, [str(file)]).fetchall()[0][0])


def _find_header(path: Path, head: list[str], delimiter: str) -> tuple[list[str], list[str], int]:
    """The lines of any title, the column names, and the number of lines before the data.

    The header is the first row that fills more than half of the table's width.
    """
    reader = csv.reader(head, delimiter=delimiter)
    rows = [(row, reader.line_num) for row in reader if "".join(row).strip()]
    if not rows:
        raise InputError(f"{path} is empty.")
    widths = Counter(len(row) for row, _ in reversed(rows))
    width = widths.most_common(1)[0][0]
    used = {i for row, _ in rows for i, cell in enumerate(row[:width]) if cell.strip()}

    def is_header(row: list[str]) -> bool:
        is_remark = row[0].startswith(("#", "sep=")) and len(row) != width
        return not is_remark and 2 * (1 + sum(bool(c.strip()) for c in row[1:])) > len(used)

    first = next((i for i, (row, _) in enumerate(rows) if is_header(row)), 0)
    header, start = rows[first]
    below = [row for row, _ in rows[first + 1 :]]
    if below and all(len(row) == len(header) + 1 for row in below):
        # Every row ends in a delimiter, or else R left the row names without a heading.
        header = ["", *header] if any(row[-1].strip() for row in below) else [*header, ""]
    return [delimiter.join(row).strip(delimiter + " ") for row, _ in rows[:first]], header, start


def _parse(path: Path, body: pa.Buffer, header: list[str], delimiter: str, start: int) -> pa.Table:
    names = unique_names(header)
    schema = pa.schema([(name, pa.string()) for name in names])
    ragged = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(delimiter + " \t"):
            return "skip"
        ragged.append(row)
        return "error"

    if not body.size:
        return schema.empty_table()
    try:
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 26, use_threads=False),
            # In a table of one column, an empty line is a blank cell.
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=len(names) > 1,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=schema),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        raise InputError(
            f"{path}, data row {row.number:,}: {row.text[:60]!r} has {row.actual_columns} cells, "
            f"but the header on line {start} has {len(names)}. Mend or remove that row, or give "
            f"--delimiter if the cells are not separated by {delimiter!r}."
        ) from None


def _check_last_quote(path: Path, data: bytes, rows: pa.Table) -> None:
    """Arrow takes all that follows an unclosed quote for one cell, which would lose rows."""
    last = rows[-1][-1].as_py() if len(rows) else ""
    if last.endswith(("\r", "\n")) and data.endswith(last.replace('"', '""').encode()):
        raise InputError(f"{path}, data row {len(rows):,}: a quote is never closed. Mend that row.")


def _without_empty_rows(cells: pa.Table) -> pa.Table:
    empty = reduce(pc.and_, (pc.equal(pc.utf8_trim_whitespace(c), "") for c in cells.columns))
    return cells.filter(pc.invert(empty)) if pc.any(empty).as_py() else cells
