"""The strongest agents, and the scripts behind the manual's pages on them."""

import runpy

import numpy as np
import pytest

from ers_agents import load_agent
from ers_agents.table_range import outside
from ers_env import Options
from ers_training import evaluate
from tables import ROOT

RECIPES = ROOT / "recipes"


@pytest.mark.parametrize(("rival", "least"), [("reflex", 0.94), ("shark", 0.4)])
def test_net_memory_v2_wins(rival, least):
    assert evaluate("net-memory-v2", rival, games=200)["results"][0]["win_rate"] > least


@pytest.mark.parametrize(
    ("table", "least"),
    [({}, 0.85), ({"flip_ms": (1000, 1500), "tick_ms": 50, "num_players": 3, "burn": 2}, 0.7)],
)
def test_the_champion_beats_counter_on_other_tables_too(table, least):
    [result] = evaluate("net-lookahead-v1", "counter", games=60, **table)["results"]
    assert result["win_rate"] > least


def test_the_champion_burns_earlier_than_the_old_one_and_mixes_its_timing():
    bars = runpy.run_path(RECIPES / "lookahead" / "behaviour.py")["bars"]
    (when, _, timing), (old_when, *_) = (bars(n, 40) for n in ("net-lookahead-v1", "net-memory-v2"))
    assert when[1:4].sum() > 2 * old_when[1:4].sum() and timing.max() < 0.8


def test_the_tables_that_test_the_champion_lie_in_its_range():
    draw_table = runpy.run_path(RECIPES / "lookahead" / "any_table.py")["draw_table"]
    stated, rng = load_agent("net-lookahead-v1").training["plays_on"], np.random.default_rng(2027)
    assert not any(outside(stated, Options(**draw_table(rng))) for _ in range(40))


def test_search_beats_counter_with_no_training():
    search = f"{ROOT / 'examples' / 'search.py'}:Search"
    [result] = evaluate(search, "counter", games=8, ranks="2 3 4 5 J Q", suits=3)["results"]
    assert result["win_rate"] > 0.4


def test_the_raw_gambler_plays_the_gamblers_games():
    agents = [f"{RECIPES / 'raw_gambler.py'}:RawGambler", "gambler"]
    raw, told = evaluate(agents, games=16, max_cycles=1500)["results"]
    assert raw["hits"] > 0 and raw | {"agent": "gambler"} == told
