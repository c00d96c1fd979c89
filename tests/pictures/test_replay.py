"""Replays: exact play-back, the stored format, and files that are not what they should be."""

import json
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import BatchEnv, InputError
from ers_env.replay import Replay
from tables import SAMPLES

SAMPLE = SAMPLES / "replay.json"
STORED = json.loads(SAMPLE.read_text())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("replays") / "la partie de Zoë.json"


def test_the_sample_plays_to_its_known_end():
    replay = Replay.load(SAMPLE)
    snapshots = list(replay.snapshots())
    won = [e for snapshot in snapshots for e in snapshot["events"] if e.get("outcome") == "won"]
    assert replay.names == ["Zoë", "reflex"]
    assert [(event["seat"], event["due_ms"]) for event in won] == [(0, 2063), (1, 4033), (0, 7063)]
    assert (snapshots[-1]["winner"], snapshots[-1]["tick"]) == (0, 71)


@pytest.mark.parametrize(
    ("table", "setup"),
    [
        ({}, {}),
        ({"num_players": 8, "flip": "manual", "jokers": 2, "slap_in": False}, {"first": 5}),
        ({"num_players": 2, "latency_ms": ["quick", 120]}, {"hands": ["7 7♥ J", ["2", "2", "K"]]}),
    ],
)
def test_a_recorded_game_plays_back_tick_for_tick(table, setup, path):
    env = BatchEnv(1, autoreset=False, max_cycles=400, **table)
    env.reset(seed=np.uint64(2**63 + 5), options=setup)
    replay = Replay(env.options, env.game_seeds[0], ["\ud800\n"] * env.num_players, **setup)
    rng, played = np.random.default_rng(0), [env.snapshot()]
    while not played[-1]["over"]:
        actions = rng.choice(3, env.num_players, p=[0.9, 0.03, 0.07])
        latencies = rng.choice([np.nan, 0, 37.4, 450], env.num_players)
        env.step([actions], [latencies])
        replay.record(actions, latencies)
        played.append(env.snapshot())
    replay.save(path)
    assert Replay.load(path) == replay
    assert list(Replay.load(path).snapshots()) == played


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_save_it_again(encoding, path):
    text = json.dumps(STORED, indent=4, ensure_ascii=False).replace("\n", "\r\n")
    path.write_bytes(text.encode(encoding))
    assert Replay.load(path) == Replay.load(SAMPLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE.read_text()[:200], "cut short"),
        ("[1, 2]", "not an ers replay"),
        ({"format": "ers-run"}, "not an ers replay"),
        ({"version": 3}, "newer version"),
        ({"environment": "ers_v1"}, "'ers_v1', not 'ers_v0'"),
        ('{"format": "ers-replay", "version": 1}', "has no 'environment'"),
        ({"sead": 1}, "did you mean 'seed'"),
        ({"names": ["one"]}, "2 names"),
        ({"actions": [[0, 2, 1]]}, "seat must be"),
        ({"actions": [[5, 0, 1], [4, 0, 1]]}, "in order"),
        ({"actions": [[10**6, 0, 1]]}, "tick must be"),
        ({"ticks": 10**5}, "its game ends after"),
    ],
)
def test_a_bad_file_is_named_as_such(content, message, path):
    path.write_text(content if isinstance(content, str) else json.dumps(STORED | content))
    with pytest.raises(InputError, match=message):
        list(Replay.load(path).snapshots())


LEAVES = st.none() | st.booleans() | st.integers() | st.integers(-1, 9) | st.floats()
VALUES = st.recursive(
    LEAVES | st.text(max_size=5) | st.sampled_from(["7 7", "quick", "1e400", "J=1", 10**400]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=6,
)


def plays_or_is_refused(path):
    try:
        replay = Replay.load(path)
        snapshots = list(islice(replay.snapshots(), 60))
    except InputError as error:
        assert "replay" in str(error) or path.name in str(error)
    else:
        assert len(snapshots) == min(60, replay.ticks + 1)
        replay.save(path)
        assert list(islice(Replay.load(path).snapshots(), 60)) == snapshots


@pytest.mark.filterwarnings("ignore:flip_ms")
@settings(max_examples=300)
@given(st.data(), VALUES)
def test_any_value_anywhere_plays_or_is_refused(path, data, value):
    stored = json.loads(SAMPLE.read_text())
    rows = stored["actions"]
    holder = data.draw(st.sampled_from([stored, stored["options"], stored["hands"], rows, rows[0]]))
    keys = list(holder) if isinstance(holder, dict) else range(len(holder))
    holder[data.draw(st.sampled_from(keys))] = value
    path.write_text(json.dumps(stored))
    plays_or_is_refused(path)


@pytest.mark.filterwarnings("ignore:flip_ms")
@settings(max_examples=150)
@given(st.integers(0, SAMPLE.stat().st_size), st.integers(0, 8), st.binary(max_size=4))
def test_any_damage_to_the_bytes_plays_or_is_refused(path, start, lost, gained):
    data = SAMPLE.read_bytes()
    path.write_bytes(data[:start] + gained + data[start + lost :])
    plays_or_is_refused(path)
