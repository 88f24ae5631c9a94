"""`manyview embed`."""

from typing import Annotated

from typer import Option

from manyview.cli import options
from manyview.cli.results import deliver
from manyview.cli.summary import show
from manyview.errors import InputError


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
    import numpy as np
    from sklearn.cluster import KMeans

    from manyview.cli.applying import apply_model
    from manyview.io.answers import embedding_columns
    from manyview.io.graphs.source import Location
    from manyview.io.table import Dialect

    at = Location(
        data, id_column, nodes, subject_axis, Dialect(encoding, delimiter, decimal, worksheet)
    )
    new = apply_model(model, at, options.named_files("--view", view), out, device, allow_missing)
    embedding = new.answers.embedding
    distinct = len(np.unique(embedding, axis=0))
    if clusters and clusters > distinct:
        raise InputError(
            f"--clusters is {clusters:,}, but there are only {distinct:,} different embeddings."
        )
    kmeans = KMeans(
        clusters or min(len(new.model.classes_), distinct), n_init=10, random_state=seed
    )
    columns = embedding_columns(embedding, kmeans.fit_predict(embedding))
    if out.suffix.lower() == ".h5ad":  # the embedding goes in obsm
        columns = {"cluster": columns["cluster"]}
    _, summary = deliver(new.table, columns, out, new.notes, new.rows, new.arrays)
    show(summary | new.summary | {"dimensions": embedding.shape[1]}, as_json)
