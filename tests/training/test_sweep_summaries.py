"""The summary across seeds: what its intervals cover, and that it claims no more."""

import numpy as np
import pytest

from ers_training.judge import stats
from ers_training.judge.across_seeds import Summary, of_figures, of_returns, of_win_rates


@pytest.mark.parametrize(("seeds", "failing"), [(5, 0), (10, 0), (5, 0.2)])
def test_a_95_percent_interval_covers_that_much(seeds, failing, monkeypatch):
    monkeypatch.setattr(stats, "RESAMPLES", 200)
    rng = np.random.default_rng(0)

    def draw(count):
        return np.where(rng.random(count) < failing, 0.2, rng.normal(0.6, 0.08, count))

    truth = np.sort(draw(100_000))[25_000:75_000].mean()
    intervals = [of_figures(draw(seeds)).interval for _ in range(400)]
    assert 0.925 < np.mean([low <= truth <= high for low, high in intervals]) < 0.985


def test_few_seeds_are_shown_in_place_of_an_interval():
    rates = np.array([[0.7], [0.0], [0.2], [0.3], [1.0]])
    few, enough = of_win_rates(rates[:4]), of_win_rates(rates)
    assert (f"{few:.2f}", few.stored()["coverage"]) == ("0.25 (0.00, 0.20, 0.30, 0.70)", None)
    assert (f"{enough:.1f}", enough.stored()["coverage"]) == ("0.4 [0.0, 1.0]", 0.95)
    assert Summary.from_stored(few.stored()) == few
    assert f"{of_figures([0.5])}" == "0.500"


def test_seeds_that_agree_leave_the_luck_of_the_deals():
    assert of_win_rates(np.zeros((3, 2)))[:2] == (0, stats.wilson(0, 2))
    deals = np.array([0, 0.5, 1, 0.5])
    assert of_win_rates(deals[None]).interval == stats.rate_interval(deals)


@pytest.mark.parametrize("rates", [[0, 0], [0.02, 0.3, 0], [0.5], [1, 1]])
def test_without_truncation_the_mean_return_is_the_win_rate_on_another_scale(rates):
    per_deal = np.random.default_rng(0).binomial(2, rates, (50, len(rates))).T / 2
    wins = of_win_rates(per_deal)
    returns = of_returns(2 * per_deal.mean(axis=1) - 1, per_deal, seats=2)
    assert returns.interval == pytest.approx([2 * end - 1 for end in wins.interval])
    assert -1 <= returns.interval[0] < returns.interval[1] <= 1


def test_truncated_games_count_in_the_mean_return():
    returns = of_returns([0.1, 0.1], np.zeros((2, 250)), seats=4)
    assert returns.value == pytest.approx(0.1) and returns.seeds == pytest.approx([0.1, 0.1])
    assert returns.interval == pytest.approx((0.1, 0.1 + stats.wilson(0, 250)[1] * 4 / 3))
    assert of_returns([0.1], np.zeros((1, 250)), seats=4).interval is None
