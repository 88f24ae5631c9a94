"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from distributed.core import Status

from manyview.cli import cluster as connecting
from manyview.parallel import each

LABEL = "label train.csv --target y --id id --unlabelled -1 --quick --permutations 12 --json"


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def start_workers(scheduler, tmp_path_factory):
    """Starts workers in a folder of their own, and gives each one's process by its address."""
    line = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler.address]
    line += ["--host=127.0.0.1", "--nthreads=1", "--memory-limit=0", "--no-nanny"]
    line += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    processes = []

    def start(count):
        folder = tmp_path_factory.mktemp("workers")
        for _ in range(count):
            processes.append(subprocess.Popen([*line, "--local-directory", folder], cwd=folder))
        scheduler.wait_for_workers(count, timeout=120)
        by_id = {process.pid: process for process in processes}
        return {address: by_id[pid] for address, pid in scheduler.run(os.getpid).items()}

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_same_result_and_outlives_a_worker(
    run, shards, scheduler, start_workers, monkeypatch
):
    workers, on_cluster = start_workers(2), f"--cluster {scheduler.scheduler.address}"
    doomed, spare = workers

    def finished_jobs():
        return scheduler.run(lambda dask_worker: dask_worker.state.executed_count)

    with monkeypatch.context() as patch:
        patch.setattr(connecting, "find_spec", lambda _: None)
        assert "manyview is not installed at" in run(f"predict m in --out out {on_cluster}", 1)

    alone = run("predict m in --out out")
    Path("out").rename("alone")
    assert run(f"predict m in --out out {on_cluster}") == alone
    assert sum(finished_jobs().values()) == len(shards) + 1  # the model is unpacked once
    for name in shards:
        pd.testing.assert_frame_equal(*(pd.read_parquet(Path(f, name)) for f in ("out", "alone")))

    alone, table = run(f"{LABEL} --out out.csv"), Path("out.csv").read_text()
    assert run(f"{LABEL} --out out.csv {on_cluster}") == alone

    def set_spare(status):
        scheduler.run(lambda dask_worker: setattr(dask_worker, "status", status), workers=[spare])
        until(lambda: scheduler.cluster.scheduler.workers[spare].status == status)

    def kill_midway():
        """The spare worker is held back, so that the only copy of the data dies too."""
        try:
            until(lambda: finished_jobs()[doomed] >= before[doomed] + 3)
            workers[doomed].send_signal(signal.SIGSTOP)
            return scheduler.processing()[doomed], scheduler.has_what()
        finally:
            workers[doomed].kill()
            until(lambda: doomed not in scheduler.nthreads())
            set_spare(Status.running)

    until(lambda: not any(scheduler.has_what().values()))
    set_spare(Status.paused)
    before = finished_jobs()
    with ThreadPoolExecutor(1) as pool:
        killing = pool.submit(kill_midway)
        assert run(f"{LABEL} --out out.csv {on_cluster}") == alone
    outstanding, held = killing.result()
    assert outstanding
    assert any(key.startswith("manyview-data") for key in held[doomed])
    assert not held[spare]
    assert workers[doomed].wait() == -signal.SIGKILL
    assert finished_jobs()[spare] > before[spare]
    assert Path("out.csv").read_text() == table

    # A job that ends its worker is reported, and not waited for.
    scheduler.cluster.scheduler.allowed_failures = 0
    with joblib.parallel_config("dask", client=scheduler):
        assert each(lambda _: os.getpid(), [0], "") == [workers[spare].pid]
        with pytest.raises(ChildProcessError, match="ended every worker"):
            each(os._exit, [1], "")


def test_a_cluster_that_cannot_work_gets_one_message(run, saved, scheduler, monkeypatch):
    line = "predict m new.csv --out out.csv --cluster"
    monkeypatch.setattr(connecting, "_WORKER_PATIENCE", 0.1)
    assert "has no workers" in run(f"{line} {scheduler.scheduler.address}", 1)
    assert "wants a scheduler's HOST:PORT" in run(f"{line} 8786", 1)
    monkeypatch.setattr(connecting, "_PATIENCE", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert f"Cannot reach a Dask scheduler at {address}" in run(f"{line} {address}", 1)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install 'manyview[cluster]'" in run(f"{line} {address}", 1)
    assert not Path("out.csv").exists()
