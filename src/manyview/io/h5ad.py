"""AnnData files: `obs` is the table, and `X`, `raw`, `layers` and `obsm` are its matrices."""

import shutil
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.io.guards import check_size, optional, reading, stored_bytes
from manyview.io.table import VALUES, Column, Dialect, Grid, Table, as_text, unique_names

EMBEDDING = "obsm/X_manyview"
_INDEX = "obs_names"


def library(path: Path) -> Any:
    return optional("anndata", "singlecell", path)


@contextmanager
def _opened(path: Path, mode: str = "r") -> Iterator[Any]:
    with (
        optional("h5py", "singlecell", path).File(path, mode) as file,
        warnings.catch_warnings(action="ignore"),  # of older encodings and repeated names
    ):
        yield file


def _element(path: Path, name: str) -> Any:
    with reading(path, KeyError, TypeError), _opened(path) as file:
        check_size(path, stored_bytes(file[name]))
        return library(path).io.read_elem(file[name])


def read_h5ad(path: Path, _: Dialect) -> Table:
    """The cells' annotations. A matrix is read only when it is used."""
    with _opened(path) as file:
        if "_index" not in getattr(file.get("obs"), "attrs", ()):
            raise InputError(f"{path} has no obs as anndata 0.7 and later write it. Save it again.")
        inner = [f"{group}/{name}" for group in ("layers", "obsm") for name in file.get(group, ())]
        shapes = {n: _shape(file[n]) for n in ["X", "raw/X", *inner] if n in file}
    matrices = {}
    for name, shape in shapes.items():
        if len(shape) == 2:
            check_size(path, shape[0], "rows")
            var = None if name.startswith("obsm/") else "raw/var" if name == "raw/X" else "var"
            genes = unique_names(map(str, _element(path, var).index)) if var else None
            load = partial(_element, path, name)
            matrices[name.removesuffix("/X") if var == "raw/var" else name] = Grid(
                load, shape[1], genes
            )
    obs = _element(path, "obs")
    key = obs.index.name if obs.index.name and obs.index.name not in obs else _INDEX
    header = (key, *obs.columns)
    columns = [pa.array(np.asarray(obs.index.astype(str))), *(_plain(obs[name]) for name in obs)]
    cells = pa.table(columns, unique_names(header))
    return Table(path, header, cells, Dialect(decimal="."), (), key, matrices)


def _shape(node: Any) -> tuple[int, ...]:
    """Of an array, a sparse matrix or a data frame."""
    if "column-order" in node.attrs:
        return (0, len(node.attrs["column-order"]))
    return tuple(map(int, node.attrs.get("shape", getattr(node, "shape", None) or ())))


def _plain(series: pd.Series) -> Column:
    column = pa.array(series, from_pandas=True)
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    return as_text(column) if pa.types.is_large_string(column.type) else column


def result_arrays(classes: Array, proba: Array, embedding: Array) -> dict[str, Array]:
    """The results that are no single column, by their place in an AnnData."""
    names = np.array([str(name) for name in classes], object)
    return {EMBEDDING: embedding, "obsm/manyview_proba": proba, "uns/manyview_classes": names}


def write_h5ad(table: Table, draft: Path, arrays: Mapping[str, Array]) -> None:
    """The columns go in `obs`, and `arrays` where their names say. An AnnData keeps all it had."""
    anndata = library(draft)
    names = [name for name in table.names if not (table.is_array and name == VALUES)]
    if table.path.suffix.lower() == ".h5ad":
        shutil.copyfile(table.path, draft)
        obs = _element(table.path, "obs")
        names = names[1 + obs.shape[1] :]
    else:
        obs = pd.DataFrame(index=pd.Index(np.arange(len(table)).astype(str), dtype=object))
        with _opened(draft, "w") as file:
            file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
            anndata.io.write_elem(file, "var", obs.iloc[:0])
    added = {name.replace("/", "_"): _series(table.column(name)) for name in names}
    obs = pd.concat([obs, pd.DataFrame(added, index=obs.index)], axis=1).rename_axis(obs.index.name)
    with _opened(draft, "r+") as file:
        for name, value in {"obs": _with_object_text(obs), **arrays}.items():
            group, _, key = name.rpartition("/")
            if group and group not in file:
                anndata.io.write_elem(file, group, {})
            anndata.io.write_elem(file[group or "/"], key, value)


def _series(column: Column) -> Any:
    """Numbers as they are, and all else as categories, which AnnData lets be missing."""
    if pa.types.is_floating(column.type) or (
        pa.types.is_integer(column.type) and not column.null_count
    ):
        return np.asarray(column)
    return pd.Categorical(as_text(column).to_pandas())


def _with_object_text(obs: pd.DataFrame) -> pd.DataFrame:
    """Text in the one type that every version of anndata writes and reads."""
    obs.index = obs.index.astype(object)
    for name, kind in obs.dtypes.items():
        if isinstance(kind, pd.StringDtype):
            obs[name] = obs[name].astype("category" if obs[name].hasnans else object)
        if isinstance(obs[name].dtype, pd.CategoricalDtype):
            levels = obs[name].cat.categories
            if isinstance(levels.dtype, pd.StringDtype):
                text = pd.CategoricalDtype(levels.astype(object), obs[name].cat.ordered)
                obs[name] = pd.Categorical.from_codes(obs[name].cat.codes, dtype=text)
    return obs
