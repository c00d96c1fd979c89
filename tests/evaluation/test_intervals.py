import numpy as np
import pytest

from ers_training import stats


def deals(rng, rate, luck):
    """Win rates of deals played from four seats. A deal's luck is common to its games."""
    return rng.binomial(4, rate + luck * min(rate, 1 - rate)) / 4


@pytest.mark.parametrize("rate", [0.25, 0.5, 0.95])
def test_intervals_cover_about_95_percent(rate):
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


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_intervals_across_seeds_cover_about_95_percent(runs):
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        rates = rng.normal(0.6, 0.08, (runs, 1))
        _, (low, high) = stats.across_runs(rng.binomial(4, rates, (runs, 250)) / 4)
        covered.append(low <= 0.6 <= high)
    print(f"coverage with {runs} runs: {np.mean(covered):.3f}")
    assert np.mean(covered) == pytest.approx(0.955, abs=0.03)


def test_runs_that_never_win_keep_wilsons_interval():
    assert stats.across_runs(np.zeros((3, 2))) == (0, stats.wilson(0, 2))
