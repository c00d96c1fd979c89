"""Measures how long an entry takes, however busy the machine is."""

import heapq
import os
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from ers_env import InputError

ROWS_A_CALL = 100  # a call with more rows may take longer in proportion
GRACE_SECONDS = 0.5  # an entry is not called slow before it has taken this much
FORGIVEN = 3  # this many of the longest calls do not count, as they may have loaded a library


class Limits(NamedTuple):
    seconds: float  # for any one call, loading included
    call_ms: float  # for a call on average


class OwnTime:
    """A process's clock, which stands still while it waits its turn for a core.

    CPU time would miss an entry that sleeps. Only Linux reports the wait, so elsewhere this is
    an ordinary clock.
    """

    def __init__(self, pid: int) -> None:
        self._queued_ns = 0
        try:
            self._file: int | None = os.open(f"/proc/{pid}/schedstat", os.O_RDONLY)
        except OSError:
            self._file = None

    def __call__(self) -> float:
        if self._file is not None:
            try:
                self._queued_ns = int(os.pread(self._file, 100, 0).split()[1])
            except OSError:  # the process has ended
                self.close()
        return perf_counter() - self._queued_ns / 1e9

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None


class Pace:
    """Times an entry's calls, and raises once they take too long on average."""

    def __init__(self, call_ms: float, clock: Callable[[], float]) -> None:
        self._call_ms, self._clock = call_ms, clock
        self._began = self._seconds = self._calls = 0.0
        self._longest = [0.0] * FORGIVEN

    @property
    def mean_ms(self) -> float:
        return 1000 * self._seconds / max(1, self._calls)

    def begin(self) -> None:
        self._began = self._clock()

    def end(self, rows: int) -> None:
        self._seconds += heapq.heappushpop(self._longest, self._clock() - self._began)
        self._calls += max(1, rows / ROWS_A_CALL)
        if self._seconds > GRACE_SECONDS and self.mean_ms > self._call_ms:
            raise InputError(
                f"out of time: it takes {self.mean_ms:.1f} ms a call, "
                f"and the limit is {self._call_ms:g} ms"
            )
