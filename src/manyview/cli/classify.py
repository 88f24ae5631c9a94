"""`manyview classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.asking import Asking
from manyview.cli.doubt import Doubt
from manyview.cli.findings import importance
from manyview.cli.fitting import Fitting, Outputs
from manyview.cli.summary import Summary, graphs_summary, show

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
    confound: options.Confound = None,
    permutations: options.Permutations = 0,
    precision: options.Precision = None,
    coverage: options.Coverage = None,
    by_class: options.ByClass = False,
    suggest: options.Suggest = None,
    audit: options.Audit = None,
    sheet: options.Sheet = None,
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
    request = GraphRequest(
        at,
        labels or (),
        target=target,
        group=group,
        confounds=confound or (),
        unlabelled=unlabelled or (),
    )
    _, summary = run(
        request,
        Outputs(out, model, Doubt(precision, coverage, by_class), Asking(suggest, audit, sheet)),
        permutations=permutations,
        method=method,
        class_weight="balanced" if balance else None,
        effort="quick" if quick else "full",
        max_epochs=max_epochs,
        random_state=seed,
        device=device,
    )
    show(summary, as_json)


def run(request: "GraphRequest", outputs: Outputs, **settings: Any) -> tuple["Table", Summary]:
    """Read, fit a `GraphClassifier` with `settings`, and write. Return the answers and summary."""
    from manyview.io.answers import weight_columns
    from manyview.io.graphs.task import read_graph_task

    named = [request.graphs.path, request.graphs.nodes, *request.labels]
    outputs.check(named)
    with progress.shown():
        task = read_graph_task(request)
    model = manyview.GraphClassifier(unlabelled=None, estimate=True, **settings)
    inputs = [*named, task.cohort.table.path, *task.source.files]
    fitting = Fitting(model, task.cohort, inputs, outputs)
    fitting.fit(task.source.graphs())
    model.metadata_["id"] = task.cohort.id_column
    found = graphs_summary(task.source, model.opinions_) | {"importance": importance(model)}
    weights = weight_columns(model.opinions_)
    answered, summary = fitting.deliver(task.notes, labels_stand=False, extra=weights)
    return answered, summary | found
