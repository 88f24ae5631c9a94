"""`predict` over many Parquet files, a file a job."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from manyview.cli.applying import Application
from manyview.cli.summary import Summary, counts
from manyview.cli.totals import totalled
from manyview.errors import InputError
from manyview.estimator.task import choose_device
from manyview.files import DRAFT
from manyview.io.graphs.source import Location
from manyview.io.shards import pair_files
from manyview.parallel import at_hand, each


def predict_files(
    application: Application, data: Sequence[Path], at: Location, out: Path
) -> Summary:
    """Answer each file of `data`, read as `at` says, in a file of the same name under `out`."""
    if application.of_graphs:
        raise InputError(f"{application.model_file} is a model of graphs. Give one DATA at a time.")
    pairs = pair_files(data, out)
    for source, target in pairs:
        target.parent.mkdir(parents=True, exist_ok=True)
        application.check(replace(at, path=source), target)
    summaries = share_out(application, at, pairs, out)
    predicted = sum((Counter(summary["predicted"]) for summary in summaries), Counter[str]())
    notes = dict.fromkeys(note for summary in summaries for note in summary["notes"])
    own = {"predicted": counts(predicted), "out": str(out), "notes": list(notes)}
    return {"files": len(pairs)} | totalled(summaries) | own


def share_out(
    application: Application, at: Location, pairs: Sequence[tuple[Path, Path]], folder: Path
) -> list[Summary]:
    """Run a job for each input and output. A worker has its own working folder and device."""
    choose_device(application.model.device)
    views = {view: path.absolute() for view, path in application.view_files.items()}
    at = replace(at, nodes=at.nodes and at.nodes.absolute())
    jobs = [(source.absolute(), target.absolute()) for source, target in pairs]
    # A worker that is killed cannot remove its draft, so the drafts' folder is this process's.
    with tempfile.TemporaryDirectory(
        prefix=DRAFT, dir=folder.absolute(), ignore_cleanup_errors=True
    ) as drafts:
        application = replace(application, view_files=views, drafts=Path(drafts))
        return each(partial(_predict, application, at), jobs, "Files")


def _predict(application: Application, at: Location, job: tuple[Path, Path]) -> Summary:
    model, (source, target) = copy(application.model), job
    if model.device != "auto":
        model.device = str(at_hand(torch.device(model.device)))
    return replace(application, model=model).run(replace(at, path=source), target)
