"""Fitting RSEA-MVGNN to graphs, in mini-batches."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from manyview.arrays import Array
from manyview.estimator.rsea import Lesson, rsea_answers, train_rsea
from manyview.estimator.task import Outcome, Task
from manyview.evidence import Answers
from manyview.graphs.batches import split, to_batch
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.node_features import NodeEncoder
from manyview.nn import RSEA, RSEASettings
from manyview.progress import track
from manyview.store import record

_FULLY_REGULARISED = 1000  # labels; past these λ falls, as it would beside a summed loss


@record("rsea-for-graphs")
@dataclass(frozen=True, eq=False)
class FittedRSEA:
    encoder: NodeEncoder
    settings: RSEASettings
    parameters: dict[str, Array]

    def answer(self, data: GraphSet, device: torch.device) -> Answers:
        views, width, _ = self.parameters["layers.0.intra"].shape
        classes = len(self.parameters["layers.0.evidence.linear.bias"])
        with torch.random.fork_rng([]):  # the first weights are drawn, and then replaced
            model = RSEA(width, views, classes, self.settings)
        tensors = {name: torch.tensor(a, device=device) for name, a in self.parameters.items()}
        model.load_state_dict(tensors, assign=True)
        parts = track(split(data, np.arange(len(data)), 1024), "Predicting")
        batches = (to_batch(data[part], self.encoder, device) for part in parts)
        return rsea_answers(model, batches, data.view_names)


def fit_rsea(graphs: GraphSet, settings: RSEASettings, task: Task) -> Outcome[GraphSet]:
    """Batches are drawn once and shuffled as wholes, so each keeps its order of nodes."""
    taught, held = task.early_stopping_split()
    encoder, rng = NodeEncoder.fit(graphs[taught]), np.random.default_rng(task.seed)

    def lessons(chosen: Array, size: int) -> list[Lesson]:
        return [
            Lesson.of(*to_batch(graphs[part], encoder, task.device), task.codes[part], task)
            for part in split(graphs, rng.permutation(chosen), size)
        ]

    fading = min(1, _FULLY_REGULARISED / len(taught))
    faded = replace(settings, regularisation=settings.regularisation * fading)
    size = int(np.clip(len(taught) // 16, 32, 256))
    model, n_iter = train_rsea(lessons(taught, size), lessons(held, 1024), faded, task, pooled=True)
    parameters = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    fitted = FittedRSEA(encoder, settings, parameters)
    return Outcome(fitted, fitted.answer(graphs, task.device), n_iter)
