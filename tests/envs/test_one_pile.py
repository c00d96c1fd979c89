"""`OnePile-v0`: its exact model and solution, held to play on the kernel."""

import copy
import pickle
from collections import Counter, defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.stats import chi2

from ers_env import SLAP, InputError
from ers_env.one_pile import OnePileEnv, decode, encode, grade, solve

STATES = [decode(observation) for observation in range(360)]
ON_SIGHT = np.array([state.slappable for state in STATES])
ALWAYS, NEVER = np.ones(360, int), np.zeros(360, int)


def play(env, choose, episodes):
    """Each step's observation, action and outcome."""
    env.reset(seed=0)
    for _ in range(episodes):
        (observation, _), ended = env.reset(), False
        while not ended:
            action = choose(observation)
            after, reward, ended, truncated, _ = env.step(action)
            assert not truncated
            yield observation, action, (after, reward, ended)
            observation = after


@pytest.mark.parametrize(
    ("latency_ms", "optimum", "on_sight", "always"),
    [(150, 3.6952, 3.6952, -3.098), (250, 2.0473, 1.8476, -1.392), (350, 1.1075, 0, -1.054)],
)
def test_the_published_values(latency_ms, optimum, on_sight, always):
    best = solve(latency_ms=latency_ms, burn=1)
    assert best.value == pytest.approx(optimum, abs=5e-5)
    assert grade(best.policy, latency_ms) == pytest.approx(1)
    assert grade(ON_SIGHT, latency_ms) * best.value == pytest.approx(on_sight, abs=5e-5)
    assert grade(ALWAYS, latency_ms) * best.value == pytest.approx(always, abs=5e-4)
    assert grade(NEVER, latency_ms) == 0


@pytest.mark.parametrize(("latency_ms", "fewest_cards", "earliest_age"), [(250, 4, 3), (350, 2, 2)])
def test_when_the_best_policy_slaps_blind(latency_ms, fewest_cards, earliest_age):
    blind = [STATES[each] for each in np.flatnonzero(solve(latency_ms).policy & ~ON_SIGHT)]
    assert min(state.pile for state in blind) == fewest_cards
    assert min(state.age for state in blind) == earliest_age


@pytest.mark.parametrize(("latency_ms", "burn"), [(150, 1), (250, 1), (350, 0.5)])
def test_play_on_the_kernel_earns_what_solve_says(latency_ms, burn):
    best, returns = solve(latency_ms, burn), [0.0]
    for _, _, (_, reward, ended) in play(OnePileEnv(latency_ms, burn), best.policy.item, 3000):
        returns[-1] += reward
        returns += [0.0] * ended
    error = np.std(returns[:-1]) / np.sqrt(3000)
    assert np.mean(returns[:-1]) == pytest.approx(best.value, abs=3.5 * error)


@pytest.mark.parametrize("latency_ms", [1, 50, 100, 101, 149, 150, 250, 251, 300, 350, 400])
def test_the_kernel_moves_as_the_model_says(latency_ms):
    env, rng = OnePileEnv(latency_ms, burn=0.75), np.random.default_rng(0)
    met = defaultdict(Counter)
    for observation, action, outcome in play(env, lambda _: int(rng.random() < 0.3), 700):
        met[observation, action][outcome] += 1
    misfit = freedom = 0
    for (observation, action), counts in met.items():
        expected = {tuple(rest): p * counts.total() for p, *rest in env.P[observation][action]}
        assert counts.keys() <= expected.keys(), (decode(observation), action)
        if min(expected.values()) >= 3:
            misfit += sum((counts[key] - mean) ** 2 / mean for key, mean in expected.items())
            freedom += len(expected) - 1
    assert freedom > 30
    assert chi2.sf(misfit, freedom) > 1e-4


