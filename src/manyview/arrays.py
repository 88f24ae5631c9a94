"""Names for the array types in annotations, and joining arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a SciPy CSR array; SciPy ships no types
Matrix: TypeAlias = Any  # an Array or a Sparse


def joined(parts: list[Array]) -> Array:
    """Side by side. A lone part is not copied."""
    return np.hstack(parts) if len(parts) > 1 else parts[0]
