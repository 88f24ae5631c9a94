"""`manyview predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.summary import answers_summary, show


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model from label --model.")],
    data: Annotated[Path, Argument(metavar="DATA", help="A table of new rows.")],
    out: options.Out,
    view: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="The new rows' file for a view.")
    ] = None,
    id_column: options.Id = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
) -> None:
    """Label new rows with a saved model."""
    from manyview.io.answers import with_answers
    from manyview.io.new_rows import read_new_rows
    from manyview.io.read import read_table
    from manyview.io.table import Dialect
    from manyview.io.write import check_outputs, write_table

    files = options.named_files("--view", view)
    check_outputs(out, [], [model, data, *files.values()])
    dialect = Dialect(encoding, delimiter, decimal)
    table = read_table(data, dialect)
    fitted = manyview.load(model, device)
    rows, notes = read_new_rows(table, fitted.metadata_.get("recipe"), files, id_column, dialect)
    with progress.shown():
        answer = fitted.answer(rows)
    answered = with_answers(table, fitted.classes_, answer.proba, answer.opinions.uncertainty)
    write_table(answered, out)
    show(answers_summary(answered, out, [*table.notes, *notes]), as_json)
