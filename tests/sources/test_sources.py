"""The protocol's laws, for every source."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.kernel_ridge import KernelRidge
from sklearn.tree import DecisionTreeClassifier

from manyview.nodes.neighbourhood import Neighbourhood, relearned_diffusion
from manyview.sources import ridge as ridge_module
from manyview.sources.forest import Forest, forest
from manyview.sources.linear import discriminant, logistic, within_class_whitening
from manyview.sources.mixture import Mixture
from manyview.sources.protocol import Labels
from manyview.sources.ridge import ridge
from manyview.sources.student import Student
from manyview.sources.walk import Walk, diffusion
from tests.samples import blobs

X, Y = blobs(spread=6)
X = ((X - X.mean(0)) / np.linalg.norm(X - X.mean(0), axis=1, keepdims=True)).astype(np.float32)
INDEX = np.arange(0, 180, 4)


@pytest.fixture
def labels(device):
    return Labels(INDEX, Y[INDEX], np.arange(45) % 5, np.ones(3), 180, 0, device)


def teacher(labels):
    return labels.overrule(discriminant(X, labels).scores.softmax(2))


INDUCTIVE = {
    "discriminant": discriminant,
    "logistic": logistic,
    "linear ridge": partial(ridge, kernel="linear", penalty=1),
    "gaussian ridge": partial(ridge, kernel="gaussian", penalty=0.1),
    "forest": lambda x, labels: forest([x], labels, 30),
    "network": lambda x, labels: Student(x, Neighbourhood.of(x, labels.device).index, labels).learn(
        teacher(labels), 30
    ),
}
SOURCES = INDUCTIVE | {
    "diffusion": lambda x, labels: diffusion(
        Neighbourhood.of(x, labels.device).walk(labels.device).from_labels(labels.targets, 0.99)
    ),
    "mixture": lambda x, labels: Mixture(x, labels).learn(teacher(labels)),
    "relearned": lambda x, labels: relearned_diffusion(x, labels, teacher(labels)),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_copy_learns_and_is_blind_to_its_own_fold(name, labels):
    changed = replace(
        labels, truth=np.where(labels.fold == 2, (labels.truth + 1) % 3, labels.truth)
    )
    scores, after = (SOURCES[name](X, given).scores for given in (labels, changed))
    assert (labels.held_out(scores).argmax(1) == labels.truth).mean() > 0.9
    torch.testing.assert_close(after[2], scores[2], atol=1e-3, rtol=1e-3)
    assert not torch.allclose(after[-1], scores[-1], atol=1e-2)


@pytest.mark.parametrize("name", INDUCTIVE)
def test_the_reader_is_the_last_copy(name, labels):
    reading, new = INDUCTIVE[name](X, labels), [X] if name == "forest" else X
    torch.testing.assert_close(
        reading.reader.read(new, labels.device), reading.scores[-1], atol=1e-4, rtol=1e-4
    )


def test_tanimoto_ridge_is_scikit_learns_on_that_kernel(labels):
    sets = (X > 0.1).astype(np.float32)
    shared = sets @ sets.T
    kernel = 1 + shared / np.maximum(sets.sum(1)[:, None] + sets.sum(1) - shared, 1e-9)
    model = KernelRidge(0.3, kernel="precomputed").fit(
        kernel[INDEX][:, INDEX], np.eye(3)[Y[INDEX]] - 1 / 3
    )
    scores = ridge(sp.csr_array(sets), labels, "tanimoto", 0.3).scores[-1].cpu()
    np.testing.assert_allclose(scores, model.predict(kernel[:, INDEX]), atol=1e-3)


@pytest.mark.parametrize("width", [3, 100])
def test_linear_ridge_is_scikit_learns_with_more_labels_or_more_columns(labels, width):
    x = np.random.default_rng(0).normal(size=(180, width)).astype(np.float32)
    kernel = 1 + x @ x[INDEX].T * 0.5 / np.square(x[INDEX]).sum(1).mean()
    model = KernelRidge(2, kernel="precomputed").fit(kernel[INDEX], np.eye(3)[Y[INDEX]] - 1 / 3)
    scores = ridge(x, labels, "linear", 2).scores[-1].cpu()
    np.testing.assert_allclose(scores, model.predict(kernel), atol=1e-4)


def test_the_mixtures_distances_are_those_after_whitening_every_row(labels):
    mixture, given = Mixture(X, labels), teacher(labels)
    whitening, means = within_class_whitening(mixture.x, given, 0.2)
    expected = torch.cdist(mixture.x @ whitening, means).square()
    found = mixture._distances(given, given.sum(1, keepdim=True))[0]
    torch.testing.assert_close(found, expected, atol=1e-2, rtol=1e-3)


def test_a_tree_sends_rows_where_scikit_learn_does_even_between_adjacent_numbers():
    rng = np.random.default_rng(0)
    x = np.float32(1000) + rng.integers(8, size=(300, 4)).astype(np.float32) * np.float32(2**-14)
    tree = DecisionTreeClassifier(min_samples_leaf=2).fit(x, rng.choice([0, 2, 3], 300))
    votes = Forest.of(tree, 4).votes([x[:, :1], sp.csr_array(x[:, 1:])], 1)[0]
    np.testing.assert_allclose(votes[:, [0, 2, 3]], tree.predict_proba(x), atol=1e-6)


def test_past_its_limit_ridge_keeps_the_rare_class(labels, monkeypatch):
    monkeypatch.setattr(ridge_module, "MOST_ANCHORS", 9)
    rare = labels.only((labels.truth < 2) | (np.arange(45) > 41))
    reading = ridge(X, rare, "gaussian", 0.1)
    assert len(reading.reader.anchors) == 9
    np.testing.assert_array_equal(reading.reader.anchors[-3:], X[INDEX[-3:]])


def test_spreading_solves_its_equation(device):
    incidence = sp.csr_array(np.random.default_rng(0).random((9, 4)))
    H, b = incidence.toarray(), torch.rand(2, 9, 3, device=device)
    step = (H / H.sum(1, keepdims=True)) @ (H / H.sum(0)).T
    expected = np.linalg.solve(np.eye(9) - 0.9 * step, b.cpu().numpy())
    np.testing.assert_allclose(
        Walk.on_hypergraph(incidence, device).spread(b, 0.9).cpu(), expected, rtol=0.02
    )
