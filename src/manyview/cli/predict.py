"""`manyview predict`."""

from manyview.cli import options
from manyview.cli.doubt import Doubt
from manyview.cli.results import deliver
from manyview.cli.summary import show


def predict(
    model: options.Model,
    data: options.NewData,
    out: options.Out,
    view: options.NewView = None,
    allow_missing: options.AllowMissing = False,
    id_column: options.Id = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    precision: options.Precision = None,
    coverage: options.Coverage = None,
    by_class: options.ByClass = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    worksheet: options.Worksheet = None,
) -> None:
    """Label new rows or graphs with a saved model."""
    from manyview.cli.applying import apply_model
    from manyview.io.graphs.source import Location
    from manyview.io.table import Dialect

    doubt = Doubt(precision, coverage, by_class)
    at = Location(
        data, id_column, nodes, subject_axis, Dialect(encoding, delimiter, decimal, worksheet)
    )
    new = apply_model(model, at, options.named_files("--view", view), out, device, allow_missing)
    columns, doubts = doubt.columns(new.model, new.answers.proba, new.answers.opinions)
    _, summary = deliver(new.table, columns | new.weights, out, new.notes, new.rows, new.arrays)
    show(summary | doubts | new.summary, as_json)
