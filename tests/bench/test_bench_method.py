"""The suite's definition, and the figures that are worked out from its games."""

import json

import numpy as np
import pytest

from ers_agents.held_out import HELD_OUT
from ers_training.bench.latency import crossing, handicap
from ers_training.bench.score import scaled, score, score_difference
from ers_training.bench.suites import FULL, SUITES, slap_v1
from ers_training.judge import stats
from ers_training.judge.ratings import bradley_terry, ratings
from tables import SAMPLES

SHIFTS = [-300, -100, 0, 100, 300]


def definition(suite):
    """All that decides the games. Tables are written as changes to the first."""
    full = SUITES[suite]
    matches = {each.name: full.scenario_match("AGENT", each) for each in full.scenarios}
    matches |= {"sweep": full.shifted_match("AGENT", 100), "duel": full.duel("AGENT", "BASELINE")}
    described = {name: match.describe() for name, match in matches.items()}
    first = described[full.scenarios[0].name]["table"]
    for match in list(described.values())[1:]:
        match["table"] = {key: to for key, to in match["table"].items() if to != first[key]}
    both = full, SUITES[f"{suite}-quick"]
    deals = {each.name: [each.scenario_deals, each.shift_deals, each.duel_deals] for each in both}
    listed = {"baselines": list(full.baselines), "shifts_ms": list(full.shifts_ms)}
    return {"deals": deals, **listed, **described}


@pytest.mark.parametrize("suite", FULL)
def test_a_suite_is_frozen(suite):
    frozen = json.loads((SAMPLES / f"{suite}.json").read_text())
    assert definition(suite) == frozen, "a changed suite needs a new name"


@pytest.mark.parametrize("suite", SUITES.values(), ids=SUITES)
def test_gaps_and_latencies_are_random_and_a_held_out_rival_plays(suite):
    for scenario in *suite.scenarios, suite.handicap_scenario:
        assert scenario.table.gap_ms[0] < scenario.table.gap_ms[1]
        assert scenario.rival_latency.sigma > 0
        assert len(scenario.rivals) == scenario.table.num_players - 1
    assert {rival for each in suite.scenarios for rival in each.rivals} & set(HELD_OUT)
    assert 0 in suite.shifts_ms


@pytest.mark.parametrize("suite", FULL.values(), ids=FULL)
def test_each_part_of_games_csv_has_a_name_of_its_own(suite):
    parts = ["duel", "sweep", *(each.name for each in suite.scenarios)]
    assert len(set(parts)) == len(parts)


def test_the_rivals_that_slap_v1_holds_out_stay_held_out():
    assert set(slap_v1.HELD_OUT) <= set(HELD_OUT)


@pytest.mark.parametrize("seats", [2, 4, 6])
def test_the_scale_is_two_straight_lines(seats):
    fair = 1 / seats
    rates = [0, fair / 2, fair, (1 + fair) / 2, 1]
    assert scaled(rates, seats) == pytest.approx([0, 0.25, 0.5, 0.75, 1])


def test_a_score_with_no_wins_still_has_an_interval():
    found, (low, high) = score([np.zeros((20, 4), bool), np.zeros((20, 2), bool)])
    assert found == low == 0 < high < 0.3


def rare_wins(rng, chance, in_whole_deals):
    """Five scenarios of 20 deals."""
    shapes = [(20, seats) for seats in (2, 4, 4, 4, 6)]
    draws = (rng.random((20, 1) if in_whole_deals else shape) for shape in shapes)
    return [np.broadcast_to(d < chance, shape) for d, shape in zip(draws, shapes, strict=True)]


@pytest.mark.parametrize("in_whole_deals", [False, True])
@pytest.mark.parametrize("near", [0, 1])
def test_the_scores_interval_covers_the_truth_near_0_and_1(near, in_whole_deals, monkeypatch):
    monkeypatch.setattr(stats, "RESAMPLES", 400)
    rng = np.random.default_rng(0)
    for chance in 0.004, 0.02, 0.06:
        truth = np.mean([scaled(abs(near - chance), seats) for seats in (2, 4, 4, 4, 6)])
        samples = (rare_wins(rng, chance, in_whole_deals) for _ in range(100))
        intervals = [score([each ^ bool(near) for each in wins])[1] for wins in samples]
        assert sum(low <= truth <= high for low, high in intervals) >= 92