def test_it_is_an_ordinary_table_with_a_reflex_rival():
    env, rng = OnePileEnv(250), np.random.default_rng(0)
    table = gymnasium.make(
        "ers_env:ERS-v0",
        opponents="reflex",
        num_players=2,
        flip_ms=(300, 500),
        cardless_false_slap="free",
        latency_ms=250,
    ).unwrapped
    for seed in range(30):
        env.reset(seed=seed)
        dealt, ended = env.snapshot(), False
        assert set(dealt["hands"][1]) <= set("234567")
        assert [len(hand) for hand in dealt["hands"]] == [0, 8]
        table.reset(seed=dealt["seed"], options={"hands": dealt["hands"], "first": 1})
        while not ended:
            action = int(rng.random() < 0.2)
            ended = env.step(action)[2]
            table.step(action)
            for key in ("hands", "pile", "in_flight", "collections"):
                assert env.snapshot()[key] == table.snapshot()[key]
        assert env.snapshot()["collections"] == 1


def test_value_iteration_over_p_finds_the_same_table():
    model = gymnasium.make("ers_env:OnePile-v0", latency_ms=320, burn=0.4).unwrapped.P
    q = np.zeros((360, 2))
    for _ in range(46):  # the longest episode has 45 ticks
        values = q.max(axis=1)
        for s, a in np.ndindex(q.shape):
            q[s, a] = sum(p * (r + values[after] * (not end)) for p, after, r, end in model[s][a])
    assert all(sum(p for p, *_ in model[s][a]) == pytest.approx(1) for s, a in np.ndindex(q.shape))
    np.testing.assert_allclose(q, solve(320, 0.4).q, atol=1e-12)


def test_a_policy_is_graded_even_where_the_optimum_is_nothing():
    assert solve(400, burn=100).value == 0
    assert grade(NEVER, 400, burn=100) == 1
    assert grade(ALWAYS, 400, burn=100) == 0


def test_observations_decode():
    assert decode(np.int64(((5 * 5 + 3) * 2 + 1) * 4 + 2)) == (5, 3, True, 2)
    assert [encode(*state) for state in STATES] == list(range(360))


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it():
    check_env(gymnasium.make("ers_env:OnePile-v0").unwrapped, skip_render_check=True)


def test_its_text_changes_as_the_game_goes_on():
    env = OnePileEnv(render_mode="ansi")
    env.reset(seed=0)
    empty = env.render()
    for _ in range(5):
        env.step(0)
    assert env.render() != empty


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike(duplicate):
    def rest(env):
        steps = [env.step(SLAP) for _ in range(3)]
        env.reset()
        return steps, env.snapshot()

    env = OnePileEnv()
    env.reset(seed=1)
    env.step(SLAP)
    assert rest(duplicate(env)) == rest(env)


def test_numbers_as_people_write_them():
    assert solve("2.5e2", np.float32(1)).value == solve(250, 1).value
    assert grade(ON_SIGHT.tolist()) == grade(ON_SIGHT.astype(np.uint8))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(latency_ms=0), "latency_ms must be a whole number from 1 to 400"),
        (lambda: OnePileEnv(latency_ms=401), "latency_ms must be a whole number from 1 to 400"),
        (lambda: OnePileEnv(latency_ms="human"), "latency_ms must be a whole number"),
        (lambda: OnePileEnv(burn=-0.1), "burn must be a finite number from 0 up"),
        (lambda: solve(burn=float("nan")), "burn must be a finite number from 0 up"),
        (lambda: solve(burn=10**400), "burn must be a finite number from 0 up"),
        (lambda: OnePileEnv(latency=250), "did you mean 'latency_ms'"),
        (lambda: OnePileEnv().step(0), r"call reset\(\) first"),
        (lambda: grade(np.zeros((360, 2))), r"Q.argmax\(axis=1\).*shape \(360,\)"),
        (lambda: grade(ALWAYS * 7), "not 7"),
        (lambda: decode(-1), "an observation must be a whole number from 0 to 359"),
        (lambda: encode(3, 5, False, 0), "age 0 to 4"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_no_step_after_the_collection():
    env = OnePileEnv()
    assert list(play(env, NEVER.item, 1))[-1][2] == (0, 0.0, True)
    with pytest.raises(InputError, match="reset"):
        env.step(0)
