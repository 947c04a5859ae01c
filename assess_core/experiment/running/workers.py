"""Where a task is carried out: a process on this machine, or a Dask cluster."""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from multiprocessing import Pipe
from typing import Any, Protocol

import psutil

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import current_versions
from assess_core.experiment.fitting import Fit, Task, run_task, thread_control

# The fits of each split, or why the task could not be started.
Answer = list[list[Fit]] | str

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A file such as random.py in the user's folder must not stand in for Python's own.
_ENVIRONMENT = _ONE_THREAD | {"PYTHONSAFEPATH": "1"}
_CLUSTER_PATIENCE = 10  # seconds to wait for a scheduler, or for its first worker


class WorkerLostError(Exception):
    """The process ended with a task in hand, which another may still manage."""


class Worker(Protocol):
    """Does one task at a time. An `AssessError` from it means that no task can be done."""

    def ready(self, seconds: float) -> bool:
        """Starts if need be, and waits at most this long for the warm-up."""

    def send(self, task: bytes) -> None: ...

    def receive(self, seconds: float) -> Answer | None:
        """None if the task is not done by then."""

    def stop(self) -> None:
        """Abandon the task in hand at once. The worker can be started again."""


def _unsendable(error: Exception) -> str:
    return f"it could not be sent to a worker process ({str(error).rstrip('.')}); use one worker"


def packed(task: Task) -> bytes | str:
    """The task, or why it cannot travel. A class from the user's script travels with it."""
    from loky.backend.reduction import dumps

    try:
        return bytes(dumps(task, protocol=pickle.HIGHEST_PROTOCOL))
    except Exception as error:  # the user's classifier may hold anything
        return _unsendable(error)


def _answer(task: bytes) -> Answer:
    try:
        unpacked = pickle.loads(task)
    except Exception as error:
        return _unsendable(error)
    return run_task(unpacked)


def _end_with(parent: psutil.Process) -> None:
    try:
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(0)


def _work(pipe: Any, parent: int) -> None:
    """The life of a worker process."""
    # Ctrl+C is the parent's to handle, and a killed parent cannot tell its workers to end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError, psutil.NoSuchProcess):
        threading.Thread(target=_end_with, args=(psutil.Process(parent),), daemon=True).start()
        thread_control()
        gc.freeze()  # the libraries never become garbage, so collections need not visit them
        pipe.send("ready")
        while True:
            pipe.send(_answer(pipe.recv_bytes()))


class LocalWorker:
    """A process and a pipe of its own, so that its death disturbs no other run.

    A pool would not do: it holds up Python's exit until the fit in hand is over, and waits for
    ever on a worker that dies half-way through its answer.
    """

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None
        self._warm = False

    def ready(self, seconds: float) -> bool:
        # Unlike multiprocessing's, loky's processes do not run the user's script again.
        from loky.backend import get_context

        if self._warm and not self._process.is_alive():
            self.stop()
        with self._noticing_death():
            if self._process is None:
                self._pipe, theirs = Pipe()
                with theirs:
                    process = get_context("loky").Process(
                        target=_work, args=(theirs, os.getpid()), daemon=True, env=_ENVIRONMENT
                    )
                    process.start()
                self._process = process
            self._warm = self._warm or self.receive(seconds) is not None
        return self._warm

    def send(self, task: bytes) -> None:
        with self._noticing_death():
            self._pipe.send_bytes(task)

    def receive(self, seconds: float) -> Answer | None:
        with self._noticing_death():
            return self._pipe.recv() if self._pipe.poll(seconds) else None

    def stop(self) -> None:
        from loky.backend.utils import kill_process_tree

        process, self._process, self._warm = self._process, None, False
        if process is not None:
            if process.is_alive():
                kill_process_tree(process)
            self._pipe.close()

    @contextmanager
    def _noticing_death(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError) as error:
            self.stop()
            raise WorkerLostError from error


class ClusterWorker:
    """One place on a Dask cluster. Dask itself moves a task off a worker that dies."""

    def __init__(self, client: Any) -> None:
        self._client, self._checked = client, 0.0
        self._future: Any = None

    def ready(self, seconds: float) -> bool:
        return True

    def send(self, task: bytes) -> None:
        with self._noticing_loss():
            self._future = self._client.submit(_answer, task, pure=False)
        self._checked = time.monotonic()

    def receive(self, seconds: float) -> Answer | None:
        with self._noticing_loss():
            with suppress(TimeoutError):
                answer, self._future = self._future.result(seconds), None
                return answer
            # Left to itself, Dask would wait for new workers for ever.
            if time.monotonic() - self._checked > _CLUSTER_PATIENCE:
                self._client.wait_for_workers(1, timeout=_CLUSTER_PATIENCE)
                self._checked = time.monotonic()
        return None

    def stop(self) -> None:
        """Dask forgets a task that nobody waits for, but cannot interrupt one that has begun."""
        self._future = None

    @contextmanager
    def _noticing_loss(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            raise WorkerLostError from error
        except Exception as error:  # Dask has many ways to say that it is out of reach
            raise AssessError(
                "The Dask cluster stopped answering, or has no workers left. Start it again, and "
                "then Assess.",
                setting="scheduler",
            ) from error


def local_workers(count: int | None = None) -> list[Worker]:
    from loky import cpu_count

    return [LocalWorker() for _ in range(count or min(cpu_count(), 8))]


def cluster_workers(address: str) -> tuple[Any, list[Worker]]:
    """The client, for closing, and a worker for each of the cluster's processes."""
    if find_spec("distributed") is None:
        raise AssessError('A cluster needs Dask. In the project\'s folder: pip install ".[dask]"')
    import dask
    from distributed import Client

    # A task carries its table on purpose: scattered data would be lost with its worker.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    client = None
    try:
        client = Client(address, timeout=_CLUSTER_PATIENCE, set_as_default=False)
        client.wait_for_workers(1, timeout=_CLUSTER_PATIENCE)
        theirs = list(client.run(current_versions).values())
        ours = {name: current_versions()[name] for name in ("Assess", "scikit-learn")}
        if not all(ours.items() <= each.items() for each in theirs):
            raise ImportError(ours)
    except (OSError, ValueError, ImportError) as error:
        if client is not None:
            client.close()
        problem = (
            "Every worker at “{}” needs the same versions of Assess and scikit-learn as this "
            "machine. Install them there"
            if isinstance(error, ImportError)
            else "No Dask scheduler with workers answers at “{}”. Start one and give its address"
        )
        raise AssessError(
            f"{problem.format(address)}, or leave the address out to work on this machine.",
            setting="scheduler",
        ) from error
    return client, [ClusterWorker(client) for _ in theirs]
