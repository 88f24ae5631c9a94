"""`manyview label`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.results import deliver
from manyview.cli.summary import Summary, counts, estimate_summary, show

if TYPE_CHECKING:
    from manyview.io.table import Table
    from manyview.io.task import Request


def label(
    table: Annotated[Path, Argument(metavar="TABLE", help="CSV, TSV, Parquet or .npy.")],
    out: options.Out,
    target: options.Target = None,
    id_column: options.Id = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Columns that are not features.")
    ] = None,
    category: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Columns of codes, not of numbers.")
    ] = None,
    unlabelled: options.Unlabelled = None,
    view: Annotated[
        list[str] | None,
        Option(metavar="NAME=COLUMNS_OR_FILE", help="A view: a,b or px* or first:last, or a file."),
    ] = None,
    hyperedges: Annotated[
        Path | None, Option(metavar="FILE", help="A table of row ID and group.")
    ] = None,
    graph: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="A table of two row IDs and any weight.")
    ] = None,
    labels: options.Labels = None,
    group: options.Group = None,
    method: options.Method = "auto",
    quick: options.Quick = False,
    max_epochs: options.MaxEpochs = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    model: options.SaveModel = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
) -> None:
    """Fill in the missing labels of a table."""
    from manyview.io.table import Dialect
    from manyview.io.task import Request

    request = Request(
        table,
        target,
        id_column,
        group,
        labels,
        ignore=ignore or (),
        categories=category or (),
        unlabelled=unlabelled or (),
        views=options.named("--view", view),
        hyperedges=hyperedges,
        graphs=options.named_files("--graph", graph),
        dialect=Dialect(encoding, delimiter, decimal),
    )
    _, summary = run(
        request,
        out,
        model,
        method=method,
        effort="quick" if quick else "full",
        max_epochs=max_epochs,
        random_state=seed,
        device=device,
    )
    show(summary, as_json)


def run(
    request: "Request", out: Path | None, model_file: Path | None, **settings: Any
) -> tuple["Table", Summary]:
    """Read, fit a `NodeClassifier` with `settings`, and write. Return the answers and summary."""
    from manyview.io.answers import answer_columns
    from manyview.io.task import read_task
    from manyview.io.write import check_outputs

    check_outputs(out, [model_file], request.inputs)
    task = read_task(request)
    model = manyview.NodeClassifier(unlabelled=None, **settings)
    with progress.shown():
        model.fit(
            task.views,
            task.labels,
            groups=task.groups,
            hyperedges=task.hyperedges,
            graphs=task.graphs or None,
        )
    proba, uncertainty = model.label_distributions_, model.opinions_.uncertainty
    columns = answer_columns(model.classes_, proba, uncertainty, task.labels)
    answered, summary = deliver(task.table, columns, out, task.notes)
    if model_file:
        model.metadata_["recipe"] = task.recipe
        model.save(model_file)
    return answered, summary | {
        "labelled": counts(task.labels),
        "views": task.recipe["layout"],
        "estimate": estimate_summary(model),
        "model": model_file and str(model_file),
    }
