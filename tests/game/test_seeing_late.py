"""Seats that see late."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import TASKS, BatchEnv, InputError, ers_v0
from tables import random_actions, table_options


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sight_ms": 10_001}, "sight_ms"),
        ({"sight_ms": [0, 100]}, "sight_ms"),
        ({"sight_ms": [0, 100, 0, 0], "decide": "event"}, "one sight_ms for all seats"),
    ],
)
def test_a_bad_sight_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ers_v0.parallel_env(**options)


def test_late_sight_that_would_not_fit_in_memory_is_refused_at_once():
    with pytest.raises(InputError, match="GiB"):
        BatchEnv(2**20, sight_ms=[10_000, 9000, 8000, 7000])


@pytest.mark.filterwarnings("ignore:sight_ms .* is rounded up")
@settings(max_examples=50)
@given(table_options(), st.integers(0, 2**32), st.lists(st.integers(0, 6), min_size=8, max_size=8))
def test_a_late_seat_sees_and_is_paid_what_it_would_have_been_so_many_ticks_ago(
    options, seed, delays
):
    seats, tick = options["num_players"], options["tick_ms"]
    sights = [max(0, ticks * tick - tick // 3) for ticks in delays[:seats]]  # which are rounded up
    late = BatchEnv(1, autoreset=False, sight_ms=sights, **options)
    prompt = BatchEnv(1, autoreset=False, **options)
    late.reset(seed)
    past, mean = [prompt.reset(seed)[0]], prompt.layout.slices["latency_mean"]
    paid, earned = np.zeros(seats), [np.zeros(seats)]
    for actions in random_actions(np.random.default_rng(seed), (100, 1, seats)):
        views, rewards, *endings, _ = late.step(actions)
        present, true_rewards, *true_endings, _ = prompt.step(actions)
        past.append(present[0])
        earned.append(earned[-1] + true_rewards[0])
        paid, over = paid + rewards[0], np.any(endings)
        for seat, delay in enumerate(delays[:seats]):
            expected = past[max(0, len(past) - 1 - delay)][seat].copy()
            expected[mean] = np.minimum(
                expected[mean] + delay * tick / 1000, late.observation_space.high[mean]
            )
            np.testing.assert_allclose(views[0, seat], expected, rtol=1e-6)
            if over or len(past) - 1 > delay:  # an uneven deal is seen, and paid for, at once
                assert paid[seat] == pytest.approx(earned[-1 if over else -1 - delay][seat])
        assert np.array_equal(endings, true_endings)
        assert np.array_equal(late.state(), prompt.state())
        if over:
            break


@pytest.mark.parametrize(("limit", "paid"), [("max_cycles", -0.5), ("max_episode_steps", 0)])
def test_an_unseen_burn_is_paid_when_the_game_ends_but_not_when_steps_run_out(limit, paid):
    table = {"num_players": 2, "latency_ms": 0, "flip_ms": 200, "sight_ms": 500, limit: 3}
    env = gymnasium.make("ers_env:ERS-v0", opponents="never", **table)
    env.reset(seed=0, options={"hands": ["2 3", "4 5"]})
    steps = [env.step(action) for action in (0, 0, 1)]
    assert env.unwrapped.snapshot()["burnt"] == ["3"] and steps[-1][3]
    assert sum(step[1] for step in steps) == paid  # for a flip and a burn


def test_no_environment_has_a_limit_on_steps_by_default():
    assert not any(gymnasium.spec(name).max_episode_steps for name in ("ERS-v0", *TASKS))
