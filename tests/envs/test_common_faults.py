"""Faults that users have reported of other environments, each tried on all of ours."""

import copy
import multiprocessing
import pickle
import random
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from envs.kinds import KINDS, RIVALS, each_kind, play, started, step
from ers_env import BatchEnv, InputError, ers_v0
from ers_env.engine.tables import FEWEST_FOR_A_THREAD


def hands(env):
    return getattr(env, "unwrapped", env).snapshot()["hands"]


@each_kind
def test_later_steps_change_nothing_that_was_returned(kind):
    env = KINDS[kind](**{"max_cycles": 30} if kind in ("vector", "batch") else {})
    kept = [env.reset(seed=0)]
    copies = copy.deepcopy(kept)
    for tick in range(100):
        kept.append(step(kind, env, int(tick % 25 == 0)))
        copies.append(copy.deepcopy(kept[-1]))
    env.reset()
    assert data_equivalence(tuple(kept), tuple(copies), exact=True)


@each_kind
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike(kind, clone):
    env = started(kind, flip="manual")
    play(kind, env)  # an odd number of steps leaves the AEC in mid-cycle
    twin = clone(env)
    assert data_equivalence(tuple(play(kind, env, 600)), tuple(play(kind, twin, 600)), exact=True)
    env.reset()
    twin.reset()
    assert hands(env) == hands(twin)


@each_kind
def test_copies_of_a_never_reset_environment_deal_different_games(kind):
    env = KINDS[kind]()
    twins = [copy.deepcopy(env), copy.deepcopy(env)]
    for twin in twins:
        twin.reset()
    assert hands(twins[0]) != hands(twins[1])


@each_kind
def test_a_seeded_reset_forgets_the_last_game_and_keeps_the_options(kind):
    options = {"burn": 2, "flip_ms": (300, 500), "latency_ms": "quick"}
    used = KINDS[kind](**options)
    used.reset(seed=9, options={"hands": ["2 3 4 5 6 7 8 9"] * 4, "latency_ms": 5, "first": 2})
    play(kind, used, 20)
    used.reset(seed=1)
    fresh = started(kind, **options)
    assert data_equivalence(tuple(play(kind, used)), tuple(play(kind, fresh)), exact=True)


@each_kind
def test_global_random_state_is_untouched(kind):
    before = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    play(kind, started(kind, seed=None))
    play(kind, started(kind))
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002


@pytest.mark.parametrize("reward", ["cards", "win"])
def test_every_interface_pays_the_same_sums(reward):
    options = {"num_players": 3, "reward": reward, "flip_ms": 100, "latency_ms": [30, 20, 10]}
    aec, parallel = started("aec", 4, **options), ers_v0.parallel_env(**options)
    by_last, by_rewards, by_parallel = (dict.fromkeys(aec.agents, 0.0) for _ in range(3))

    def reflex(view):
        return int(parallel.layout.read(view)["slappable"])

    for agent in aec.agent_iter():
        view, paid, terminated, truncated, _ = aec.last()
        by_last[agent] += paid
        aec.step(None if terminated or truncated else reflex(view))
        for other, paid in aec.rewards.items():
            by_rewards[other] += paid
    views, _ = parallel.reset(seed=4)
    while parallel.agents:
        views, rewards, *_ = parallel.step({agent: reflex(views[agent]) for agent in views})
        for agent, paid in rewards.items():
            by_parallel[agent] += paid
    single, learner, over = KINDS["single"](opponents="reflex", **options), 0, False
    view, _ = single.reset(seed=4)
    while not over:
        view, paid, over, _, _ = single.step(reflex(view))
        learner += paid
    expected = {"player_0": -0.5, "player_1": -0.5, "player_2": 1}
    assert by_last == by_rewards == by_parallel == pytest.approx(expected)
    assert learner == by_parallel["player_0"]


def test_changing_an_observation_changes_no_later_one():
    env = started("aec")
    env.last()[0][:] = 9
    env.observe("player_0")[:] = 9
    assert env.last()[0].max() < 9


def test_acting_later_in_the_cycle_shows_nothing_more():
    env = started("aec", latency_ms=0)
    before = env.observe("player_3")
    for _ in range(3):
        env.step(1)
    assert np.array_equal(env.last()[0], before)


@each_kind
@pytest.mark.parametrize(("max_cycles", "won"), [(2, True), (1, False)])
def test_a_win_on_the_last_allowed_tick_is_no_truncation(kind, max_cycles, won):
    env = KINDS[kind](max_cycles=max_cycles, flip_ms=100)
    env.reset(seed=0, options={"hands": ["2", "", "", ""]})
    for _ in range(max_cycles * (4 if kind == "aec" else 1)):
        _, _, terminated, truncated, *_ = step(kind, env, 0)
    if kind == "parallel":
        terminated, truncated = list(terminated.values()), list(truncated.values())
    assert np.all(np.equal(terminated, won)) and np.all(np.not_equal(truncated, won))


def test_an_automatic_reset_keeps_the_last_observation_and_result():
    dealing, stopping = (started("batch", max_cycles=15, autoreset=on) for on in (True, False))
    seeds = dealing.game_seeds
    views, *_, finished = play("batch", dealing, 15)[-1]
    assert np.array_equal(finished["final_obs"], play("batch", stopping, 20)[-1][0])
    assert finished["game_seed"].tolist() == seeds.tolist() != dealing.game_seeds.tolist()
    assert (finished["tick"].tolist(), finished["winner"].tolist()) == ([15] * 3, [-1] * 3)
    assert np.array_equal(views, BatchEnv(3).reset(dealing.game_seeds))


