"""The networks that count cards, and their recipe."""

from importlib import import_module

import numpy as np
import pytest
import torch

from ers_agents import card_memory, load_agent
from ers_agents.card_memory import SHAPES
from ers_agents.counting import JUDGE_SHAPES, MEMORY, RAW, CountingNetwork, Estimator
from ers_agents.policy_file import read_policy
from ers_agents.quick_memory import QuickMemory
from ers_env import BatchEnv, Options
from ers_env.layout import FLAGGED_PATTERNS
from ers_training.judge.matches import Fixture, play
from ers_training.settings import read_settings
from tables import ROOT

NAMES = "net-raw-v1", "net-pattern-v1"


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    torch.set_num_threads(1)
    return lambda module: import_module(f"recipes.counting.{module}")


@pytest.fixture(scope="module")
def weights():
    return load_agent("net-raw-v1").tensors


def watch(tables=16, ticks=800, wild=0.0, **options):
    """Seat 0's true observations (ticks, tables, width) of quick games among equal seats."""
    env = BatchEnv(tables, autoreset=False, flip_ms=300, latency_ms="50/20/20", **options)
    rng, views = np.random.default_rng(0), [env.reset(seed=0)[:, 0]]
    for _ in range(ticks):
        chance = np.where(MEMORY.read(views[-1])["slappable"], 0.5, wild)[:, None]
        views.append(env.step(rng.random((tables, env.num_players)) < chance)[0][:, 0])
    return np.array(views)


def estimate(weights, views, estimator=None, ids=None):
    seats = int(MEMORY.read(views[0, 0])["num_players"])
    estimator = estimator or Estimator(weights, views.shape[1], seats)
    ids = np.arange(views.shape[1]) if ids is None else ids
    return np.array([estimator.complete(view[:, : RAW.width], ids) for view in views])


def foreseen(views, estimates):
    """The share of known, slappable next cards that the network sees coming."""
    sure = MEMORY.read(views)["next_chance"] == 1
    assert sure.sum() > 100
    return (MEMORY.read(estimates)["next_chance"][sure] > 0.5).mean()


@pytest.mark.parametrize(
    "table",
    [{}, {"num_players": 2}, {"num_players": 8}, {"jokers": 2, "patterns": FLAGGED_PATTERNS}],
)
def test_it_recalls_seen_cards_and_judges_piles(weights, table):
    views = watch(**table)
    estimates = estimate(weights, views)
    assert foreseen(views, estimates) > 0.95
    wrong = np.abs(estimates - views) > 0.5
    for name, allowed in {"slappable": 0.001, "next_chance": 0.01, "pile_letters": 0.01}.items():
        assert wrong[..., MEMORY.slices[name]].mean() < allowed, name
    # These two hold only for seen cards: of an unseen one it guesses evenly, and never says so.
    for name in ("next_known", "own_letters"):
        where = MEMORY.slices[name]
        assert wrong[..., where][views[..., where] > 0].mean() < 0.05, name


def test_it_follows_burnt_cards(weights):
    views = watch(ticks=1500, wild=0.02)
    assert foreseen(views, estimate(weights, views)) > 0.95


def test_an_untrained_memory_only_guesses(weights, recipe):
    first = recipe("memory").first_weights(np.random.default_rng(0))
    untrained = weights | {name: values.astype(np.float32) for name, values in first.items()}
    views = watch()
    assert foreseen(views, estimate(untrained, views)) < 0.25  # a guess fits 2 ranks in 13


def test_numpy_play_matches_torch_training(weights, recipe):
    views = watch(tables=1, wild=0.02)
    estimator, played = Estimator(weights, 1, 4), []
    for tick in range(len(views)):
        estimate(weights, views[tick : tick + 1], estimator)
        played.append(estimator._memory._beliefs[0].copy())

    counts = card_memory.count_cards(RAW.read(views[:, 0]), 4)
    before = np.vstack([np.zeros(6), counts[:-1]])
    ticks = np.flatnonzero((counts != before).any(axis=1))
    events = card_memory.describe(RAW.read(views[None, ticks, 0]), before[None, ticks])
    tensors = {name: torch.tensor(tensor) for name, tensor in weights.items()}
    trained, _ = recipe("memory").read_games(tensors, events)
    assert len(ticks) > 100
    np.testing.assert_allclose(np.array(played)[ticks], trained[0].softmax(-1), atol=0.001)


