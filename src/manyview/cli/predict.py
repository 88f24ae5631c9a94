"""`manyview predict`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.cluster import on_cluster
from manyview.cli.doubt import Doubt
from manyview.cli.summary import Summary, show

if TYPE_CHECKING:
    from manyview.cli.applying import Applied
    from manyview.io.table import Column


def predict(
    model: options.Model,
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA...",
            help="A table or graphs, as the model was fitted on; or Parquet files or their folder.",
        ),
    ],
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="The answers: .csv, .tsv, .parquet, .xlsx or .h5ad; for many files, a folder.",
        ),
    ],
    view: options.NewView = None,
    allow_missing: options.AllowMissing = False,
    id_column: options.Id = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    precision: options.Precision = None,
    coverage: options.Coverage = None,
    by_class: options.ByClass = False,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    worksheet: options.Worksheet = None,
) -> None:
    """Label new rows or graphs with a saved model."""
    from manyview.cli.applying import Application
    from manyview.cli.shards import predict_files, share_out
    from manyview.io.graphs.source import Location
    from manyview.io.table import Dialect

    columns = partial(_columns, Doubt(precision, coverage, by_class))
    at = Location(
        data[0], id_column, nodes, subject_axis, Dialect(encoding, delimiter, decimal, worksheet)
    )
    views = options.named_files("--view", view)
    application = Application(manyview.load(model, device), model, columns, views, allow_missing)
    many = len(data) > 1 or (not application.of_graphs and (at.path.is_dir() or out.is_dir()))
    if not many:
        application.check(at, out)
    with on_cluster(cluster), progress.shown():
        if many:
            summary = predict_files(application, data, at, out)
        elif cluster:
            (summary,) = share_out(application, at, [(at.path, out)], out.resolve().parent)
        else:
            summary = application.run(at, out)
    show(summary | {"out": str(out)}, as_json)


def _columns(doubt: Doubt, new: "Applied") -> tuple[dict[str, "Column"], Summary]:
    columns, doubts = doubt.columns(new.model, new.answers.proba, new.answers.opinions)
    return columns | new.weights, doubts | new.summary
