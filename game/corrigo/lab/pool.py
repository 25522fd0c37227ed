"""Worker processes that end with the command that started them, and leave nothing behind."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec

from corrigo.errors import UserError, needing
from corrigo.world.compiler import compile_if_needed

CONNECT_S = 10
WINDOWS_MOST = 61


def usable_cores() -> int:
    """On Linux a container or a batch system may allow fewer cores than the computer has."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def processes(count: int | None) -> Iterator[Executor]:
    """A pool of `count` worker processes, or with None of one for each core."""
    compile_if_needed()
    before, context = set(multiprocessing.active_children()), multiprocessing.get_context("spawn")
    # Each worker has a core to itself, so its libraries must not start threads for the others.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory(prefix="corrigo-", ignore_cleanup_errors=True) as scratch:
        count = count or usable_cores()
        count = min(count, WINDOWS_MOST) if os.name == "nt" else count
        pool = ProcessPoolExecutor(count, context, _start_worker, (scratch,))
        try:
            yield pool
        finally:
            for worker in set(multiprocessing.active_children()) - before:
                worker.kill()
            pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(scheduler: str) -> Iterator[tuple[Executor, int]]:
    """An executor on a Dask cluster, and the number of tasks that it can run at once."""
    with needing("dask"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=CONNECT_S)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler at {scheduler}: {error}") from None
    with client:
        scheduled = client.run_on_scheduler(find_spec, "corrigo")  # type: ignore[no-untyped-call]
        machines = {"scheduler": scheduled}
        machines |= {f"worker at {at}": has for at, has in client.run(find_spec, "corrigo").items()}
        for machine, has_corrigo in machines.items():
            if not has_corrigo:
                raise UserError(
                    f"The Dask {machine} has no Corrigo. "
                    "Install this version of it for the scheduler and for every worker."
                )
        threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        yield client.get_executor(pure=False), threads or usable_cores()  # type: ignore[no-untyped-call]


def _start_worker(scratch: str) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
    threading.Thread(target=end_with_parent, daemon=True).start()
