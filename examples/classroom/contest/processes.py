"""Child processes that start quickly and never outlive their parent."""

import multiprocessing
import os
import signal
import threading
from typing import Any

SLOW_IMPORTS = ["ers_agents", "ers_training.cli.flags"]


def context() -> Any:
    """Where it can, this starts each child as a copy of a process that has the project imported."""
    if os.name == "nt":
        return multiprocessing.get_context("spawn")
    forkserver = multiprocessing.get_context("forkserver")
    forkserver.set_forkserver_preload(SLOW_IMPORTS)
    return forkserver


def follow_parent() -> None:
    """In a child: leave Ctrl-C to the parent, and end when it does."""

    def wait(parent: Any) -> None:
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, args=[multiprocessing.parent_process()], daemon=True).start()
