"""The kernel's draws, against SciPy and against each latency's own account of itself."""

import copy

import gymnasium
import numpy as np
import pytest
from scipy import stats

from ers_env import BatchEnv, InputError, Options, ers_v0, measured_latency
from ers_env.latency import parse_latency

RNG = np.random.default_rng(0)
TWO_PEAKS = np.concatenate([RNG.normal(280, 25, 700), RNG.normal(620, 60, 300)])
LOG_NORMAL, WALD = stats.lognorm(0.45, scale=400), stats.invgauss(0.4, 180, 600)


def draws(latency, tables=5000):
    """A hand of each of eight seats, as the kernel sent it."""
    env = BatchEnv(tables, num_players=8, latency_ms=latency)
    env.reset(seed=0)
    env.step(np.ones((tables, 8), int))
    return env._tables.records["seats"]["due_ms"].ravel()


def largest_gap(times, cdf):
    grid = np.arange(-1, times.max() + 1)
    return abs(stats.ecdf(times).cdf.evaluate(grid) - cdf(grid)).max()


@pytest.mark.parametrize("source", [LOG_NORMAL, WALD, TWO_PEAKS], ids=["log", "wald", "peaks"])
def test_the_draws_are_those_of_scipy(source):
    times = draws(measured_latency(source))
    cdf = source.cdf if hasattr(source, "cdf") else stats.ecdf(source).cdf.evaluate
    assert largest_gap(times, lambda ms: cdf(ms + 0.5)) < 0.012
    assert times.mean() == pytest.approx(source.mean(), rel=0.01)
    assert times.std() == pytest.approx(source.std(), rel=0.025)


@pytest.mark.parametrize(
    "text", ["human", "20/50/0", "100/0/40", "250.5", "q:250/310/340/420/900", "q:0/7.5/7.5/9"]
)
def test_a_latency_knows_its_own_draws(text):
    latency, times = parse_latency(text), draws(text)
    assert largest_gap(times, latency.cdf) < 0.008
    assert latency.shifted(30).cdf(330) == pytest.approx(latency.cdf(300))
    assert parse_latency(str(latency)) == latency


@pytest.mark.parametrize(
    "source",
    [
        stats.lognorm(1, scale=300),
        stats.pareto(3.5, scale=300),
        stats.norm(300, 0.5),
        stats.weibull_max(1, 900, 80),
        np.array([250, 310, 340, 420, 900]),
        np.array([300, 301]),
        np.append(RNG.normal(400, 80, 2000), 9000),
    ],
)
def test_long_tails_and_few_times_keep_their_mean_and_deviation(source):
    latency = parse_latency(measured_latency(source))
    assert latency.mean == pytest.approx(source.mean(), rel=0.02)
    assert latency.deviation == pytest.approx(source.std(), rel=0.02)


@pytest.mark.parametrize(
    "times", [[300, 300], [[300], [300]], ["300"], 300, np.ma.masked_greater([300, 9999], 5000)]
)
def test_equal_times_make_a_fixed_hand_however_they_are_held(times):
    assert measured_latency(times) == "q:300/300"


def test_latencies_have_their_mean_and_deviation_and_are_never_negative():
    env = BatchEnv(20_000, num_players=2, latency_ms=["human", "0/50/0"], tick_ms=1)
    seen = env.layout.read(env.reset(0)[0, 0])
    env.step(np.ones((20_000, 2), int))
    state = env.state_layout.read(env.state())
    drawn = state["lands_in"][:, 0] + 1
    assert (seen["latency_mean"], seen["latency_deviation"]) == (446, 85)
    assert (drawn.mean(), drawn.std()) == pytest.approx((446, 85.3), abs=2)
    assert np.mean(state["flights"][:, 1] == 0) == pytest.approx(0.51, abs=0.02)


def test_observations_and_the_state_show_the_true_mean_and_deviation():
    env = BatchEnv(1, num_players=2, latency_ms=["q:200/300/800", "quick"], sight_ms=[100, 0])
    seen = env.layout.read(env.reset(0)[0, 0])
    assert (seen["latency_mean"], seen["latency_deviation"]) == (400 + 100, 183)
    assert env.state_layout.read(env.state()[0])["latencies"][0].tolist() == [400, 183, 0]