def test_the_first_wins_do_not_lower_the_scores_upper_end():
    wins, highs = np.zeros((3, 20, 4), bool), []
    for deal in range(12):
        highs.append(score(list(wins))[1][1])
        wins[deal % 3, deal, 0] = True
    assert highs == sorted(highs)


def test_the_scores_interval_covers_the_truth_when_deals_are_lucky_in_all_scenarios():
    rng, covered = np.random.default_rng(0), 0
    rates = {2: 0.7, 4: 0.15, 6: 0.5}
    truth = np.mean([scaled(rate, seats) for seats, rate in rates.items()])
    for _ in range(100):
        luck = rng.choice([-0.12, 0.12], (40, 1))
        low, high = score([rng.random((40, n)) < rate + luck for n, rate in rates.items()])[1]
        covered += low <= truth <= high
    assert 89 <= covered <= 99


@pytest.mark.parametrize("lead", [0.005, 0.1])
def test_a_paired_difference_covers_the_truth_and_cancels_the_deals(lead, monkeypatch):
    monkeypatch.setattr(stats, "RESAMPLES", 400)
    rng, rates, covered = np.random.default_rng(0), {2: 0.7, 4: 0.15, 6: 0.5}, 0
    truth = np.mean([scaled(rate + lead, n) - scaled(rate, n) for n, rate in rates.items()])
    for _ in range(100):
        luck = {n: rng.random((40, n)) for n in rates}
        first, second = ([luck[n] < rates[n] + edge for n in rates] for edge in (lead, 0))
        low, high = score_difference(first, second)[1]
        covered += low <= truth <= high
    assert covered >= 92
    assert high - low < np.hypot(np.ptp(score(first)[1]), np.ptp(score(second)[1]))


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([1, 1, 0.9, 0.45, 0.05], 200),
        ([1, 0.9, 0.25, 0, 0], 0),
        ([0.9, 0.45, 0.05, 0, 0], -50),
        ([0.1, 0.1, 0.5, 0, 0.9], 50),  # only the crossing nearest to no shift counts
        ([0.9, 0.9, 0.9, 0.5, 0.25], None),
        ([0.2, 0.1, 0, 0, 0], None),
    ],
)
def test_the_handicap_is_where_the_curve_leaves_a_fair_share(rates, expected):
    assert crossing(SHIFTS, np.array(rates), 0.25) == pytest.approx(expected)


def test_the_handicaps_interval_holds_it_and_needs_a_crossing():
    rates = np.array([1, 1, 0.9, 0.45, 0.05])
    wins = np.random.default_rng(0).random((5, 100, 4)) < rates[:, None, None]
    found, (low, high) = handicap(SHIFTS, wins, 0.25)
    assert 160 < low < min(found, 200) <= max(found, 200) < high < 240
    assert handicap(SHIFTS, np.ones_like(wins), 0.25) == (None, None)


def test_bradley_terry_recovers_strengths_from_their_expected_wins():
    strengths = np.array([0, 6, -5, 0.3])
    wins = 50 / (1 + np.exp(strengths - strengths[:, None]))
    wins[1, 2] = wins[2, 1] = 0  # these two never met
    assert bradley_terry(wins[None], np.zeros(4))[0] == pytest.approx(
        strengths - strengths.mean(), abs=1e-5
    )


def test_winning_every_duel_gives_a_finite_rating_and_some_doubt():
    zero, (rating, (low, high)) = ratings({(0, 1): np.zeros(10), (1, 0): np.full(10, 2)}, 2, 0)
    assert zero == (0, (0, 0))
    assert rating == pytest.approx(400 * np.log10(20.5 / 0.5))
    assert 200 < low < rating < high < 3000


def test_a_ratings_interval_is_as_wide_as_theory_says():
    wins = np.repeat([2, 1, 0], [225, 150, 25])  # 800 independent games at odds of three to one
    rating, (low, high) = ratings({(1, 0): wins, (0, 1): 2 - wins}, 2, 0)[1]
    error = 400 / np.log(10) / np.sqrt(800 * 0.75 * 0.25)
    assert rating == pytest.approx(400 * np.log10(3), abs=1)
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.1)
