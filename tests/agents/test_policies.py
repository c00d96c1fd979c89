"""The policy protocol, look-up, and what each baseline does."""

import gymnasium
import numpy as np
import pytest

from ers_agents import load_agent
from ers_env import InputError, Options, Policy, make_policy
from ers_env.policy import policy_names
from ers_training import evaluate
from ers_training.judge.matches import Fixture, play
from tables import UNUSUAL


def result(agent, against="reflex", **options):
    return evaluate(agent, against, **{"games": 200, "num_players": 2} | options)["results"][0]


def test_names_take_parameters_in_any_spelling():
    policy = make_policy("Risk:Min-Pile=5, after_letter=1")
    assert (policy.min_pile, policy.after_letter) == (5, True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("reflx", "unknown policy 'reflx' .did you mean 'reflex'.*counter"),
        ("risk:pile=3", "parameter of risk 'pile'.*allowed: min_pile, after_letter"),
        ("risk:8", "key=value"),
        ("random:p=2", "p must be a number from 0 to 1"),
        ("reflex:p=1", "allowed: none"),
        (7, "a name, a Policy or a function"),
    ],
)
def test_a_wrong_policy_is_named(name, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make("ERS-v0", opponents=name)


def test_a_function_a_class_and_a_duck_are_policies():
    class Duck:
        observation = "pattern"

        def act(self, observations, ids):
            return observations[:, -1] > 0

    expected = result("reflex", "risk")["win_rate"]
    for policy in (lambda seen: seen["slappable"], Duck, Duck()):
        assert result(policy, "risk")["win_rate"] == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("[0]", "shape"),
        ("seen['age']", "integers"),
        ("seen['slappable'] + 5", "not 5"),
        ("seen['slapable']", "did you mean 'slappable'"),
        ("exit()", "SystemExit"),
        ("seen['slappable'] or seen['age'] > 5", "(a) | (b), (a) & (b), ~a and np.where"),
        ("1 if seen['slappable'] else 0", "np.where"),
        ("None", "is `return` missing?"),
    ],
)
def test_a_faulty_policy_is_reported_by_name(tmp_path, ers, body, message):
    path = tmp_path / "mön code.py"
    path.write_text(f"from sys import exit\ndef mine(seen):\n    return {body}\n")
    status, out, err = ers("eval", f"{path}:mine", "--games", 8)
    assert (status, out) == (2, "")
    assert "mön code.py:mine" in err and message in err and "Traceback" not in err


@pytest.mark.parametrize("method", ["__init__", "start", "new_game"])
def test_a_policy_that_exits_before_it_plays_is_named(tmp_path, ers, method):
    source = f"import sys\nclass Quits:\n def {method}(*_): sys.exit(0)\n def act(*_): ..."
    (tmp_path / "p.py").write_text(source)
    status, out, err = ers("eval", f"{tmp_path / 'p.py'}:Quits", "--json")
    assert (status, out) == (2, "") and "Quits" in err and "SystemExit" in err


def test_a_missing_object_lists_those_of_the_file(tmp_path):
    (tmp_path / "p.py").write_text("def mine(seen): ...")
    with pytest.raises(InputError, match="did you mean 'mine'"):
        load_agent(f"{tmp_path / 'p.py'}:mien")


def test_a_policy_is_given_its_level_stable_ids_and_seeds_that_hide_the_deal():
    told = []

    class Spy(Policy):
        observation = "raw"

        def new_game(self, ids, seeds, decks):
            told.append((ids.tolist(), seeds.tolist(), decks.tolist()))

        def act(self, observations, ids):
            assert (observations.shape, ids.tolist()) == ((2, self.layout.width), [1, 4])
            assert "slappable" not in self.layout.fields
            return [0, 0]

    envs = gymnasium.make_vec("ERS-v0", 2, num_players=3, opponents=[Spy(), "never"])
    envs.reset(seed=[8, 8], options={"hands": ["2 2", "*", ""]})
    envs.step([0, 0])
    ((ids, seeds, decks),) = told
    assert (ids, decks) == ([1, 4], [[2, *[0] * 12, 1]] * 2)
    assert seeds[0] == seeds[1] != 8


@pytest.mark.parametrize("name", policy_names())
@pytest.mark.parametrize("options", UNUSUAL[1:])
def test_every_named_policy_plays_any_table(name, options):
    table = {k: v for k, v in options.items() if k not in ("observation", "reward")}
    played = result(name, games=8, **table | {"max_cycles": 150})
    slapped = played["hits"] + played["false_alarms"]
    assert slapped + played["misses"] + played["correct_rejections"] > 0
    if name == "never":
        assert not slapped


@pytest.mark.parametrize(
    "table",
    [
        {"flip_ms": (300, 500), "latency_ms": "quick"},
        {"flip_ms": (1000, 1200), "tick_ms": 50},
        {"flip": "manual"},
        {"burn": 3},
    ],
)
def test_counter_and_gambler_stay_sound_on_other_tables(table):
    assert result("counter", **table)["win_rate"] > 0.85
    assert result("gambler", games=600, **table)["win_rate"] > 0.46


def test_sloppy_misses_and_is_fooled_but_reflex_is_not():
    sloppy, reflex = (result(name, "never", latency_ms=200) for name in ("sloppy", "reflex"))
    assert sloppy["misses"] / (sloppy["hits"] + sloppy["misses"]) == pytest.approx(0.15, abs=0.03)
    assert sloppy["false_alarms"] > 0 == reflex["false_alarms"] == reflex["misses"]


@pytest.mark.parametrize("tick_ms", [20, 100])
def test_random_slaps_at_a_rate_in_time_not_in_ticks(tick_ms):
    table = Options(
        tick_ms=tick_ms, burn=0, patterns=(), latency_ms=0, max_cycles=20_000 // tick_ms
    )
    (played,) = play([Fixture(["random:p=0.05", *["never"] * 3])], table, 400, seed=0)
    assert played.games["slaps"].mean() == pytest.approx(200 * 0.05, rel=0.08)


def test_heuristics_flip_at_an_evenly_drawn_tick():
    envs = gymnasium.make_vec("ERS-v0", 4000, flip="manual", opponents="never")
    envs.reset(seed=0, options={"first": 1})
    flipped = [envs.layout.read(envs.step(np.zeros(4000, int))[0])["pile_count"] for _ in range(9)]
    assert np.mean(flipped, axis=1) == pytest.approx([0] * 5 + [0.25, 0.5, 0.75, 1], abs=0.03)
