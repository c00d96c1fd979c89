"""Games that begin in their middle, from an observation or from a state."""

import copy
from collections import Counter

import gymnasium
import numpy as np
import pytest
from hypothesis import settings
from scipy import stats

from envs.kinds import KINDS, each_kind, play
from ers_agents import Autopilot
from ers_env import BatchEnv, InputError, Policy, ers_v0
from ers_env.latency import PRESETS
from ers_env.layout import LEVELS, STATE
from ers_env.replay import Replay
from game.test_properties import games
from tables import SAMPLES, Game, random_actions, scramble_hidden, twin_of

KNOWN = LEVELS["known"]


def played(ticks=300, tables=1, seed=0, slap=0.02, **options):
    """A batch some way into its games, and each seat's observation."""
    env = BatchEnv(tables, observation="known", **options)
    views, rng = env.reset(seed), np.random.default_rng(seed)
    for actions in random_actions(rng, (ticks, tables, env.num_players), slap):
        views = env.step(actions)[0]
    return env, views


def without_elapsed(states):
    return states[..., : STATE.slices["elapsed"].start]


@settings(max_examples=40)
@games
def test_an_imagined_game_gives_back_the_observation_that_made_it(options, seed, slap):
    options |= {"latency_ms": options["latency_ms"][0]}
    env, rng = BatchEnv(6, observation="known", **options), np.random.default_rng(seed)
    imagined = BatchEnv(6 * env.num_players, observation="known", **options)
    views = env.reset(seed)
    for actions in random_actions(rng, (120, 6, env.num_players), slap):
        rows = views.reshape(-1, KNOWN.width)
        assert np.array_equal(imagined.reset(seed, {"seen": rows})[:, 0], rows)
        views = env.step(actions)[0]


@settings(max_examples=40)
@games
def test_a_restored_game_without_chance_goes_on_as_its_original(options, seed, slap):
    seats, tick = options["num_players"], max(options["tick_ms"], 10)
    # No two hands land in the same millisecond, so no lots are drawn.
    options |= {"latency_ms": [tick * (seat % 3) + seat + 1 for seat in range(seats)]}
    options |= {"tick_ms": tick, "flip_ms": 2 * tick, "max_cycles": 10_000}
    env, _ = played(1 + seed % 150, 6, seed, slap, **options)
    restored = BatchEnv(6, observation="known", autoreset=False, **options)
    if (env._tables.infos()["tick"] == 0).any():  # the first tick pays for an uneven deal
        env.step(np.zeros((6, seats), int))
    restored.reset(seed + 1, {"state": env.state()})
    env.autoreset = False
    for actions in random_actions(np.random.default_rng(seed), (100, 6, seats), slap):
        assert np.array_equal(without_elapsed(restored.state()), without_elapsed(env.state()))
        for ours, theirs in zip(restored.step(actions)[:4], env.step(actions), strict=False):
            assert np.array_equal(ours, theirs)


def test_an_imagined_game_owes_nothing_to_what_is_hidden():
    env, views = played(60)
    scramble_hidden(twin := twin_of(env), np.random.default_rng(0))
    states = []
    for row in views[0, 2], twin._lineup.observe()[0, 2]:
        env.reset(5, {"seen": row})
        states.append(env.state())
    assert np.array_equal(*states)
    assert env.snapshot()["in_flight"][1:] == [None] * 3


def test_unseen_cards_and_the_rest_of_the_gap_are_drawn_evenly():
    game = Game("2 3 4", "4 5", observation="known", flip_ms=(200, 600), latency_ms=0)
    while not game["pile"]:
        game.run()
    game.run(slap=[0])
    game.run(latency_ms=None)
    assert (game["burnt"], game["age_ms"]) == (["3"], 200)
    imagined = BatchEnv(4800, num_players=2, flip_ms=(200, 600))
    imagined.reset(0, {"seen": game.views[0]})
    truth = STATE.read(imagined.state())
    cards = np.column_stack(
        [truth["burnt"][:, 0], truth["hands"][:, 0, 0], truth["hands"][:, 1, :2]]
    )
    drawn = Counter(map(tuple, np.column_stack([cards, truth["gap"]]).tolist()))
    assert len(drawn) == 12 * 4 and {each[-1] for each in drawn} == {300, 400, 500, 600}
    assert stats.chisquare(list(drawn.values())).pvalue > 0.01


