"""Event steps are the tick game exactly, whoever carries out the plans."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import BatchEnv, InputError, Policy, ers_v0
from ers_env.layout import LEVELS
from ers_env.policy import make_policy
from tables import scramble_hidden, table_options, twin_of

RULES = ["never", "random:p=0.2", "reflex", "sloppy", "risk", "gambler", "counter"]
RULES += ["shark", "hothead", "miser"]
games = given(table_options(), st.integers(0, 2**32), st.sampled_from([0, 0, 1, 3]))


def late(options, ticks):
    return options | {"sight_ms": ticks * options["tick_ms"]}


def random_plans(rng, shape):
    return rng.integers(11, size=(*shape, 2)) * (rng.random((*shape, 2)) < 0.3)


def carry_out(env, plans):
    """One event step on a table of ticks, as the manual defines it."""
    (slap_at, flip_from), total = plans[0].T, 0
    for tick in range(1, 11):
        flips = (flip_from > 0) & (flip_from <= tick)
        views, rewards, won, cut, _ = env.step([np.where(slap_at == tick, 1, 2 * flips)])
        seen, total = env.layout.read(views[0, 0]), total + rewards
        if seen["age"] == 0 or seen["landed"].any() or won or cut:
            break
    return views, total, won, cut


@settings(max_examples=60)
@games
def test_a_step_is_its_ticks(options, seed, sight):
    options, rng = late(options, sight), np.random.default_rng(seed)
    events = BatchEnv(1, decide="event", autoreset=False, **options)
    ticks = BatchEnv(1, autoreset=False, **options)
    assert np.array_equal(events.reset(seed), ticks.reset(seed))
    for _ in range(60):
        plans = random_plans(rng, (1, events.num_players))
        for ours, theirs in zip(events.step(plans), carry_out(ticks, plans), strict=False):
            np.testing.assert_allclose(ours, theirs, atol=1e-12, rtol=0)
        assert np.array_equal(events.state(), ticks.state())


@settings(max_examples=30)
@games
def test_no_step_shows_a_hand_in_flight(options, seed, sight):
    """A rival sends a hand that takes a minute. Seat 0's steps are as if it had not."""
    env, rng = BatchEnv(1, decide="event", **late(options, sight)), np.random.default_rng(seed)
    env.reset(seed)
    slow = np.full((1, env.num_players), 60_000)
    for _ in range(20):
        twin, plans = twin_of(env), random_plans(rng, slow.shape)
        others = plans.copy()
        others[0, 1:, 0] = rng.integers(1, 11, env.num_players - 1)
        plans[0, 1:, 1] = others[0, 1:, 1] = 0  # a slap would put off a flip, which is public
        ours, theirs = env.step(plans, slow), twin.step(others, slow)
        assert np.array_equal(ours[0][0, 0], theirs[0][0, 0])
        assert all(np.array_equal(ours[part], theirs[part]) for part in (1, 2, 3))
        assert env.snapshot()["tick"] == twin.snapshot()["tick"]


def test_a_step_that_shows_nothing_depends_on_nothing_hidden():
    env = BatchEnv(1, decide="event", flip_ms=(1500, 1900))
    env.reset(0)
    twin = twin_of(env)
    scramble_hidden(twin, np.random.default_rng(0))
    assert np.array_equal(*(each.step([[0] * 4])[0] for each in (env, twin)))
    assert env.snapshot()["tick"] == 10


def test_each_table_of_a_batch_runs_to_its_own_event():
    batch, alone = BatchEnv(3, decide="event"), BatchEnv(1, decide="event")
    batch.reset([4, 5, 6])
    alone.reset([6])
    for plans in random_plans(np.random.default_rng(0), (300, 3, 4))[..., 0]:
        assert np.array_equal(batch.step(plans)[0][2], alone.step(plans[2:])[0][0])
    assert len({batch.snapshot(table)["tick"] for table in range(3)}) == 3


