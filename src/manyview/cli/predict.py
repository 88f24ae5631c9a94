"""`manyview predict`."""

from manyview.cli import options
from manyview.cli.results import deliver
from manyview.cli.summary import show


def predict(
    model: options.Model,
    data: options.NewData,
    out: options.Out,
    view: options.NewView = None,
    id_column: options.Id = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
) -> None:
    """Label new rows or graphs with a saved model."""
    from manyview.cli.applying import apply_model
    from manyview.io.answers import answer_columns
    from manyview.io.graphs.source import Location
    from manyview.io.table import Dialect

    at = Location(data, id_column, nodes, subject_axis, Dialect(encoding, delimiter, decimal))
    new = apply_model(model, at, options.named_files("--view", view), out, device)
    columns = answer_columns(new.classes, new.answers.proba, new.answers.opinions.uncertainty)
    _, summary = deliver(new.table, columns | new.weights, out, new.notes)
    show(summary | new.summary, as_json)
