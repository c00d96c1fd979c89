"""A student's policy in a process of its own, and its stand-in at the table.

A request begins with its kind. For actions or plans, the rows' ids and observations follow as bare
bytes, which is twice as quick as pickling them. Any other call is pickled. A reply is DONE and the
result, or FAILED and the reason.
"""

import os
import pickle
import random
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from traceback import extract_tb

import numpy as np

from contest import processes
from contest.clock import Limits, OwnTime, Pace
from ers_agents import load_agent
from ers_env import InputError, Policy, Public
from ers_env.actions import parse_choices
from ers_env.layout import LEVELS, parse_level
from ers_env.policy import decide_of
from ers_env.render.captions import printable

ACT, PLAN, CALL = (kind.ljust(8) for kind in (b"act", b"plan", b"call"))  # 8 keeps arrays aligned
DONE, FAILED = b"+", b"-"
MAX_BYTES = 4 * 2**30  # an entry's memory, on Linux
MOST_LETTERS = 300  # of the reason for a failure
WATCH_SECONDS = 0.2


class Entry(Policy):
    """Stands in for the policy in `path`. Once that has failed, `failure` says why and it waits."""

    def __init__(self, path: Path, limits: Limits, seed: int) -> None:
        self.name, self.failure = path.name, ""
        self._call_number, self._waiting, self._closed = 0, False, threading.Event()
        context = processes.context()
        self._pipe, far_end = context.Pipe()
        args = far_end, path, limits.call_ms, seed
        self._process = context.Process(target=_serve, args=args, daemon=True)
        self._process.start()
        far_end.close()
        self._pipe.recv_bytes()  # Python's own start is not on the entry's clock
        threading.Thread(target=self._watch, args=[limits.seconds], daemon=True).start()
        self.observation, self.decide = self._call("load").decode().split() or ("raw", "event")

    def __copy__(self) -> "Entry":
        return self  # there is one process, and one record of its failure

    def start(self, public: Public) -> None:
        self._call("start", public)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self._call("new_game", ids, seeds, decks)

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self._choices(ACT, observations, ids)

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        plans = self._choices(PLAN, observations, ids)
        return plans if len(plans) == len(ids) else plans.reshape(-1, 2)

    def mean_ms(self) -> float:
        return float(self._call("mean_ms") or "nan")

    def close(self) -> None:
        self._closed.set()
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _choices(self, kind: bytes, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        if not self.failure:
            rows = np.ascontiguousarray(ids, np.int64), np.ascontiguousarray(observations, "f4")
            reply = self._ask(b"".join([kind, *(each.data for each in rows)]))
        return np.zeros_like(ids) if self.failure else np.frombuffer(reply, np.int8)

    def _call(self, method: str, *args: object) -> bytes:
        return b"" if self.failure else self._ask(CALL + pickle.dumps((method, args)))

    def _ask(self, request: bytes) -> bytes:
        self._call_number += 1
        self._waiting = True
        try:
            self._pipe.send_bytes(request)
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            reply = FAILED + b"its process died"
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
            stuck = self._waiting and watched == self._call_number
            waited = waited + min(now - then, 1) if stuck else 0  # more is a suspended machine
            watched, then = self._call_number, now
        clock.close()
        if waited >= seconds:
            self.failure = f"out of time: no answer in {seconds:g} s, as from an endless loop"
            self._process.kill()


def _serve(pipe: Connection, path: Path, call_ms: float, seed: int) -> None:
    """In the entry's process: answer requests until one fails."""
    _confine(seed)
    pace = Pace(call_ms, OwnTime(os.getpid()))
    pipe.send_bytes(DONE)
    try:
        pipe.recv_bytes()
        policy = load_agent(f"{path}:policy" if path.suffix.lower() == ".py" else path)
        level = parse_level(getattr(policy, "observation", "memory"))
        result = f"{level} {decide_of(policy)}".encode()
        while True:
            pipe.send_bytes(DONE + result)
            result = _answer(pipe.recv_bytes(), policy, LEVELS[level].width, pace)
    except BaseException as error:
        pipe.send_bytes(FAILED + _describe(error, path).encode())


def _confine(seed: int) -> None:
    processes.follow_parent()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002 (students draw from this one)
    if sys.platform == "linux":  # an endless loop may fill a list faster than the clock runs out
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))


def _answer(request: bytes, policy: Policy, width: int, pace: Pace) -> bytes:
    if (kind := request[:8]) != CALL:
        rows = (len(request) - 8) // (8 + 4 * width)
        ids = np.frombuffer(request, np.int64, rows, offset=8)
        observations = np.frombuffer(request, "f4", offset=8 + ids.nbytes).reshape(rows, -1).copy()
        pace.begin()
        choices = (policy.plan if kind == PLAN else policy.act)(observations, ids)
        pace.end(rows)
        decide = "event" if kind == PLAN else "tick"
        return parse_choices(decide, choices, ids.shape).astype(np.int8).tobytes()
    method, args = pickle.loads(request[8:])
    if method == "mean_ms":
        return str(pace.mean_ms).encode()
    if hasattr(policy, method):
        getattr(policy, method)(*args)
    return b""


def _describe(error: BaseException, path: Path) -> str:
    """The cause and the line, without the lecturer's folders."""
    frames = extract_tb((error.__cause__ or error).__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == path.name]
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    cause = cause.replace(f"{path}:policy", "it").replace(str(path), path.name)
    cause = printable(cause[:MOST_LETTERS]) + "…" * (len(cause) > MOST_LETTERS)
    return cause + (f" (line {lines[-1]})" if lines else "")
