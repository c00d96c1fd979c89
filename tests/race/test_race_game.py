"""The race as it is played."""

import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test

from ers_env import InputError, race

FIXED = {"flip_ms": 500, "latency_ms": [150, 250]}  # hands land in their second and third tick


def play(slaps, **options):
    """The last step of a race in which each seat slaps in the ticks that are listed for it."""
    env = race.parallel_env(render_mode="ansi", **options)
    env.reset(seed=0)
    for tick in range(env.options.ticks):
        step = env.step({f"player_{seat}": tick in slaps[seat] for seat in (0, 1)})
        if not env.agents:
            return env, *step
        assert step[1] == {"player_0": 0, "player_1": 0}


@pytest.mark.filterwarnings("ignore:Observation numpy array is all zeros")
def test_pettingzoos_own_tests_pass():
    api_test(race.env(render_mode="ansi"), num_cycles=50)
    parallel_api_test(race.parallel_env(chance=0.5), num_cycles=50)
    render_test(race.env)
    seed_test(race.env, num_cycles=50)
    parallel_seed_test(race.parallel_env, num_cycles=50)


@pytest.mark.parametrize(
    ("slaps", "options", "reward", "winner"),
    [
        ([(), ()], {}, 2.5, 0),  # on sight, the faster hand takes four cards and the new one
        ([(), (3,)], {}, -2.5, 1),  # a blind hand lands 50 ms after the flip
        ([(), (2,)], {"burn": 2}, 4.5, 0),  # it burns, and seat 0 gains 7 where seat 1 loses 2
        ([(0, 1, 2), (3,)], {"pile": 1}, -3, 1),  # a slap during a flight does nothing
        ([(0,), ()], {}, 2.5, 0),  # it wins its own burnt card back
        ([(0, 4), (0,)], {"chance": 0, "burn": 3}, -1.5, -1),  # the hand in flight burns too
        ([(), ()], {"latency_ms": [5000, 4999]}, -2.5, 1),  # no second card ends a slow race
    ],
)
def test_a_race_pays_half_the_difference_in_cards(slaps, options, reward, winner):
    _, _, rewards, terminated, truncated, infos = play(slaps, **FIXED | options)
    assert rewards == {"player_0": reward, "player_1": -reward}
    assert all(terminated.values()) and not any(truncated.values())
    assert infos["player_1"] == {"game_seed": 0, "tick": 5, "winner": winner}


def test_a_seat_sees_its_own_hands_and_both_seats_landings():
    env, views, *_ = play([(0, 4), (1, 2)], **FIXED)
    first, second = (env.layout.read(view) for view in views.values())
    assert (first["age"], first["flight"], second["flight"]) == (500, 100, 0)
    assert first["sent"].tolist() == [1, 0, 0, 0, 1] and second["sent"].tolist() == [0, 1, 0, 0, 0]
    assert first["landed"].tolist() == [[0, 1, 0, 0, 0], [0, 0, 0, 1, 0]]
    assert second["landed"].tolist() == first["landed"][::-1].tolist()
    assert env.render() == "player_0 >x..>\nplayer_1 .>.x."


def test_a_person_is_shown_each_race_as_it_ends(capsys):
    env = race.parallel_env(render_mode="human", **FIXED)
    env.reset(seed=0)
    for tick in range(5):
        env.step({"player_1": tick == 1})
    assert capsys.readouterr().out == "player_0 .....\nplayer_1 .>.x.\n"


def test_a_hand_in_flight_and_the_card_are_secret():
    quiet = play([(), ()], **FIXED)[1]["player_0"]
    assert np.array_equal(play([(), (3,)], chance=0, **FIXED)[1]["player_0"], quiet)


def test_every_interface_plays_the_race_of_a_seed():
    options = {"chance": 0.6, "latency_ms": {"player_1": "q:100/300/700"}}
    tables, rng = race.batch(3, **options), np.random.default_rng(0)
    tables.reset(seed=7)
    chosen, finished = [[], [], []], []
    while len(finished) < 12:
        actions = rng.random((3, 2)) < 0.3
        _, rewards, _, _, ended = tables.step(actions)
        for table in range(3):
            chosen[table].append(actions[table])
        for row, table in enumerate(ended["table"]):
            seed, views = ended["game_seed"][row], ended["final_obs"][row]
            finished.append((seed, chosen[table], rewards[table], views))
            chosen[table] = []

    env = race.env(**options)
    for seed, actions, rewards, views in finished:
        env.reset(seed=seed)
        for action in np.ravel(actions):
            env.step(action)
        assert list(env.rewards.values()) == rewards.tolist() and all(env.terminations.values())
        assert np.array_equal(env.observe("player_1"), views[1])


def test_without_autoreset_a_finished_race_stands_still():
    tables = race.batch(50, autoreset=False)
    tables.reset(seed=0)
    steps = [tables.step(np.ones((50, 2), int)) for _ in range(11)]
    assert (np.count_nonzero([rewards[:, 0] for _, rewards, *_ in steps], axis=0) == 1).all()
    assert steps[-1][2].all() and np.array_equal(steps[-1][0], steps[-2][0])
    assert set(tables.layout.read(steps[-1][0])["age"].flat) == {600, 700, 800, 900}


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_same_races_unless_it_is_reset(copied):
    tables = race.batch(8)
    tables.reset(seed=0)
    twin, slaps = copied(tables), np.ones((8, 2), int)
    for _ in range(20):
        assert np.array_equal(tables.step(slaps)[1], twin.step(slaps)[1])
    env = race.parallel_env()
    env.reset(seed=0)
    assert len({each.reset()[1]["player_0"]["game_seed"] for each in (copied(env), env)}) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pile": 0}, "pile must be a whole number from 1 to 53"),
        ({"chance": 1.5}, "chance must be a number from 0 to 1"),
        ({"chance": float("nan")}, "chance must be"),
        ({"latency_ms": [1, 2, 3]}, "one for each of 2 seats"),
        ({"latency_ms": {"player_2": 200}}, "unknown agent"),
        ({"piles": 4}, "did you mean 'pile'"),
        ({"num_players": 3}, "unknown option of the race"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    for make in race.env, race.solve, lambda **given: race.batch(2, **given):
        with pytest.raises(InputError, match=message):
            make(**options)


def test_a_bad_step_is_refused_and_changes_nothing():
    with pytest.raises(InputError, match="call reset"):
        race.batch(2).step(np.zeros((2, 2), int))
    with pytest.raises(InputError, match="call reset"):
        race.parallel_env().step({})
    env = race.env()
    env.reset(seed=0)
    with pytest.raises(InputError, match="an action must be"):
        env.step(0.5)
    assert env.agent_selection == "player_0"


def test_an_option_given_to_reset_is_not_ignored_in_silence():
    with pytest.warns(UserWarning, match="reset ignores 'pile'"):
        race.env().reset(options={"pile": 8})
