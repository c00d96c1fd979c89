"""Rounds worked by hand, record deals of beggar-my-neighbour, and known win rates."""

import json

import numpy as np
import pytest

from ers_env import BatchEnv, ers_v0
from ers_training import evaluate
from tables import SAMPLES, Game

BEGGAR = {"patterns": (), "slap_in": False, "flip_ms": 100}


@pytest.mark.parametrize(
    "case", json.loads((SAMPLES / "rounds.json").read_text()), ids=lambda case: case["name"]
)
def test_a_short_round_ends_as_worked_out_by_hand(case):
    env = ers_v0.env(**case["options"])
    env.reset(options={"hands": case["hands"]})
    for tick in range(case["after"]["tick"]):
        for seat in range(4):
            env.step(int([tick, seat] in case["slaps"]))
    snapshot = env.unwrapped.snapshot()
    assert {key: snapshot[key] for key in case["after"]} == case["after"]
    assert json.loads(json.dumps(snapshot)) == snapshot


def beggar(*hands, **options):
    return Game(*(list(hand.replace("-", "2")) for hand in hands), **BEGGAR, **options)


@pytest.mark.parametrize(
    ("hands", "flips", "collections", "winner"),
    [
        (("------------KAQ----J------", "-JQQK---K----JK--QA-A-JA--"), 4791, 670, 0),  # Paulhus
        (("---AJ--Q---------QAKQJJ-QK", "-----A----KJ-K--------A---"), 8344, 1164, 1),  # Nessler
    ],
)
def test_a_record_deal_lasts_as_long_as_published(hands, flips, collections, winner):
    game = beggar(*hands).run(10_000)
    assert (game["flips"], game["collections"], game["winner"]) == (flips, collections, winner)
    assert game["tick"] == flips + collections


def test_casellas_endless_deal():
    game = beggar("---K---Q-KQAJ-----AAJ--J--", "----------Q----KQ-J-----KA", max_cycles=3000)
    start = game.run(34 + 4)["hands"], game["turn"]
    assert (game["flips"], game["collections"]) == (34, 4)
    assert (game.run(440 + 62)["hands"], game["turn"]) == start
    assert (game["flips"], game["collections"]) == (34 + 440, 4 + 62)
    assert (game.run(5000)["tick"], game["over"], game["winner"]) == (3000, True, None)


def test_mean_length_of_random_deals():
    env = BatchEnv(2000, num_players=2, autoreset=False, observation="raw", **BEGGAR)
    env.reset(seed=0)
    while not env.step(np.zeros((2000, 2), int))[2].all():
        pass
    ends = [env.snapshot(table) for table in range(2000)]
    assert np.mean([end["flips"] for end in ends]) == pytest.approx(255, abs=15)
    assert np.mean([end["collections"] for end in ends]) == pytest.approx(35, abs=2)


@pytest.mark.parametrize(
    ("agent", "latency", "seats", "known", "median_ticks"),
    [
        ("reflex", None, 4, 0.25, 8800),
        ("reflex", None, 2, 0.50, 2600),
        ("reflex", "330/54/66", 4, 0.87, None),
        ("reflex", "330/54/66", 2, 0.88, None),
        ("reflex", "430/54/66", 4, 0.01, None),
        ("reflex", "430/54/66", 2, 0.12, None),
        ("risk:min_pile=8", None, 4, 0.32, None),
        ("risk:min_pile=8", None, 2, 0.51, None),
        ("gambler", None, 4, 0.51, None),
        ("counter", None, 4, 0.99, None),
        ("counter", None, 2, 0.95, None),
    ],
)
def test_win_rate_against_reflex(agent, latency, seats, known, median_ticks):
    (result,) = evaluate(agent, agent_latency_ms=latency, num_players=seats)["results"]
    assert result["win_rate"] == pytest.approx(known, abs=3 * (known * (1 - known) / 1000) ** 0.5)
    if median_ticks:
        assert result["median_ticks"] == pytest.approx(median_ticks, rel=0.15)
