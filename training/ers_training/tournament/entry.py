"""A student's policy in a process of its own, and the object that stands in for it at the table.

A request is a pickled call. A reply is bare bytes: DONE and the result, or FAILED and the reason.
The entry's code can write any reply, so none is unpickled or trusted.
"""

import multiprocessing
import os
import pickle
import random
import re
import shutil
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from ers_agents.loading import load_agent
from ers_env import InputError, Options, Policy, Public
from ers_env.actions import DECISIONS, parse_choices
from ers_env.engine.player import Player
from ers_env.layout import LEVELS
from ers_env.parsing import as_number
from ers_env.render.captions import printable
from ers_training.parallel.workers import follow_parent
from ers_training.tournament.clock import Limits, OwnTime, Pace
from ers_training.tournament.confinement import confine
from ers_training.tournament.hand_ins import HandIn, is_code

DONE, FAILED = b"+", b"-"
MOST_LETTERS = 300  # of the reason for a failure
MOST_REPLY_BYTES = 2**16
WATCH_SECONDS = 0.2
_NONSENSE = "its process sent a reply that makes no sense"

# A fork server starts each process quickly, and without a copy of our memory, which has the seed.
_PROCESSES: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
_PROCESSES.set_forkserver_preload([__name__, "ers_training.cli"])


class Entry(Policy):
    """Stands in for a student's policy. After that fails, `failure` says why, and this only waits.

    The process works in a fresh copy of the student's files, inside `scratch`. Close it after use.
    """

    def __init__(
        self, hand_in: HandIn, options: Options, limits: Limits, seed: int, scratch: Path
    ) -> None:
        self.failure, self._calls, self._waiting = "", 0, False
        self._closed = threading.Event()
        self._folder = _copy_files(hand_in, scratch)
        self._pipe, far_end = _PROCESSES.Pipe()
        args = far_end, self._folder, hand_in.policy, limits.call_ms, seed
        self._process = _PROCESSES.Process(target=_serve, args=args, daemon=True)
        self._process.start()
        far_end.close()
        if (ready := self._pipe.recv_bytes()) != DONE:  # the entry's clock has not started yet
            self.close()
            raise InputError(f"cannot confine an entry's process: {ready[1:].decode()}")
        threading.Thread(target=self._watch, args=[limits.seconds], daemon=True).start()
        level, _, decide = self._ask("load", options).decode(errors="replace").partition(" ")
        if level not in LEVELS or decide not in DECISIONS:
            self._fail(_NONSENSE)
            level, decide = "raw", "event"
        self.observation, self.decide = level, decide

    def __copy__(self) -> "Entry":
        return self  # there is one process, and one record of its failure

    def start(self, public: Public) -> None:
        self._ask("start", public.options, public.num_ids)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self._ask("new_game", ids, seeds, decks[0])

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        rows = pickle.PickleBuffer(np.ascontiguousarray(observations).data)  # arrays pickle slowly
        reply = self._ask("choose", rows, ids.tobytes())
        if not self.failure:
            with suppress(ValueError):
                choices = np.frombuffer(reply, np.int8)
                choices = choices if len(choices) == len(ids) else choices.reshape(-1, 2)
                return parse_choices(self.decide, choices, ids.shape)
            self._fail(_NONSENSE)
        return np.zeros(len(ids), np.int8)

    plan = act

    def mean_ms(self) -> float:
        return as_number(self._ask("mean_ms").decode(errors="replace"))

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._kill()
            self._process.join()
            self._pipe.close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _ask(self, *call: object) -> bytes:
        if self.failure:
            return b""
        self._calls, self._waiting = self._calls + 1, True
        try:
            self._pipe.send_bytes(pickle.dumps(call, protocol=5))
            reply = self._pipe.recv_bytes(MOST_REPLY_BYTES)
        except (EOFError, OSError):
            reply = FAILED + b"its process died: it may have crashed, or called os._exit"
        self._waiting = False
        if reply.startswith(DONE):
            return reply[1:]
        self._fail(printable(reply[1:].decode(errors="replace"))[: 2 * MOST_LETTERS] or _NONSENSE)
        return b""

    def _fail(self, reason: str) -> None:
        self.failure = self.failure or reason
        self.close()

    def _kill(self) -> None:
        """End the process and those that it started, and stop any wait for a reply."""
        self._process.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
            with suppress(OSError), socket.socket(fileno=os.dup(self._pipe.fileno())) as our_end:
                our_end.shutdown(socket.SHUT_RDWR)

    def _watch(self, seconds: float) -> None:
        """End the process if one call takes over `seconds`."""
        clock = OwnTime(self._process.pid)
        watched, waited, then = 0, 0.0, clock()
        while waited < seconds and not self._closed.wait(WATCH_SECONDS):
            now = clock()
            stuck = self._waiting and watched == self._calls
            # A jump of over a second means that the computer slept, which is not the entry's time.
            waited = waited + min(now - then, 1) if stuck else 0
            watched, then = self._calls, now
        clock.close()
        if waited >= seconds:
            self.failure = f"out of time: no answer in {seconds:g} s, as from an endless loop"
            self._kill()


