"""Where a task is carried out: a process on this machine, or a Dask cluster."""

import os
import signal
import threading
import time
from concurrent.futures import Future
from importlib.util import find_spec
from typing import Any, Protocol

import psutil

from assess_core.errors import AssessError
from assess_core.experiment.fitting import Fit, Task, run_task, thread_control

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker(Protocol):
    """Does one task at a time."""

    def start(self) -> None: ...

    def submit(self, task: Task) -> Future[list[list[Fit]]]: ...

    def stop(self) -> None:
        """Abandon the task in hand at once. The worker can be started again."""


def _warm_up(parent: int) -> None:
    def follow(process: psutil.Process) -> None:
        try:
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(0)

    # Ctrl+C is the parent's to handle, and a killed parent cannot tell its workers to end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, args=(psutil.Process(parent),), daemon=True).start()
    thread_control()


class LocalWorker:
    """A process of its own, so that stopping it disturbs no other run."""

    def __init__(self) -> None:
        self._executor: Any = None

    def start(self) -> None:
        from loky import ProcessPoolExecutor

        if self._executor is None:
            self._executor = ProcessPoolExecutor(
                1, initializer=_warm_up, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            self._executor.submit(int)  # the process starts with its first task

    def submit(self, task: Task) -> Future[list[list[Fit]]]:
        self.start()
        return self._executor.submit(run_task, task)

    def stop(self) -> None:
        if self._executor is not None:
            executor, self._executor = self._executor, None
            executor.shutdown(kill_workers=True)


class ClusterWorker:
    """One place on a Dask cluster. Dask itself moves a task off a worker that dies."""

    def __init__(self, client: Any) -> None:
        self._executor = client.get_executor(pure=False)
        self._future: Future[list[list[Fit]]] | None = None

    def start(self) -> None:
        """The cluster's workers are running already."""

    def submit(self, task: Task) -> Future[list[list[Fit]]]:
        self._future = future = self._executor.submit(run_task, task)
        return future

    def stop(self) -> None:
        if self._future is not None:
            self._future.cancel()


def local_workers(count: int | None = None) -> list[Worker]:
    from loky import cpu_count

    return [LocalWorker() for _ in range(count or min(cpu_count(), 8))]


def cluster_workers(address: str) -> tuple[Any, list[Worker]]:
    """The client, for closing, and a worker for each of the cluster's threads."""
    if find_spec("distributed") is None:
        raise AssessError('A cluster needs Dask. In the project\'s folder: pip install ".[dask]"')
    from distributed import Client

    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=10)
    except (OSError, ValueError) as error:
        raise AssessError(
            f"No Dask scheduler with workers answers at “{address}”. Start one and give its "
            "address, or leave the address out to work on this machine.",
            setting="scheduler",
        ) from error
    return client, [ClusterWorker(client) for _ in range(sum(client.nthreads().values()))]
