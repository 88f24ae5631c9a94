"""NumPy work on many rows, in pieces that fit a processor's cache and on all of its cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from manyview.arrays import Array

T = TypeVar("T")
R = TypeVar("R")

_CELLS = 2**18  # in one piece


class _OneBlasThread(ContextDecorator):
    """Holds NumPy's and SciPy's own OpenBLAS to one thread while any caller is inside.

    Its idle threads spin for a while after each product, on cores that other work needs.
    """

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0

    @cached_property
    def _pools(self) -> Any:
        return ThreadpoolController().select(threading_layer="pthreads")

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit = self._pools.limit(limits=1)
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def in_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` of each item, on as many threads as PyTorch may use."""
    workers = min(torch.get_num_threads(), len(items))
    if workers < 2:
        return [function(item) for item in items]
    with one_blas_thread, ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, items))


def pieces(count: int, most: int) -> list[slice]:
    """Equal slices of at most `most` rows."""
    size = -(-count // max(-(-count // most), 1)) or 1
    return [slice(start, start + size) for start in range(0, count, size)]


def shares(count: int, least: int, most: int) -> list[slice]:
    """Pieces of `least` to `most` rows, as few as will keep every thread equally busy."""
    threads = torch.get_num_threads()
    return pieces(count, max(-(-count // (threads * -(-count // (threads * most)) or 1)), least))


def by_rows(function: Callable[[slice], Any], shape: tuple[int, int], cost: int = 0) -> Array:
    """A single-precision array, filled piece by piece. A row takes `cost` cells to work out."""
    result = np.empty(shape, np.float32)

    def fill(piece: slice) -> None:
        result[piece] = function(piece)

    in_threads(fill, pieces(shape[0], max(_CELLS // max(cost, shape[1], 1), 64)))
    return result
