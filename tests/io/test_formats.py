import datetime
import json
import struct
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal
from python_calamine import CalamineWorkbook
from scipy import sparse
from scipy.io import savemat

from manyview import InputError
from manyview.io import Dialect, guards, read_table
from manyview.io.hif import write_hif
from manyview.io.task import Request, read_task
from manyview.io.write import write_table
from tests.io.books import write_ods, write_xls, write_xlsb
from tests.io.matlab import OBJECT, save_hdf5_mat

X = np.array([[1.5, 2], [3, 4], [5, 6]])
ROWS = [["id", "x", "kind"], ["007", 1.5, "NA"], [8, "n/a", ""], ["=9", 3, 2]]


@pytest.fixture
def workbook(tmp_path):
    def write(corner=(0, 0), **sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"strings_to_formulas": False}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(corner[0] + at, corner[1], row)
        return tmp_path / "t.xlsx"

    return write


@pytest.mark.parametrize("above", [[], [["Birds"], []]])
def test_a_worksheet_keeps_text_as_text(workbook, above):
    read = read_table(
        str(workbook((2, 1), birds=[*above, *ROWS], empty=[], about=[["Read"], ["me"]]))
    )
    assert read.column("id").to_pylist() == ["007", "8", "=9"]
    assert read.labels("kind").tolist() == ["NA", None, "2"]
    assert_array_equal(read.features("kind"), [[1.5], [np.nan], [3]])


@pytest.mark.parametrize(
    ("ending", "write"), [("xls", write_xls), ("xlsb", write_xlsb), ("ods", write_ods)]
)
def test_every_kind_of_workbook_reads_alike(workbook, tmp_path, ending, write):
    rows = [["Vögel", "", ""], ROWS[0], ["", "mm", ""], *ROWS[1:], ["Total", 4.5, ""]]
    write(tmp_path / f"t.{ending}", rows)
    read = read_table(tmp_path / f"t.{ending}")
    assert read.cells == read_table(workbook(s=ROWS)).cells
    assert read.notes[0] == f"t.{ending}: skipped above the header: 'Vögel'."


def test_several_worksheets_need_a_choice(workbook):
    path = workbook(old=[["a", "b"], [1, 2]], new=ROWS)
    with pytest.raises(InputError, match="--worksheet with one of 'old', 'new'"):
        read_table(path)
    assert read_table(path, Dialect(worksheet="old")).cells.to_pylist() == [{"a": 1, "b": 2}]


def test_a_stray_cell_far_away_is_refused(workbook):
    with pytest.raises(InputError, match="cells in a worksheet"):
        read_table(workbook(s=[*ROWS, *[[]] * 20_000, [None] * 16_000 + [1]]))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_written_workbook_has_no_formula_and_loses_no_digit(table, tmp_path):
    read = table("id;x;=t;code;long\n007;1,5;=1+1;1,1;12345678901234567\n8;;{=A1};1,10;1\n")
    day = datetime.date(2020, 2, 29)
    write_table(read.with_column("day", [[day, None]]), tmp_path / "out.xlsx")
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python() == [
        ["id", "x", "=t", "code", "long", "day"],
        ["007", 1.5, "=1+1", "1,1", "12345678901234567", day],
        ["8", "", "{=A1}", "1,10", "1", ""],
    ]


def test_a_cell_too_long_for_a_workbook_is_not_cut(table, tmp_path):
    with pytest.raises(InputError, match="32,767 characters"):
        write_table(table("a,b\n1," + "x" * 40_000), tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


def save_dense(path, variables):
    np.savez(path, **{n: v.toarray() if sparse.issparse(v) else v for n, v in variables.items()})


@pytest.mark.parametrize(
    ("name", "save"), [("t.npz", save_dense), ("t.mat", savemat), ("t.mat", save_hdf5_mat)]
)
@pytest.mark.parametrize("stored", [X, X.T, sparse.csc_array(X)])
def test_variables_are_matrices_and_columns(tmp_path, name, save, stored):
    save(tmp_path / name, {"fea": stored, "gnd": np.array([[1.0], [np.nan], [2]])})
    read = read_table(tmp_path / name)
    assert_array_equal(sparse.csr_array(read.features("gnd")).toarray(), X)
    assert str(read.labels("gnd").tolist()) == "[1, None, 2]"


@pytest.mark.parametrize("save", [savemat, save_hdf5_mat])
def test_a_cell_array_is_a_view_a_cell(tmp_path, save):
    views = np.empty(2, object)
    views[:] = [X, np.hstack([X, X])]
    save(tmp_path / "t.mat", {"X": views, "Y": np.array(["cat", "", "dog"], object)})
    read = read_task(Request(tmp_path / "t.mat", target="Y"))
    assert {view: values.shape for view, values in read.views.items()} == {
        "X.1": (3, 2),
        "X.2": (3, 4),
    }
    assert read.cohort.labels.tolist() == ["cat", None, "dog"]


def test_a_matlab_object_is_not_read_as_numbers(tmp_path):
    save_hdf5_mat(tmp_path / "t.mat", {"day": OBJECT, "s": {"X": np.ones((6, 2)), "y": OBJECT}})
    read = read_table(tmp_path / "t.mat")
    assert (read.names, list(read.matrices)) == (["row"], ["s.X"])
    with pytest.raises(InputError, match=r"no column 's\.y'.*Convert them with cellstr"):
        read.labels("s.y")


def test_an_object_does_not_spoil_an_older_matlab_file(tmp_path):
    def element(kind, data):
        return struct.pack("=2I", kind, len(data)) + data + bytes(-len(data) % 8)

    savemat(path := tmp_path / "t.mat", {"X": X})
    names = b"".join(element(1, name) for name in (b"day", b"MCOS", b"datetime"))
    opaque = element(6, struct.pack("=2I", 17, 0)) + names + element(14, b"")
    path.write_bytes(path.read_bytes() + element(14, opaque))
    read = read_table(path)
    assert_array_equal(read.features(), X)
    assert "objects such as string" in read.notes[0]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("stored", [np.asfortranarray(X), X.astype(">f8"), X.astype("f2")])
def test_every_layout_of_an_array(tmp_path, version, stored):
    with (tmp_path / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, stored, version)
    assert_array_equal(read_table(tmp_path / "x.npy").features(), X)


def test_a_sparse_index_out_of_range_is_refused(tmp_path):
    parts = {"data": [1.0], "indices": [9], "indptr": [0, 1], "shape": [1, 2]}
    np.savez(tmp_path / "x.npz", format=b"csr", **parts)
    with pytest.raises(InputError, match=r"Cannot read .*must be < 2"):
        read_table(tmp_path / "x.npz")


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_a_sparse_matrix_stays_sparse(tmp_path, file, layout):
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(X).asformat(layout))
    read = read_task(Request(tmp_path / "x.npz", labels=[file("row,y\n2,b\n0,a\n")]))
    assert_array_equal(read.views["X"].toarray(), X)
    assert read.cohort.labels.tolist() == ["a", None, "b"]


