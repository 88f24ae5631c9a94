"""DualHGNN's experiments keep to the paper's protocol, and resume."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.papers.dualhgnn import experiments, plots, protocol, tables
from benchmarks.papers.dualhgnn.__main__ import main
from benchmarks.papers.ledger import Ledger


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """In place of MNIST: 120 rows, with 20 for validation."""
    y = np.arange(120) % 3
    X = np.random.default_rng(0).normal(size=(120, 6)) + 8 * np.eye(3, 6)[y]
    np.savez(tmp_path / "mnist10k", X=X, y=y)
    monkeypatch.setitem(protocol.DATA, "mnist", protocol.DataSet("MNIST", (15, 30), 20))
    return tmp_path


def test_a_problem_holds_no_test_label(folder):
    problem, test = protocol.draw(folder, "mnist", 15, seed=1)
    parts = problem.train, problem.validation, test
    assert [len(part) for part in parts] == [15, 20, 85]
    assert sorted(np.concatenate(parts)) == list(range(120))
    assert set(np.flatnonzero(problem.y == -1)) == set(test)
    assert set(np.flatnonzero(problem.training_labels != -1)) == set(problem.train)


@pytest.mark.parametrize("method", ["SVM", "Label spreading", experiments.NO_STRUCTURE])
def test_methods_learn_and_a_finished_run_is_not_done_again(folder, method):
    cells, ledger = [experiments.Cell("mnist", 15, method)], Ledger(folder / "results")
    runs = experiments.collect(folder, cells, 1, ledger)
    assert runs.test.min() > 95
    assert runs.equals(experiments.collect(folder / "nowhere", cells, 1, ledger))


def test_changes_are_paired_by_seed():
    runs = pd.DataFrame(
        {"data": "mnist", "labels": 500, "seed": [0, 1, 1, 0], "test": [90, 80, 79, 89]}
    ).assign(method=[experiments.WHOLE] * 2 + [experiments.NO_DENSITY] * 2)
    assert "| 85.00 ± 7.07 | 84.00 ± 7.07 | -1.00 ± 0.00 |" in tables.changes(runs)


def test_the_command_prints_and_draws_everything(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(experiments, "measure", lambda folder, cell, seed: {"test": 50 + seed})
    main([str(tmp_path), "--full", "--repeats", "2", "--results", str(tmp_path)])
    assert "| GCN | 50.50 ± 0.71 (90.37) |" in capsys.readouterr().out
    assert len(list(tmp_path.glob("*.png"))) == len(plots.PLOTS)
