"""Runs and exploits that version 0.2 wrote still open, and go on."""

import json
import shutil

import numpy as np
import pytest

from ers_agents import load_agent
from ers_agents.policy_file import write_policy
from ers_agents.shipped import shipped
from tables import SAMPLES


def test_an_event_run_goes_on_from_its_checkpoint(ers, tmp_path):
    stored = SAMPLES / "run-event-v2"
    run = shutil.copytree(stored, tmp_path / "run")
    assert "has finished" in ers("train", "--out", run, "--resume")[2]
    words = "--config", stored / "settings.toml", "--steps", 321
    assert ers("train", "--out", run, "--resume", *words)[0] == 0
    curves = (run / "curves.csv").read_text()
    assert curves.startswith((stored / "curves.csv").read_text()) and "\n384," in curves
    before, after = (load_agent(each).tensors["dense.1.weight"] for each in (stored, run))
    assert 0 < np.abs(after - before).max() < 0.002
    settings = json.loads((run / "run.json").read_text())["settings"]
    assert (settings["decide"], settings["varied_hands"], settings["mirror"]) == ("event", 0, 0.5)


@pytest.fixture
def exploit(ers, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES / "exploit-v1", tmp_path / "copy"))
    words = "exploit", "agent.safetensors", "--out", "exploiter", "--resume", "--games", 4, "--json"
    return lambda *more: ers(*words, *more)


def test_an_exploit_gives_its_result_again_and_goes_on(exploit):
    stored = json.loads((SAMPLES / "exploit-v1/exploiter/exploit.json").read_text())
    assert json.loads(exploit()[1]) | {"exploiter": ""} == stored | {"exploiter": ""}
    assert json.loads(exploit("--steps", 16385)[1])["steps"] == 16385


def test_an_exploit_is_refused_if_its_games_come_out_otherwise(exploit, tmp_path):
    write_policy(tmp_path / "copy" / "agent.safetensors", shipped("net-memory-v2"))
    status, _, err = exploit()
    assert status == 2 and "agent.safetensors has changed" in err
