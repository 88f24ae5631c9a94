"""NumPy's files. Nothing is unpickled."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from scipy import sparse

from manyview.arrays import Array
from manyview.io.guards import check_size, check_unzipped


def read_npy(file: IO[bytes]) -> Array:
    """An array in NumPy's format, unless it is pickled or too large."""
    start, is_first = file.tell(), npy.read_magic(file) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if kind.hasobject:
        raise ValueError(
            "it holds pickled objects, which could run code. Save arrays of numbers or text"
        )
    check_size(getattr(file, "name", "The array"), math.prod(shape) * kind.itemsize)
    file.seek(start)
    array = npy.read_array(file, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def read_npz(path: Path) -> dict[str, Any]:
    """The arrays by name. The matrix that `scipy.sparse.save_npz` wrote is called `X`."""
    check_unzipped(path)
    with zipfile.ZipFile(path) as archive:
        if {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist()):
            return {"X": _checked(sparse.load_npz(path))}
        return {n.removesuffix(".npy"): read_npy(archive.open(n)) for n in archive.namelist()}


def _checked(matrix: Any) -> Any:
    """SciPy loads compressed indices unseen, and one out of range would crash its C code."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix
