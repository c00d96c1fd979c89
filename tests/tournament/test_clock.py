"""The limit on an entry's time, on made-up clocks."""

import os
from pathlib import Path

import numpy as np
import pytest

from ers_env import InputError
from ers_training.tournament.clock import OwnTime, Pace


def run_at(pace_ms, rows=1):
    """How many of these calls are allowed."""
    times = np.repeat(np.cumsum([0, *pace_ms]), 2)[1:] / 1000
    pace = Pace(2, iter(times).__next__)
    for calls in range(len(pace_ms)):
        pace.begin()
        try:
            pace.end(rows)
        except InputError:
            return calls
    return len(pace_ms)


def test_the_pace_is_an_average_that_forgives_a_few_long_calls_and_large_batches():
    assert run_at([10] * 1000) in (52, 53)
    assert run_at([1.9] * 1000) == 1000
    assert run_at([5000] * 3 + [1] * 997) == 1000
    assert run_at([7] * 1000, rows=400) == 1000
    assert run_at([0] * 900 + [500] * 100) < 910


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="only Linux reports it")
def test_a_wait_for_a_core_is_not_an_entrys_time(monkeypatch):
    clock = OwnTime(os.getpid())
    monkeypatch.setattr("ers_training.tournament.clock.perf_counter", iter([10.0, 15.0]).__next__)
    lines = iter([b"1 2000000000 3", b"1 6000000000 4"])
    monkeypatch.setattr("os.pread", lambda *_: next(lines))
    began, ended = clock(), clock()
    clock.close()
    assert ended - began == 1
