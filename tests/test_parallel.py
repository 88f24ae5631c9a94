import pickle
import threading
from dataclasses import replace

import joblib
import pytest
import torch
from numpy.testing import assert_array_equal

from manyview import GraphClassifier, NodeClassifier, progress
from manyview.estimator import assessment
from manyview.parallel import each
from tests.samples import blobs, connectomes, keep


def fit(kind, method, **settings):
    X, y = blobs((15, 15), spread=1.0) if kind is NodeClassifier else connectomes(20, 5, effect=0.2)
    model = kind(method, estimate=True, max_epochs=2, device="cpu", random_state=0, **settings)
    return model.fit(X, keep(y, 10) if kind is NodeClassifier else y)


@pytest.mark.parametrize(
    ("kind", "method"),
    [(kind, method) for kind in (NodeClassifier, GraphClassifier) for method in kind._methods],
)
def test_every_method_can_be_sent_to_a_worker(monkeypatch, kind, method):
    sent = []

    def by_pickle(work, jobs, _):
        copy, job = pickle.loads(pickle.dumps((work, jobs[0])))
        sent.append(answer := copy(job))
        assert_array_equal(answer, work(jobs[0]))
        return [answer] * len(jobs)

    monkeypatch.setattr(assessment, "each", by_pickle)
    fit(kind, method, permutations=int(method == "auto"), effort="quick")
    assert sent


def test_threads_give_the_same_folds_and_p_value():
    alone = fit(NodeClassifier, "dualhgnn", permutations=2).estimate_
    with joblib.parallel_config("threading", n_jobs=3):
        shared = fit(NodeClassifier, "dualhgnn", permutations=2).estimate_
    assert_array_equal(shared.proba, alone.proba)
    assert shared.p_value == alone.p_value


def test_a_jobs_own_jobs_stay_on_its_worker_and_progress_is_shown(monkeypatch):
    def job(number):
        inner = each(lambda _: threading.get_ident(), range(2), "Inner")
        return number, threading.get_ident(), inner

    advanced = []
    monkeypatch.setattr("rich.progress.Progress.advance", lambda _, task: advanced.append(task))
    with joblib.parallel_config("threading", n_jobs=2), progress.shown():
        numbers, threads, inner = zip(*each(job, range(4), "Outer"), strict=True)
    assert numbers == (0, 1, 2, 3)
    assert threading.get_ident() not in threads
    assert list(inner) == [[thread] * 2 for thread in threads]
    assert len(advanced) == 4


def test_a_worker_without_the_callers_gpu_uses_its_cpu(monkeypatch):
    refit = assessment.refit_by_fold
    absent = torch.device("cuda", torch.cuda.device_count())
    alone = fit(NodeClassifier, "dualhgnn").estimate_
    monkeypatch.setattr(
        assessment,
        "refit_by_fold",
        lambda method, task: refit(method, replace(task, device=absent)),
    )
    assert_array_equal(fit(NodeClassifier, "dualhgnn").estimate_.proba, alone.proba)
