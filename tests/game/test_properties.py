"""What holds for any options and any actions."""

import itertools
import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import BatchEnv
from ers_env.layout import LEVELS
from programs import python
from soak import fingerprint
from tables import ROOT, random_actions, scramble_hidden, table_options, twin_of

games = given(table_options(), st.integers(0, 2**32), st.sampled_from([0.01, 0.1, 0.5]))


def cards(snapshot):
    ranks = itertools.chain(*snapshot["hands"], snapshot["pile"], snapshot["burnt"])
    suits = snapshot["suits"]
    return Counter(
        zip(ranks, itertools.chain(*suits["hands"], suits["pile"], suits["burnt"]), strict=True)
    )


@games
def test_cards_and_rewards_are_conserved(options, seed, slap):
    env, rng = BatchEnv(4, autoreset=False, **options), np.random.default_rng(seed)
    env.reset(seed)
    deck, seats, totals = cards(env.snapshot()), env.num_players, 0
    assert set(deck.values()) == {1}
    for tick, actions in enumerate(random_actions(rng, (300, 4, seats), slap)):
        views, rewards, won, cut, _ = env.step(actions)
        totals += rewards
        assert np.abs(rewards.sum(axis=1)).max() < 1e-12
        assert ((views >= 0) & (views <= env.observation_space.high)).all()
        assert not (won & cut).any()
        if tick % 20 == 0:
            assert cards(env.snapshot()) == deck
            assert env.state_space.contains(env.state()[0])
    for table in range(4):
        winner = env.snapshot(table)["winner"]
        if winner is not None:
            paid = [1 if seat == winner else -1 / (seats - 1) for seat in range(seats)]
            assert totals[table] == pytest.approx(paid)
        elif options["reward"] == "win":
            assert not totals[table].any()


@settings(max_examples=40)
@games
def test_no_observation_depends_on_anything_hidden(options, seed, slap):
    """Twins that differ only in hidden things look alike until one shows a card or a landing."""
    env = BatchEnv(1, autoreset=False, observation="known", **options)
    rng = np.random.default_rng(seed)
    env.reset(seed)
    shape = (1, env.num_players)
    for _ in range(60):
        twin = twin_of(env)
        scramble_hidden(twin, rng)
        actions = random_actions(rng, shape, slap)
        others = np.where(np.arange(shape[1]) == 0, actions, random_actions(rng, shape, slap))
        views, twin_views = env.step(actions)[0], twin.step(others)[0]
        if not public_events(env) and not public_events(twin):
            assert np.array_equal(views[0, 0], twin_views[0, 0])


def public_events(env):
    return [event for event in env.snapshot()["events"] if event["kind"] != "sent"]


@settings(max_examples=30)
@games
def test_levels_are_prefixes_and_seats_count_from_the_observer(options, seed, slap):
    envs = [BatchEnv(2, observation=level, **options) for level in LEVELS]
    rng, seats = np.random.default_rng(seed), options["num_players"]
    for env in envs:
        env.reset(seed)
    for actions in random_actions(rng, (60, 2, seats), slap):
        *lower, views = (env.step(actions)[0] for env in envs)
        assert all(np.array_equal(each, views[..., : each.shape[-1]]) for each in lower)
        assert envs[-1].observation_space.contains(views[0, 0])
        seen = LEVELS["known"].read(views[0])
        for name in (name for name in seen if seen[name].shape[1:2] == (8,)):
            rolled = [np.roll(seen[name][0, :seats], -seat, 0) for seat in range(seats)]
            assert np.array_equal(seen[name][:, :seats], rolled)
            assert not seen[name][:, seats:].any()


# Unoptimised code compiles sooner. It has a cache of its own, or a long soak would load it too.
CHECKED = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
CHECKED["NUMBA_CACHE_DIR"] = str(ROOT / "tests" / "__pycache__" / "unoptimised")


@pytest.mark.parametrize("mode", [{"NUMBA_DISABLE_JIT": "1"}, CHECKED], ids=["plain", "checked"])
def test_plain_and_checked_kernels_play_the_same_games(mode):
    code = "from soak import fingerprint; print(fingerprint())"
    words = "-W", "error::RuntimeWarning", "-c", code
    assert python(*words, env=os.environ | mode, cwd=ROOT / "tests").stdout.strip() == fingerprint()
