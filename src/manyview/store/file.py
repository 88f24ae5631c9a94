"""Writing and reading the file, with its version."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.files import replacing
from manyview.store.tree import flatten, rebuild

FORMAT_VERSION = 1


def write(path: str | PathLike[str], value: Any) -> None:
    """Save `value`. An earlier file at `path` survives any failure."""
    arrays: dict[int, Array] = {}
    tree = json.dumps(flatten(value, arrays)).encode()
    tensors = {str(i): np.asarray(array, order="C") for i, array in enumerate(arrays.values())}
    tensors["tree"] = np.frombuffer(tree, np.uint8)
    with replacing(path) as draft:
        save_file(tensors, draft, metadata={"manyview": str(FORMAT_VERSION)})


def read(path: str | PathLike[str]) -> Any:
    """The value that `write` saved."""
    Path(path).open("rb").close()  # the system's own error for a missing file or a folder
    try:
        with safe_open(path, framework="numpy") as file:
            version = int((file.metadata() or {})["manyview"])
            if version <= FORMAT_VERSION:
                arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
                return rebuild(json.loads(arrays["tree"].tobytes()), arrays)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not a manyview model, or is cut off or damaged ({error})."
        ) from error
    raise InputError(
        f"{path} has model format {version}, and this manyview reads up to {FORMAT_VERSION}."
        " Upgrade manyview to open it."
    )