@pytest.mark.parametrize("seats", [2, 5])
def test_the_quick_memory_is_the_plain_one_to_the_last_bit(weights, seats):
    views = watch(tables=70, ticks=60, wild=0.02, num_players=seats)
    quick, plain = QuickMemory(weights, 70, seats), card_memory.blank_state(70, seats)
    before = np.zeros((70, seats + 2))
    for seen in map(RAW.read, views):
        event, before = card_memory.describe(seen, before), card_memory.count_cards(seen, seats)
        plain = card_memory.step(np, weights, plain, card_memory.control(np, weights, event))
        beliefs, tally = quick.take_in(event, np.arange(70))
        assert np.array_equal(beliefs, card_memory.softmax(np, plain.scores))
        assert np.array_equal(tally, plain.tally)


def test_state_follows_the_row_id_and_ends_with_the_game(weights):
    views = watch(tables=3, ticks=400)
    alone = estimate(weights, views)
    estimator, ids = Estimator(weights, 10, 4), np.array([7, 0, 4])
    estimate(weights, views[:, ::-1], estimator, ids)
    estimator.forget(ids)
    np.testing.assert_allclose(estimate(weights, views, estimator, ids), alone, atol=1e-3)


def test_the_pattern_level_keeps_its_true_flag(weights):
    views = watch(tables=2, ticks=0)[0, :, : RAW.width + 1]
    views[:, -1] = 1
    completed = Estimator(weights, 2, 4).complete(views, np.arange(2))
    assert MEMORY.read(completed)["slappable"].all()


def test_net_raw_v2_tells_known_cards_from_unknown_better_than_v1(weights):
    views, known = watch(ticks=300), MEMORY.slices["next_known"]
    errors = [
        np.abs(estimate(each, views) - views)[..., known].mean()
        for each in (weights, load_agent("net-raw-v2").tensors)
    ]
    assert errors[1] < errors[0] / 2


def test_net_raw_v2_has_the_memory_and_judge_of_v1(weights):
    tensors = load_agent("net-raw-v2").tensors
    assert all(np.array_equal(tensors[name], weights[name]) for name in SHAPES | JUDGE_SHAPES)


@pytest.mark.parametrize("name", [*NAMES, "net-raw-v2"])
def test_it_beats_reflexes_at_its_own_level(name):
    network = load_agent(name)
    assert network.observation == name.split("-")[1]
    [played] = play([Fixture([network, *["reflex"] * 3])], Options(max_cycles=6000), 40, seed=0)
    assert played.games["won"].mean() >= 0.8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "table",
    [
        {"num_players": 8, "flip": "manual", "slap_in": False},
        {"num_players": 2, "burn": 54, "patterns": (), "chances": {}},
        {"jokers": 2, "flip_ms": 100, "latency_ms": 0, "cardless_false_slap": "eliminate"},
    ],
)
def test_it_plays_any_table(table):
    options = Options(max_cycles=400, **table)
    seats = ["net-raw-v1", *["random:p=0.2"] * (options.num_players - 1)]
    [played] = play([Fixture(seats)], options, 8, seed=0)
    assert played.games["flips"].sum() > 0


def test_the_event_players_recipe_trains_only_the_player(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr("ers_training.learn.event_ppo.WATCHED_STEPS", 4)
    flags = "--steps", "64", "--num-tables", "4", "--n-steps", "4"
    assert recipe("event_player").train(tmp_path, *flags) == 0
    start, trained = load_agent(tmp_path / "start.safetensors"), load_agent(tmp_path / "player")
    assert (type(trained), trained.observation, trained.decide) == (CountingNetwork, "raw", "event")
    for name, tensor in start.tensors.items():
        assert np.array_equal(tensor, trained.tensors[name]) != name.startswith("dense."), name


def test_a_tiny_run_of_the_recipe_repeats_itself(recipe, tmp_path):
    main = recipe("__main__")
    lessons = tuple(
        lesson._replace(events=6, games=1, sets=1) for lesson in (main.LESSONS[0], main.LESSONS[-1])
    )
    player = read_settings(main.PLAYER)
    player.training.update(steps=48, imitate_steps=48, num_tables=24, n_steps=2, layers=[8])
    for folder in "ab":
        main.train(tmp_path / folder, lessons, 2, player)
    for name in NAMES:
        first, second = (tmp_path / folder / f"{name}.safetensors" for folder in "ab")
        assert first.read_bytes() == second.read_bytes()
        assert isinstance(read_policy(first), CountingNetwork)
