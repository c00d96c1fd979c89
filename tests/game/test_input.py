"""Input as people write it gives the right value, and bad input one clear message."""

import contextlib
import json
import warnings

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ers_agents import load_agent
from ers_env import BatchEnv, InputError, Options, ers_v0, make_policy
from ers_env.options import OPTION_NAMES
from ers_training.settings import TRAINING_NAMES, read_settings, split_settings
from fuzzing import ANYTHING, TEXT
from tables import table_options


@contextlib.contextmanager
def result_or_clear_error():
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_players": 9}, "num_players must be a whole number from 2 to 8, not 9"),
        ({"num_players": True}, "num_players must be"),
        ({"burn": 1.5}, "burn must be a whole number from 0 to 54"),
        ({"num_player": 3}, "unknown option 'num_player' .did you mean 'num_players'"),
        ({"patterns": ["doubles"]}, "patterns 'doubles' .did you mean 'double'.*joker"),
        ({"patterns": None}, "patterns"),
        ({"obsrvation": "raw"}, "did you mean .observation"),
        ({"chances": {"10": 1}}, "chances '10'; allowed: J, Q, K, A"),
        ({"chances": {"J": 0}}, "chances of J must be a whole number from 1 to 9"),
        ({"flip_ms": (900, 600)}, "flip_ms must be one gap, or the shortest and then the longest"),
        ({"latency_ms": [1, 2]}, "one for each of 4 seats"),
        ({"latency_ms": "1/2"}, "latency_ms must be .*mu/sigma/tau"),
        ({"latency_ms": float("nan")}, "latency_ms must be"),
        ({"latency_ms": "humna"}, "did you mean 'human'"),
        ({"slap_in": "maybe"}, "slap_in must be true or false"),
        ({"max_cycles": 0}, "max_cycles must be"),
        ({"observation": "full"}, "allowed: raw, pattern, memory"),
        ({"reward": "score"}, "allowed: cards, win"),
        ({"render_mode": "3d"}, "render_mode '3d'; allowed"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        ers_v0.env(**options)


def test_options_as_people_write_them():
    written = {
        "Num-Players": np.int8(2),
        "patterns": np.array(["Top-Bottom", "DOUBLE"]),
        "chances": "j=1, q=2",
        "flip_ms": np.array([200.0, 300.0]),
        "latency_ms": np.array([250, 300]),
        "slap_in": np.False_,
        "short_challenge": "Pass-On",
        "max_cycles": "5e6",
    }
    clean = {"patterns": ("double", "top_bottom"), "chances": {"J": 1, "Q": 2}, "slap_in": False}
    clean |= {"flip_ms": (200, 300), "latency_ms": [250, 300], "max_cycles": 5_000_000}
    assert Options.parse(written) == Options(num_players=2, **clean)


@given(table_options())
def test_options_survive_json(given_options):
    options = Options.parse({k: v for k, v in given_options.items() if k != "reward"})
    assert Options.parse(json.loads(json.dumps(options.as_dict()))) == options


def test_gaps_are_rounded_up_with_a_warning_and_the_limit_follows_the_tick():
    with pytest.warns(UserWarning, match=r"\(750, 1000\)"):
        assert Options(tick_ms=250).max_cycles == 144_000


def test_hands_as_people_write_them():
    env = ers_v0.raw_env(num_players=3)
    env.reset(options={"hands": ["qh, 10♠️ t *", [2, "Ad", np.int64(10)], ""], "first": 1})
    snapshot = env.snapshot()
    assert snapshot["hands"] == [["Q", "10", "10", "*"], ["2", "A", "10"], []]
    assert (snapshot["suits"]["hands"][0][:2], snapshot["turn"]) == (["h", "s"], 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hands": ["2"]}, "list of 2 hands"),
        ({"hands": ["1", "2"]}, "unknown card '1'"),
        ({"hands": ["", ""]}, "1 to 54 cards"),
        ({"hands": ["2 " * 54, "3"]}, "not 55"),
        ({"first": 2}, "first must be a whole number from 0 to 1"),
    ],
)
def test_a_wrong_reset_is_named_and_leaves_the_game_alone(options, message):
    env = ers_v0.raw_env(num_players=2)
    env.reset(seed=0)
    before = env.snapshot()
    with pytest.raises(InputError, match=message):
        env.reset(seed=1, options=options)
    assert env.snapshot() == before


@pytest.mark.parametrize("action", [3, -1, 0.5, None, "1", [1], 2**70])
def test_a_wrong_action_never_reaches_the_kernel(action):
    aec, parallel, batch = ers_v0.env(), ers_v0.parallel_env(), BatchEnv(1)
    single, vector = gymnasium.make("ERS-v0").unwrapped, gymnasium.make_vec("ERS-v0", 2)
    wrong = [[0, 0, 0, action]]
    for env, actions in {
        **{aec: action, parallel: {"player_1": action}, batch: wrong},
        **{single: action, vector: [0, action]},
    }.items():
        env.reset(seed=0)
        with pytest.raises(InputError, match="action"):
            env.step(actions)
        assert getattr(env, "unwrapped", env).snapshot()["tick"] == 0


def test_stepping_out_of_order_says_to_reset():
    for env, action in [
        (BatchEnv(1), [[0] * 4]),
        (ers_v0.raw_env(), 0),
        (ers_v0.parallel_env(), {}),
    ]:
        with pytest.raises(InputError, match="call reset"):
            env.step(action)


def test_limits_are_refused_by_name():
    with pytest.raises(InputError, match="num_tables must be a whole number from 1 to 1,048,576"):
        BatchEnv(10**12)
    with pytest.raises(InputError, match="num_envs"):
        gymnasium.make_vec("ERS-v0", 10**12)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_settings_files_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "réglages de la table.toml"
    path.write_bytes(
        '# é\r\nNum-Players = 3\r\nSTEPS = 5e6\r\nflip = "Manual"\r\n'.encode(encoding)
    )
    training, (table,) = read_settings(path).parse()
    assert (training.steps, table) == (5_000_000, Options(num_players=3, flip="manual"))


@given(st.sampled_from([*OPTION_NAMES, *TRAINING_NAMES, "tables", "version"]) | TEXT, ANYTHING)
def test_any_setting_gives_a_table_or_a_clear_error(name, value):
    with result_or_clear_error():
        _, tables = split_settings({name: value}).parse()
        assert BatchEnv(1, **tables[0].as_dict()).reset(0).min() >= 0


@given(st.sampled_from(["hands", "first", "latency_ms"]), ANYTHING | st.lists(TEXT, min_size=2))
def test_any_reset_gives_a_game_or_a_clear_error(name, value):
    env = BatchEnv(1, num_players=2)
    with result_or_clear_error():
        assert env.observation_space.contains(env.reset(0, {name: value})[0, 0])


@given(st.sampled_from(["", "risk:", "random:p=", "risk:min_pile=", "sloppy:miss="]), TEXT)
def test_any_name_gives_a_policy_or_a_clear_error(start, text):
    for load in (make_policy, load_agent):
        with result_or_clear_error():
            assert hasattr(load(start + text), "act")


@given(st.binary(max_size=40) | TEXT.map(lambda text: f"burn = {text}".encode()))
def test_any_file_gives_settings_or_a_clear_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_bytes(data)
    with result_or_clear_error():
        assert read_settings(path).parse()[1]
