"""Training RSEA-MVGNN and reading its answers, for graphs and for rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import torch
from torch import Tensor

from manyview.arrays import Array
from manyview.estimator.task import Task
from manyview.estimator.training import Schedule, seeded, train
from manyview.evidence import Answers, Opinions
from manyview.nn import RSEA, GraphBatch, RSEALayerOutput, RSEASettings, evidential_loss, opinion
from manyview.sources.protocol import array


@dataclass(eq=False)
class Lesson:
    """A batch, with the labels that count in it and the node orders last found for it."""

    x: Tensor
    graphs: GraphBatch
    labels: Tensor
    weight: Tensor  # 0 where a label does not count
    orders: list[Tensor] = field(default_factory=list)

    @classmethod
    def of(cls, x: Tensor, graphs: GraphBatch, codes: Array, task: Task) -> "Lesson":
        """`codes` has one entry an instance, negative where its label must not be used."""
        weight = torch.tensor(
            task.class_weight[codes] * (codes >= 0), dtype=x.dtype, device=x.device
        )
        return cls(x, graphs, torch.tensor(codes.clip(0), device=x.device), weight)

    def run(self, model: RSEA, refresh: bool) -> list[RSEALayerOutput]:
        """The first layer's order never changes. Later ones are found again on `refresh`."""
        outputs: list[RSEALayerOutput] = model(
            self.x, self.graphs, self.orders[: 1 if refresh else None]
        )
        self.orders = [output.order for output in outputs]
        return outputs

    def error(self, outputs: list[RSEALayerOutput]) -> float:
        return float(evidential_loss(outputs[-1].evidence.detach(), self.labels) @ self.weight)


def train_rsea(
    taught: list[Lesson], held: list[Lesson], settings: RSEASettings, task: Task, pooled: bool
) -> tuple[RSEA, int]:
    """The model of the best epoch on `held`, or on `taught` if none is held; and the epochs run."""
    total = sum(float(lesson.weight.sum()) for lesson in held or taught) or 1.0
    best: dict[str, Tensor] = {}

    def epoch(number: int, step: Callable[[Tensor], None]) -> float:
        refresh, error = number % settings.refresh_every == 0, 0.0
        for position in torch.randperm(len(taught)).tolist():
            lesson = taught[position]
            outputs = lesson.run(model, refresh)
            step(model.loss(outputs, lesson.labels, lesson.weight))
            error += lesson.error(outputs)
        if held:
            with torch.no_grad():
                error = sum(lesson.error(lesson.run(model, refresh)) for lesson in held)
        return error / total

    def keep() -> None:
        best.update({name: value.clone() for name, value in model.state_dict().items()})

    epochs = task.max_epochs or settings.max_epochs
    schedule = Schedule(settings.learning_rate, 0, settings.halve_every, settings.patience, epochs)
    views, _, width = taught[0].x.shape
    with seeded(task.seed, task.device):
        model = RSEA(width, views, task.n_classes, settings, pooled).to(task.device)
        n_iter = train(model, epoch, schedule, keep)
    model.load_state_dict(best)
    return model, n_iter


@torch.no_grad()
def rsea_answers(
    model: RSEA, batches: Iterable[tuple[Tensor, GraphBatch]], view_names: tuple[str, ...]
) -> Answers:
    """Classes from the last layer. Views' opinions from the first, before views are mixed."""
    parts = []
    for x, graphs in batches:
        outputs = model(x, graphs)
        first, last = outputs[0], outputs[-1]
        belief, uncertainty = opinion(last.evidence)
        proba = belief + uncertainty[:, None] / belief.shape[1]
        by_view = opinion(first.view_evidence)[0].transpose(0, 1)
        opinions = Opinions(array(uncertainty), view_names, array(by_view), array(first.weight.T))
        parts.append(Answers(array(proba), array(last.embedding), opinions))
    return Answers.joined(parts)
