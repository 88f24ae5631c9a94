"""`--cluster`: hand joblib's jobs to a Dask scheduler."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from manyview.errors import InputError, listing

_PATIENCE = 5  # seconds for the scheduler to answer
_WORKER_PATIENCE = 60  # a cluster may still be starting


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Inside this block, folds, permutations and files go to the cluster, if one is named."""
    with ExitStack() as stack:
        if address is not None:
            import joblib

            # Dask logs a traceback for each lost connection, which our own error tells of.
            stack.callback(logging.disable, logging.root.manager.disable)
            logging.disable(logging.ERROR)
            client = stack.enter_context(_connect(address))
            _check_ready(client, address)
            stack.enter_context(joblib.parallel_config("dask", client=client))
        yield


def _connect(address: str) -> Any:
    if not address.rpartition("/")[2].rpartition(":")[0]:
        raise InputError(f"--cluster wants a scheduler's HOST:PORT, but got {address!r}.")
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("For --cluster, run: pip install 'manyview[cluster]'") from error
    try:
        return Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "Give the address that `dask scheduler` printed."
        ) from error


def _check_ready(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_PATIENCE)
    except TimeoutError as error:
        raise InputError(
            f"The scheduler at {address} has no workers. Start one: dask worker {address}"
        ) from error
    found = client.run(find_spec, "manyview", on_error="ignore")
    found[address] = client.run_on_scheduler(find_spec, "manyview")
    if lacking := [machine for machine, spec in found.items() if spec is None]:
        raise InputError(
            f"manyview is not installed at {listing(lacking, 3)}. "
            "Install the same version for the scheduler and every worker."
        )
