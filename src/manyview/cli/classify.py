"""`manyview classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.results import deliver
from manyview.cli.summary import Summary, counts, estimate_summary, graphs_summary, show

if TYPE_CHECKING:
    from manyview.io.graphs.task import GraphRequest
    from manyview.io.table import Table


def classify(
    graphs: Annotated[
        Path,
        Argument(metavar="GRAPHS", help="A folder a view, a TU or OGB folder, .npz or .mat."),
    ],
    out: options.Out,
    target: options.Target = None,
    labels: options.Labels = None,
    id_column: options.Id = None,
    unlabelled: options.Unlabelled = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    group: options.Group = None,
    balance: Annotated[
        bool, Option(help="Weigh the classes equally in training, whatever their sizes.")
    ] = True,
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
    """Classify graphs, and cross-validate on the labelled ones."""
    from manyview.io.graphs.source import Location
    from manyview.io.graphs.task import GraphRequest
    from manyview.io.table import Dialect

    at = Location(graphs, id_column, nodes, subject_axis, Dialect(encoding, delimiter, decimal))
    _, summary = run(
        GraphRequest(at, labels, target, group, unlabelled or ()),
        out,
        model,
        method=method,
        class_weight="balanced" if balance else None,
        effort="quick" if quick else "full",
        max_epochs=max_epochs,
        random_state=seed,
        device=device,
    )
    show(summary, as_json)


def run(
    request: "GraphRequest", out: Path | None, model_file: Path | None, **settings: Any
) -> tuple["Table", Summary]:
    """Read, fit a `GraphClassifier` with `settings`, and write. Return the answers and summary."""
    from manyview.io.answers import answer_columns, weight_columns
    from manyview.io.graphs.task import read_graph_task
    from manyview.io.write import check_outputs

    named = [request.graphs.path, request.graphs.nodes, request.labels]
    check_outputs(out, [model_file], named)
    with progress.shown():
        task = read_graph_task(request)
        table, rows = task.roster.table, task.roster.rows
        check_outputs(out, [model_file], [table.path, *task.source.files])
        model = manyview.GraphClassifier(unlabelled=None, estimate=True, **settings)
        model.fit(task.source.graphs(), task.labels, groups=task.groups)
    proba, opinions = model.label_distributions_.copy(), model.opinions_
    proba[model.estimate_.index] = model.estimate_.proba
    columns = answer_columns(model.classes_, proba, opinions.uncertainty) | weight_columns(opinions)
    answered, summary = deliver(table, columns, out, task.notes, rows)
    if model_file:
        model.metadata_["id"] = task.roster.id_column
        model.save(model_file)
    return answered, summary | graphs_summary(task.source, opinions) | {
        "labelled": counts(task.labels),
        "estimate": estimate_summary(model),
        "model": model_file and str(model_file),
    }
