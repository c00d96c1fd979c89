"""Processes that each do one job at a time, so that one death costs no other job."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import Any

RETRIES = 3  # after a worker's death
MAX_WORKERS = 1024


def cores() -> int:
    """How many this process may use. Windows cannot wait on more than about 60 workers."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), MAX_WORKERS)
    return min(os.cpu_count() or 1, 60)


def run_locally(
    work: Callable[[Any], Any], jobs: Sequence[Any], workers: int
) -> Generator[tuple[Any, Any], None, None]:
    """`Workers.run`, with a new process for each job."""
    with closing(Workers(work, reuse=False)) as pool:
        yield from pool.run(jobs, workers)


class Workers:
    """Processes, started as they are needed, that call `work`. Close it after use."""

    def __init__(self, work: Callable[[Any], Any], reuse: bool = True) -> None:
        self._work, self._reuse = pickle.dumps(work), reuse
        self._processes: dict[Any, Any] = {}  # by their connections

    def run(self, jobs: Sequence[Any], count: int) -> Iterator[tuple[Any, Any]]:
        """Each job with its result, or with the exception that ended it, as they finish. It starts
        processes until there are `count`."""
        waiting = deque((job, 0) for job in jobs)
        running: dict[Any, tuple[Any, int]] = {}
        while waiting or running:
            self._start(min(count, len(waiting) + len(running)) - len(self._processes))
            for connection in self._processes:
                if waiting and connection not in running:
                    running[connection] = waiting.popleft()
                    with suppress(OSError):  # a death shows when the result is read
                        connection.send(running[connection][0])
            ready: Any = wait(list(running))[0]
            job, deaths = running.pop(ready)
            try:
                result = ready.recv()
            except (EOFError, OSError):
                self._dismiss(ready)
                if deaths < RETRIES:
                    waiting.appendleft((job, deaths + 1))
                    continue
                result = ChildProcessError(f"its worker died {deaths + 1} times")
            else:
                if not self._reuse:
                    self._dismiss(ready)
            yield job, result

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        for connection in list(self._processes):
            self._dismiss(connection)

    def _start(self, count: int) -> None:
        context, started = multiprocessing.get_context("spawn"), []
        for _ in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            with theirs, _deaf_to_ctrl_c():
                process.start()
                self._processes[ours] = process
            started.append(ours)
        for connection in started:  # only now, as a long message waits for its reader to start
            with suppress(OSError):
                connection.send_bytes(self._work)

    def _dismiss(self, connection: Connection) -> None:
        connection.close()
        self._processes[connection].join()
        del self._processes[connection]


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts here inherits that, so Ctrl-C in its imports prints no traceback."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # for a library that a job imports, such as torch
    sys.stdout = sys.stderr  # what a job prints is no result
    load = cache(pickle.loads)
    with suppress(EOFError, ConnectionError):  # the parent has no more jobs
        work = connection.recv_bytes()
        while True:
            job = connection.recv()
            try:
                result = load(work)(job)
            except Exception as error:
                result = error
            connection.send(result)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
