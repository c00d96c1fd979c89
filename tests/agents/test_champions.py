"""net-memory-v2, and the scripts behind the manual's page on the shipped networks."""

import runpy

import pytest

from ers_training import evaluate
from tables import ROOT

RECIPES = ROOT / "recipes"


@pytest.mark.parametrize(("rival", "least"), [("reflex", 0.94), ("shark", 0.4)])
def test_net_memory_v2_wins(rival, least):
    assert evaluate("net-memory-v2", rival, games=200)["results"][0]["win_rate"] > least


def test_it_burns_a_card_to_reach_a_letter_card_but_never_the_letter_itself():
    lines = runpy.run_path(RECIPES / "behaviour.py")["lines"]
    on_top, second, *_ = lines("net-memory-v2", games=24)[-1]
    assert on_top < 0.05 and second > 0.9


def test_the_raw_gambler_plays_the_gamblers_games():
    agents = [f"{RECIPES / 'raw_gambler.py'}:RawGambler", "gambler"]
    raw, told = evaluate(agents, games=16, max_cycles=1500)["results"]
    assert raw["hits"] > 0 and raw | {"agent": "gambler"} == told
