"""Names for the array types in annotations, and joining and sampling arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a SciPy CSR array; SciPy ships no types
Matrix: TypeAlias = Any  # an Array or a Sparse


def joined(parts: list[Array]) -> Array:
    """Side by side. A lone part is not copied."""
    return np.hstack(parts) if len(parts) > 1 else parts[0]


def sample_of(count: int, most: int = 10_000) -> Array | slice:
    """All of `count` positions, or the same `most` of them each time, to take statistics from."""
    if count <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
