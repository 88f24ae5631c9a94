"""Finding the rows of totals below a table."""

import re
from collections.abc import Sequence
from pathlib import Path

from manyview.errors import InputError
from manyview.io.header import Rows, quoted, skip_notes
from manyview.io.numbers import is_word

TAIL_ROWS = 60
TOTAL = re.compile(r"(?i)((grand )?totals?|sum|mean|average|gesamt|summe|合[计計])\s*:?")


def find_totals(path: Path, rows: Rows) -> tuple[int, list[str]]:
    """How many of these last rows sum up the others, and a note on them.

    Such a row has a word like `Total`, which no other has there, and then only numbers and
    blanks. With no blank it may as well be data, so it is refused.
    """
    end = len(rows)
    while end > 1 and _is_total(rows[end - 1], rows[: end - 1]):
        end -= 1
        if all(cell.strip() for cell in rows[end]):
            raise InputError(
                f"{path} ends with the row {quoted(rows[end])!r}. Remove it if it sums up the "
                "others, or move it up among them if it is data."
            )
    return len(rows) - end, skip_notes(path, "as totals", rows[end:])


def _is_total(row: Sequence[str], above: Rows) -> bool:
    at, word = next(((i, cell.strip()) for i, cell in enumerate(row) if cell.strip()), (0, ""))
    if len(row) < 2 or not TOTAL.fullmatch(word) or any(map(is_word, row[at + 1 :])):
        return False
    return all(other[at].strip() != word for other in above)
