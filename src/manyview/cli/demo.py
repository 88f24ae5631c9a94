"""`manyview demo`."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from manyview.cli import options
from manyview.cli.label import run
from manyview.cli.summary import show

_PENGUINS = Path(__file__).with_name("penguins.csv")
_CREDIT = "Palmer penguins (Gorman, Williams, Fraser; Horst, Hill, Gorman; CC0)"
_SHARE_KEPT = 0.1


def demo(
    out: Annotated[Path | None, Option(metavar="FILE", help="Keep the labelled table.")] = None,
    model: options.SaveModel = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Label penguins with 90% of their species hidden, and check."""
    import pandas as pd

    from manyview.io.task import Request

    penguins = pd.read_csv(_PENGUINS, dtype=str, keep_default_na=False)
    species = penguins["species"]
    kept = species.groupby(species).sample(frac=_SHARE_KEPT, random_state=seed)
    with tempfile.TemporaryDirectory() as folder:
        blanked = Path(folder, _PENGUINS.name)
        penguins.assign(species=kept).to_csv(blanked, index=False)
        request = Request(blanked, "species")
        answered, summary = run(request, out, model, random_state=seed, device=device)
    right = (answered.column("predicted").to_pandas() == species).drop(kept.index)
    hidden = {"rows": len(right), "accuracy": float(right.mean())}
    show(summary | {"data": _CREDIT, "hidden": hidden}, as_json)
