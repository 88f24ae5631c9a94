"""RSEA-MVGNN's Algorithm 1, for all graphs and views at once.

The order in which nodes are picked depends on A and F alone, and Eq. 9 rewrites one row, so a
node's output has two possible values. A running sum then gives every round's uncertainty.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from manyview.nn.batch import GraphBatch
from manyview.nn.dirichlet import Evidence, opinion

ROUNDS = 9  # they cover T, 3T, 6T ... 45T nodes, and a graph has fewer than 40T
_FLOOR = 1e-3  # on 1 - cos: repeated features would otherwise zero every priority
_STEPS = 1024  # a larger graph picks several nodes a step, to stay linear in its size


@torch.no_grad()
def enhancement_order(x: Tensor, graphs: GraphBatch) -> Tensor:
    """(views, nodes): the turn, from 0, at which each node is picked in its graph (Eq. 8, 10)."""
    sizes = graphs.sizes.flatten()[graphs.owner]
    variance = (x - x.mean(2, keepdim=True)).square().mean(2)
    priority = graphs.adjacency.strength / (sizes - 1).clamp_min(1) + variance  # Eq. 8
    score = priority.clamp_min(1e-12).log().double().masked_fill(~graphs.mask, -1e30).flatten()
    unit = F.normalize(x, dim=2).flatten(0, 1)

    # Graphs of like size are padded together for as long as this takes.
    counts = graphs.owner.flatten().bincount(minlength=graphs.sizes.numel())
    starts, bucket = counts.cumsum(0) - counts, counts.float().log2().ceil()
    order = torch.empty_like(score, dtype=torch.long)
    for size in bucket[counts > 0].unique():
        chosen = bucket == size
        slots = torch.arange(int(counts[chosen].max()), device=x.device)
        real = slots < counts[chosen, None]
        nodes = (starts[chosen, None] + slots) * real
        order[nodes[real]] = _pick(score[nodes].masked_fill(~real, -1e60), unit[nodes])[real]
    return order.view(graphs.mask.shape)


def _pick(score: Tensor, unit: Tensor) -> Tensor:
    """Lines 14 and 16 in logarithms: (graphs, n), (graphs, n, d) -> each node's turn."""
    count, n = score.shape
    rows, picks = torch.arange(count, device=score.device)[:, None], []

    def penalty(picked: Tensor) -> Tensor:
        return (1 - picked @ unit.mT).clamp_min_(_FLOOR).log_()  # Eq. 10

    if n <= _STEPS:
        table = penalty(unit)
        table.diagonal(dim1=1, dim2=2).fill_(-math.inf)
        table, offsets = table.flatten(0, 1), rows * n
        for _ in range(n):
            picks.append(score.argmax(1, keepdim=True))
            score += table.index_select(0, (picks[-1] + offsets)[:, 0])
    else:
        stride = -(-n // _STEPS)
        for done in range(0, n, stride):
            picks.append(score.topk(min(stride, n - done)).indices)
            score += penalty(unit[rows, picks[-1][:, :1]])[:, 0]
            score.scatter_(1, picks[-1], -math.inf)
    return torch.cat(picks, 1).argsort(1)


def round_of(order: Tensor, graphs: GraphBatch) -> Tensor:
    """(views, nodes): the round, from 1, that enhances each node. Round r adds rT nodes."""
    step = (graphs.sizes // 20).clamp_min(1).flatten()[graphs.owner]  # T = 0.05|N|
    covered = torch.arange(ROUNDS, device=order.device).cumsum(0)
    return torch.bucketize(order // step, covered, right=True)


@torch.no_grad()
def uncertainty_by_round(
    plain: Tensor, raised: Tensor, rounds: Tensor, graphs: GraphBatch, pooled: bool
) -> Tensor:
    """(views, graphs, ROUNDS + 1): line 9 before any round, and after each.

    `plain` and `raised` are each node's evidence logits without and with Eq. 9. They are
    `pooled` before Eq. 7 for a graph task; for a node task, the uncertainties are pooled.
    """
    if not pooled:
        plain, raised = (opinion(Evidence.activate(z))[1][..., None] for z in (plain, raised))
    slot = (graphs.owner * (ROUNDS + 1) + rounds).flatten()
    change = ((raised - plain) * graphs.mask[..., None]).flatten(0, 1)
    changes = change.new_zeros(graphs.sizes.numel() * (ROUNDS + 1), change.shape[1])
    changes = changes.index_add_(0, slot, change).view(*graphs.sizes.shape, ROUNDS + 1, -1)
    sizes = graphs.sizes.clamp_min(1)[..., None, None]
    mean = graphs.mean(plain)[:, :, None] + changes.cumsum(2) / sizes
    return opinion(Evidence.activate(mean))[1] if pooled else mean[..., 0]


def rounds_kept(uncertainty: Tensor) -> Tensor:
    """Line 10: how many rounds come before the first rise, which is undone."""
    return (uncertainty.diff() <= 0).cumprod(-1).sum(-1)
