"""`manyview label`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import manyview
from manyview.cli import options
from manyview.cli.asking import Asking
from manyview.cli.cluster import on_cluster
from manyview.cli.doubt import Doubt
from manyview.cli.findings import explanations
from manyview.cli.fitting import Fitting, Outputs
from manyview.cli.summary import Summary, show

if TYPE_CHECKING:
    from manyview.io.table import Table
    from manyview.io.task import Request


def label(
    table: Annotated[
        Path, Argument(metavar="TABLE", help="CSV, TSV, Excel, Parquet, .npy, .npz, .mat or .h5ad.")
    ],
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
        Option(
            metavar="NAME=COLUMNS_OR_FILE",
            help="A view: a,b or px* or first:last, a matrix, or a file.",
        ),
    ] = None,
    hyperedges: Annotated[
        Path | None, Option(metavar="FILE", help="A table of row ID and group, or HIF JSON.")
    ] = None,
    graph: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="A table of two row IDs and any weight.")
    ] = None,
    labels: options.Labels = None,
    group: options.Group = None,
    confound: options.Confound = None,
    permutations: options.Permutations = 0,
    precision: options.Precision = None,
    coverage: options.Coverage = None,
    by_class: options.ByClass = False,
    suggest: options.Suggest = None,
    audit: options.Audit = None,
    sheet: options.Sheet = None,
    explain: Annotated[
        list[str] | None, Option(metavar="ID", help="Say what drove this row's answer. Repeatable.")
    ] = None,
    method: options.Method = "auto",
    quick: options.Quick = False,
    max_epochs: options.MaxEpochs = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    model: options.SaveModel = None,
    report: options.Report = None,
    folds: options.Folds = None,
    hypergraph: Annotated[
        Path | None, Option(metavar="FILE", help="Write the learned hypergraph, as HIF JSON.")
    ] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    worksheet: options.Worksheet = None,
) -> None:
    """Fill in the missing labels of a table."""
    from manyview.io.table import Dialect
    from manyview.io.task import Request

    request = Request(
        table,
        id_column,
        labels or (),
        target=target,
        group=group,
        confounds=confound or (),
        ignore=ignore or (),
        categories=category or (),
        unlabelled=unlabelled or (),
        views=options.named("--view", view),
        hyperedges=hyperedges,
        graphs=options.named_files("--graph", graph),
        dialect=Dialect(encoding, delimiter, decimal, worksheet),
    )
    with on_cluster(cluster):
        _, summary = run(
            request,
            Outputs(
                out,
                model,
                Doubt(precision, coverage, by_class),
                Asking(suggest, audit, sheet),
                report,
                folds,
                hypergraph,
            ),
            explain or (),
            permutations=permutations,
            method=method,
            effort="quick" if quick else "full",
            max_epochs=max_epochs,
            random_state=seed,
            device=device,
        )
    show(summary, as_json)


def run(
    request: "Request", outputs: Outputs, explain: Sequence[str] = (), **settings: Any
) -> tuple["Table", Summary]:
    """Read, fit a `NodeClassifier` with `settings`, and write. Return the answers and summary."""
    from manyview.io.task import read_task

    outputs.check(request.inputs)
    task = read_task(request)
    wanted = task.cohort.find(explain) if explain else None
    model = manyview.NodeClassifier(unlabelled=None, **settings)
    fitting = Fitting(model, task.cohort, request.inputs, outputs)
    fitting.fit(task.views, hyperedges=task.hyperedges, graphs=task.graphs or None)
    model.metadata_["recipe"] = task.recipe
    explained = [] if wanted is None else explanations(model, task.cohort, wanted)
    answered, summary = fitting.deliver(task.notes, labels_stand=True, extra={})
    return answered, summary | {"views": task.recipe["layout"], "explained": explained}
