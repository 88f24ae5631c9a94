"""Files laid out as MATLAB's version 7.3: a 512-byte header, then HDF5 with the axes reversed."""

import h5py
import numpy as np
from scipy import sparse

OBJECT = object()  # stands for a datetime, a categorical or a table


def save_hdf5_mat(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            _store(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def _store(group, name, value):
    if value is OBJECT:
        handle = np.array([[0xDD000000, 2, 1, 1, 1, 1]], np.uint32)
        node, kind = group.create_dataset(name, data=handle), "datetime"
        node.attrs["MATLAB_object_decode"] = 3
        group.file.require_group("#subsystem#").create_dataset(name, data=np.arange(6))
    elif isinstance(value, dict):
        node, kind = group.create_group(name), "struct"
        for field, inner in value.items():
            _store(node, field, inner)
    elif sparse.issparse(value):
        node, kind, value = group.create_group(name), "double", sparse.csc_array(value)
        node.update(data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8"))
        node.attrs["MATLAB_sparse"] = value.shape[0]
    elif isinstance(value, str):
        codes = np.array([[ord(letter)] for letter in value] or [0, 0], np.uint16)
        node, kind = group.create_dataset(name, data=codes), "char"
        node.attrs.update({} if value else {"MATLAB_empty": 1})
    elif value.dtype == object:
        store = group.file.require_group("#refs#")
        cells = [[_store(store, f"{name}{i}", cell).ref for i, cell in enumerate(value)]]
        node, kind = group.create_dataset(name, data=cells, dtype=h5py.ref_dtype), "cell"
    else:
        node, kind = group.create_dataset(name, data=value.T), "double"
    node.attrs["MATLAB_class"] = np.bytes_(kind)
    return node
