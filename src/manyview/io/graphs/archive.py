"""The variables of a .npy, .npz or .mat file, as arrays. Nothing is unpickled."""

import math
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse
from scipy.io.matlab import MatReadError, matfile_version, whosmat

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.io.graphs.limits import MOST_NUMBERS, check_size
from manyview.io.read import read_npy, reading


def read_variables(path: Path) -> dict[str, Array]:
    """By name. The one array of a .npy file is called `A`."""
    with reading(path):
        if path.suffix.lower() == ".mat":
            return dict(sorted(_flattened(_read_mat(path)), key=lambda pair: pair[0]))
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                _check_total(path, [_npy_size(file)])
                file.seek(0)
                return {"A": read_npy(file)}
        with zipfile.ZipFile(path) as archive:
            _check_total(path, [_npy_size(archive.open(name)) for name in archive.namelist()])
            return {n.removesuffix(".npy"): read_npy(archive.open(n)) for n in archive.namelist()}


def is_square(values: Array) -> bool:
    return values.ndim == 2 and len(values) == values.shape[1] > 1 and values.dtype.kind in "biuf"


def _check_total(place: object, sizes: list[int]) -> None:
    check_size(place, "numbers", sum(sizes), MOST_NUMBERS)


def _npy_size(file: IO[bytes]) -> int:
    """From the header alone."""
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
    return math.prod(read(file)[0])


def _mat_sizes(path: Path) -> list[int]:
    """From the headers alone. Version 7.3 is HDF5."""
    if matfile_version(str(path))[0] < 2:
        return [math.prod(map(int, shape)) for _, shape, _ in whosmat(str(path))]
    import h5py

    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0) or 0))
    return sizes


def _read_mat(path: Path) -> Mapping[str, Any]:
    """Every version, with the axes in MATLAB's order."""
    try:
        from pymatreader import read_mat

        with warnings.catch_warnings(action="ignore"):  # of classes that are not arrays
            _check_total(path, _mat_sizes(path))
            variables: Mapping[str, Any] = read_mat(path)
    except ImportError as error:
        raise InputError(f"To read {path}, run: pip install 'manyview[matlab]'") from error
    except (MatReadError, IndexError, TypeError, KeyError) as error:
        raise ValueError(f"it is damaged, or not a MATLAB file ({error})") from error
    return variables


def _flattened(variables: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
    """A struct's fields as `struct.field`, and a cell array as one array with its cells last."""
    for name, value in variables.items():
        if isinstance(value, Mapping):
            yield from _flattened({f"{name}.{field}": inner for field, inner in value.items()})
        elif isinstance(value, list) and value and not name.startswith("__"):
            cells = [_dense(cell) for cell in value]
            if {cell.dtype.kind for cell in cells if cell.size} == {"U"}:
                cells = [cell if cell.size else np.array("") for cell in cells]
            alike = len({cell.shape for cell in cells}) == 1
            yield name, np.stack(cells, -1) if alike else np.array(None)
        elif not name.startswith("__"):
            yield name, _dense(value)


def _dense(value: Any) -> Array:
    if isinstance(value, list):  # cells within cells
        return np.array(None)
    if sparse.issparse(value):
        _check_total("A sparse matrix, made dense,", [math.prod(value.shape)])
        value = value.toarray()
    return np.asarray(value)
