import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import manyview

TRUTH = ["-1", "0"] * 12


@pytest.fixture
def study(tmp_path):
    """24 subjects whose class shows in both views. The last four have no label."""
    rng = np.random.default_rng(0)
    for view in ("FA", "RS"):
        (tmp_path / "study" / view).mkdir(parents=True)
        for i in range(24):
            values = rng.random((5, 5)) / 10
            values[:3, :3] += i % 2
            values[2:, 2:] += 1 - i % 2
            if i == 3:
                values[1] = np.nan
            if (view, i) != ("RS", 5):
                np.savetxt(tmp_path / "study" / view / f"{i:04}.csv", values + values.T)
    people = [f"{i:04},{TRUTH[i] if i < 20 else ''}\n" for i in range(23)]
    (tmp_path / "study/people.csv").write_text("".join(["id,ill\n", "0099,0\n", *people]))
    (tmp_path / "study/nodes.csv").write_text("name\na\nb\nc\nd\ne\n")


def cells(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def test_classify_then_predict_and_embed(run, study):
    line = "classify study --nodes study/nodes.csv --out out.csv --model m --max-epochs 30 --json"
    summary = json.loads(run(line))
    out, model = cells("out.csv"), manyview.load("m")
    assert out.iloc[:24, :2].equals(cells("study/people.csv"))
    assert out["id"][24] == "0023"
    assert out["predicted"].tolist() == ["", *TRUTH]
    assert list(out)[-2:] == ["view_weight_FA", "view_weight_RS"]
    assert float(out["view_weight_RS"][6]) == 0
    held_out = model.held_out_.proba.max(1)
    assert out["confidence"][1:21].astype(float).tolist() == pytest.approx(held_out, abs=1e-4)
    assert model.class_weight == "balanced"
    assert summary["labelled"] == {"-1": 10, "0": 10}
    assert (summary["estimate"]["accuracy"], summary["estimate"]["majority"]) == (1, 0.5)
    assert summary["importance"]["nodes"][0]["node"] in "abcde"
    assert summary["masked"] == {"b": 1}
    assert list(summary["view_weights"]) == ["FA", "RS"]

    assert "Graphs     24" in run("predict m study --out new.csv")
    assert cells("new.csv")["predicted"].tolist() == TRUTH

    run("embed m study --out embedded.parquet")
    embedded = pd.read_parquet("embedded.parquet")
    assert embedded["cluster"].tolist() in ([0, 1] * 12, [1, 0] * 12)
    np.testing.assert_allclose(embedded.iloc[:, 2:], model.embedding_, atol=1e-4)
    assert "only 24 different" in run("embed m study --clusters 30 --out never.csv", code=1)

    shutil.rmtree("study/FA")
    run("predict m study --out new.csv")
    assert set(pd.read_csv("new.csv")["view_weight_FA"]) == {0}

    Path("m").write_bytes(Path("m").read_bytes()[:-100])
    run("predict m study --out never.csv", code=1)
    assert not Path("never.csv").exists()


def test_a_sheet_in_the_study_folder_adds_to_its_labels(run, study):
    line = "classify study --nodes study/nodes.csv --out study/out.csv --quick"
    assert "Top edges  " in run(f"{line} --audit 9")
    sheet = cells("study/out-sheet-1.csv")
    assert sorted(sheet["id"]) == ["0020", "0021", "0022", "0023"]
    sheet.assign(ill=[TRUTH[int(i)] for i in sheet["id"]]).to_csv("answers.csv", index=False)
    summary = json.loads(run(f"{line} --labels answers.csv --json"))
    assert summary["labelled"] == {"-1": 12, "0": 12}
    assert (summary["estimate"]["labels"], summary["estimate"]["accuracy"]) == (4, 1)
    assert "labelled already" in run(f"{line} --labels answers.csv --suggest 1", code=1)


def test_graphs_in_one_array(run):
    values = np.random.default_rng(0).random((12, 4, 4)) + np.arange(12)[:, None, None] % 2
    np.save("graphs.npy", values + values.mT)
    np.save("y.npy", np.arange(12) % 2)
    run("classify graphs.npy --labels y.npy --out out.csv --quick")
    assert cells("out.csv")["predicted"].tolist() == ["0", "1"] * 6


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify absent --out o.csv", "absent does not exist"),
        ("classify study/people.csv --out o.csv", "wanted a folder"),
        ("classify study --out study/people.csv", "also an input"),
        ("classify study --out study/FA/0001.csv", "also an input"),
        ("classify study --out o.csv --target il", "Did you mean 'ill'?"),
        ("classify study --out o.csv --unlabelled 0", "class"),
        ("classify study --out o.csv --method magic", "magic"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(run, study, line, message):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    error = run(line, code=1)
    assert message in error
    assert error.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_demo(run):
    summary = json.loads(run("demo graphs --json"))
    assert list(summary["view_weights"]) == ["rows", "columns"]
    assert summary["hidden"]["accuracy"] >= 0.85
    assert not list(Path().iterdir())
