"""What every reader checks: a file's size, its damage, and the library that it needs."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from manyview.errors import InputError

LIMITS = {
    "bytes": 64 * 10**9,
    "bytes of text": 16 * 10**9,
    "bytes of workbook": 4 * 10**9,
    "cells in a worksheet": 200 * 10**6,
    "rows": 100 * 10**6,
    "columns": 10 * 10**6,
}
_DAMAGE = (
    ValueError,
    OSError,
    EOFError,
    zlib.error,
    zipfile.BadZipFile,
    csv.Error,
    duckdb.Error,
    pa.ArrowException,
)


def check_size(path: object, size: int, unit: str = "bytes") -> None:
    """Refuse a file by the size that it declares, before memory is taken for it."""
    if size > LIMITS[unit]:
        raise InputError(
            f"{path} is too large: it has {size:,} {unit} or more, and the limit is "
            f"{LIMITS[unit]:,}. Give a part of it."
        )


def check_unzipped(path: Path, unit: str = "bytes") -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), unit)


def stored_bytes(node: Any) -> int:
    """The unpacked size of an HDF5 dataset or group."""
    if hasattr(node, "values"):
        return sum(map(stored_bytes, node.values()))
    return int(getattr(node, "nbytes", 0))


@contextmanager
def reading(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Turn what libraries raise for a damaged file into one message that names it."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *faults)
    try:
        yield
    except InputError:
        raise
    except damage as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"Cannot read {path}: {cause}.") from error


def optional(module: str, extra: str, path: Path) -> Any:
    """A module that comes with an extra, or an error that says how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"For {path}, run: pip install 'manyview[{extra}]'") from error
