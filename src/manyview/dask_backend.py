"""joblib's Dask backend, made to outlive a worker and to report a job that cannot."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

import cloudpickle
import joblib
from distributed import KilledWorker
from joblib._dask import DaskDistributedBackend


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Never one, or joblib would run the jobs itself and leave the only worker idle."""
        return max(2, int(super().effective_n_jobs(n_jobs)))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future[Any]:
        """joblib hears of no job that Dask itself fails, and would wait for it for ever."""

        def report(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future: Future[Any] = super().submit(func, callback)
        future.add_done_callback(report)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise ChildProcessError(
                "A job ended every worker that tried it, perhaps for lack of memory. "
                "See the workers' logs."
            )
        if isinstance(out, CancelledError):
            raise ConnectionError("The cluster's scheduler went away, or cancelled the work.")
        if isinstance(out, BaseException):
            raise out
        return super().retrieve_result_callback(out)


@contextmanager
def serving(chosen: DaskDistributedBackend, work: object) -> Iterator[Any]:
    """Use the `chosen` backend's cluster, and yield what stands for `work` as a job's argument.

    Scattered data is lost with the workers that hold it. So `work` goes as a task's recipe,
    which the scheduler keeps, and runs again if need be.
    """
    client = chosen.client
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        recipe = partial(cloudpickle.loads, cloudpickle.dumps(work))
        shared = client.submit(recipe, key=f"manyview-data-{uuid4().hex}")
    backend = _Backend(
        client=client,
        wait_for_workers_timeout=chosen.wait_for_workers_timeout,
        **chosen.submit_kwargs,
    )
    try:
        with joblib.parallel_config(backend):
            yield shared
    finally:
        if client.status == "running":
            shared.cancel()  # and with it the jobs that an error or an interrupt left waiting