@pytest.mark.parametrize("flight", [100, 500])
def test_the_observers_hand_is_drawn_given_that_it_has_not_landed(flight):
    game = Game("2 3", "4 5", observation="known", flip_ms=2000, latency_ms=900)
    row = game.run(flight // 100, slap=[0]).views[0]
    imagined = BatchEnv(4000, num_players=2, flip_ms=2000)
    imagined.reset(0, {"seen": row})
    whole = flight + STATE.read(imagined.state())["lands_in"][:, 0]
    times, cdf = np.arange(flight, 1000, 10), PRESETS["human"].cdf
    expected = (cdf(times) - cdf(flight)) / (1 - cdf(flight))
    assert np.abs((whole[:, None] <= times).mean(axis=0) - expected).max() < 0.025

    imagined.reset(0, {"seen": row, "latency_ms": 50})  # which rules that flight out
    assert imagined.layout.read(imagined.step(np.zeros((4000, 2), int))[0])["landed"][:, 0, 0].all()


@pytest.mark.parametrize(("reward", "total"), [("cards", 0.5), ("win", 1)])
def test_rewards_count_from_the_position(reward, total):
    game = Game("2 3 J", "4", reward=reward).run()
    game.env.reset(0, {"state": Game("2 J 3", "4").env.state()})
    assert game["tick"] == 0
    paid = sum(game.run().rewards[0] for _ in range(9))
    assert (game["winner"], paid) == (0, pytest.approx(total))


@each_kind
@pytest.mark.parametrize("name", ["seen", "state"])
def test_every_environment_starts_from_a_row_and_so_does_its_copy(kind, name):
    source, views = played()
    row = views[0, 0] if name == "seen" else source.state()[0]
    envs = [KINDS[kind](), KINDS[kind]()]
    for env in envs:
        env.reset(seed=3, options={name: row})
    bare = getattr(envs[0], "unwrapped", envs[0])
    assert bare.snapshot()["pile"] == source.snapshot()["pile"] != []
    envs.append(copy.deepcopy(envs[0]))
    first, *others = (repr(play(kind, env, 40)) for env in envs)
    assert others == [first, first]


def test_a_vector_takes_a_row_for_each_table_and_resets_only_those_of_its_mask():
    source, _ = played(tables=3)
    env = gymnasium.make_vec("ers_env:ERS-v0", 3, opponents="net-raw-v2")
    env.reset(seed=0)
    env.reset(options={"state": source.state(), "reset_mask": np.array([False, True, True])})
    hands = [[each.snapshot(table)["hands"] for table in range(3)] for each in (env, source)]
    assert [ours == theirs for ours, theirs in zip(*hands, strict=True)] == [False, True, True]
    assert len(play("vector", env)) == 201  # a rival that counts cards can join in the middle


class Told(Policy):
    def new_game(self, ids, seeds, decks):
        super().new_game(ids, seeds, decks)
        self.told.extend(decks.tolist())

    def plan(self, observations, ids):
        return 0 * ids


def test_opponents_and_autopilots_are_told_the_rows_deck():
    policy = Told()
    policy.told = []
    env = gymnasium.make("ers_env:ERS-v0", num_players=2, flip_ms=100, opponents=policy)
    env.reset(options={"seen": Game("2 2 3", "A", observation="known").run(2).views[1]})
    env.step(Autopilot(policy, env).act())
    assert policy.told == [[2, 1, *[0] * 10, 1, 0]] * 2


def test_a_hand_that_left_before_the_start_is_drawn():
    game = Game("2 3", "4 5", flip_ms=2000, latency_ms=900).run(5, slap=[0])
    env = ers_v0.env(num_players=2, flip_ms=2000, render_mode="rgb_array")
    env.reset(options={"state": game.env.state()})
    assert env.unwrapped.snapshot()["in_flight"][0] == {
        "sent_ms": -500,
        "due_ms": 400,
        "blind": True,
    }
    flying = env.render()
    env.reset(options={"state": game.run(9).env.state()})
    assert not np.array_equal(flying, env.render())


def test_a_replay_holds_the_start_of_an_imagined_game(tmp_path):
    env = BatchEnv(1, autoreset=False)
    env.reset(7, {"seen": played(95, slap=0.1)[1][0, 1]})
    replay = Replay(env.options, 7, list("abcd"), state=env.state()[0])
    for actions in random_actions(np.random.default_rng(0), (150, 1, 4), 0.02):
        env.step(actions)
        replay.record(actions[0])
    replay.save(tmp_path / "game.json")
    assert list(Replay.load(tmp_path / "game.json").snapshots())[-1] == env.snapshot()


def test_a_stored_replay_with_a_start_still_plays():
    first, *_, last = Replay.load(SAMPLES / "replay-v2.json").snapshots()
    assert (first["pile"], last["winner"]) == (["2", "4"], 1)


def edited(row, layout=KNOWN, **fields):
    row = row.copy()
    for name, value in fields.items():
        row[layout.slices[name]] = np.multiply(value, layout.fields[name].unit.scale)
    return row


@pytest.mark.parametrize(
    ("options", "table", "message"),
    [
        (lambda row: {"seen": row}, {"burn": 2}, "other rules: its burn is 1.0, and here it is 2"),
        (lambda row: {"seen": row}, {"num_players": 3}, "other rules: its num_players"),
        (lambda row: {"seen": row}, {"sight_ms": 100}, "without sight_ms"),
        (lambda row: {"seen": row[:170]}, {}, r'"known" level.* not an array of shape \(170,\)'),
        (lambda row: {"state": row}, {}, r"what state\(\) gives"),
        (lambda row: {"seen": "pile"}, {}, "seen must be"),
        (lambda row: {"seen": row, "first": 0}, {}, "cannot go with first"),
        (lambda row: {"seen": [row, edited(row, unseen=9)]}, {}, "no game could give row 1"),
        (lambda row: {"seen": edited(row, chances_left=7)}, {}, "field chances_left"),
        (lambda row: {"seen": edited(row, age=900)}, {}, "field age"),
        (lambda row: {"seen": edited(row, out=1)}, {}, "field out"),
        (lambda row: {"seen": edited(row, lands_after=np.nan)}, {}, "field lands_after"),
        (lambda row: {"pile": ["2"]}, {}, 'cannot set pile: .* {"state": row}'),
        (lambda row: {"Burn": 2}, {}, "cannot set burn: give it when you make"),
        (lambda row: {"opponents": "shark"}, {}, "give it when you make"),
        (lambda row: {"seed": 1}, {}, r"reset\(seed="),
    ],
)
def test_a_bad_start_is_refused_by_name_and_changes_nothing(options, table, message):
    env = BatchEnv(2, **table)
    env.reset(0)
    before = env.state()
    with pytest.raises(InputError, match=message):
        env.reset(1, options(played()[1][0, 0]))
    assert np.array_equal(env.state(), before)


def test_a_finished_game_is_refused():
    game = Game("2 J 3", "4").run(9)
    with pytest.raises(InputError, match="a game that is over"):
        game.env.reset(0, {"state": game.env.state()})


@settings(max_examples=25)
@games
def test_a_damaged_row_is_refused_or_plays_on_soundly(options, seed, slap):
    source, views = played(seed % 80, 1, seed, slap, **options)
    env, rng = BatchEnv(1, observation="known", **options), np.random.default_rng(seed)
    odd = [0, 0, 0.1, 0.2, 1, 1, 1.4, 5.4, -1, 1e30, np.nan, np.inf]
    for name, layout, whole in ("seen", KNOWN, views[0, 0]), ("state", STATE, source.state()[0]):
        for _ in range(60):
            row = whole.copy()
            for field in rng.choice(list(layout.slices), rng.integers(1, 4)):
                columns = row[layout.slices[field]]
                columns[rng.integers(min(len(columns), 8)) :][: rng.choice([1, 1, 999])] = (
                    rng.choice(odd)
                )
            try:
                env.reset(0, {name: row})
            except InputError:
                continue
            for actions in random_actions(rng, (10, 1, env.num_players), slap):
                assert env.observation_space.contains(env.step(actions)[0][0, 0])
