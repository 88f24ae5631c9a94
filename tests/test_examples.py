"""The examples, and the Python in the manual, run as they are printed."""

import re
import runpy
import sys
from pathlib import Path
from string import ascii_letters

import anndata
import numpy as np
import pandas as pd
import pytest

from tests.samples import blobs, connectomes, keep

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if BLOCK.search(page.read_text("utf-8"))]


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(monkeypatch, capsys):
    """Run an example: what it printed, and the accuracy that it and its report give."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        printed = capsys.readouterr().out
        accuracy = float(re.search(r"accuracy=([\d.]+)", printed)[1])
        reported = re.search(r"right on <strong>([\d.]+)%", Path(f"{name}.html").read_text("utf-8"))
        assert float(reported[1]) / 100 == pytest.approx(accuracy, abs=0.0011)
        return printed, accuracy

    return run


def test_single_cells(run):
    printed, accuracy = run("single_cells")
    assert "Data: simulated cells" in printed
    assert accuracy > 0.85
    shares = pd.read_csv("single_cells_labelled.csv")["predicted"].value_counts(normalize=True)
    simulated = {"T cell": 0.45, "monocyte": 0.3, "B cell": 0.15, "NK cell": 0.1}
    assert shares.to_dict() == pytest.approx(simulated, abs=0.07)


def test_single_cells_from_a_file(run):
    X, y = blobs((20, 20))
    # Some releases of anndata cannot write pandas' own strings.
    names = pd.Index(list(ascii_letters[:40]), object)
    obs = pd.DataFrame({"kind": pd.Categorical.from_codes(keep(y, 8), names[:2])}, names)
    anndata.AnnData(X, obs, pd.DataFrame(index=names[:6]), obsm={"X_pca": X}).write_h5ad("own.h5ad")
    assert "Data: own.h5ad" in run("single_cells", "own.h5ad", "--target", "kind")[0]
    assert pd.read_csv("single_cells_labelled.csv")["predicted"].tolist() == ["a"] * 20 + ["b"] * 20


def test_text_embeddings(run):
    printed, accuracy = run("text_embeddings")
    assert "Data: docstrings from Python's library" in printed
    assert accuracy > 0.8
    texts = pd.read_csv("text_embeddings_labelled.csv").query("label.isna() and not review")
    assert (texts["id"].str.split("/").str[0] == texts["predicted"]).mean() > 0.85


def test_text_embeddings_from_a_file(run):
    X, y = blobs((20, 20))
    truth = np.array(["spam", "ham"])[y]
    label = pd.Series(truth).where(np.arange(40) % 2 == 0)
    pd.DataFrame({"id": range(40), "embedding": list(X), "label": label}).to_parquet("own.parquet")
    run("text_embeddings", "own.parquet")
    assert pd.read_csv("text_embeddings_labelled.csv")["predicted"].tolist() == truth.tolist()


def test_connectomes_finds_the_simulated_edge(run):
    printed, accuracy = run("connectomes")
    assert "Data: simulated subjects" in printed
    assert "Top edge: R2 to R9 in fMRI" in printed
    assert accuracy > 0.8


def test_connectomes_from_a_file(run):
    A, y = connectomes(30, 6)
    np.savez("own.npz", A=A, y=y)
    printed, accuracy = run("connectomes", "own.npz")
    assert "Data: own.npz" in printed
    assert accuracy > 0.9


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_python_in_the_manual_runs(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        above = "\n" * text.count("\n", 0, block.start(1))  # so that errors give the page's lines
        exec(compile(above + block[1], page, "exec"), namespace)
