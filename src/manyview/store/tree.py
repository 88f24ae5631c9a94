"""Nested values to JSON and a list of arrays, and back.

A dataclass takes part by `@record(tag)`. Tags and field names are the file format; class names
and modules are not. Reading builds registered records only, and runs nothing from the file.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array
from manyview.errors import InputError

T = TypeVar("T", bound=type)

_TYPES: dict[str, type] = {}
_TAGS: dict[type, str] = {}


def record(tag: str) -> Callable[[T], T]:
    """Let a dataclass be saved under `tag`."""

    def register(cls: T) -> T:
        _TYPES[tag], _TAGS[cls] = cls, tag
        return cls

    return register


def flatten(value: Any, arrays: dict[int, Array]) -> Any:
    """`value` as JSON. Its arrays go into `arrays` by identity, so a shared one is kept once."""

    def each(items: Any) -> list[Any]:
        return [flatten(item, arrays) for item in items]

    match value:
        case np.datetime64() | np.timedelta64():
            return {"scalar": flatten(np.array(value), arrays)}
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case slice() | range():
            return {type(value).__name__: each([value.start, value.stop, value.step])}
        case Mapping():
            return {"keys": each(value), "values": each(value.values())}
        case np.ndarray() if value.dtype.kind in "mM":
            return {"times": flatten(value.view(np.int64), arrays), "dtype": value.dtype.str}
        case np.ndarray() if value.dtype.kind in "OU":
            return {"items": each(value), "dtype": value.dtype.str}
        case np.ndarray():
            arrays.setdefault(id(value), value)
            return {"array": list(arrays).index(id(value))}
    if sp.issparse(value):
        csr = sp.csr_array(value)
        return {"sparse": each([csr.data, csr.indices, csr.indptr]), "shape": each(csr.shape)}
    if type(value) in _TAGS:
        fields = {
            f.name: flatten(getattr(value, f.name), arrays) for f in dataclasses.fields(value)
        }
        return {"record": _TAGS[type(value)], "fields": fields}
    if hasattr(value, "to_numpy"):
        return flatten(value.to_numpy(), arrays)
    raise InputError(f"A model file cannot hold a {type(value).__name__}: use text or numbers.")


def rebuild(node: Any, arrays: Mapping[str, Array]) -> Any:
    """The value that `flatten` was given. `arrays` is keyed by position."""

    def each(items: Any) -> list[Any]:
        return [rebuild(item, arrays) for item in items]

    match node:
        case list():
            return each(node)
        case {"scalar": array}:
            return rebuild(array, arrays)[()]
        case {"tuple": items}:
            return tuple(each(items))
        case {"slice": bounds}:
            return slice(*bounds)
        case {"range": bounds}:
            return range(*bounds)
        case {"keys": keys, "values": values}:
            return dict(zip(each(keys), each(values), strict=True))
        case {"times": ticks, "dtype": dtype}:
            return rebuild(ticks, arrays).view(dtype)
        case {"items": items, "dtype": dtype}:
            return np.fromiter(each(items), dtype, len(items))
        case {"array": position}:
            return arrays[str(position)]
        case {"sparse": parts, "shape": shape}:
            return sp.csr_array(tuple(each(parts)), shape=tuple(shape))
        case {"record": tag, "fields": fields}:
            return _TYPES[tag](**dict(zip(fields, each(fields.values()), strict=True)))
    return node
