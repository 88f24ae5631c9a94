"""Run DualHGNN's experiments, print their tables and draw their plots. See docs/papers.md."""

import argparse
from pathlib import Path

import torch

from benchmarks.papers.dualhgnn import tables
from benchmarks.papers.dualhgnn.baselines import BASELINES
from benchmarks.papers.dualhgnn.experiments import AUTO, EXPERIMENTS, WHOLE, collect
from benchmarks.papers.dualhgnn.plots import PLOTS
from benchmarks.papers.ledger import Ledger


def _arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.papers.dualhgnn", description=__doc__)
    add, methods = parser.add_argument, [WHOLE, AUTO, *BASELINES]
    add("folder", type=Path, help="where the data sets are")
    add("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    add("--methods", nargs="+", choices=methods, default=methods, help="the rows of table2")
    add("--repeats", type=int, default=3)
    add("--full", action="store_true", help="every label count, number of views and λ")
    add("--results", type=Path, default=Path("results"), help="where finished runs are kept")
    add("--plots", type=Path, help="where the plots go; by default, beside the runs")
    args = parser.parse_args(argv)
    if args.repeats < 2:
        parser.error(f"a spread needs --repeats of 2 or more, got {args.repeats}")
    return args


def main(argv: list[str] | None = None) -> None:
    args = _arguments(argv)
    ledger, plots = Ledger(args.results / "dualhgnn"), args.plots or args.results
    for name in args.only:
        cells = EXPERIMENTS[name](args.full)
        if name == "table2":
            cells = [cell for cell in cells if cell.method in args.methods]
        print(f"### {name}, {args.repeats} repeats\n", flush=True)
        runs = collect(args.folder, cells, args.repeats, ledger)
        print(tables.accuracy(runs) if name == "table2" else tables.changes(runs), end="\n\n")
        if name in PLOTS:
            plots.mkdir(parents=True, exist_ok=True)
            PLOTS[name](runs).savefig(plots / f"dualhgnn-{name}.png")


if __name__ == "__main__":
    torch.set_flush_denormal(True)  # weight decay makes many, and they are slow
    main()