class _Student:
    """Answers each call, in the entry's process."""

    def __init__(self, path: Path, call_ms: float) -> None:
        self._agent = f"{path}:policy" if is_code(path.name) else path
        self._pace = Pace(call_ms, OwnTime(os.getpid()))

    def load(self, options: Options) -> bytes:
        self._policy = load_agent(self._agent)
        self.start(options, options.num_players)
        return f"{self._player.level} {self._player.decide}".encode()

    def start(self, options: Options, num_ids: int) -> None:
        self._player = Player(self._policy, options, num_ids)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, deck: np.ndarray) -> None:
        self._player.new_game(ids, seeds, deck)

    def choose(self, rows: bytearray, row_ids: bytes) -> bytes:
        ids = np.frombuffer(row_ids, np.intp)
        observations = np.frombuffer(rows, np.float32).reshape(len(ids), -1)
        self._pace.begin()
        choices = self._player.choose(observations, ids, self._player.decide)
        self._pace.end(len(ids))
        return choices.astype(np.int8).tobytes()

    def mean_ms(self) -> bytes:
        return str(self._pace.mean_ms).encode()


def _copy_files(hand_in: HandIn, scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch)).resolve()
    for name, source in {**hand_in.shared, **hand_in.own}.items():
        # Two attempts may use one name for a file and for a folder.
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
    return folder


def _serve(pipe: Connection, folder: Path, policy: str, call_ms: float, seed: int) -> None:
    """Answer requests until one fails."""
    path, result = folder / policy, b""
    try:
        _move_in(folder, path, seed)
        confine(folder, {pipe.fileno(), _PROCESSES.parent_process().sentinel})
        follow_parent(_PROCESSES.parent_process().join)
        student = _Student(path, call_ms)
        while True:
            pipe.send_bytes(DONE + (result or b""))
            method, *args = pickle.loads(pipe.recv_bytes())
            result = getattr(student, method)(*args)
    except BaseException as error:
        pipe.send_bytes(FAILED + _describe(error, path, folder).encode())


def _move_in(folder: Path, path: Path, seed: int) -> None:
    """Make this process silent and seeded, and at home in the entry's folder."""
    if sys.platform != "win32":
        os.setpgid(0, 0)  # so that whatever it starts can be ended with it
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    sys.path[:] = [each for each in sys.path if Path(each).resolve() != Path.cwd()] + [str(folder)]
    sys.argv, tempfile.tempdir = [path.name], str(folder)
    os.chdir(path.parent if path.is_file() else folder)
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002 (students draw from this one)


def _describe(error: BaseException, path: Path, folder: Path) -> str:
    """Give the cause and the line of a failure, without the names of our folders."""
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    file = f"(?:{re.escape(f'{path.parent}{os.sep}')})?{re.escape(path.name)}"
    cause = re.sub(
        rf"^policy (['\"]).*?\1 failed: |{file}:policy failed to load: |{file}, ", "", cause
    )
    cause = re.sub(file, "the file", cause).replace(f"{folder}{os.sep}", "")
    cause = cause.replace("[Errno 13] Permission denied", "an entry may not use this")
    cause, line = re.split(r"(?= \([^()]*line \d+\)$)|$", printable(cause), maxsplit=1)
    cause = re.sub(r'^KeyError: "|(?<=\?\)); allowed: .*', "", cause)  # the nearest name is enough
    return cause[:MOST_LETTERS] + "…" * (len(cause) > MOST_LETTERS) + line
