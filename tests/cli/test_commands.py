import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import manyview

TRUTH = ["NA"] * 20 + ["dog"] * 20


@pytest.fixture
def pets(tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 3)) + np.repeat([0, 9], 20)[:, None]
    frame = pd.DataFrame(values.round(2), columns=["a", "b", "c"]).assign(
        id=[f"{i:03}" for i in range(40)],
        coat=["short"] * 20 + ["long"] * 20,
        kind=[kind if i % 4 == 0 else "" for i, kind in enumerate(TRUTH)],
    )
    frame.to_csv(tmp_path / "pets.csv", index=False)
    return frame


def cells(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def test_label_then_predict(run, pets):
    line = "label pets.csv --target kind --out out.csv --model pets.model --max-epochs 60 --json"
    summary = json.loads(run(line))
    out = cells("out.csv")
    assert out.iloc[:, :6].equals(cells("pets.csv"))
    assert list(out)[6:] == ["predicted", "confidence", "uncertainty", "looks_like"]
    assert out["predicted"].tolist() == TRUTH
    assert summary["labelled"] == {"NA": 5, "dog": 5}
    assert list(summary["views"]["table"]) == ["a", "b", "c", "coat"]

    Path("new.csv").write_text("coat;c;extra;b;a\nlong;9,1;x;8,5;9\ncurly;0,1;y;?;0\n")
    assert "Rows       2" in run("predict pets.model new.csv --out new.parquet")
    assert pd.read_parquet("new.parquet")["predicted"].tolist() == ["dog", "NA"]

    run("embed pets.model pets.csv --out embedded.csv")
    embedded = pd.read_csv("embedded.csv")
    assert list(embedded)[6:8] == ["cluster", "embedding_0"]
    assert embedded["cluster"].tolist() in ([0] * 20 + [1] * 20, [1] * 20 + [0] * 20)

    Path("new.csv").write_text("coat,c,a\nlong,9,9\n")
    assert "needs: 'b'" in run("predict pets.model new.csv --out never.csv", code=1)
    assert not Path("never.csv").exists()


def test_views_links_and_labels_from_files(run, pets):
    pets[["id", "a"]].to_parquet("main.parquet")
    pets[["id", "b", "c"]][::-1].to_csv("more.csv", index=False)
    pets[["id", "kind"]][::4].to_csv("labels.csv", index=False)
    pets[["id", "coat"]].to_csv("clubs.csv", index=False)
    Path("edges.csv").write_text("from,to\n000,001\n020,021\n")
    run(
        "label main.parquet --id id --labels labels.csv --view more=more.csv --max-epochs 60 "
        "--hyperedges clubs.csv --graph friends=edges.csv --out out.csv --model m --unlabelled="
    )
    assert cells("out.csv")["predicted"].tolist() == TRUTH
    assert "--view more=FILE" in run("predict m main.parquet --out new.csv", code=1)
    run("predict m main.parquet --view more=more.csv --out new.csv")
    assert cells("new.csv")["predicted"].tolist() == TRUTH


def test_arrays(run, pets):
    np.save("x.npy", pets[["a", "b", "c"]].to_numpy())
    np.save("y.npy", np.where(np.arange(40) % 4, -1, np.repeat([3, 7], 20)))
    run("label x.npy --labels y.npy --unlabelled -1 --max-epochs 60 --out out.parquet")
    out = pd.read_parquet("out.parquet")
    assert list(out)[:3] == ["row", "label", "predicted"]
    assert out["predicted"].tolist() == [3] * 20 + [7] * 20


def test_predict_with_a_model_fitted_in_python(run, pets):
    features = pets[["a", "b", "coat"]]
    manyview.NodeClassifier(max_epochs=60, random_state=0).fit(features, pets["kind"]).save("m")
    run("predict m pets.csv --out out.csv")
    assert cells("out.csv")["predicted"].tolist() == TRUTH


def test_demo(run):
    summary = json.loads(run("demo table --json"))
    assert summary["hidden"]["rows"] == 310
    assert summary["hidden"]["accuracy"] >= 0.95
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label pets.csv --target knid --out o.csv", "Did you mean 'kind'?"),
        ("label pets.csv --out o.csv", "--target"),
        ("label cats.csv --target kind --out o.csv", "cats.csv does not exist"),
        ("label pets.csv --target kind --out pets.csv", "also an input"),
        ("label pets.csv --target kind --out o.csv --view a", "NAME=VALUE"),
        ("label pets.csv --target kind --out o.csv --ignore *", "No column is left"),
        ("label pets.csv --target kind --out o.csv --unlabelled NA", "class"),
        ("label pets.csv --target kind --out o.csv --method magic", "magic"),
        ("label pets.csv --target kind --out o.csv --device abacus", "abacus"),
        ("predict pets.csv pets.csv --out o.csv", "model"),
        ("predict absent pets.csv --out o.csv", "absent"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(run, pets, line, message):
    before = Path("pets.csv").read_bytes()
    error = run(line, code=1)
    assert message in error
    assert error.count("\n") == 1
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"pets.csv": before}


def test_ctrl_c_exits_cleanly(run, pets, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(manyview.NodeClassifier, "fit", interrupt)
    assert not run("label pets.csv --target kind --out out.csv", code=130).strip()
    assert not Path("out.csv").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "manyview", "label", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "--target" in result.stdout
    assert imported.isdisjoint({"torch", "pandas", "numpy", "pyarrow", "duckdb"})