def test_moving_mu_shifts_a_measured_hand():
    env = BatchEnv(200, num_players=2, latency_ms="q:200/300")
    env._tables.latencies[:, 0, 0] = 650
    assert env.layout.read(env.reset(0)[0])["latency_mean"].tolist() == [650, 250]
    env.step(np.ones((200, 2), int))
    due = env._tables.records["seats"]["due_ms"][:, 0]
    assert 600 <= due.min() < 605 and 695 < due.max() <= 700


def test_ever_new_latencies_take_no_more_room_and_spoil_none_in_use():
    env = BatchEnv(3, num_players=2, latency_ms="q:900/900", max_cycles=1)
    env.set_latency("q:800/800", tables=[1])
    for ms in range(200, 300):
        env.set_latency([f"q:{ms}/{ms}", 0], tables=[2])
        env.reset(options={"latency_ms": [f"q:{ms}/{ms + 1}", f"q:{ms}/{ms + 2}"]})
    env.autoreset = False
    twin = copy.deepcopy(env)
    twin.reset()
    twin.step(np.ones((3, 2), int))
    assert [twin.snapshot(n)["in_flight"][0]["due_ms"] for n in range(3)] == [900, 800, 299]
    assert len(env._tables._quantiles.records) < 64


def test_a_counter_plans_with_its_measured_hand():
    """With the default mean in its observation, it would slap too early and burn its cards."""
    table = {"num_players": 2, "latency_ms": [0, "q:140/160"], "opponents": "counter"}
    env = gymnasium.make("ers_env:ERS-v0", **table)
    env.reset(seed=0, options={"hands": ["7", "7 7"]})
    while not env.unwrapped.snapshot()["collections"]:
        env.step(0)
        assert not env.unwrapped.snapshot()["burnt"]
    assert env.unwrapped.snapshot()["last_collection"]["patterns"] == ["double"]


@pytest.mark.parametrize("make", [ers_v0.env, ers_v0.parallel_env])
def test_pettingzoo_takes_a_dict_by_agent(make):
    env = make(num_players=3, latency_ms={"player_1": "q:1/3"}, sight_ms={"player_2": 200})
    listed = Options(num_players=3, latency_ms=["human", "q:1/3", "human"], sight_ms=[0, 0, 200])
    assert env.unwrapped.options == listed
    env.reset(options={"latency_ms": {"player_0": 50}})
    assert env.state_layout.read(env.state())["latencies"][:3, 0].tolist() == [50, 2, 380]
    with pytest.raises(InputError, match="unknown agent in latency_ms 'player_4'"):
        make(latency_ms={"player_4": 200})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q:300", "2 to 257 quantiles"),
        ("q:250,310", "separated by slashes"),
        ("q:" + "/".join(["1"] * 258), "not 258"),
        ("q:300/200", "200 follows 300"),
        ("q:-1/200", "from 0 to 60,000, not '-1'"),
        ("q:1/nan", "not 'nan'"),
    ],
)
def test_bad_quantiles_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        Options(latency_ms=text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"latency_ms": LOG_NORMAL}, "measured_latency"),
        ({"latency_ms": TWO_PEAKS}, "measured_latency"),
        ({"latency_ms": {"player_0": 200}}, "a list with one for each"),
        ({"sight_ms": {"player_0": 200}}, "a list with one for each"),
    ],
)
def test_a_near_miss_is_shown_the_way(options, message):
    with pytest.raises(InputError, match=message):
        BatchEnv(1, **options)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "made from times"),
        ("fast", "made from times"),
        ([True, False], "as numbers of milliseconds"),
        (np.array([2, 3], "timedelta64[s]"), "as numbers of milliseconds"),
        ([[1, 310], [2, 420]], "one column"),
        ([300, np.nan], "not nan"),
        ([300, -5], "not -5"),
        (stats.lognorm, "give its parameters"),
        (stats.norm(300, -1), "a time for each chance"),
        (stats.norm(100, 200), "outside 0 to 60,000"),
        (stats.halfcauchy(200, 50), "too long and thin"),
    ],
)
def test_what_makes_no_latency_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        measured_latency(source)


def test_times_in_seconds_are_noticed():
    with pytest.warns(UserWarning, match="in milliseconds"):
        measured_latency([0.31, 0.42, 0.38])
