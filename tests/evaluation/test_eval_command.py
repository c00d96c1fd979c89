"""What `ers eval` accepts, and what it says."""

import json
import os
import subprocess
import sys

import pytest

from ers_env import Options


def test_flags_win_over_the_config(ers, tmp_path):
    config = tmp_path / "table.toml"
    config.write_text("burn = 3\nmax_cycles = 5\nsteps = 9\nnum_players = 6\n[chances]\nA = 2")
    flags = "--num-players", 2, "--patterns", "--no-slap-in", "--latency-ms", 5, "quick"
    options = json.loads(ers("eval", "never", "--config", config, *flags, "--json")[1])["options"]
    assert Options.parse(options) == Options(
        **{"burn": 3, "max_cycles": 5, "num_players": 2, "patterns": (), "slap_in": False},
        **{"chances": {"A": 2}, "latency_ms": [5, "quick"]},
    )


def test_the_keys_of_a_config_that_go_unused_are_named(ers, tmp_path):
    (config := tmp_path / "t.toml").write_text("max_cycles = 1\nagainst = 'risk'\nseed = 3")
    assert "t.toml, and ignores seed, against\n" in ers("eval", "never", "--config", config)[2]
    assert (
        "ignores"
        not in ers("eval", "never", "--config", config, "--against", "never", "--seed", 0)[2]
    )


def test_lists_take_commas_and_repeated_flags_and_seats_win_over_a_config(ers, tmp_path):
    (tmp_path / "t.toml").write_text("num_players = 6\nmax_cycles = 1\nflip_ms = '1,200'")
    words = "--patterns", "double,tens", "--patterns", "joker"
    words += "--seats", "never", "--seats", "risk", "--games", "1,200"
    out = ers("eval", "never", *words, "--config", tmp_path / "t.toml", "--json")
    options, (result,) = (json.loads(out[1])[key] for key in ("options", "results"))
    assert (options["patterns"], options["flip_ms"]) == (["double", "tens", "joker"], [1200, 1200])
    assert (result["against"], result["games"]) == ("never + risk", 1200)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evl"], "did you mean 'eval'"),
        (["eval"], "AGENT"),
        (["eval", "reflex", "--gmes", 3], "did you mean '--games'"),
        (["eval", "reflex", "--games", "1e12"], "games must be a whole number from 1 to"),
        (["eval", "reflex", "--seed", -1], "seed must be"),
        (["eval", "reflex", "--seats", "never", "--num-players", 4], "num_players must be 2"),
        (["eval", "reflex", "--agent-sight-ms", 10_001], "agent_sight_ms must be a whole number"),
        (["eval", "risk", "risk:min_pile=8", "--as-seeds"], "are one agent"),
        (["eval", "reflex", "--plot", "plot.png"], "give --task"),
        (["eval", "no/such/run"], "no/such/run"),
        (["eval", "."], "not a run folder"),
        (["eval", "reflex", "--config", "none.toml"], "none.toml"),
        (["eval", "reflex", "--events", "."], "is a folder"),
    ],
)
def test_a_mistake_gets_one_message(ers, words, message):
    status, out, err = ers(*words)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_output_survives_ascii_and_a_closed_pipe(tmp_path):
    (tmp_path / "é.py").write_text("def p(seen): return seen['slappable']")
    command = [sys.executable, "-m", "ers_training.cli", "eval", "é.py:p", "--max-cycles", "5"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, env=ascii_only, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"win rate" in done.stdout
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 0 and b"Error" not in done.stderr


def test_a_users_class_may_print_have_slots_and_use_our_attribute_names(ers, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n"
        "    __slots__ = ()\n"
        "    training = trained_on = True\n"
        "    def act(self, observations, ids):\n"
        "        print('thinking')\n"
        "        return ids * 0\n"
    )
    out = ers("eval", f"{tmp_path / 'mine.py'}:Mine", "--max-cycles", 2, "--json")[1]
    assert json.loads(out)["results"][0]["games"] == 1000


def test_a_network_on_another_deck_than_its_own_gets_a_note(ers):
    err = ers("eval", "net-rival-a", "--suits", 1, "--games", 4, "--max-cycles", 5)[2]
    assert "trained on another table" in err and "suits at its default" in err


@pytest.mark.parametrize(
    "command",
    [
        "eval reflex --against net-memory-v2 --games 4",
        "eval net-memory-v2 --seats net-memory-v2 never never --games 4",
        "watch reflex never never net-memory-v2 --save game.json",
    ],
)
def test_a_rival_gets_that_note_too_but_not_on_its_own_table(ers, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for flags, notes in ("", 0), ("--flip-ms 1000 1500", 1):
        status, _, err = ers(*f"{command} --max-cycles 5 {flags}".split())
        assert (status, err.count("net-memory-v2 was trained on another table")) == (0, notes)
