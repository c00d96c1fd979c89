"""Intervals of win rates and of paired differences. The manual quotes what is printed here."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from ers_training.judge import stats


def deals(rng, rate, luck):
    """Win rates of deals played from four seats. A deal's luck is common to its games."""
    return rng.binomial(4, rate + luck * min(rate, 1 - rate)) / 4


@pytest.mark.parametrize("rate", [0.25, 0.5, 0.95])
def test_intervals_cover_about_95_percent(rate, monkeypatch):
    monkeypatch.setattr(stats, "RESAMPLES", 1000)
    rng, single, paired = np.random.default_rng(0), [], []
    for _ in range(800):
        luck = rng.uniform(-0.9, 0.9, 250)
        first, second = deals(rng, rate, luck), deals(rng, rate - 0.05, luck)
        low, high = stats.rate_interval(first)
        single.append(low <= rate <= high)
        low, high = stats.difference_interval(first, second)
        paired.append(low <= 0.05 <= high)
    print(f"coverage at {rate}: {np.mean(single):.3f}, paired {np.mean(paired):.3f}")
    assert (np.mean(single), np.mean(paired)) == pytest.approx((0.95, 0.95), abs=0.025)


@cache
def interval_of(deals_by_wins):
    """From how many deals had 0, 1, 2, 3 and 4 wins. Near the ends, the same tallies recur."""
    return stats.rate_interval(np.repeat(np.arange(5) / 4, deals_by_wins))


@pytest.mark.parametrize("count", [25, 250])
@pytest.mark.parametrize("together", [1, 4], ids=["single wins", "whole deals"])
def test_intervals_cover_rates_near_0_and_1(count, together):
    rng, coverage = np.random.default_rng(0), []
    for expected in 0.25, 0.5, 1, 2, 4, 6, 10:  # deals' worth of wins, and then of losses
        for rate in expected / count, 1 - expected / count:
            chances = binom.pmf(np.arange(5) / together, 4 // together, rate)
            tallies = map(tuple, rng.multinomial(count, chances, 2000).tolist())
            covered = [low <= rate <= high for low, high in map(interval_of, tallies)]
            coverage.append(np.mean(covered))
    print(f"coverage: {min(coverage):.3f} to {max(coverage):.3f}, mean {np.mean(coverage):.3f}")
    assert min(coverage) > 0.9 and np.mean(coverage) > 0.95


@pytest.mark.parametrize("order", ["C", "F"], ids=["deal by deal", "seat by seat"])
@pytest.mark.parametrize("shape", [(25, 4), (20, 2), (3, 8)])
def test_one_more_win_lowers_neither_end(shape, order):
    games = np.arange(np.prod(shape)).reshape(shape, order=order)
    ends = [stats.rate_interval((games < wins).mean(axis=1)) for wins in range(games.size + 1)]
    assert (np.diff(ends, axis=0) >= 0).all()
    assert (ends[0][0], ends[-1][1]) == (0, 1)


def test_one_win_or_one_difference_leaves_room_for_unseen_deals():
    none, one = np.zeros(25), np.eye(25)[0] / 4
    assert stats.rate_interval(none) == pytest.approx((0, 0.133), abs=0.001)
    assert stats.rate_interval(one) == pytest.approx((0, 0.144), abs=0.001)
    assert stats.difference_interval(none, none) == pytest.approx((-0.133, 0.133), abs=0.001)
    assert stats.difference_interval(one, none) == pytest.approx((-0.125, 0.144), abs=0.002)


def test_plenty_of_wins_and_losses_give_the_plain_bootstrap():
    per_deal = np.random.default_rng(0).binomial(4, 0.25, 250) / 4
    resampled = stats.resampled_means(per_deal, np.random.default_rng(0))
    assert stats.rate_interval(per_deal) == stats.percentiles(resampled)
