"""The training loop that the papers' networks share."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from manyview.errors import InputError
from manyview.nn.adam import Adam
from manyview.progress import track

# Runs the epoch of the given number, hands each batch's loss to the function that takes an
# optimiser step, and returns the loss to watch.
Epoch = Callable[[int, Callable[[Tensor], None]], float]


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    weight_decay: float
    halve_every: int
    patience: int
    max_epochs: int


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed PyTorch inside the block, and give the caller's random state back afterwards."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if gpus:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


def train(model: nn.Module, epoch: Epoch, schedule: Schedule, keep: Callable[[], None]) -> int:
    """Run Adam until the watched loss stops falling, and return the number of epochs.

    `keep` is called after each epoch that is the best so far.
    """
    optimiser = Adam(model.parameters(), schedule.weight_decay)

    def step(loss: Tensor) -> None:
        loss.backward()
        optimiser.step(schedule.learning_rate * 0.5 ** (number // schedule.halve_every))

    best, best_number = math.inf, 0
    for number in track(range(schedule.max_epochs), "Training"):
        watched = epoch(number, step)
        if watched < best - 1e-3:
            best, best_number = watched, number
            keep()
        elif number - best_number >= schedule.patience:
            break
    if math.isinf(best):
        raise InputError("Training gave no finite loss. Lower the learning rate.")
    return number + 1
