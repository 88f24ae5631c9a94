"""What each source and step of the default earns: the change in score without it.

    python -m benchmarks.ablation FOLDER [CASE ...]

"with dualhgnn" and "with rsea" instead add that paper's whole network as one more source,
trained for up to 50 epochs in each fold.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import cases
from benchmarks.cases import Case
from manyview import GraphSet
from manyview.evidence.fusion import Fusion
from manyview.nodes import auto, reduction
from manyview.sources import panel
from manyview.sources.panel import Panel
from manyview.sources.protocol import Reading, log_shares

add, conclude, reduce = Panel.add, Panel.conclude, reduction.Reduction.fit


def without(source: str) -> Any:
    def unless_named(self: Panel, name: str, *args: Any, **options: Any) -> None:
        if name.split(" in ")[0] != source:
            add(self, name, *args, **options)

    return patch.object(Panel, "add", unless_named)


def with_network(case: Case, seed: int, method: str) -> Any:
    network = case.fit(case.split(seed)[0], method=method, estimate=True, max_epochs=50)

    def concluding(self: Panel, *args: Any) -> Any:
        labels = self.labels
        if len(labels.index) < len(network.estimate_.index):  # a refit, for the estimate alone
            return conclude(self, *args)
        proba = np.repeat(network.label_distributions_[None], len(labels.known), 0)
        proba[labels.fold, labels.index] = network.estimate_.proba
        add(self, method, "", Reading(log_shares(labels.tensor(proba)), None), 2)
        return conclude(self, *args)

    return patch.object(Panel, "conclude", concluding)


def prior_weights(scores: Any, truth: Any, class_weight: Any, counts: Any, prior: Any) -> Fusion:
    shares = np.log((counts + 1) * class_weight)
    return Fusion(3 * prior / prior.sum(), (shares - shares.mean()) / 2)


STEPS: dict[str, Callable[[], Any]] = {
    "learned weights": lambda: patch.object(panel, "fit_fusion", prior_weights),
    "view weights": lambda: patch.object(
        Panel, "reliability", lambda p, copy=-1: dict.fromkeys(p.present, 1.0)
    ),
}
ROW_STEPS: dict[str, Callable[[], Any]] = {
    "self-training": lambda: patch.object(auto, "ROUNDS", 0),
    "square roots": lambda: patch.object(
        reduction.Reduction,
        "fit",
        lambda block, size, root=False, standardise=False: reduce(block, size, False, standardise),
    ),
}


def measure(folder: Path, name: str, seed: int) -> dict[str, float]:
    case = cases.load(folder, name)
    labelled, scored = case.split(seed)
    model, graphs = case.fit(labelled), isinstance(case.X, GraphSet)
    whole = case.score(scored, model.transduction_[scored])
    names = model.predictor_.verdict.weight
    sources = [name.split(" in ")[0] for name in names if not name.startswith("view ")]
    changes = {f"no {source}": without(source) for source in sources}
    changes |= {
        f"no {step}": make() for step, make in (STEPS | ({} if graphs else ROW_STEPS)).items()
    }
    method = "rsea" if graphs else "dualhgnn"
    changes[f"with {method}"] = with_network(case, seed, method)
    found = {"default": whole}
    for title, change in changes.items():
        with change:
            found[title] = case.run(seed) - whole
    return found


if __name__ == "__main__":
    cases.report(measure, cases.arguments(__doc__, cases.ROWS | cases.LINKED | cases.GRAPHS))
