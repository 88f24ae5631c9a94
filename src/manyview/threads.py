"""NumPy work on many rows, in pieces that fit a processor's cache and on all of its cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from manyview.arrays import Array

T = TypeVar("T")
R = TypeVar("R")

_CELLS = 2**18  # in one piece

_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Idle BLAS threads spin for a while after each product, on cores that other work needs."""
    with _pools().limit(limits=1, user_api="blas"):
        yield


def in_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` of each item, on as many threads as PyTorch may use."""
    workers = min(torch.get_num_threads(), len(items))
    if workers < 2:
        return [function(item) for item in items]
    with one_blas_thread(), ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, items))


def pieces(count: int, most: int) -> list[slice]:
    """Equal slices of at most `most` rows."""
    size = -(-count // max(-(-count // most), 1)) or 1
    return [slice(start, start + size) for start in range(0, count, size)]


def by_rows(function: Callable[[slice], Any], shape: tuple[int, int], cost: int = 0) -> Array:
    """A single-precision array, filled piece by piece. A row takes `cost` cells to work out."""
    result = np.empty(shape, np.float32)

    def fill(piece: slice) -> None:
        result[piece] = function(piece)

    in_threads(fill, pieces(shape[0], max(_CELLS // max(cost, shape[1], 1), 64)))
    return result
