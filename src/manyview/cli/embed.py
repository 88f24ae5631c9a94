"""`manyview embed`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

import manyview
from manyview import progress
from manyview.cli import options
from manyview.cli.summary import Summary, show
from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.arrays import Array
    from manyview.cli.applying import Applied
    from manyview.io.table import Column

_MOST_CLUSTERED = 100_000  # embeddings from which K-means finds its centres


def embed(
    model: options.Model,
    data: options.NewData,
    out: options.Out,
    clusters: Annotated[
        int | None, Option(metavar="K", min=1, help="How many clusters; by default, one a class.")
    ] = None,
    view: options.NewView = None,
    allow_missing: options.AllowMissing = False,
    id_column: options.Id = None,
    nodes: options.Nodes = None,
    subject_axis: options.SubjectAxis = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    worksheet: options.Worksheet = None,
) -> None:
    """Write the embeddings and K-means clusters of rows or graphs."""
    from manyview.cli.applying import Application
    from manyview.io.graphs.source import Location
    from manyview.io.table import Dialect

    at = Location(
        data, id_column, nodes, subject_axis, Dialect(encoding, delimiter, decimal, worksheet)
    )
    views = options.named_files("--view", view)
    columns = partial(_columns, clusters, seed, out.suffix.lower() == ".h5ad")
    application = Application(
        manyview.load(model, device), model, columns, views, allow_missing, row_by_row=clusters == 1
    )
    application.check(at, out)
    with progress.shown():
        summary = application.run(at, out)
    show(summary, as_json)


def _columns(
    clusters: int | None, seed: int, has_obsm: bool, new: "Applied"
) -> tuple[dict[str, "Column"], Summary]:
    from manyview.io.answers import embedding_columns

    embedding = new.answers.embedding
    columns = embedding_columns(embedding, _clustered(new, clusters, seed))
    if has_obsm:  # the embedding goes there
        columns = {"cluster": columns["cluster"]}
    return columns, new.summary | {"dimensions": embedding.shape[1]}


def _clustered(new: "Applied", clusters: int | None, seed: int) -> "Array":
    import numpy as np
    from sklearn.cluster import KMeans

    embedding = new.answers.embedding
    if clusters == 1:
        return np.zeros(len(embedding), np.int32)
    sample = embedding
    if len(embedding) > _MOST_CLUSTERED:
        sample = np.random.default_rng(seed).choice(embedding, _MOST_CLUSTERED, replace=False)
    distinct = len(np.unique(sample, axis=0))
    if distinct < (clusters or len(new.model.classes_)):  # the sample may have missed some
        sample, distinct = embedding, len(np.unique(embedding, axis=0))
    if clusters and clusters > distinct:
        raise InputError(
            f"--clusters is {clusters:,}, but there are only {distinct:,} different embeddings."
        )
    count = clusters or min(len(new.model.classes_), distinct)
    found: Array = KMeans(count, n_init=10, random_state=seed).fit(sample).predict(embedding)
    return found
