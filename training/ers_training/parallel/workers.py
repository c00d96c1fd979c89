"""Local worker processes. Each is a pool of its own, so that one death costs no other job."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, redirect_stdout, suppress
from functools import cache
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import loky

from ers_training.output.streams import forgiving_streams

RETRIES = 3  # after a worker's death
MAX_WORKERS = 1024


def cores() -> int:
    """How many cores this process may use, within a container's or a Slurm job's share."""
    slurm = (os.environ.get(f"SLURM_CPUS_{name}", "") for name in ("PER_TASK", "ON_NODE"))
    return min(loky.cpu_count(), MAX_WORKERS, *(int(n) or 1 for n in slurm if n.isdecimal()))


def run_locally(
    work: Callable[[Any], Any], jobs: Sequence[Any], workers: int
) -> Generator[tuple[Any, Any], None, None]:
    """Do as `Workers.run` does, with a new process for each job."""
    with closing(Workers(work, reuse=False)) as pool:
        yield from pool.run(jobs, workers)


class Workers:
    """Processes, started as they are needed, that call `work`. Close it after use."""

    def __init__(self, work: Callable[[Any], Any], reuse: bool = True) -> None:
        self._work, self._reuse = cloudpickle.dumps(work), reuse
        self._pools: list[loky.ProcessPoolExecutor] = []
        self._lifeline = multiprocessing.Pipe(duplex=False)  # it breaks when this process ends

    def run(self, jobs: Sequence[Any], count: int) -> Iterator[tuple[Any, Any]]:
        """Yield each job as it finishes, with its result or the exception that ended it."""
        waiting, idle = deque((job, 0) for job in jobs), list(self._pools)
        running: dict[Future, tuple[loky.ProcessPoolExecutor, Any, int]] = {}
        while waiting or running:
            while waiting and len(running) < count:
                pool, (job, deaths) = idle.pop() if idle else self._new_pool(), waiting.popleft()
                running[_submit(pool, self._work, job)] = pool, job, deaths
            # The timeout lets Ctrl-C through on Windows.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                (pool, job, deaths), error = running.pop(future), future.exception()
                died = isinstance(error, loky.BrokenProcessPool | SystemExit)
                if self._reuse and not died:
                    idle.append(pool)
                else:
                    pool.shutdown()
                    self._pools.remove(pool)
                if not died:
                    yield job, error or future.result()
                elif deaths < RETRIES:
                    waiting.appendleft((job, deaths + 1))
                else:
                    yield job, ChildProcessError(f"its worker died {deaths + 1} times")

    def close(self) -> None:
        while self._pools:
            self._pools.pop().shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()

    def _new_pool(self) -> loky.ProcessPoolExecutor:
        env = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
        # A worker that imports PyTorch grows by so much that loky would restart it as leaking.
        env["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
        settings = {"initializer": _settle_in, "initargs": self._lifeline[:1], "env": env}
        self._pools.append(loky.ProcessPoolExecutor(1, **settings))
        return self._pools[-1]


def _submit(pool: loky.ProcessPoolExecutor, work: bytes, job: Any) -> Future:
    """Submit a job from a thread that blocks Ctrl-C.

    A new worker inherits the block, so Ctrl-C during its imports prints no traceback.
    """
    with ThreadPoolExecutor(1, initializer=_block_ctrl_c) as thread:
        sending = thread.submit(pool.submit, _do, work, job)
    # Submitting fails if the worker is dead.
    return sending if sending.exception() else sending.result()


def _block_ctrl_c() -> None:
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # start it first, as that unblocks the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def follow_parent(wait_for_its_end: Callable[[], object]) -> None:
    """Make this child process ignore Ctrl-C, and end when its parent does."""

    def die_with_parent() -> None:
        with suppress(EOFError, OSError):
            wait_for_its_end()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()


def _settle_in(lifeline: Connection) -> None:
    follow_parent(lifeline.recv)
    multiprocessing.set_start_method(None, force=True)  # a job's children must not start by loky


_unpickled = cache(cloudpickle.loads)


def _do(work: bytes, job: Any) -> Any:
    with forgiving_streams(), redirect_stdout(sys.stderr):  # keep a job's prints out of the results
        return _unpickled(work)(job)
