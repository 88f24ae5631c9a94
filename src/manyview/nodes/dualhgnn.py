"""Fitting DualHGNN to rows."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from manyview.arrays import Sparse
from manyview.estimator.task import Outcome, Task
from manyview.estimator.training import Schedule, seeded, train
from manyview.evidence import Answers, Opinions
from manyview.evidence.opinions import belief_from
from manyview.nn import DualHGNN, DualHGNNOutput, DualHGNNSettings, Hypergraph, Scaffold
from manyview.nodes.attach import Attached, neighbourhoods
from manyview.nodes.encoding import Rows
from manyview.nodes.inputs import WHOLE
from manyview.nodes.links import Links, covering
from manyview.nodes.space import Space
from manyview.sources.protocol import array
from manyview.sparse import Pattern

_INPUT_LENGTH = 20  # at unit length the ELUs would work in their linear range alone


def fit_dualhgnn(rows: Rows, links: Links, settings: DualHGNNSettings, task: Task) -> Outcome[Rows]:
    """Train on all rows at once. The user's views enter side by side, with equal variance."""
    space, coordinates = Space.fit(rows, settings.n_components)
    points, device = space.chart(coordinates), task.device
    near = neighbourhoods(points, settings.n_neighbors, task)
    scaffold = _scaffold(near, near, links, device)

    x = _INPUT_LENGTH * torch.tensor(points, device=device)
    codes = torch.tensor(task.codes, device=device)
    weight = torch.tensor(task.class_weight, dtype=torch.float32, device=device)
    taught, held = (torch.tensor(part, device=device) for part in task.early_stopping_split())
    watched = held if len(held) else taught
    outputs: dict[str, DualHGNNOutput] = {}

    def epoch(number: int, step: Callable[[Tensor], None]) -> float:
        nonlocal scaffold
        if settings.similarities and number and number % settings.refresh_every == 0:
            learned = neighbourhoods(array(outputs["last"].embedding), settings.n_neighbors, task)
            scaffold = _scaffold(near, learned, links, device)
        output = outputs["last"] = model(x, scaffold)
        step(model.loss(output, taught, codes[taught], weight))
        return float(F.cross_entropy(output.logits.detach()[watched], codes[watched], weight))

    schedule = Schedule(
        settings.learning_rate,
        settings.weight_decay,
        settings.halve_every,
        settings.patience,
        task.max_epochs or settings.max_epochs,
    )
    with seeded(task.seed, device):
        model = DualHGNN(x.shape[1], task.n_classes, settings).to(device)
        n_iter = train(model, epoch, schedule, lambda: outputs.update(best=outputs["last"]))

    best = outputs["best"]
    proba = array(best.logits.softmax(1))
    belief = belief_from(proba)[:, None]
    opinions = Opinions(1 - belief.sum((1, 2)), (WHOLE,), belief, np.ones_like(proba[:, :1]))
    answers = Answers(proba, array(best.hidden), opinions)
    incidence = sp.csr_array(best.hypergraph.pattern.to_scipy(best.hypergraph.weight).T)
    return Outcome(
        Attached.of(space, coordinates, answers), answers, n_iter, extras={"hypergraph_": incidence}
    )


def _scaffold(near: Sparse, learned: Sparse, links: Links, device: torch.device) -> Scaffold:
    """Candidates are neighbours in either space. H0 is the given hyperedges, or else `near`."""
    candidates, marks = Pattern.from_scipy(2 * near + learned, device)
    if not links.names:
        return Scaffold(candidates, Hypergraph(candidates, (marks > 1).float()))
    given = covering(sp.hstack([*links.incidences().values()], "csr"))
    return Scaffold(candidates, Hypergraph(*Pattern.from_scipy(given.T, device)))
