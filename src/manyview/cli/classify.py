"""`manyview classify`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.asking import Asking
from manyview.cli.cluster import on_cluster
from manyview.cli.doubt import Doubt
from manyview.cli.findings import importance
from manyview.cli.fitting import Fitting, Outputs
from manyview.cli.summary import Summary, graphs_summary, show
from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.io.graphs.task import GraphRequest
    from manyview.io.table import Table


@dataclass(frozen=True)
class GraphOutputs(Outputs):
    importance: Path | None = None

    @property
    def extras(self) -> dict[str, Path]:
        return super().extras | ({"importance_file": self.importance} if self.importance else {})


def classify(
    graphs: Annotated[
        Path,
        Argument(
            metavar="GRAPHS",
            help="A folder a view; an XCP-D, TU or OGB folder; .npz or .mat; "
            "or a table of edges or of SMILES.",
        ),
    ],
    out: options.Out,
    target: options.Target = None,
    labels: options.Labels = None,
    id_column: options.Id = None,
    unlabelled: options.Unlabelled = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    atlas: Annotated[
        str | None, Option(metavar="NAME", help="Which of an XCP-D folder's atlases to read.")
    ] = None,
    smiles: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of molecules, if in doubt.")
    ] = None,
    shared_nodes: Annotated[
        bool | None,
        Option(
            "--shared-nodes/--own-nodes",
            help="Whether a name in an edge list is the same node in every graph.",
        ),
    ] = None,
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="Of an edge list, if misjudged.")
    ] = None,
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
    cluster: options.Cluster = None,
    model: options.SaveModel = None,
    report: options.Report = None,
    folds: options.Folds = None,
    importance_file: Annotated[
        Path | None,
        Option("--importance", metavar="FILE", help="Write what each view, node and edge counted."),
    ] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    worksheet: options.Worksheet = None,
) -> None:
    """Classify graphs, and cross-validate on the labelled ones."""
    from manyview.io.graphs.source import Location
    from manyview.io.graphs.task import GraphRequest
    from manyview.io.table import Dialect

    dialect = Dialect(encoding, delimiter, decimal, worksheet)
    at = Location(
        graphs, id_column, nodes, subject_axis, dialect, atlas, smiles, shared_nodes, directed
    )
    request = GraphRequest(
        at,
        labels or (),
        target=target,
        group=group,
        confounds=confound or (),
        unlabelled=unlabelled or (),
    )
    doubt, asking = Doubt(precision, coverage, by_class), Asking(suggest, audit, sheet)
    with on_cluster(cluster):
        _, summary = run(
            request,
            GraphOutputs(out, model, doubt, asking, report, folds, importance=importance_file),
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
    from manyview.io.graphs.importance import importance_table
    from manyview.io.graphs.task import read_graph_task
    from manyview.io.write import check_outputs, write_table

    ranking = outputs.extras.get("importance_file")
    if ranking and settings["method"] != "auto":
        raise InputError("Only the default method gives --importance. Leave out --method.")
    check_outputs(ranking, [], [])
    named = [request.graphs.path, request.graphs.nodes, *request.labels]
    outputs.check(named)
    with progress.shown():
        task = read_graph_task(request)
    model = manyview.GraphClassifier(unlabelled=None, estimate=True, **settings)
    inputs = [*named, task.cohort.table.path, *task.source.files]
    fitting = Fitting(model, task.cohort, inputs, outputs)
    fitting.fit(task.source.readable_graphs())
    model.metadata_ |= {"id": task.cohort.id_column, "reading": dict(task.source.settled)}
    found = graphs_summary(task.source, model.opinions_) | {"importance": importance(model)}
    weights = weight_columns(model.opinions_)
    answered, summary = fitting.deliver(task.notes, labels_stand=False, extra=weights)
    if ranking:
        write_table(importance_table(model.importance_, task.cohort.table), ranking)
    return answered, summary | found | {"graphs": len(task.cohort.rows)}
