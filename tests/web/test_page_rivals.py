"""Networks play in the page as they do in Python, and a file that cannot is told why."""

import json
from base64 import b64encode

import numpy as np
import safetensors.numpy
from node import games_in_node, in_node, in_python, needs_node, replay_of
from random_networks import KINDS, write_random_network

from ers_agents.policy_file import read_tensors
from ers_env import Options
from ers_env.replay import Replay
from ers_training.web.rivals import CHAMPION
from tables import SAMPLES

pytestmark = needs_node
RUN = SAMPLES / "run-v1"


def test_every_kind_of_network_takes_the_actions_that_it_takes_in_python(tmp_path):
    tables = [
        (["net-memory-v2", "net-memory-v1", CHAMPION], Options(), 1500),
        (["net-raw-v1", "net-pattern-v1", "net-raw-v2"], Options(), 1500),
    ]
    stored = [str(path) for path in sorted(SAMPLES.glob("policies-v2/*.safetensors"))]
    tables.append((stored, Options(burn=0), 1500))
    for kind in KINDS:
        agents = [
            write_random_network(
                tmp_path / f"{kind}-{activation}.safetensors", kind, activation, sample
            )
            for activation, sample in [("tanh", True), ("relu", False), ("relu", False)]
        ]
        flip = "manual" if kind in ("tick", "event-flips") else "auto"
        tables.append((agents, Options(flip=flip, burn=0, sight_ms=[0, 0, 0, 200]), 300))
    games = [
        (Replay(options, 5, list("abcd")), agents, [[0, -1]] * ticks)
        for agents, options, ticks in tables
    ]
    for game, found in zip(games, games_in_node(games), strict=True):
        actions = replay_of(found["replay"]).actions
        assert actions == in_python(*game)["replay"].actions, game[1]
        assert sum(seat == 1 for _, seat, _ in actions) >= 10


def test_a_file_that_cannot_be_played_is_told_why():
    good = (RUN / "policy.safetensors").read_bytes()
    tensors, about = read_tensors(RUN / "policy.safetensors", "policy", 1)

    def changed(more_tensors=(), **more):
        metadata = {"ers": json.dumps(about | more)}
        return safetensors.numpy.save(tensors | dict(more_tensors), metadata)

    bias = tensors["dense.0.bias"]
    cases = [
        (b"", "not an ers policy file"),
        (b"PK\x03\x04 and so on", "save_policy"),
        (good[:100], "cut short"),
        (good[:-3], "cut short"),
        ((RUN / "checkpoint.safetensors").read_bytes(), "Take policy.safetensors"),
        (safetensors.numpy.save(tensors), "not an ers policy file"),
        (changed(version=99), "newer version"),
        (changed(activation="gelu"), "one of tanh, relu"),
        (changed(layout={}), "its fields are not"),
        (changed({"dense.0.bias": bias * np.nan}), "not finite"),
        (changed({"dense.0.bias": np.full(bias.shape, 1e300)}), "not finite"),
        (changed(version=3, decide="event", kind="recurrent", core="my.py:Core"), "Python code"),
        (changed({"dense.0.bias": bias[1:]}), "layer dense.0"),
        (changed({"memory.read": bias}), "card memory"),
        (changed({"attention.bias": bias}), "does not know"),
    ]
    files = [b64encode(data).decode() for data in [good, *(data for data, _ in cases)]]
    played, *refusals = in_node("policy", files)
    assert played["decide"] == "tick"
    for (_, words), found in zip(cases, refusals, strict=True):
        assert found["kind"] == "InputError" and words in found["error"], found
