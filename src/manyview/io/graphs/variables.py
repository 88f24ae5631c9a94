"""Graphs from the variables of one .npz, .npy or .mat file."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.io.graphs.archive import is_square, read_arrays
from manyview.io.graphs.matrix import Matrix
from manyview.io.graphs.source import NUMBER, ONLY_VIEW, Location, Source, graph_table
from manyview.io.graphs.stack import stack
from manyview.io.table import Table

_ID = re.compile(r"(?i)(.*\.)?(((subject|participant|graph)_?)?ids?|subjects?)")


def read_archive(at: Location) -> Source:
    """Edge lists if there is a `node_ptr`, and else dense matrices.

    Each step takes the variables that it uses, so that those left over can be listed.
    """
    variables, notes = read_arrays(at.path)
    source = (_edge_lists if "node_ptr" in variables else _dense)(variables, at)
    unused = [f"{at.path.name}: variables not used: {listing(variables)}."] if variables else []
    return replace(source, notes=[*source.notes, *notes, *unused])


def _edge_lists(variables: dict[str, Array], at: Location) -> Source:
    endings = [m[1] for name in variables if (m := re.fullmatch(r"edges(|_.+)", name))]
    if not endings:
        raise InputError(f"{at.path} has node_ptr, but no array called edges or edges_VIEW.")
    features = variables.pop("node_features" if "node_features" in variables else "x", None)
    arrays: dict[str, Any] = {"node_ptr": variables.pop("node_ptr"), "node_features": features}
    for part in ("edges", "weights", "edge_features"):
        found = [ending for ending in endings if part + ending in variables]
        arrays[part] = {e[1:] or ONLY_VIEW: variables.pop(part + e) for e in found} or None
    arrays["categorical"] = code_columns(features)
    variables.pop("view_names", None)
    return Source(arrays, _table(variables, max(arrays["node_ptr"].size - 1, 0), at), [at.path])


def code_columns(features: Array | None) -> list[int]:
    """All the columns if they are integers, which are taken for category codes; else none."""
    if features is None or features.dtype.kind not in "iu":
        return []
    return list(range(features.shape[1] if features.ndim > 1 else 1))


def _dense(variables: dict[str, Array], at: Location) -> Source:
    features = variables.pop("node_features", None)
    stacks = _views(variables, at)
    counts = {view: len(values) for view, values in stacks.items()}
    if len(set(counts.values())) > 1:
        raise InputError(
            f"{at.path}: the views differ in their number of subjects: {counts}. "
            "Give a subject that lacks a view a matrix of NaN."
        )
    own = variables.pop("node_names", None)
    names = None if own is None else tuple(_texts(own))
    n_nodes = variables.pop("n_nodes", None)
    table = _table(variables, max(counts.values()), at)
    ids = table.text(table.names[0]).to_pylist()
    views = {}
    for view, values in stacks.items():
        if names and not len(set(names)) == len(names) == values.shape[1]:
            raise InputError(f"{at.path}: node_names must be {values.shape[1]} different names.")
        places = (f"{at.path}, {view!r} of {table.names[0]} {subject}" for subject in ids)
        views[view] = {i: Matrix(place, values[i], names) for i, place in enumerate(places)}
    source = stack(views, table, [at.path], at)
    arrays = source.arrays | {"node_features": features, "n_nodes": n_nodes}
    return replace(source, arrays=arrays, masked=source.masked if n_nodes is None else {})


def _views(variables: dict[str, Array], at: Location) -> dict[str, Array]:
    """Each view as (subjects, nodes, nodes). Lone matrices are the views of one subject."""
    views: dict[str, Array] = {}
    for name, values in list(variables.items()):
        shape = values.shape if values.dtype.kind in "biuf" and values.size else ()
        if len(shape) == 4 and shape[2] == shape[3]:
            given = variables.pop("view_names", None)
            names = [f"{name}{v + 1}" for v in range(shape[1])] if given is None else _texts(given)
            if not len(set(names)) == len(names) == shape[1]:
                raise InputError(f"{at.path}: view_names must be {shape[1]} different names.")
            views.update(zip(names, variables.pop(name).swapaxes(0, 1), strict=True))
        elif len(shape) == 3 and shape[1] > 1 and shape[1] in (shape[0], shape[2]):
            if len(set(shape)) == 1 and not at.subject_axis:
                raise InputError(
                    f"{at.path}: {name!r} has the shape {shape}, so the subjects could be its "
                    "first axis or its last. Give --subject-axis first or --subject-axis last."
                )
            last = shape[1] != shape[2] or (shape[0] == shape[1] and at.subject_axis == "last")
            views[name] = np.moveaxis(variables.pop(name), -1 if last else 0, 0)
    views = views or {n: variables.pop(n)[None] for n in list(variables) if is_square(variables[n])}
    if not views:
        shapes = listing(f"{name} {values.shape}" for name, values in variables.items())
        raise InputError(
            f"{at.path} holds {shapes or 'nothing'}. Wanted numbers as (subjects, nodes, nodes), "
            "(nodes, nodes, subjects) or (subjects, views, nodes, nodes)."
        )
    return views


def _table(variables: dict[str, Array], count: int, at: Location) -> Table:
    """The variables with one value a graph, led by the IDs or else by the graphs' numbers."""
    if not count:
        raise InputError(f"{at.path} holds no graphs.")
    columns = {}
    for name, values in list(variables.items()):
        if values.size == count == max(values.shape, default=1) and values.dtype.kind in "biufSU":
            del variables[name]
            columns[name] = (
                np.array(_texts(values)) if values.dtype.kind in "SU" else values.ravel()
            )
    key = at.id_column if at.id_column in columns else next(filter(_ID.fullmatch, columns), NUMBER)
    first = at.path.suffix.lower() == ".mat"  # MATLAB counts from 1
    return graph_table(at.path, {key or NUMBER: np.arange(count) + first} | columns)


def _texts(values: Array) -> list[str]:
    texts = np.char.decode(values, "utf-8", "replace") if values.dtype.kind == "S" else values
    return [str(text).strip() for text in texts.ravel()]
