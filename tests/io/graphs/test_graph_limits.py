import zipfile

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from manyview import InputError
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location

HUGE = (1000, 10_000, 10_000)


def refused(at):
    with pytest.raises(InputError, match="the limit is") as caught:
        read_graphs(at)
    return str(caught.value)


def test_an_archive_is_refused_by_its_header(tmp_path):
    header = {"descr": "<f4", "fortran_order": False, "shape": HUGE}
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("A.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, header)
    assert "400,000,000,000 bytes" in refused(tmp_path / "a.npz")


def test_matlab_files_are_refused_by_their_headers(tmp_path):
    savemat(tmp_path / "5.mat", {"A": sparse.csc_array((200_000, 200_000))}, do_compression=True)
    assert "40,000,000,000 numbers" in refused(tmp_path / "5.mat")
    with h5py.File(tmp_path / "7.mat", "w", userblock_size=512) as file:
        file.create_dataset("A", HUGE, "f4", chunks=(1, 10, 10))
    with (tmp_path / "7.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert "400,000,000,000 bytes" in refused(tmp_path / "7.mat")


def test_a_folder_is_refused_after_its_first_matrix(file, tmp_path, monkeypatch):
    monkeypatch.setattr("manyview.io.graphs.limits.MOST_NUMBERS", 7)
    file("0,1\n1,0\n", "1.csv")
    file("never read", "2.csv")
    assert "2 graphs × 1 views × 2² nodes" in refused(tmp_path)


def test_an_edge_list_with_too_many_nodes_to_share(file):
    path = file("graph,source,target\n" + "".join(f"{i},a{i},b{i}\n" for i in range(2000)))
    assert "--own-nodes" in refused(Location(path, shared_nodes=True))


def test_counts_that_would_fill_the_memory(file, tmp_path):
    np.savez(tmp_path / "e.npz", node_ptr=[0, 10**12], edges=[[0], [1]])
    assert "1,000,000,000,000 nodes" in refused(tmp_path / "e.npz")
    assert "graphs" in refused(file("1\n1000000000000\n", "tu/X_graph_indicator.txt").parent)
