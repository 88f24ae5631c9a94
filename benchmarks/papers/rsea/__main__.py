"""RSEA-MVGNN's Table 2 and Figures 3 and 4, as Markdown tables and a plot. See docs/papers.md.

    python -m benchmarks.papers.rsea FOLDER [--only table2] [--data proteins acm]
    python -m benchmarks.papers.rsea --graphs HIV.mat

A run that is on record under --results is not done again.
"""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from benchmarks.papers.ledger import Ledger
from benchmarks.papers.rsea import plots, tables
from benchmarks.papers.rsea.data import DataSet, from_files, standard
from benchmarks.papers.rsea.runs import measure_alone
from benchmarks.papers.rsea.variants import VARIANTS
from manyview import InputError
from manyview.io import Location
from manyview.io.graphs.task import GraphRequest

EXPERIMENTS = {
    "table2": ("rsea", "auto", "noise"),
    "figure3": ("rsea", "fixed", "plain", "equal", "tmc", "ecml"),
    "figure4": ("rsea", "auto"),
}


def arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.papers.rsea",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    names, add = list(standard(Path())), parser.add_argument
    add("folder", type=Path, nargs="?", help="where the data sets are")
    add("--only", nargs="+", choices=list(EXPERIMENTS), default=list(EXPERIMENTS))
    add("--data", nargs="+", choices=names, default=names)
    add("--repeats", type=int, help="in place of each data set's own 3 or 10")
    add("--full", action="store_true", help="run every model on molhiv too")
    add("--results", type=Path, default=Path("results"), help="where runs are kept")
    add("--plots", type=Path, help="where the plot goes, if not with the results")
    add = parser.add_argument_group("other graphs, read as by `manyview classify`").add_argument
    add("--graphs", type=Path, help="a file or folder, in place of FOLDER's sets")
    add("--labels", type=Path, action="append", default=[], help="a table of their labels")
    add("--target", help="the column or variable that holds the labels")
    add("--group", help="a column whose groups stay on one side of the train and test split")
    add("--subject-axis", choices=["first", "last"], help="where an array's three sizes are equal")
    args = parser.parse_args(words)
    if bool(args.folder) == bool(args.graphs):
        parser.error("give either FOLDER or --graphs")
    if args.repeats is not None and args.repeats < 1:
        parser.error("--repeats must be 1 or more")
    return args


def data_sets(args: argparse.Namespace) -> dict[str, DataSet]:
    if args.folder:
        return {name: standard(args.folder)[name] for name in args.data}
    at = Location(args.graphs.resolve(), subject_axis=args.subject_axis)
    data = from_files(GraphRequest(at, args.labels, target=args.target, group=args.group))
    return {data.key: data}


def gather(experiment: str, sets: tables.Sets, args: argparse.Namespace) -> pd.DataFrame:
    """The experiment's runs, from the ledger or done now."""
    ledger, runs = Ledger(args.results / "rsea"), []
    for data, name in product(sets.values(), EXPERIMENTS[experiment]):
        if data.costly and not args.full and name not in ("rsea", "noise"):
            continue
        print(f"{experiment}: {name} on {data.title}", file=sys.stderr, flush=True)
        for seed in range(args.repeats or data.repeats):
            run = partial(measure_alone, data, VARIANTS[name], seed)
            runs.append(ledger.result(run, data=data.key, variant=name, seed=seed))
    return pd.DataFrame(runs)


def show(experiment: str, runs: pd.DataFrame, sets: tables.Sets, plot_folder: Path) -> list[str]:
    """The experiment's paragraphs. Its plot is drawn on the way."""
    if experiment == "figure4":
        return [tables.costs(runs, sets)]
    if experiment == "figure3":
        plots.uncertainty(runs, sets, path := plot_folder / "rsea-uncertainty.png")
        varied = runs[runs.groupby("data").variant.transform("nunique") > 1]
        changes = [tables.ablations(varied, sets)] if len(varied) else []
        return [*changes, tables.inner_workings(runs, sets), f"![Uncertainty by round]({path})"]
    ranked = (
        [tables.by_variant(runs.dropna(subset="ROC-AUC"), sets, "ROC-AUC")]
        if "ROC-AUC" in runs
        else []
    )
    return [tables.embeddings(runs, sets), *ranked]


def main(words: Sequence[str] | None = None) -> None:
    args = arguments(words)
    sets = data_sets(args)
    for experiment in args.only:
        try:
            runs = gather(experiment, sets, args)
        except (InputError, FileNotFoundError) as error:
            raise SystemExit(str(error)) from error
        counts = runs.groupby("data", sort=False).seed.nunique()
        repeats = "; ".join(f"{sets[key].title} {count}" for key, count in counts.items())
        paragraphs = show(experiment, runs, sets, args.plots or args.results)
        print(f"### {experiment}", f"Repeats: {repeats}.", *paragraphs, "", sep="\n\n", flush=True)


if __name__ == "__main__":
    main()
