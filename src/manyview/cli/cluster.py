"""`--cluster`: hand joblib's jobs to a Dask scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager

from manyview.errors import InputError

_PATIENCE = 5  # seconds for the scheduler to answer
_WORKER_PATIENCE = 60  # a cluster may still be starting


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Inside this block, folds, permutations and files go to the cluster, if one is named."""
    if address is None:
        yield
        return
    if not address.rpartition("/")[2].rpartition(":")[0]:
        raise InputError(f"--cluster wants a scheduler's HOST:PORT, but got {address!r}.")
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("For --cluster, run: pip install 'manyview[cluster]'") from error
    import joblib

    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "Give the address that `dask scheduler` printed."
        ) from error
    with client, joblib.parallel_config("dask", client=client):
        try:
            client.wait_for_workers(1, timeout=_WORKER_PATIENCE)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler at {address} has no workers. Start one: dask worker {address}"
            ) from error
        yield
