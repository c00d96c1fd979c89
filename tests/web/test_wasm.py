"""The WebAssembly kernel is the native one, byte for byte."""

import importlib.util
import json

import numpy as np
import pytest
from node import games_in_node, in_node, in_python, needs_node, replay_of, text_of

from ers_env import WAIT, Options
from ers_env.cards import LETTERS, RANKS
from ers_env.kernel import entry
from ers_env.layout import PATTERNS, PENALTIES
from ers_env.options import OPTION_NAMES
from ers_env.replay import DRAWN, Replay
from ers_training.web import wasm
from tables import SAMPLES

BASELINES = (
    *("never", "random:p=0.1", "reflex", "sloppy", "risk:min_pile=3", "gambler", "counter"),
    *("shark", "hothead", "miser"),
)
MEASURED = "q:0/300", "q:50.1/110.7/110.7/133.3/420/901"
SAMPLE = SAMPLES / "replay.json"


def test_the_module_is_not_stale():
    assert not wasm.is_stale(), wasm.STALE


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("LIMIT = 3", "# Why.\nLIMIT = 3", False),
        ("def inner(x):", 'def inner(x: int):\n    """What it does."""', False),
        ("return 0", "return 1", False),  # in a function that no export reaches
        ("x + LIMIT", "x - LIMIT", True),
        ("LIMIT = 3", "LIMIT = 4", True),
        ("inner(0)", "inner(False)", True),
    ],
)
def test_only_a_change_of_what_runs_makes_it_stale(old, new, matters, tmp_path, monkeypatch):
    code = (
        "LIMIT = 3\ndef inner(x):\n    return x + LIMIT\n"
        "def outer():\n    return inner(0)\ndef other():\n    return 0\n"
    )
    stamps = set()
    for number, source in enumerate([code, code.replace(old, new)]):
        (path := tmp_path / f"{number}.py").write_text(source)
        spec = importlib.util.spec_from_file_location("rules", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        monkeypatch.setattr(entry, "deal_tables", module.outer)
        monkeypatch.setattr(wasm, "EXPORTS", ["deal_tables"])
        stamps.add(wasm.stamp())
    assert len(stamps) == 1 + matters


def random_game(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def some(choices):
        return [each for each in choices if rng.random() < 0.5]

    seats, tick = int(rng.integers(2, 9)), pick(50, 100, 170)
    options = {
        "num_players": seats,
        "patterns": some([*PATTERNS, "7", "Q-J", "10-x", "x-y-z-w", "y-K-z"]),
        "chances": {letter: pick(1, 2, 4) for letter in some(LETTERS)},
        "jokers": pick(0, 1, 2),
        "burn": pick(0, 1, 3),
        "short_challenge": pick("pass_on", "forfeit"),
        "cardless_false_slap": pick(*PENALTIES),
        "slap_in": pick(True, False),
        "tick_ms": tick,
        "flip_ms": (tick * pick(1, 2), tick * pick(2, 4)),
        "flip": pick("auto", "manual"),
        "latency_ms": [
            pick("human", "quick", 0, 120, "90.5/40/30", *MEASURED) for _ in range(seats)
        ],
        "max_cycles": pick(250, 10**6),
        "ranks": pick(RANKS[:13], RANKS[5:13]),
        "suits": pick(1, 2, 4),
        "sight_ms": pick(0, 0, [tick * pick(0, 1, 3) for _ in range(seats)]),
    }
    assert set(options) == set(OPTION_NAMES), "teach options.js and rulebook.js the new option"
    hands = [" ".join(pick("7", "t", "Qh", "A♣", "*", "2") for _ in range(3)) for _ in range(seats)]
    names, first = [f"seat {seat}" for seat in range(seats)], pick(None, seats - 1)
    deal = Replay(Options(**options), rng.integers(2**63), names, pick(None, None, hands), first)
    moves = [pick(*[[0, -1]] * 12, [1, -1], [1, 37], [2, -1]) for _ in range(400)]
    return deal, [pick(*BASELINES) for _ in range(seats - 1)], moves


@needs_node
def test_random_tables_are_dealt_played_and_seen_as_natively():
    games = [random_game(seed) for seed in range(40)]
    ended_early = 0
    for game, found in zip(games, games_in_node(games), strict=True):
        native = in_python(*game)
        saved, expected = replay_of(found.pop("replay")), native.pop("replay")
        assert found == native, game[0]
        assert saved == expected
        ended_early += saved.ticks < 250
    assert ended_early >= 5  # so wins were compared too


@needs_node
def test_replays_end_as_natively():
    games = [random_game(seed) for seed in range(100, 112)]
    replays = [in_python(*game)["replay"] for game in games if not any(game[0].options.sight_ticks)]
    texts = [SAMPLE.read_text(), *map(text_of, replays)]
    assert len(texts) > 5
    for text, found in zip(texts, in_node("replay", texts), strict=True):
        replay = replay_of(text)
        tables = replay.deal()
        rows = np.full((replay.ticks, 2, *tables.shape), [[[WAIT]], [[DRAWN]]])
        for tick, seat, *move in replay.actions:
            rows[tick, : len(move), 0, seat] = move
        for actions, latencies in rows:
            tables.step(actions, 0, latencies)
        assert found == tables.records.tobytes().hex()


@needs_node
def test_a_bad_replay_is_refused_with_its_cause():
    good = json.loads(SAMPLE.read_text())
    changes = [
        ({"format": "ers-run"}, "not an ers replay"),
        ({"version": 3}, "newer version"),
        ({"version": 2, "state": [0]}, "starts from a state"),
        ({"environment": "one_pile"}, "environment must be ers_v0"),
        ({"seed": -1}, "seed must be"),
        ({"names": ["one"]}, "names must be a list of 2"),
        ({"hands": ["7", "11"]}, "a card in hands"),
        ({"hands": ["", ""]}, "1 to 54 cards"),
        ({"first": 2}, "first must be"),
        ({"ticks": 5000}, "its game ends after 71"),
        ({"actions": [[3, 0, 1], [2, 0, 1]]}, "in order"),
        ({"actions": [[3, 7, 1]]}, "an action's seat"),
        ({"options": good["options"] | {"num_players": 99}}, "from 2 to 8"),
        ({"options": good["options"] | {"tick_ms": 0}}, "tick_ms"),
        ({"options": good["options"] | {"latency_ms": "slow"}}, "latency_ms"),
        ({"options": good["options"] | {"latency_ms": "q:300/200"}}, "rising"),
        ({"options": good["options"] | {"patterns": ["6-11"]}}, "a shape such as"),
        ({"options": good["options"] | {"colour": 1}}, 'not "colour"'),
        ({"options": good["options"] | {"ranks": []}}, "a card for each seat"),
    ]
    cases = [(json.dumps(good | change), words) for change, words in changes]
    cases += [("", "not an ers replay"), (SAMPLE.read_text()[:200], "cut short")]
    for (_, words), found in zip(cases, in_node("replay", [c[0] for c in cases]), strict=True):
        assert found["kind"] == "InputError" and words in found["error"], found