def test_anndata_takes_x_and_the_rest_on_request(cells, file):
    labels = file("barcode,y\nc1,b\nc0,a\n")
    read = read_task(Request(cells, labels=[labels]))
    counts = anndata.read_h5ad(cells).X.toarray()
    assert list(read.views) == ["X"]
    assert_allclose(
        read.views["X"].toarray(), np.log1p(1e4 * counts / counts.sum(1)[:, None]), 1e-5
    )
    assert read.cohort.labels[:3].tolist() == ["a", "b", None]
    views = {"p": "obsm/X_pca", "s": "scaled", "r": "raw", "o": "age"}
    read = read_task(Request(cells, target="type", views=views))
    assert_allclose(read.views["s"], counts / 7)
    assert [read.views[view].shape[1] for view in views] == [2, 6, 6, 1]
    assert read.notes == ["'raw' holds counts: scaled to 10,000 a cell, then log(1 + x)."]


def test_any_table_can_become_anndata(table, tmp_path):
    write_table(table("id,a/b\n007,x\n8,\n"), tmp_path / "out.h5ad", {"obsm/e": X[:2]})
    out = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert out.obs.to_dict("list") == {"id": ["007", "8"], "a_b": ["x", ""]}
    assert_array_equal(out.obsm["e"], X[:2])


def test_hif_gives_the_incidence_of_a_table_and_reads_back(file, tmp_path):
    def incidence(path):
        main = file("id,y,x\n7,a,1.5\nb,b,2.5\n8,,3.5\n")
        return read_task(Request(main, "id", target="y", hyperedges=path)).hyperedges.toarray()

    pairs = [{"edge": "g", "node": 7}, {"edge": "g", "node": "b"}, {"edge": 1, "node": "8"}]
    expected = incidence(file("id,club\n7,g\nb,g\n8,1\n", "h.csv"))
    assert_array_equal(incidence(file(json.dumps({"incidences": pairs}), "h.json")), expected)
    write_hif(sparse.csr_array(expected / 4), ["7", "b", "8"], tmp_path / "out.json")
    assert_array_equal(incidence(tmp_path / "out.json"), expected / 4)
    with pytest.raises(InputError, match="is not HIF"):
        incidence(file('{"incidences": [[1, 2]]}', "h.json"))


def test_hif_is_written_with_the_standards_keys_and_types(tmp_path):
    write_hif(sparse.csr_array([[1e-7, 0], [0, 2]]), ["007", 'é"'], tmp_path / "h.json")
    assert json.loads((tmp_path / "h.json").read_bytes()) == {
        "network-type": "undirected",
        "nodes": [{"node": "007"}, {"node": 'é"'}],
        "incidences": [
            {"edge": 0, "node": "007", "weight": 1e-7},
            {"edge": 1, "node": 'é"', "weight": 2},
        ],
    }


@pytest.mark.parametrize("ending", ["xlsx", "xls", "xlsb", "ods", "npz", "mat", "h5ad"])
def test_a_damaged_file_is_refused(table, ending):
    with pytest.raises(InputError, match="Cannot read"):
        table("a,b\n1,2\n", f"t.{ending}")


@pytest.mark.parametrize(
    "ending", ["csv", "csv.gz", "xlsx", "parquet", "h5ad", "npy", "npz", "mat"]
)
def test_a_file_past_the_limit_is_refused(table, tmp_path, monkeypatch, ending):
    path, values = tmp_path / f"big.{ending}", np.zeros((500, 2))
    savers = {"npy": np.save, "npz": np.savez_compressed, "mat": lambda p, v: savemat(p, {"X": v})}
    if ending in savers:
        savers[ending](path, values)
    else:
        write_table(table(pd.DataFrame(values).to_csv(index=False)), path)
    for unit in ("bytes", "bytes of text", "bytes of workbook"):
        monkeypatch.setitem(guards.LIMITS, unit, 1000)
    with pytest.raises(InputError, match=r"too large.* the limit is 1,000"):
        read_table(path)


def test_a_missing_extra_gets_its_install_command(cells, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(InputError, match=r"pip install 'manyview\[singlecell\]'"):
        read_table(cells)
