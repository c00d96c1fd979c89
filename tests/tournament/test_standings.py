"""The rounds and the ratings, on made-up classes whose true strengths are known."""

import os
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from ers_env import InputError
from ers_training.tournament.clock import OwnTime, Pace
from ers_training.tournament.games import Match, Outcome
from ers_training.tournament.standings import hold_rounds, rank


def hold(strengths, seed=0, fails=None):
    """The standings, and how many games each entry played."""
    rng, played = np.random.default_rng(seed), Counter()

    def match(first, second):
        chance = 1 / (1 + 10 ** ((strengths[second] - strengths[first]) / 400))
        wins = rng.binomial(4, chance, size=10)
        played.update({first: 40, second: 40})
        return Match((first, second), (wins.tolist(), (4 - wins).tolist()), 40)

    def play_round(number, title, groups):
        failures = {fails: "it raised"} if fails and number == 1 else {}
        return [Outcome([match(*two) for two in combinations(g, 2)], failures) for g in groups]

    outcome = hold_rounds(list(strengths), play_round, seed)
    return rank({entry: entry for entry in strengths}, outcome), played


def make_class(size, seed=0):
    strengths = np.random.default_rng(seed).normal(0, 300, size)
    return {f"{number}.py": each for number, each in enumerate(strengths - strengths.mean() + 1500)}


def test_the_games_grow_in_step_with_the_class():
    games = [hold(make_class(size))[1].total() // 2 for size in (12, 24, 60)]
    assert games == [200 * size + 600 for size in (12, 24, 60)]


@pytest.mark.parametrize("size", [2, 6, 7, 13])
def test_a_class_of_any_size_is_ranked(size):
    rows, played = hold(make_class(size))
    assert {row.entry: row.games for row in rows} == played
    assert len(played) == size


def test_clearly_better_entries_come_first_and_intervals_hold_the_truth():
    held = []
    for seed in range(5):
        truth = make_class(60, seed)
        rows, _ = hold(truth, seed)
        held += [row.rating_low <= truth[row.entry] <= row.rating_high for row in rows]
        assert max(truth[b.entry] - truth[a.entry] for a, b in combinations(rows, 2)) < 150
    assert 0.9 < np.mean(held) < 0.99


def test_an_entry_that_fails_in_a_later_round_loses_all_its_games():
    rows, played = hold(make_class(12), fails="3.py")
    assert (rows[-1].entry, rows[-1].games, rows[-1].failure) == ("3.py", 0, "it raised")
    assert sum(row.games for row in rows) == played.total() - 2 * played["3.py"]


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
