"""What release 0.1 stored is recognised, whatever has become of our source since."""

import csv
import inspect
import json
import shutil
import tarfile
from pathlib import Path

import pytest

from ers_agents import load_agent
from ers_agents.policy_file import read_policy, write_policy
from ers_training.bench.fingerprint import fingerprint
from ers_training.parallel import match_pool as pool
from tables import SAMPLES

RELEASED_FINGERPRINTS = {
    "risk:min_pile=5": "86c6972fe8c4775c",
    "sloppy:miss=0.3,fooled=0": "f7aa7737c843451e",
    "net-memory-v1": "58ecf717315eb35a",
    "net-raw-v1": "7f20b20707485544",
    "run-v1": "3e2ddea46330d26b",
    "run-v1/policy.safetensors": "48e2e2ee29f3f167",
    "mine.py:policy": "e591b15dabcb8351",
}


@pytest.fixture(autouse=True)
def users_files(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES / "run-v1", "run-v1")
    Path("mine.py").write_bytes(b"def policy(seen):\n    return seen['slappable']\n")


def digest(agent):
    return fingerprint(agent, load_agent(agent))


@pytest.mark.parametrize("agent", RELEASED_FINGERPRINTS)
def test_every_kind_of_agent_keeps_its_fingerprint(agent):
    assert digest(agent) == RELEASED_FINGERPRINTS[agent]


def test_a_built_in_policy_is_not_known_by_its_source(monkeypatch):
    monkeypatch.setattr(inspect, "getfile", lambda _: "mine.py")
    for agent in "risk:min_pile=5", "run-v1":
        assert digest(agent) == RELEASED_FINGERPRINTS[agent]


def test_a_run_whose_weights_changed_is_another_agent():
    path = Path("run-v1/policy.safetensors")
    network = read_policy(path)
    network.tensors["dense.0.bias"][0] += 1e-6
    write_policy(path, network)
    assert digest("run-v1") != RELEASED_FINGERPRINTS["run-v1"]


def test_a_released_folder_gives_its_leaderboard_with_nothing_played(ers, monkeypatch):
    def leaderboard():
        with Path("bench-v1/leaderboard.csv").open(newline="") as file:
            [row] = csv.DictReader(file)
        return row

    with tarfile.open(SAMPLES / "bench-v1.tar.xz") as archive:
        archive.extractall(filter="data")
    released, rows = leaderboard(), set(Path("bench-v1/rows").glob("*.json"))
    Path("bench-v1/leaderboard.csv").unlink()
    monkeypatch.setattr(pool, "play", lambda *_, **__: pytest.fail("played again"))
    status, printed, err = ers("bench", "counter", "--quick", "--out", "bench-v1", "--json")
    assert status == 0, err
    assert set(Path("bench-v1/rows").glob("*.json")) == rows
    assert json.loads(printed)["results"][0]["score"] == float(released["score"])
    now = leaderboard()
    for column in "agent", "track", "score", "handicap_ms", "worst_scenario", "worst_score":
        assert now[column] == released[column]
    for column in "rating", "rating_low", "rating_high":
        assert float(now[column]) == pytest.approx(float(released[column]))
