from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import torch

from benchmarks.cases import Case
from benchmarks.papers.rsea import __main__ as command
from benchmarks.papers.rsea import data, evaluation, runs, variants
from manyview import GraphSet
from manyview.nn import opinion

BRIEF = {"max_epochs": 2}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(evaluation, "SPLITS", 4)


def subjects():
    A, y = np.random.default_rng(0).normal(size=(30, 2, 6, 6)), np.arange(30) % 2
    A[y == 1, 0] += 2
    return A, y


def test_separate_classes_score_100_and_noise_scores_chance_but_for_its_best_split():
    y, noise = np.arange(200) % 2, np.random.default_rng(0).normal(size=(200, 4))
    assert evaluation.evaluate(noise + 20 * y[:, None] - 10, y, 0)["mean"] == pytest.approx(
        [100] * 6
    )
    found = evaluation.evaluate(noise, y, 0)
    assert found["mean"][2:] == pytest.approx([50, 50, 0, 0], abs=10)
    assert (np.array(found["best"]) > found["mean"]).all()


def test_evened_classes_keep_all_of_the_rarest():
    y = np.array([0] * 20 + [1] * 3)
    chosen = evaluation.evened(y, 0)
    assert np.bincount(y[chosen]).tolist() == [3, 3]
    assert len(set(chosen)) == 6


def test_the_rules_of_fusion_agree_with_their_formulas_on_opinions():
    evidence = torch.tensor([[[4.0, 1, 0]], [[9.0, 9, 9]], [[0.5, 3, 2]]]).double()
    present = torch.tensor([[True], [False], [True]])
    (a, _, b), (u, _, v) = opinion(evidence)
    agreement = 1 - (a.sum() * b.sum() - (a * b).sum())
    tmc = (a * b + a * v + b * u) / agreement, u * v / agreement
    ecml = (a * v + b * u) / (u + v), 2 * u * v / (u + v)
    torch.testing.assert_close(opinion(variants.dempster(evidence, present)), tmc)
    torch.testing.assert_close(opinion(variants.averaging(evidence, present)), ecml)


@pytest.mark.parametrize("graphs", [True, False])
def test_the_test_labels_change_no_embedding(graphs):
    A, y = subjects()
    X, part = GraphSet.from_dense(A) if graphs else A[:, 0, 0], data.draw_parts(y, 0)
    model = variants.Variant("", changes=BRIEF, rule=variants.dempster)
    flipped = np.where(part == data.TEST, 1 - y, y)
    one, other = (runs.embed(Case(X, labels), part, model, 0)[0] for labels in (y, flipped))
    np.testing.assert_array_equal(one, other)


def test_the_command_reads_a_mat_file_and_resumes(tmp_path, monkeypatch, capsys):
    A, y = subjects()
    fmri, dti = A.transpose(1, 2, 3, 0)
    scipy.io.savemat(tmp_path / "HIV.mat", {"fmri": fmri, "dti": dti, "label": 2 * y - 1})
    words = ["--graphs", tmp_path / "HIV.mat", "--repeats", 1, "--results", tmp_path]
    printed = []

    def briefly(data_set, variant, seed):
        return runs.measure(data_set, replace(variant, changes=variant.changes | BRIEF), seed)

    for measure in (briefly, lambda *_: pytest.fail("a run was done again")):
        monkeypatch.setattr(command, "measure_alone", measure)
        command.main([str(word) for word in words])
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    assert "| Paper, on HIV | (70.6) |" in printed[0]
    assert '| `"auto"` | 100.0 |' in printed[0]  # its ROC-AUC
    assert (tmp_path / "rsea-uncertainty.png").exists()
