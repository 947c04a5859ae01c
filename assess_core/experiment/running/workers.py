"""Where a task is carried out: a process on this machine, or a Dask cluster."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Protocol
from weakref import WeakKeyDictionary

import cloudpickle
import psutil

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import current_versions
from assess_core.experiment.running.tasks import Answer, AnyTask
from assess_core.experiment.training import TrainingData

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_PROGRAM = str(Path(__file__).with_name("worker_process.py"))
_CLUSTER_PATIENCE = 10  # seconds to wait for a scheduler, or for its first worker


class WorkerLostError(Exception):
    """The process ended during a task, which another may still finish."""


class UnsendableError(Exception):
    """The task cannot travel to any worker. The message says why."""


class Worker(Protocol):
    """Does one task at a time. An `AssessError` from it means that no task can be done."""

    def ready(self, seconds: float) -> bool:
        """Starts if need be, and waits at most this long for the warm-up."""

    def send(self, task: AnyTask) -> None: ...

    def receive(self, seconds: float) -> Answer | None:
        """None if the task is not done by then."""

    def stop(self) -> None:
        """Abandon the current task at once. The worker can be started again."""


def _unsendable(error: Exception) -> str:
    return f"it could not be sent to a worker process ({str(error).rstrip('.')}); use one worker"


def _packed(value: object) -> bytes:
    """A class from the user's script travels with it."""
    try:
        return cloudpickle.dumps(value)
    except Exception as error:  # the user's classifier may hold anything
        raise UnsendableError(_unsendable(error)) from None


def answer(task: bytes, data: TrainingData | None = None) -> Answer:
    """`data` is the task's table, if that came on its own."""
    try:
        unpacked = pickle.loads(task)
    except Exception as error:
        return _unsendable(error)
    return (replace(unpacked, data=data) if data else unpacked).run()


def _collect(pipe: IO[bytes], answers: queue.SimpleQueue[Answer | None]) -> None:
    """Pass on a worker's answers, and then None once the worker has ended."""
    with pipe, suppress(Exception):  # an answer may break off anywhere
        while True:
            answers.put(pickle.load(pipe))
    answers.put(None)


class LocalWorker:
    """A process of its own, so that its death disturbs no other run.

    A pool would hold up Python's exit until the current fit is over, and wait for ever on a worker
    that dies half-way through its answer. `multiprocessing` would run the user's script again.
    """

    def __init__(self) -> None:
        self._process: Any = None
        self._warm = False

    def ready(self, seconds: float) -> bool:
        if self._warm and self._process.poll() is not None:
            self.stop()
        if self._process is None:
            # -P keeps the modules beside the program from standing in for Python's own.
            command = [sys.executable, "-P", _PROGRAM, str(os.getpid())]
            with self._noticing_death():
                self._process = psutil.Popen(
                    [*command, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | _ONE_THREAD,
                )
            self._answers = queue.SimpleQueue[Answer | None]()
            arguments = self._process.stdout, self._answers
            threading.Thread(target=_collect, args=arguments, daemon=True).start()
        self._warm = self._warm or self.receive(seconds) is not None
        return self._warm

    def send(self, task: AnyTask) -> None:
        packed = _packed(task)
        with self._noticing_death():
            pickle.dump(packed, self._process.stdin)
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Answer | None:
        with self._noticing_death(), suppress(queue.Empty):
            if (received := self._answers.get(timeout=seconds)) is None:
                raise EOFError
            return received
        return None

    def stop(self) -> None:
        process, self._process, self._warm = self._process, None, False
        if process is None:
            return
        with suppress(psutil.Error):
            for each in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    each.kill()
        process.wait()
        with suppress(OSError):
            process.stdin.close()

    @contextmanager
    def _noticing_death(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError) as error:
            self.stop()
            raise WorkerLostError from error


class _Tables:
    """The tables that a cluster has been sent, each kept there while it is in use here."""

    def __init__(self, client: Any) -> None:
        self._client, self._lock = client, threading.Lock()
        self._futures: WeakKeyDictionary[TrainingData, Any] = WeakKeyDictionary()

    def future(self, data: TrainingData) -> Any:
        """A task, which the scheduler can do again. Scattered data is lost with its worker."""
        with self._lock:
            if data not in self._futures or self._futures[data].status in ("error", "cancelled"):
                self._futures[data] = self._client.submit(pickle.loads, _packed(data), pure=False)
            return self._futures[data]


class ClusterWorker:
    """One place on a Dask cluster. Dask itself moves a task off a worker that dies."""

    def __init__(self, client: Any, tables: _Tables) -> None:
        self._client, self._tables, self._checked = client, tables, 0.0
        self._future: Any = None

    def ready(self, seconds: float) -> bool:
        return True

    def send(self, task: AnyTask) -> None:
        packed = _packed(replace(task, data=None))  # type: ignore[arg-type]
        with self._noticing_loss():
            table = self._tables.future(task.data)
            self._future = self._client.submit(answer, packed, table, pure=False)
        self._checked = time.monotonic()

    def receive(self, seconds: float) -> Answer | None:
        with self._noticing_loss():
            with suppress(TimeoutError):
                received, self._future = self._future.result(seconds), None
                return received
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
    from joblib import cpu_count

    return [LocalWorker() for _ in range(count or min(cpu_count(), 8))]


def cluster_workers(address: str) -> tuple[Any, list[Worker]]:
    """The client, for closing, and a worker for each of the cluster's processes."""
    if find_spec("distributed") is None:
        raise AssessError('A cluster needs Dask. In the project\'s folder: pip install ".[dask]"')
    import dask
    from distributed import Client

    # The table is inside a task on purpose: see `_Tables`.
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
    tables = _Tables(client)
    return client, [ClusterWorker(client, tables) for _ in theirs]
