"""The model, held to play on the kernel and to answers that can be worked out by hand."""

import pickle

import numpy as np
import pytest

from ers_env import BatchEnv, InputError, race
from ers_env.race import hands
from ers_env.race.model import model_of

RACES = 20_000
LATENCIES = ["human", "quick", "330/54/66", 250, 300, "200/0/150", "350/80/0", "q:180/300/340/900"]


def slap_from(ms):
    return lambda seen: seen["age"] >= ms


def random_strategy(rng, ticks, tick_ms):
    """One that heeds everything that a seat has seen and done."""
    by_tick, weights = rng.normal(-0.5, 1.5, ticks + 1), rng.normal(0, 2, 3 * ticks)

    def strategy(seen):
        logits = (
            by_tick[(seen["age"] // tick_ms).astype(int)] + seen.observations[..., 2:] @ weights
        )
        return 1 / (1 + np.exp(-logits))

    return strategy


def assert_mean(rewards, expected):
    assert rewards.mean() == pytest.approx(expected, abs=4 * rewards.std() / len(rewards) ** 0.5)


def played(a, b, seed=0, **options):
    """Seat 0's reward in each of many races."""
    tables, rng = race.batch(RACES, autoreset=False, **options), np.random.default_rng(seed)
    views, total = tables.reset(seed), 0
    for _ in range(tables.options.ticks):
        chances = [each(tables.layout.read(views[:, seat])) for seat, each in enumerate((a, b))]
        views, rewards, *_ = tables.step(rng.random((RACES, 2)) < np.transpose(chances))
        total += rewards[:, 0]
    return total


@pytest.mark.parametrize("seed", range(8))
def test_the_model_agrees_with_the_kernel(seed):
    rng = np.random.default_rng(seed)
    tick_ms = int(rng.choice([100, 130, 200]))
    gap = np.sort(rng.integers(2, 900 // tick_ms + 1, 2))
    options = {
        "pile": rng.integers(1, 6),
        "chance": rng.choice([1, rng.random()]),
        "burn": rng.integers(1, 4),
        "latency_ms": [LATENCIES[seed], LATENCIES[rng.integers(len(LATENCIES))]],
        "tick_ms": tick_ms,
        "flip_ms": gap * tick_ms,
    }
    a, b = (random_strategy(rng, gap[1], tick_ms) for _ in range(2))
    assert_mean(played(a, b, seed, **options), race.value(a, b, **options))


def test_the_model_agrees_with_real_cards_at_a_whole_table():
    """Seat 1's ace lets seat 2 lay a pile of four, and then a double."""
    tables = BatchEnv(
        RACES // 4, num_players=3, chances={"A": 9}, patterns="double", burn=2, autoreset=False
    )
    spare = " 9" * 10
    views = tables.reset(0, {"hands": [spare, "A" + spare, "2 3 4 4 4 4"], "first": 1})
    rewards, over = np.zeros(tables.num_tables), np.zeros(tables.num_tables, bool)
    while not over.all():
        seen = tables.layout.read(views)
        blind = (seen["pile_count"] == 4) & (seen["age"] >= [100, 400, np.inf])
        views = tables.step(blind | (seen["slappable"] & [True, True, False]))[0]
        seen = tables.layout.read(views[:, 0])
        ends = seen["collected"].any(axis=1) & ~over
        rewards[ends], over = seen["card_counts"][ends, :2] @ [0.5, -0.5], over | ends
    assert_mean(rewards, race.value(slap_from(100), slap_from(400), burn=2))


def test_a_race_that_can_be_worked_out_by_hand():
    """The flip comes at 200 or 300 ms, and hands take 250. One sent at 100 ms always lands on the
    card, and beats any later one. One sent at once beats even that, but burns half the time."""
    options = {"flip_ms": (200, 300), "latency_ms": 250, "pile": 4}
    at_once, later, on_sight = map(slap_from, (0, 100, 999))
    assert race.value(later, on_sight, **options) == pytest.approx(2.5)
    assert race.value(at_once, later, **options) == pytest.approx((2.5 - 3.5) / 2)
    assert race.exploitability(at_once, on_sight, **options) == pytest.approx((0.5 + 2.5) / 2)
    assert race.solve(**options).first_hand.round(6).tolist() == [[0, 1, 0]] * 2


@pytest.mark.parametrize(
    ("options", "value", "first_hand", "fixed_times"),
    [  # from an independent solver, which used CFR+ on whole histories
        ({"pile": 1}, 0, [0, 1, 0], [0.37, 0, 0.04, 0.76]),
        ({}, 0, [0.52, 0.34, 0.14], [0.25, 0.10, 0.38, 1.96]),
        ({"pile": 12}, 0, [0.70, 0.03, 0.27], [0.21, 0.50, 1.28, 5.15]),
        ({"pile": 8, "chance": 0.5}, 0, [0.62, 0.22, 0.17], [0.17, 0.10, 0.40, 1.53]),
        ({"latency_ms": ["human", "330/54/66"]}, -0.23, [0.75, 0, 0.25], [0.48, 0.06, 0.24, 1.84]),
    ],
)
def test_known_equilibria(options, value, first_hand, fixed_times):
    best = race.solve(**options)
    assert best.value == pytest.approx(value, abs=0.005)
    assert best.first_hand[0] == pytest.approx([0, 0, 0, *first_hand, 0, 0, 0], abs=0.02)
    assert race.exploitability(*best.strategies, **options) < 1e-4
    found = [race.exploitability(slap_from(ms), **options) for ms in (300, 400, 500, 999)]
    assert found == pytest.approx(fixed_times, abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_race_is_solved(seed):
    rng = np.random.default_rng(seed)
    options = {
        "pile": rng.integers(1, 54),
        "chance": rng.choice([1, rng.random(), 10 ** -rng.uniform(0, 10)]),
        "burn": rng.choice([0, 1, 5, 20]),
        "latency_ms": [LATENCIES[each] for each in rng.integers(len(LATENCIES), size=2)],
        "tick_ms": 130,
        "flip_ms": np.sort(rng.integers(2, 7, 2)) * 130,
    }
    assert race.exploitability(*race.solve(**options).strategies, **options) < 5e-4


def test_stakes_of_very_unequal_sizes_are_solved():
    best = race.solve(pile=20, chance=1e-9, burn=5, latency_ms=["200/0/150", "350/80/0"])
    assert best.first_hand.max() == 0 and 0 < best.value < 1e-8


def test_a_solved_strategy_plays_on_the_kernel_and_can_be_pickled():
    options = {"latency_ms": ["q:150/330/400/800", "human"], "chance": 0.8}
    best = pickle.loads(pickle.dumps(race.solve(**options)))
    assert_mean(played(*best.strategies, **options), best.value)
    env = race.parallel_env(**options)
    assert best.strategies[0](env.layout.read(env.reset()[0]["player_0"])) == 0


@pytest.mark.parametrize(
    "options",
    [
        {"latency_ms": ["instant", "human"]},
        {"chance": 0},
        {"chance": 0, "burn": 0},
        {"chance": 0.1},
    ],
)
def test_no_hand_is_sent_for_nothing(options):
    best = race.solve(flip_ms=(400, 600), **options)
    assert best.first_hand.max() < 1e-6


def test_the_landings_left_out_move_no_figure_by_its_stated_error(monkeypatch):
    def figures():
        model_of.cache_clear()
        best = race.solve(**options)
        return best, [best.value, *(race.exploitability(each, **options) for each in strategies)]

    options = {"pile": 30, "burn": 5, "flip_ms": (500, 700), "latency_ms": ["330/54/66", "human"]}
    strategies = [slap_from(0), slap_from(200)]
    best, usual = figures()
    monkeypatch.setattr(hands, "LEFT_OUT", 1e-9)
    _, finer = figures()
    assert finer == pytest.approx(usual, abs=0.005) and finer != usual
    assert race.exploitability(*best.strategies, **options) < 0.002
    model_of.cache_clear()


@pytest.mark.parametrize(
    "options",
    [{"latency_ms": "instant"}, {"tick_ms": 10}, {"tick_ms": 1, "flip_ms": 60_000}],
)
def test_a_race_too_large_is_refused_but_can_be_played(options):
    with pytest.raises(InputError, match=r"too large to solve.*longer tick_ms"):
        race.solve(**options)
    assert race.batch(1, **options).reset().shape[:2] == (1, 2)


@pytest.mark.parametrize(("flip_ms", "tick_ms"), [(200, 100), (400, 100), (150, 50), (600, 200)])
def test_a_solved_strategy_refuses_another_clock(flip_ms, tick_ms):
    strategies = race.solve(flip_ms=300, chance=0).strategies
    with pytest.raises(InputError, match="solved for 3 ticks of 100 ms"):
        race.exploitability(*strategies, flip_ms=flip_ms, tick_ms=tick_ms)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (400, "must be a function"),
        (lambda seen: None, "the chances of slapping now, not None"),
        (lambda seen: seen["age"], "from 0 to 1, not 100"),
        (lambda seen: 1 if seen["age"] >= 400 else 0, "write np.where"),
        (lambda seen: np.nan, "from 0 to 1, not nan"),
        (lambda seen: seen["sent"], r"one chance for each observation: shape \(1,\)"),
    ],
)
def test_a_bad_strategy_is_refused(strategy, message):
    with pytest.raises(InputError, match=message):
        race.exploitability(strategy)
