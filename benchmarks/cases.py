"""The benchmark data, read from a folder, with label draws of our own. See docs/benchmarks.md."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold

from manyview import GraphClassifier, GraphSet, NodeClassifier

# By name: the file, and how many labels are given.
ROWS = {
    "mnist": ("mnist10k", 500),
    "mnist-20": ("mnist10k", 20),
    "cifar10": ("cifar10_resnet56", 100),
    "scene15": ("scene15_multiview", 450),
    "usps": ("usps", 100),
    "isolet": ("isolet", 130),
    "pbmc": ("pbmc68k_reduced", 100),
    "handwritten": ("handwritten", 100),
    "leaves": ("leaves100", 300),
    "pie": ("pie", 204),
    "adult": ("adult", 300),
}
LARGE = {"mnist70k": ("mnist70k", 500)}
LINKED = {"cora": ("cora_cocitation", 140)}
GRAPHS = {
    "bikes": "bike_pittsburgh",
    "brains": "ms_multilayer",
    "proteins-2view": "proteins_2view",
    "proteins": "proteins",
    "mutag": "mutag",
    "nci1": "nci1",
}


@dataclass
class Case:
    X: Any
    y: np.ndarray
    n_labels: int = 0
    links: dict[str, Any] = field(default_factory=dict)

    def split(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Labelled and scored. Rows: one label a class and the rest at random. Graphs: a fold."""
        if isinstance(self.X, GraphSet):
            folds = StratifiedKFold(5, shuffle=True, random_state=100 + seed // 5)
            return list(folds.split(self.y, self.y))[seed % 5]
        order = np.random.default_rng(100 + seed).permutation(len(self.y))
        first = np.unique(self.y[order], return_index=True)[1]
        order = np.r_[order[first], np.delete(order, first)]
        return order[: self.n_labels], order[self.n_labels :]

    def hidden(self, labelled: np.ndarray) -> np.ndarray:
        return np.where(np.isin(np.arange(len(self.y)), labelled), self.y, np.nan)

    def fit(self, labelled: np.ndarray, **options: Any) -> Any:
        if isinstance(self.X, GraphSet):
            model = GraphClassifier(class_weight="balanced", random_state=0, **options)
        else:
            model = NodeClassifier(random_state=0, **options)
        return model.fit(self.X, self.hidden(labelled), **self.links)

    def score(self, scored: np.ndarray, predicted: np.ndarray) -> float:
        """Percent: accuracy for rows, and balanced accuracy for graphs."""
        if isinstance(self.X, GraphSet):
            return 100 * balanced_accuracy_score(self.y[scored], predicted)
        return 100 * float(np.mean(self.y[scored] == predicted))

    def run(self, seed: int, **options: Any) -> float:
        labelled, scored = self.split(seed)
        return self.score(scored, self.fit(labelled, **options).transduction_[scored])


def take(X: Any, rows: np.ndarray) -> Any:
    if isinstance(X, dict):
        return {view: part[rows] for view, part in X.items()}
    return getattr(X, "iloc", X)[rows]


def load(folder: Path, name: str) -> Case:
    if name in GRAPHS:
        data = np.load(folder / f"{GRAPHS[name]}.npz")
        return Case(_graph_set(data), data["y"].astype(int))
    file, n_labels = (ROWS | LARGE | LINKED)[name]
    if name == "adult":
        table = pd.read_csv(folder / "adult.csv.gz")
        return Case(table.drop(columns="income"), pd.factorize(table["income"])[0], n_labels)
    data = np.load(folder / f"{file}.npz")
    X = {key[2:]: data[key] for key in data if key.startswith("X_")} or data["X"]
    case = Case(X, data["y"].astype(int), n_labels)
    if "incidence" in data:
        row, edge = data["incidence"]
        shape = len(case.y), edge.max() + 1
        case.links["hyperedges"] = sp.csr_array((np.ones(len(row)), (row, edge)), shape)
    return case


def load_acm(folder: Path) -> tuple[Case, np.ndarray]:
    """ACM, and HAN's split: 0 marks a row for training, 1 for validation and 2 for testing."""
    data = np.load(folder / "acm3025.npz")
    y, graphs = data["y"].astype(int), {}
    for view in ("PAP", "PLP"):
        row, column = data[f"edges_{view}"]
        upper = sp.csr_array((np.ones(len(row), np.float32), (row, column)), (len(y), len(y)))
        graphs[view] = upper + upper.T
    part = np.full(len(y), 2)
    part[data["train_idx"]], part[data["val_idx"]] = 0, 1
    return Case(data["X"], y, len(data["train_idx"]), {"graphs": graphs}), part


def load_molhiv(folder: Path, views: Iterable[str] = ("bonds",)) -> tuple[Case, np.ndarray]:
    """ogbg-molhiv with its bonds as each of `views`, and the scaffold split, coded as ACM's."""
    data = np.load(folder / "molhiv.npz")
    edges = dict.fromkeys(views, data["edges_bonds"])
    bonds = dict.fromkeys(edges, data["bond_features"])
    graphs = GraphSet.from_edges(data["node_ptr"], edges, data["x"], None, bonds, categorical=True)
    return Case(graphs, data["y"].astype(int)), data["split"]


def _graph_set(data: Any) -> GraphSet:
    if "A" in data:
        return GraphSet.from_dense(data["A"], None, data["view_names"], n_nodes=data.get("n_nodes"))
    features = np.hstack([data[key] for key in ("x", "node_attributes") if key in data])
    return GraphSet.from_edges(data["node_ptr"], {"graph": data["edges_graph"]}, features)


def arguments(description: str | None, names: Iterable[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="where the data sets are")
    parser.add_argument("names", nargs="*", default=list(names))
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1)
    return parser.parse_args()


def report(measure: Callable[..., dict[str, float]], args: argparse.Namespace) -> None:
    """Print the mean and standard deviation over the draws of `measure(folder, name, seed)`."""
    keys = [(name, seed) for name in args.names for seed in range(args.draws)]
    found = Parallel(args.jobs, return_as="generator", pre_dispatch="all")(
        delayed(measure)(args.folder, *key) for key in keys
    )
    for name in args.names:
        runs = pd.DataFrame([next(found) for _ in range(args.draws)])
        cells = (f"{what} {runs[what].mean():.1f} ± {runs[what].std():.1f}" for what in runs)
        print(f"{name}: {'; '.join(cells)}", flush=True)
