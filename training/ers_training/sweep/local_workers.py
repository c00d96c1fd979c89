"""A process for each job, so that one death costs no other job."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

RETRIES = 3  # after a worker's death


def run_locally(
    work: Callable[[Any], Any], jobs: Sequence[Any], workers: int
) -> Generator[tuple[Any, Any], None, None]:
    """Each job with its result, or with the exception that ended it, as they finish."""
    context = multiprocessing.get_context("spawn")
    waiting = [(job, 0) for job in jobs]
    running: dict[Any, tuple[Any, int, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job, deaths = waiting.pop(0)
                reader, writer = context.Pipe(duplex=False)
                process = context.Process(target=_serve, args=(work, job, writer), daemon=True)
                process.start()
                writer.close()
                running[reader] = job, deaths, process
            ready: Any = wait(list(running))[0]
            job, deaths, process = running.pop(ready)
            try:
                with ready:
                    result = ready.recv()
            except (EOFError, OSError):
                if deaths < RETRIES:
                    waiting.append((job, deaths + 1))
                    continue
                result = ChildProcessError(f"its worker died {deaths + 1} times")
            finally:
                process.join()
            yield job, result
    finally:
        for _, _, process in running.values():
            process.kill()


def _serve(work: Callable[[Any], Any], job: Any, writer: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        result = work(job)
    except Exception as error:
        result = error
    writer.send(result)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
