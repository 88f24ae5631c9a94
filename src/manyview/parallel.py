"""Independent jobs, run wherever the caller's `joblib.parallel_config` says."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

import joblib
import torch

from manyview.progress import track

Job = TypeVar("Job")
Result = TypeVar("Result")

_in_job: ContextVar[bool] = ContextVar("in_job", default=False)
# A fit seeds PyTorch's generator, which all the threads of a process share.
_one_at_a_time = threading.Lock()


def each(work: Callable[[Job], Result], jobs: Sequence[Job], description: str) -> list[Result]:
    """`work` of each job, in the jobs' order; in this process, unless a backend was chosen.

    Bind the data to `work`, which travels to a worker once, and keep the jobs small.
    What a job does in its turn stays on its worker.
    """
    backend, n_jobs = joblib.parallel.get_active_backend()
    client = getattr(backend, "client", None)  # of Dask
    if _in_job.get() or not (client or backend.effective_n_jobs(n_jobs) > 1):
        return [work(job) for job in track(jobs, description)]
    if client:
        from manyview.dask_backend import serving
    with serving(backend, work) if client else nullcontext(work) as shared:
        # Local processes map the large arrays of `work` from one file, and copy on write.
        run = joblib.Parallel(batch_size=1, mmap_mode="c", return_as="generator")
        # Bound, a job is no argument that joblib might scatter, and so lose with a worker.
        results = run(joblib.delayed(partial(_run, job))(shared) for job in jobs)
        return [result for _, result in zip(track(jobs, description), results, strict=True)]


def _run(job: Job, work: Callable[[Job], Result]) -> Result:
    token = _in_job.set(True)
    try:
        with _one_at_a_time, joblib.parallel_config("sequential"):
            return work(job)
    finally:
        _in_job.reset(token)


def at_hand(device: torch.device) -> torch.device:
    """The caller's device, or else the CPU on a worker that has no such GPU."""
    lacking = device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()
    return torch.device("cpu") if lacking else device
