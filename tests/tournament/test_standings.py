"""The rounds and the ratings, on made-up classes whose true strengths are known."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from ers_training.tournament.games import Match, Outcome
from ers_training.tournament.hand_ins import HandIn
from ers_training.tournament.standings import hold_rounds, rank


def hold(strengths, seed=0, fails=None):
    """The standings, and how many games each entry played."""
    rng, played = np.random.default_rng(seed), Counter()

    def match(first, second):
        chance = 1 / (1 + 10 ** ((strengths[second] - strengths[first]) / 400))
        played.update({first: 40, second: 40})
        return Match((first, second), (rng.random(40) >= chance).astype(int).tolist())

    def play_round(number, title, groups):
        failures = {fails: "it raised"} if fails and number == 1 else {}
        return [Outcome([match(*two) for two in combinations(g, 2)], failures) for g in groups]

    outcome = hold_rounds(list(strengths), play_round, seed)
    return rank([HandIn(name, name, {}) for name in strengths], outcome), played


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


def test_a_win_rates_interval_holds_the_true_chance():
    firsts = [hold({"a": 1600, "b": 1400}, seed)[0][0] for seed in range(200)]
    chance = 1 / (1 + 10 ** (-200 / 400))
    assert 0.92 < np.mean([row.low <= chance <= row.high for row in firsts]) < 0.99


def test_an_entry_that_fails_in_a_later_round_loses_all_its_games():
    rows, played = hold(make_class(12), fails="3.py")
    assert (rows[-1].entry, rows[-1].games, rows[-1].failure) == ("3.py", 0, "it raised")
    assert sum(row.games for row in rows) == played.total() - 2 * played["3.py"]
