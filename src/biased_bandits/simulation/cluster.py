"""Connecting the command line to a Dask cluster."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from biased_bandits.errors import InputError

CONNECT_SECONDS = 4.0


@contextmanager
def connect(address: str) -> Iterator[dict[str, Any]]:
    """The `executor` and `workers` that run on the cluster whose scheduler is at this address."""
    try:
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InputError(
            "--scheduler needs Dask; install it with: pip install distributed"
        ) from None
    # With an empty address Dask would start a cluster of its own.
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        asyncio.run(_greet(address))
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # whatever answers there can make Dask raise anything
        reason = str(error) or f"no answer in {CONNECT_SECONDS:g} seconds"
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({reason}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786"
        ) from None
    # A client that loses its scheduler logs pages of tracebacks; we say it in one line.
    with silence_logging_cmgr(logging.CRITICAL), client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(
                f"the Dask cluster at {address} has no workers; start some with `dask worker`"
            )
        _check_versions(client)
        try:
            yield {"executor": client.get_executor(pure=False), "workers": min(threads, 1024)}
        except KilledWorker:
            raise InputError(
                "Dask workers kept dying on one task; check their logs and their memory limit"
            ) from None
        except (CancelledError, OSError):
            raise InputError(f"lost the Dask scheduler at {address}; nothing was saved") from None


async def _greet(address: str) -> None:
    """A client waits for ever on a port that is open but silent, as the dashboard's is."""
    from distributed import Security, comm

    connecting = comm.connect(address, **Security().get_connection_args("client"))
    await (await asyncio.wait_for(connecting, CONNECT_SECONDS)).close()


def _check_versions(client: Any) -> None:
    """Dask sends our built-in classes by name, so a worker runs whichever version it has."""
    ours = version("biased-bandits")
    for worker, found in client.run(version, "biased-bandits", on_error="return").items():
        if found != ours:
            has = "does not have it" if isinstance(found, PackageNotFoundError) else f"has {found}"
            raise InputError(f"every Dask worker needs biased-bandits {ours}; {worker} {has}")
