import json
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from manyview.io import read_graphs, read_table
from tests.io.cells import TYPES, write_cells


def test_single_cells_from_file_to_file(run):
    before = anndata.read_h5ad(write_cells("cells.h5ad"))
    assert "holds counts" in run("label cells.h5ad --target type --quick --out out.h5ad --model m")
    after = anndata.read_h5ad("out.h5ad")
    assert after.obs["predicted"].tolist() == TYPES
    assert after.uns["manyview_classes"][after.obsm["manyview_proba"].argmax(1)].tolist() == TYPES
    assert after.obs[["type", "age"]].equals(before.obs)
    assert (after.X != before.X).nnz == (after.raw.X != before.X).nnz == 0
    assert (set(after.layers), after.uns["lab"]) == ({"scaled", "counts"}, "ours")

    run("embed m cells.h5ad --out first.h5ad")
    write_cells("new.h5ad", "fedcbaxy", counts=False)
    assert "fitted on raw counts" in run("predict m new.h5ad --out new.csv", 1)
    run("embed m new.h5ad --view X=layers/counts --out second.h5ad")
    first, second = (anndata.read_h5ad(f"{n}.h5ad").obsm["X_manyview"] for n in ("first", "second"))
    assert_allclose(first, second, atol=1e-4)

    write_cells("new.h5ad", "dcbax")
    assert "'e', 'f'. It has 4 of 6" in run("predict m new.h5ad --out new.csv", 1)
    assert "Went on with 4 of 6" in run("predict m new.h5ad --out new.csv --allow-missing")
    assert pd.read_csv("new.csv")["predicted"].tolist() == TYPES
    write_cells("new.h5ad", "abx")
    assert "under the 50%" in run("predict m new.h5ad --out new.csv --allow-missing", 1)


def test_every_output_of_label(run):
    truth = ["=cat"] * 20 + ["<script>x"] * 20
    values = np.random.default_rng(0).normal(size=(40, 3)) + np.repeat([0, 9], 20)[:, None]
    pd.DataFrame(values, columns=list("abc")).assign(
        id=[f"{i:03}" for i in range(40)],
        coat=["short"] * 20 + ["long"] * 20,
        kind=[kind if i % 4 == 0 else "" for i, kind in enumerate(truth)],
    ).to_csv("pets.csv", index=False)
    line = "label pets.csv --target kind --id id --quick --out out.xlsx --model m"
    assert "ends in .html" in run(f"{line} --report r.pdf", 1)
    assert "also an input" in run(f"{line} --folds pets.csv", 1)
    run(f"{line} --report r.html --folds folds.csv --hypergraph h.json")
    assert read_table("out.xlsx").column("predicted").to_pylist() == truth
    assert "<script>x" not in Path("r.html").read_text("utf-8")
    assert "kind in pets.csv" in Path("r.html").read_text("utf-8")
    folds = pd.read_csv("folds.csv", dtype=str)
    assert folds["id"].tolist() == [f"{i:03}" for i in range(0, 40, 4)]
    assert folds["kind"].tolist() == truth[::4]
    assert folds["fold"].nunique() > 1
    assert len({one["node"] for one in json.loads(Path("h.json").read_text())["incidences"]}) == 40

    Path("new.csv").write_text("c,a\n9,9\n0,0\n")
    assert "Missing: 'b', 'coat'" in run("predict m new.csv --out p.csv --allow-missing")
    assert pd.read_csv("p.csv")["predicted"].tolist() == ["<script>x", "=cat"]


def test_inspect_a_table_without_torch(run):
    Path("t.csv").write_text("id;x;kind;z\n007;1,5;a;1,5\n008;?;;2,5\n009;2,5;b;inf\n010;3;a;1\n")
    found = json.loads(run("inspect t.csv --json"))
    assert found["dialect"] == {"encoding": "utf_8", "delimiter": ";", "decimal": ","}
    assert (found["rows"], found["likely_ids"], found["likely_labels"]) == (4, ["id"], ["kind"])
    assert (found["columns"]["x"]["kind"], found["columns"]["x"]["missing"]) == ("number", 1)
    assert "row 3: 'inf' is infinite" in found["columns"]["z"]["fault"]
    line = [sys.executable, "-X", "importtime", "-c", "from manyview.cli import main; main()"]
    done = subprocess.run([*line, "inspect", "t.csv"], text=True, capture_output=True, check=True)
    assert "id: category, 4 distinct; not a feature (text that hardly repeats)" in done.stdout
    assert " torch\n" not in done.stderr


def test_inspect_tells_rows_from_graphs(run):
    assert "obsm/X_pca: 2 columns" in run(f"inspect {write_cells('cells.h5ad')}")
    np.savez("rows.npz", X=np.full((4, 3), 0.5), y=[0, 1, 0, 1])
    assert json.loads(run("inspect rows.npz --json"))["likely_labels"] == ["y"]
    np.savez("graphs.npz", fmri=np.ones((4, 3, 3)), y=[0, 1, 0, 1])
    found = json.loads(run("inspect graphs.npz --json"))
    assert (found["graphs"], found["view_names"], found["nodes"]["most"]) == (4, ["fmri"], 3)
    assert len(read_graphs("graphs.npz").graphs()) == 4
