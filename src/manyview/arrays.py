"""Names for the array types in annotations."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a SciPy CSR array; SciPy ships no types
Matrix: TypeAlias = Any  # an Array or a Sparse
