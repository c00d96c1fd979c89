"""What each held-out rival does, and that it is strong."""

import numpy as np
import pytest

from ers_agents.held_out import HELD_OUT, HELD_OUT_NETWORKS
from ers_env import FLIP, SLAP, WAIT, Options, Public, make_policy
from ers_env.cards import JACK, NUM_RANKS
from ers_env.layout import LEVELS
from ers_training.judge.matches import Fixture, play


def seated(name, **options):
    """A function from fields, in everyday units, to the action that the policy takes."""
    policy, ids = make_policy(name), np.zeros(1, int)
    layout = LEVELS[policy.observation]
    policy.start(Public(Options(**options), layout, 1))
    policy.new_game(ids, ids, None)

    def act(**fields):
        view = np.zeros((1, layout.width), np.float32)
        usual = {"latency_mean": 446, "latency_deviation": 85, "pile_count": 3, "card_counts": 13}
        for field, value in (usual | fields).items():
            scaled = np.ravel(value) * layout.fields[field].unit.scale
            view[0, layout.slices[field]][: len(scaled)] = scaled
        return policy.act(view, ids)[0]

    return act


def first_slap_ms(act, **fields):
    return next((age for age in range(0, 900, 100) if act(age=age, **fields) == SLAP), None)


@pytest.mark.parametrize("name", HELD_OUT)
def test_each_slaps_on_sight_and_otherwise_waits(name):
    assert seated(name)(slappable=1) == SLAP
    assert first_slap_ms(seated(name)) is None


def test_shark_leaves_first_for_a_known_pattern_and_miser_last():
    names = "shark", "counter", "miser"
    times = [first_slap_ms(seated(name), next_chance=1, pile_count=10) for name in names]
    assert times == [400, 500, 600]
    assert first_slap_ms(seated("miser"), next_chance=1, pile_count=9) is None


def test_shark_gambles_on_a_large_pile_unless_it_would_burn_a_letter():
    shark = seated("shark")
    assert first_slap_ms(shark, next_chance=0.15, pile_count=20) == 500
    assert first_slap_ms(shark, next_chance=0.15, pile_count=20, own_letters=[1]) is None
    assert first_slap_ms(shark, next_chance=0.15, pile_count=10) is None


@pytest.mark.parametrize(
    ("letters", "chances", "burn", "action"),
    [
        ([0, 2], 1, 1, SLAP),
        ([0, 2], 2, 1, WAIT),  # its chances reach the queen
        ([0, 2], 1, 2, WAIT),  # the queen would burn too
        ([2, 2], 1, 1, WAIT),
        ([0, 0], 1, 1, WAIT),
    ],
)
def test_shark_burns_a_card_to_reach_a_letter(letters, chances, burn, action):
    shark = seated("shark", burn=burn)
    assert shark(flip_owner=[1], chances_left=chances, own_letters=letters) == action


def test_shark_flips_its_own_pattern_under_its_hand():
    shark = seated("shark", flip="manual")
    assert first_slap_ms(shark, next_chance=1, flip_owner=[1]) == 300
    assert shark(age=500, flight=200, next_chance=1, flip_owner=[1]) == FLIP


@pytest.mark.parametrize(("collector", "blind_ms"), [([0, 1], 500), ([1, 0], None)])
def test_hothead_slaps_blind_only_in_the_pile_after_a_lost_race(collector, blind_ms):
    hothead, jack = seated("hothead"), np.eye(NUM_RANKS)[JACK]
    hothead(slappable=1)
    hothead(pile_count=0, collected=collector)
    assert first_slap_ms(hothead) is None
    assert first_slap_ms(hothead, top_cards=jack) == blind_ms
    hothead(pile_count=0, collected=[0, 1])  # won by a challenge, not in a race
    assert first_slap_ms(hothead, top_cards=jack) is None


@pytest.mark.parametrize(
    ("name", "least"), [("shark", 0.65), *((name, 0.35) for name in HELD_OUT_NETWORKS)]
)
def test_shark_and_each_network_beat_three_counters(name, least):
    [played] = play([Fixture([name] + ["counter"] * 3)], Options(max_cycles=8000), 60, seed=0)
    assert played.games["won"].mean() > least
