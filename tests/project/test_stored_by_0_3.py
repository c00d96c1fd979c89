"""What release 0.3 stored still opens, means the same, and goes on.

The sample was written by these commands, and lacks only the pictures, logs and `bench/games.csv`:

    ers train --config few-keys.toml --out run
    ers exploit run/policy.safetensors --num-players 2 --flip-ms 2000 2500 --latency-ms 100
        --burn 5 --max-cycles 3000 --steps 16384 --games 4 --out exploiter
    ers sweep grid.toml --out sweep
    ers bench counter run --quick --out bench
    ers tournament hand-ins --games 2 --minutes 1
"""

import json
import tarfile
import tomllib
from pathlib import Path

import numpy as np
import pytest

from ers_agents import load_agent
from tables import SAMPLES, rows


@pytest.fixture(autouse=True)
def stored(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ers_training.runs.curves.write_picture", lambda *_: None)
    with tarfile.open(SAMPLES / "stored-0.3.tar.xz") as archive:
        archive.extractall(filter="data")


def read_json(path):
    return json.loads(Path(path).read_text())


def settings(folder):
    """The settings of a run, without their version."""
    return tomllib.loads(Path(folder, "settings.toml").read_text()) | {"version": None}


def test_a_default_run_goes_on_with_its_settings(ers):
    stored, curves, before = settings("run"), rows("run/curves.csv"), load_agent("run")
    assert "has finished" in ers("train", "--out", "run", "--resume")[2]
    status, _, err = ers("train", "--out", "run", "--resume", "--steps", 512)
    assert status == 0, err
    assert settings("run").items() >= (stored | {"steps": 512}).items()
    grown, after = rows("run/curves.csv"), load_agent("run")
    assert grown[: len(curves)] == curves and len(grown) > len(curves)
    assert (after.observation, stored["varied_hands"]) == ("memory", 0.6)
    assert (
        0 < np.abs(after.tensors["dense.1.weight"] - before.tensors["dense.1.weight"]).max() < 0.1
    )


def test_a_file_of_a_few_settings_keeps_the_defaults_of_its_version(ers):
    status, _, err = ers("train", "--config", "few-keys.toml", "--out", "again")
    assert status == 0, err
    assert settings("again").items() >= settings("run").items()


def test_an_exploit_gives_its_result_again_and_goes_on(ers):
    stored = read_json("exploiter/exploit.json") | {"exploiter": ""}
    words = "run/policy.safetensors", "--out", "exploiter", "--resume", "--games", 4, "--json"
    again = json.loads(ers("exploit", *words)[1]) | {"exploiter": ""}
    assert again.items() >= stored.items()
    longer = json.loads(ers("exploit", *words, "--steps", 16385)[1])
    assert (longer["steps"], longer["start"]) == (16385, stored["start"])


def test_a_sweep_keeps_its_trials(ers):
    stored = read_json("sweep/sweep.json")["results"]
    trained = {path: path.stat().st_mtime_ns for path in Path("sweep").glob("*/*.safetensors")}
    Path("grid.toml").write_text("version = 3\n" + Path("grid.toml").read_text())
    status, _, err = ers("sweep", "grid.toml", "--out", "sweep", "--workers", 1)
    assert status == 0, err
    assert read_json("sweep/sweep.json")["results"] == stored
    assert len(trained) == 4 and all(p.stat().st_mtime_ns == ns for p, ns in trained.items())


def test_a_benchmark_keeps_its_rows(ers):
    def scores():
        return {row["agent"]: row["score"] for row in rows("bench/leaderboard.csv")}

    stored, played = scores(), set(Path("bench/rows").glob("*.json"))
    Path("bench/leaderboard.csv").unlink()
    status, _, err = ers("bench", "run", "--quick", "--out", "bench", "--workers", 1)
    assert status == 0, err
    assert scores().items() >= stored.items() and set(Path("bench/rows").glob("*.json")) == played


def test_a_tournament_keeps_its_seed(ers):
    seed = read_json("hand-ins/.tournament/seed.json")["seed"]
    status, printed, err = ers("tournament", "hand-ins", "--games=2", "--minutes=1", "--trust")
    assert status == 0 and f"The seed was {seed}" in printed, err
