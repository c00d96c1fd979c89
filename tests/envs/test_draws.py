"""Rivals and hands that are drawn for each game."""

import gymnasium
import numpy as np
import pytest

from envs.kinds import each_kind, started
from ers_agents import load_agent
from ers_env import BatchEnv, InputError
from ers_env.layout import STATE
from ers_training.settings import split_settings


def test_opponents_are_drawn_by_their_weights_and_baselines_stay_compiled():
    opponents = {"never": 3, load_agent("counter"): 1, "reflex": 0}
    env = gymnasium.make_vec("ers_env:ERS-v0", 4000, opponents=opponents)
    info = env.reset(seed=0)[1]
    assert np.bincount(info["opponent"], minlength=3) / 4000 == pytest.approx(
        [0.75, 0.25, 0], abs=0.02
    )
    assert info["_opponent"].all() and not env._lineup._asked


@pytest.mark.parametrize("decide", ["tick", "event"])
def test_a_games_seed_plays_it_again_with_the_rival_and_the_hands_that_it_drew(decide):
    names, met = ["never", "random:p=0.3", "net-memory-v2"], set()
    common = {"latency_range": (200, 700), "decide": decide}
    mixed = gymnasium.make("ers_env:ERS-v0", opponents=dict.fromkeys(names, 1), **common)
    mixed.reset(seed=0)
    for _ in range(8):
        info = mixed.reset()[1]
        plain = gymnasium.make("ers_env:ERS-v0", opponents=names[info["opponent"]], **common)
        assert "opponent" not in plain.reset(seed=info["game_seed"])[1]
        for _ in range(25):
            assert mixed.step(0)[4]["opponent"] == info["opponent"]
            plain.step(0)
        assert np.array_equal(mixed.unwrapped.state(), plain.unwrapped.state())
        assert mixed.reset(seed=info["game_seed"])[1] == info
        met.add(info["opponent"])
    assert len(met) == 3


@each_kind
def test_every_environment_draws_each_seats_mu(kind):
    env = started(kind, latency_range=[200, 300])
    latencies = STATE.read(getattr(env, "unwrapped", env).state())["latencies"][..., :4, :]
    mus = latencies[..., 0]
    assert ((mus >= 200) & (mus <= 300)).all() and len(np.unique(mus)) > 2
    assert (latencies[..., 1:] == [54, 66]).all()


def test_a_latency_that_is_given_for_one_game_is_not_drawn():
    env = BatchEnv(2, latency_range=(200, 300))
    assert (env.layout.read(env.reset(0, {"latency_ms": 50}))["latency_mean"] == 50).all()


def test_varied_hands_differ_in_spread_and_some_have_none():
    env = BatchEnv(2000)
    env._tables.hand_draw = env._tables.hand_draw._replace(varied_hands=0.6, varied_spread=True)
    deviations = env.layout.read(env.reset(0))["latency_deviation"]
    assert (deviations[:, 1:] == 85).all() and deviations.max() > 120
    assert (deviations[:, 0] == 0).mean() == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"opponents": {}}, "weights of opponents must be"),
        ({"opponents": {"reflex": 0}}, "at least one of them above 0"),
        ({"opponents": {"reflex": -1, "never": 2}}, "a number from 0"),
        ({"latency_range": (700, 200)}, "the lowest and then the highest mu"),
    ],
)
def test_a_bad_draw_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make("ers_env:ERS-v0", **keywords)


def test_a_run_needs_a_weight_for_each_opponent():
    with pytest.raises(InputError, match="weights must be 2 numbers, one for each opponent"):
        split_settings({"against": ["reflex", "never"], "weights": [1]}).parse()
