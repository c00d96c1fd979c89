"""Stored networks play as they did, and damaged ones are refused."""

import json

import numpy as np
import pytest

from ers_agents import load_agent
from ers_agents.policy_file import read_policy, read_tensors, write_policy, write_tensors
from ers_env import TASKS, InputError
from ers_training import evaluate
from tables import SAMPLES, TEN


@pytest.mark.parametrize(
    ("name", "kind"),
    [("dense", "Network"), ("stack", "StackingNetwork"), ("recurrent", "RecurrentNetwork")],
)
def test_samples_of_version_2_play_as_they_did(name, kind):
    folder = SAMPLES / "policies-v2"
    network = load_agent(folder / f"{name}.safetensors")
    assert (type(network).__name__, network.decide) == (kind, "event")
    (result,) = evaluate(network, games=40, **TASKS[TEN].table())["results"]
    stored = json.loads((folder / "results.json").read_text())[name]
    assert {key: result[key] for key in stored} == stored


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weight: weight.astype(np.float64) * 1e300, "not finite in single precision"),
        (lambda weight: weight * np.complex64(1j), "is not real"),
        (lambda weight: np.full_like(weight, 3e38), "its weights are too large"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_weights_that_overflow_are_refused(tmp_path, change, message):
    tensors, about = read_tensors(SAMPLES / "policies-v2" / "dense.safetensors", "policy", 2)
    path = tmp_path / "policy.safetensors"
    write_tensors(path, tensors | {"dense.0.weight": change(tensors["dense.0.weight"])}, about)
    with pytest.raises(InputError, match=message):
        evaluate(path, games=2, **TASKS[TEN].table())


def test_a_file_with_a_damaged_memory_is_refused(tmp_path):
    path = tmp_path / "policy.safetensors"
    write_policy(path, load_agent("net-raw-v1"))
    tensors, about = read_tensors(path, "policy", 99)
    write_tensors(path, tensors | {"memory.read": np.zeros(3)}, about)
    with pytest.raises(InputError, match=r"damaged: it needs a tensor memory\.read of shape"):
        read_policy(path)
