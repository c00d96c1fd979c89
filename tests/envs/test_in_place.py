"""`copy=False` gives the values of `copy=True`, in one read-only array."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import BatchEnv
from tables import random_actions, table_options

games = given(
    table_options(),
    st.integers(0, 2**32),
    st.sampled_from(["tick", "tick", "event"]),
    st.sampled_from([0, 2]),
)


def assert_same_steps(copied, kept, shape, seed):
    for actions in random_actions(np.random.default_rng(seed), (120, *shape), 0.05):
        for ours, theirs in zip(kept.step(actions)[:4], copied.step(actions), strict=False):
            assert np.array_equal(ours, theirs)
            assert not ours.flags.writeable


@settings(max_examples=40)
@games
def test_a_batch_steps_alike_without_copies(options, seed, decide, sight):
    options |= {"decide": decide, "sight_ms": sight * options["tick_ms"], "autoreset": seed % 4 > 0}
    copied, kept = BatchEnv(3, **options), BatchEnv(3, copy=False, **options)
    assert np.array_equal(copied.reset(seed), kept.reset(seed))
    assert_same_steps(copied, kept, (3, kept.num_players), seed)


@settings(max_examples=30)
@games
def test_a_vector_steps_alike_without_copies(options, seed, decide, sight):
    options |= {"decide": decide, "sight_ms": sight * options["tick_ms"], "opponents": "sloppy"}
    options["autoreset_mode"] = "same_step" if seed % 2 else "next_step"
    copied, kept = (
        gymnasium.make_vec("ers_env:ERS-v0", 3, copy=c, **options) for c in (True, False)
    )
    assert np.array_equal(copied.reset(seed=seed)[0], kept.reset(seed=seed)[0])
    assert_same_steps(copied, kept, (3,), seed)


def test_the_next_step_overwrites_the_observations_but_not_a_finished_games():
    env = BatchEnv(2, copy=False, max_cycles=2)
    first = env.reset(0)
    with pytest.raises(ValueError, match="read-only"):
        first[0] = 0
    assert np.shares_memory(first, env.step(np.zeros((2, 4), int))[0])
    finished = env.step(np.zeros((2, 4), int))[4]
    env.step(np.zeros((2, 4), int))
    assert (env.layout.read(finished["final_obs"])["age"] == 200).all()
