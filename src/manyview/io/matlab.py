"""MATLAB's files, of any version."""

import math
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io.matlab import MatReadError, matfile_version, whosmat

from manyview.io.guards import check_size, optional, stored_bytes

_OPAQUE = ({"s0", "s1", "s2", "arr"}, {"_TypeSystem", "_Class", "_ObjectMetadata"})  # SciPy's


def read_mat(path: Path) -> tuple[dict[str, Any], list[str]]:
    """The variables, with the axes in MATLAB's order and fields as `struct.field`, and notes."""
    library = optional("pymatreader", "matlab", path)
    try:
        is_hdf5 = matfile_version(path)[0] == 2
        check_size(path, _hdf5_bytes(path) if is_hdf5 else _listed_bytes(path))
        objects = _hdf5_objects(path) if is_hdf5 else set()
        with warnings.catch_warnings(action="ignore"):  # of objects
            stored = library.read_mat(path)
    except (MatReadError, IndexError, TypeError, KeyError) as error:
        raise ValueError(f"it is damaged, or not a MATLAB file ({error})") from error
    found = dict(_fields({n: v for n, v in stored.items() if not n.startswith(("__", "#"))}))
    kept = {n: found[n] for n in sorted(found) if n not in objects and found[n] is not None}
    note = (
        f"{path.name}: objects such as string, categorical and table are not read. "
        "Convert them with cellstr or table2array."
    )
    return kept, [note] if len(kept) < len(found) else []


def _listed_bytes(path: Path) -> int:
    try:
        listed = whosmat(path)
    except TypeError:  # SciPy cannot list a file that has an object
        return path.stat().st_size
    return sum(
        8 * math.prod(shape) for _, shape, kind in listed if kind not in ("sparse", "logical")
    )


def _hdf5_bytes(path: Path) -> int:
    with optional("h5py", "matlab", path).File(path) as file:
        return stored_bytes(file)


def _hdf5_objects(path: Path) -> set[str]:
    """The names of the objects, whose handles would be read as a few numbers."""
    objects = set()

    def visit(name: str, node: Any) -> None:
        if "MATLAB_object_decode" in node.attrs:
            objects.add(name.replace("/", "."))

    with optional("h5py", "matlab", path).File(path) as file:
        file.visititems(visit)
    return objects


def _fields(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """With None for an object, and numbers in this machine's byte order."""
    for name, value in variables.items():
        if isinstance(value, Mapping) and set(value) in _OPAQUE:
            yield name, None
        elif isinstance(value, Mapping):
            yield from _fields({f"{name}.{field}": inner for field, inner in value.items()})
        elif isinstance(value, np.ndarray):
            yield name, value.astype(value.dtype.newbyteorder("="), copy=False)
        else:
            yield name, value
