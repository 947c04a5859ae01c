"""The program of a worker process: tasks arrive on standard input, and answers leave on its output.

Its arguments are the parent's process id and module search path.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress


def _end_with(parent_id: int) -> None:
    """A parent that is killed cannot tell its workers to end."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl+C
    parent_id, *sys.path = sys.argv[1:]
    answers = os.dup(1)
    os.dup2(2, 1)  # what a classifier prints must not get among the answers
    threading.Thread(target=_end_with, args=(int(parent_id),), daemon=True).start()

    import cloudpickle

    from assess_core.experiment.running.workers import answer
    from assess_core.experiment.training import thread_control

    thread_control()
    gc.freeze()  # the libraries never become garbage, so collections need not visit them
    with suppress(EOFError, OSError, pickle.UnpicklingError), os.fdopen(answers, "wb") as pipe:
        pickle.dump("ready", pipe)
        while True:
            pipe.flush()
            cloudpickle.dump(answer(pickle.load(sys.stdin.buffer)), pipe)


if __name__ == "__main__":
    main()