@pytest.mark.parametrize("kind", ["parallel", "single", "vector"])
def test_infos_are_numeric_with_the_same_keys_throughout(kind):
    env = KINDS[kind](max_cycles=5)
    infos = [env.reset(seed=0)[1], *(each[4] for each in play(kind, env, 5))]
    for tick, info in enumerate(infos):
        info = info.get("player_0", info)
        assert {key for key in info if key[0] != "_"} == {"game_seed", "tick", "winner"}
        assert np.all(info["tick"] == tick) and np.all(info["winner"] == -1)


def test_a_table_plays_the_same_games_whatever_the_tables_or_threads(monkeypatch):
    monkeypatch.setattr("ers_env.engine.tables.FEWEST_FOR_A_THREAD", 1)

    def first_three(tables, threads):
        env = BatchEnv(tables, num_threads=threads, max_cycles=40)
        env.reset(seed=7)
        return [env.step(np.full((tables, 4), tick % 9 == 0))[0][:3] for tick in range(130)]

    assert np.array_equal(first_three(3, 1), first_three(50, 1))
    assert np.array_equal(first_three(3, 1), first_three(5, 3))


def test_a_latency_can_be_set_for_a_table_a_seat_or_one_game():
    env = BatchEnv(2, num_players=2, latency_ms=100, max_cycles=1)
    env.set_latency([200, "quick"], tables=[1])

    def means(views):
        return env.layout.read(views)["latency_mean"].tolist()

    assert means(env.reset(0, {"latency_ms": 7})) == [[7, 7], [7, 7]]
    assert means(env.step([[0, 0]] * 2)[0]) == [[100, 100], [200, 306]]


def last_views():
    env = BatchEnv(2 * FEWEST_FOR_A_THREAD, num_threads=2)
    env.reset(seed=1)
    return env.step(np.ones((env.num_tables, 4), int))[0]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({*multiprocessing.get_all_start_methods()} - {"forkserver"})
)
def test_workers_live_whether_forked_or_spawned(method):
    expected = last_views()  # the parent has run its threads before any fork
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(last_views).get(timeout=120), expected)
    workers = gymnasium.make_vec("ers_env:ERS-v0", 3, "async", {"context": method}, **RIVALS)
    workers.reset(seed=1)
    theirs, ours = play("vector", workers, 30), play("vector", started("vector"), 30)
    workers.close()
    assert np.array_equal(theirs[-1][0], ours[-1][0])


@pytest.mark.parametrize("kind", ["aec", "parallel", "single", "vector"])
def test_an_assigned_np_random_decides_the_deal(kind):
    def dealt(seed):
        env = KINDS[kind]()
        env.unwrapped.np_random = np.random.default_rng(seed)
        env.reset()
        return hands(env)

    assert dealt(1) == dealt(1) != dealt(2)


@each_kind
@pytest.mark.parametrize("assigned", [False, True])
def test_copies_that_are_reset_first_deal_their_own_games(kind, assigned):
    env, untouched = started(kind), started(kind)
    for each in (env, untouched) if assigned else ():
        getattr(each, "unwrapped", each).np_random = np.random.default_rng(0)
    seeded, *copies = (copy.deepcopy(env) for _ in range(3))
    for _ in range(2):
        for each in env, untouched, *copies:
            each.reset()
        assert len({str(hands(each)) for each in (env, *copies)}) == 3
        assert hands(env) == hands(untouched)
    seeded.reset(seed=5)
    assert hands(seeded) == hands(started(kind, 5))


def test_a_generator_that_is_given_to_a_copy_decides_its_deal():
    twins = [copy.deepcopy(started("parallel", seed)) for seed in range(2)]
    for twin in twins:
        twin.np_random = np.random.default_rng(0)
        twin.reset()
    assert hands(twins[0]) == hands(twins[1])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_copies_deal_their_own_games():
    make = partial(lambda env: env, started("single"))
    workers = gymnasium.vector.AsyncVectorEnv([make] * 2, context="fork")
    assert len(set(workers.reset()[1]["game_seed"])) == 2
    workers.close()


def test_copies_of_one_pile_deal_their_own_games():
    env = gymnasium.make("ers_env:OnePile-v0")
    env.reset(seed=0)
    twins = [copy.deepcopy(env) for _ in range(2)]
    for twin in twins:
        twin.reset()
    assert hands(twins[0]) != hands(twins[1])


@pytest.mark.parametrize("make", [ers_v0.env, ers_v0.raw_env])
def test_last_before_reset_says_to_reset(make):
    with pytest.raises((InputError, AssertionError), match="reset"):
        make().last()


def test_the_wrapper_names_each_call_that_is_out_of_order(caplog):
    env = ers_v0.env(max_cycles=1)
    for call in env.agent_iter, partial(env.step, 0):
        with pytest.raises(AssertionError, match="reset"):
            call()
    env.reset(seed=0)
    with pytest.raises(AssertionError, match="call step"):
        list(env.agent_iter())
    env.reset(seed=0)
    for _ in env.agent_iter():
        env.step(None if env.last()[3] else 0)
    env.step(None)
    assert "step() called after all agents" in caplog.text


@pytest.mark.parametrize("kind", ["aec", "single"])
def test_a_copy_on_event_steps_leaves_its_original_alone(kind):
    env, untouched = (started(kind, decide="event") for _ in range(2))
    play(kind, env, 9), play(kind, untouched, 9)
    ahead = play(kind, copy.deepcopy(env))
    assert data_equivalence(tuple(ahead), tuple(play(kind, untouched)), exact=True)
    assert data_equivalence(tuple(ahead), tuple(play(kind, env)), exact=True)


def test_the_vector_has_each_tables_state():
    envs, single = started("vector", seed=4), started("single", seed=6)
    assert np.array_equal(envs.state()[2], single.unwrapped.state())
    assert envs.single_state_space.contains(envs.state()[0])
