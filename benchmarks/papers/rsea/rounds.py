"""What enhancement and Eq. 11 do inside a fitted network's first layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from manyview.estimator.rsea import rsea_answers
from manyview.evidence import Answers
from manyview.nn import RSEA, RSEALayerOutput
from manyview.nn.enhancement import rounds_kept

Seen = list[dict[str, Tensor]]


@contextmanager
def watched() -> Iterator[Seen]:
    """A list with an entry for each batch of the last answers that `method="rsea"` gave."""
    seen: Seen = []

    def note(layer: Any, inputs: tuple[Any, ...], output: RSEALayerOutput) -> None:
        graphs = inputs[1]
        forced = output.uncertainty_by_round[graphs.sizes > 0]
        turns = torch.arange(forced.shape[1], device=forced.device)
        seen.append(
            {
                "forced": forced,
                "stopped": forced.gather(1, turns.minimum(rounds_kept(forced)[:, None])),
                "enhanced": output.enhanced[graphs.mask].float(),
                "leading weight": output.weight.amax(0),
            }
        )

    def answers(model: RSEA, *args: Any) -> Answers:
        seen.clear()
        with model.layers[0].register_forward_hook(note):
            return rsea_answers(model, *args)

    with (
        patch("manyview.graphs.rsea.rsea_answers", answers),
        patch("manyview.nodes.rsea.rsea_answers", answers),
    ):
        yield seen


def summary(seen: Seen) -> dict[str, Any]:
    """Mean uncertainty by round, with Algorithm 1's stop and without; the share of nodes that
    it enhanced; and the mean weight of an instance's leading view."""
    names = seen[0] if seen else ()
    return {name: torch.cat([batch[name] for batch in seen]).mean(0).tolist() for name in names}