@pytest.mark.parametrize("flip", ["auto", "manual"])
def test_the_pettingzoo_environments_step_as_a_batch_does(flip):
    options = {"decide": "event", "flip": flip, "num_players": 2}
    batch, parallel, aec = (
        BatchEnv(1, **options),
        ers_v0.parallel_env(**options),
        ers_v0.env(**options),
    )
    for env in batch, parallel, aec:
        env.reset(3)
    for plans in random_plans(np.random.default_rng(0), (40, 2)):
        plans = plans if flip == "manual" else plans[:, 0]
        views, rewards, *_ = batch.step([plans])
        seen, paid, *_ = parallel.step(dict(zip(parallel.agents, plans, strict=True)))
        for plan in plans:
            aec.step(plan)
        assert np.array_equal(list(seen.values()), views[0])
        assert list(paid.values()) == list(aec.rewards.values()) == rewards[0].tolist()
        assert np.array_equal(aec.last()[0], views[0, 0])


class ByTicks:
    """Hides all of a policy but its `act`, so that the kernel can take no short cut."""

    def __init__(self, policy):
        self.policy = make_policy(policy)
        self.observation = self.policy.observation

    def __getattr__(self, name):
        if name in ("start", "new_game"):
            return getattr(self.policy, name)
        raise AttributeError(name)

    def act(self, observations, ids):
        return self.policy.act(observations, ids)


class Whims(Policy):
    """Random plans. Asked once too often or too seldom, it would draw others."""

    def plan(self, observations, ids):
        return (np.stack([self.random(ids), self.random(ids)], 1) ** 4 * 11).astype(int)


def ahead(seen):
    tick = 1 + np.maximum(0, 500 - seen["age"]) // seen["tick"]
    return np.where(
        seen["slappable"], 1, ((seen["next_chance"] == 1) & (tick <= 10)) * tick
    ).astype(int)


ahead.decide = "event"


@settings(max_examples=50)
@given(
    table_options(),
    st.integers(0, 2**32),
    st.lists(st.sampled_from([*RULES, Whims, ahead]), min_size=7, max_size=7),
    st.lists(st.sampled_from([0, 0, 0, 2]), min_size=8, max_size=8),
    st.sampled_from(["tick", "event"]),
)
def test_rivals_play_the_same_games_in_the_kernel_as_through_act(
    options, seed, rivals, sights, decide
):
    seats = options["num_players"]
    options |= {"decide": decide, "sight_ms": [n * options["tick_ms"] for n in sights[:seats]]}
    quick, plain = (
        gymnasium.make_vec("ers_env:ERS-v0", 2, opponents=each[: seats - 1], **options)
        for each in (rivals, [ByTicks(rival) for rival in rivals])
    )
    assert np.array_equal(quick.reset(seed=seed)[0], plain.reset(seed=seed)[0])
    for actions in np.random.default_rng(seed).random((100 if decide == "tick" else 30, 2)) < 0.1:
        assert np.array_equal(quick.step(actions)[0], plain.step(actions)[0])
    assert np.array_equal(quick.state(), plain.state())


def test_plan_gets_only_the_rows_that_begin_a_step():
    ages = []

    def waits(seen):
        ages.extend(seen["age"].tolist())
        return np.zeros(len(seen["age"]), int)

    waits.decide = "event"
    env = gymnasium.make("ers_env:ERS-v0", opponents=waits, num_players=2, flip_ms=2500)
    env.reset(seed=0)
    for _ in range(27):
        env.step(0)
    assert ages == [0, 1000, 2000, 0]


def test_one_number_flips_as_late_as_the_table_allows():
    env = BatchEnv(1, decide="event", flip="manual", flip_ms=(300, 900), num_players=2)
    env.reset(0)
    env.step([[0, 0]])
    assert env.snapshot()["tick"] == 9
    env.step([[[0, 5], [0, 5]]])
    assert env.snapshot()["tick"] == 14


@pytest.mark.parametrize("plan", [11, -1, 0.5])
def test_a_plan_outside_the_step_is_refused(plan):
    env = gymnasium.make("ers_env:ERS-v0", decide="event", disable_env_checker=True)
    env.reset(seed=0)
    with pytest.raises(InputError, match="0 to wait, or 1 to 10"):
        env.step(plan)


def test_max_cycles_counts_ticks():
    env = gymnasium.make("ers_env:ERS-v0", decide="event", max_cycles=23, flip_ms=700)
    env.reset(seed=0)
    steps = [env.step(0) for _ in range(4)]
    assert [step[4]["tick"] for step in steps] == [7, 14, 21, 23]
    assert [step[3] for step in steps] == [False, False, False, True]
    assert LEVELS["memory"].read(steps[-1][0])["age"] == 200
