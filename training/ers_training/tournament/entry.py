"""A student's policy in a process of its own, and its stand-in at the table.

A request is a pickled call. A reply is bare bytes: DONE and the result, or FAILED and the reason.
"""

import multiprocessing
import os
import pickle
import random
import re
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from ers_agents.loading import load_agent
from ers_env import InputError, Options, Policy, Public
from ers_env.engine.player import Player
from ers_env.render.captions import printable
from ers_env.seeds import policy_seed
from ers_training.parallel.workers import follow_parent
from ers_training.tournament.clock import Limits, OwnTime, Pace
from ers_training.tournament.hand_ins import is_code

DONE, FAILED = b"+", b"-"
MAX_BYTES = 4 * 2**30  # an entry's memory, on Linux
MOST_LETTERS = 300  # of the reason for a failure
WATCH_SECONDS = 0.2

# A fork server starts each process at once, and hands it nothing of ours, such as the seed.
_PROCESSES: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
_PROCESSES.set_forkserver_preload([__name__, "ers_training.cli"])


class Entry(Policy):
    """Stands in for the policy in `path`. Once that has failed, `failure` says why and it waits."""

    def __init__(self, path: Path, options: Options, limits: Limits, seed: int) -> None:
        self.failure, self._calls, self._waiting = "", 0, False
        self._closed = threading.Event()
        self._pipe, far_end = _PROCESSES.Pipe()
        args = far_end, path, limits.call_ms, policy_seed(seed, -1)
        self._process = _PROCESSES.Process(target=_serve, args=args, daemon=True)
        self._process.start()
        far_end.close()
        self._pipe.recv_bytes()  # Python's own start is not on the entry's clock
        threading.Thread(target=self._watch, args=[limits.seconds], daemon=True).start()
        loaded = self._ask("load", options) or b"raw event"
        self.observation, self.decide = loaded.decode().split()

    def __copy__(self) -> "Entry":
        return self  # there is one process, and one record of its failure

    def start(self, public: Public) -> None:
        self._ask("start", public.options, public.num_ids)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self._ask("new_game", ids, seeds, decks[0])

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        reply = self._ask("choose", observations.tobytes(), ids.tobytes())  # arrays pickle slowly
        choices = np.frombuffer(reply or bytes(len(ids)), np.int8)
        return choices if len(choices) == len(ids) else choices.reshape(-1, 2)

    plan = act

    def mean_ms(self) -> float:
        return float(self._ask("mean_ms") or "nan")

    def close(self) -> None:
        self._closed.set()
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _ask(self, *call: object) -> bytes:
        if self.failure:
            return b""
        self._calls, self._waiting = self._calls + 1, True
        try:
            self._pipe.send_bytes(pickle.dumps(call))
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            reply = FAILED + b"its process died: it may have crashed, or called os._exit"
        self._waiting = False
        if reply.startswith(DONE):
            return reply[1:]
        self.failure = self.failure or reply[1:].decode()
        self.close()
        return b""

    def _watch(self, seconds: float) -> None:
        """End the process if one call takes over `seconds`."""
        clock = OwnTime(self._process.pid)
        watched, waited, then = 0, 0.0, clock()
        while waited < seconds and not self._closed.wait(WATCH_SECONDS):
            now = clock()
            stuck = self._waiting and watched == self._calls
            waited = waited + min(now - then, 1) if stuck else 0  # more is a suspended machine
            watched, then = self._calls, now
        clock.close()
        if waited >= seconds:
            self.failure = f"out of time: no answer in {seconds:g} s, as from an endless loop"
            self._process.kill()


class _Student:
    """What answers each call, in the entry's process."""

    def __init__(self, path: Path, call_ms: float) -> None:
        self._agent = f"{path}:policy" if is_code(path) else path
        self._pace = Pace(call_ms, OwnTime(os.getpid()))

    def load(self, options: Options) -> bytes:
        self._policy = load_agent(self._agent)
        self.start(options, options.num_players)
        return f"{self._player.level} {self._player.decide}".encode()

    def start(self, options: Options, num_ids: int) -> None:
        self._player = Player(self._policy, options, num_ids)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, deck: np.ndarray) -> None:
        self._player.new_game(ids, seeds, deck)

    def choose(self, rows: bytes, row_ids: bytes) -> bytes:
        ids = np.frombuffer(row_ids, np.intp)
        observations = np.frombuffer(rows, np.float32).reshape(len(ids), -1).copy()
        self._pace.begin()
        choices = self._player.choose(observations, ids, self._player.decide)
        self._pace.end(len(ids))
        return choices.astype(np.int8).tobytes()

    def mean_ms(self) -> bytes:
        return str(self._pace.mean_ms).encode()


def _serve(pipe: Connection, path: Path, call_ms: float, seed: int) -> None:
    """Answer requests until one fails."""
    _confine(seed)
    student, result = _Student(path, call_ms), b""
    try:
        while True:
            pipe.send_bytes(DONE + (result or b""))
            method, *args = pickle.loads(pipe.recv_bytes())
            result = getattr(student, method)(*args)
    except BaseException as error:
        pipe.send_bytes(FAILED + _describe(error, path).encode())


def _confine(seed: int) -> None:
    follow_parent(_PROCESSES.parent_process().join)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002 (students draw from this one)
    if sys.platform == "linux":  # an endless loop may fill a list faster than the clock runs out
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))


def _describe(error: BaseException, path: Path) -> str:
    """The cause and the line, without the teacher's folders or the site's name for the file."""
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    file = f"(?:{re.escape(f'{path.parent}{os.sep}')})?{re.escape(path.name)}"
    cause = re.sub(
        rf"^policy (['\"]).*?\1 failed: |{file}:policy failed to load: |{file}, ", "", cause
    )
    cause = re.sub(file, "the file", cause).replace(f"{path.parent}{os.sep}", "")
    cause, line = re.split(r"(?= \([^()]*line \d+\)$)|$", printable(cause), maxsplit=1)
    cause = re.sub(r'^KeyError: "|(?<=\?\)); allowed: .*', "", cause)  # the nearest name is enough
    return cause[:MOST_LETTERS] + "…" * (len(cause) > MOST_LETTERS) + line
