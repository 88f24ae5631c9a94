"""`manyview demo`."""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from manyview.cli import options
from manyview.cli.classify import run as run_classify
from manyview.cli.fitting import Outputs
from manyview.cli.label import run as run_label
from manyview.cli.summary import Summary, show

if TYPE_CHECKING:
    from manyview.io.table import Table

_PENGUINS = Path(__file__).with_name("penguins.csv")
_PENGUINS_ARE = "Palmer penguins (Gorman, Williams, Fraser; Horst, Hill, Gorman; CC0)"
_DIGITS_ARE = (
    "scikit-learn's images of the handwritten digits 0 to 3, made into graphs: 8 nodes, with "
    "the similarity among an image's rows as one view and among its columns as another"
)


class Example(StrEnum):
    table = "table"
    graphs = "graphs"


def demo(
    example: Annotated[Example | None, Argument(help="Run only this example.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the answers of the first example run.")
    ] = None,
    model: options.SaveModel = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Label penguins, classify digits as graphs, and check on hidden labels."""
    summaries: Summary = {}
    outputs = Outputs(out, model)
    for name in [example] if example else Example:
        run = _penguins if name is Example.table else _digits
        with tempfile.TemporaryDirectory() as folder:
            summaries[name] = run(Path(folder), outputs, random_state=seed, device=device)
        outputs = Outputs(None)
        if not as_json:
            echo("\n" * (len(summaries) > 1), nl=False)
            show(summaries[name], as_json)
    if as_json:
        show(summaries[example] if example else summaries, as_json)


def _penguins(folder: Path, outputs: Outputs, **settings: Any) -> Summary:
    import pandas as pd

    from manyview.io.task import Request

    penguins = pd.read_csv(_PENGUINS, dtype=str, keep_default_na=False)
    species = penguins["species"]
    kept = species.groupby(species).sample(frac=0.1, random_state=settings["random_state"])
    penguins.assign(species=kept).to_csv(folder / _PENGUINS.name, index=False)
    answered, summary = run_label(
        Request(folder / _PENGUINS.name, target="species"), outputs, **settings
    )
    return summary | {"data": _PENGUINS_ARE, "hidden": _checked(answered, species, kept)}


def _digits(folder: Path, outputs: Outputs, **settings: Any) -> Summary:
    import numpy as np
    import pandas as pd
    from sklearn.datasets import load_digits

    from manyview.io.graphs.source import Location
    from manyview.io.graphs.task import GraphRequest

    digits = load_digits(n_class=4)
    images, truth = digits.images[:300] / 16, pd.Series(digits.target[:300])
    kept = truth.groupby(truth).sample(frac=0.5, random_state=settings["random_state"])
    file = folder / "digits.npz"
    np.savez(
        file, rows=images @ images.mT, columns=images.mT @ images, label=kept.reindex(truth.index)
    )
    answered, summary = run_classify(GraphRequest(Location(file)), outputs, **settings)
    return summary | {"data": _DIGITS_ARE, "hidden": _checked(answered, truth, kept)}


def _checked(answered: "Table", truth: Any, kept: Any) -> Summary:
    """The accuracy on the labels in the series `truth` that were not `kept`."""
    right = (answered.column("predicted").to_pandas() == truth).drop(kept.index)
    return {"rows": len(right), "accuracy": float(right.mean())}
