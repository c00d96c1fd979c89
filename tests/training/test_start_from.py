"""`ers train --start-from`, and what it may not start from or train against."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ers_agents
from ers_agents import load_agent
from ers_agents.held_out import HELD_OUT, HELD_OUT_NETWORKS, MARK, trained_against_held_out
from ers_agents.policy_file import write_policy
from ers_env import BatchEnv, Options, Public
from ers_env.actions import NUM_PLANS
from ers_env.layout import LEVELS

TINY = "--num-tables", 4, "--steps", 512, "--eval-games", 0, "--against", "reflex"


@pytest.fixture
def start(tmp_path):
    """The file of an event network with random weights, which plans no flips."""
    rng, widths = np.random.default_rng(0), [LEVELS["memory"].width, 24, NUM_PLANS]
    tensors = {}
    for layer in range(2):
        tensors[f"dense.{layer}.weight"] = rng.normal(0, 0.3, widths[layer : layer + 2])
        tensors[f"dense.{layer}.bias"] = rng.normal(0, 0.3, widths[layer + 1])
    network = replace(load_agent("net-rival-a"), tensors=tensors, training={})
    write_policy(path := tmp_path / "start.safetensors", network)
    return path


def logits(agent, **table):
    network = load_agent(agent)
    env = BatchEnv(8, decide="event", observation=network.observation, **table)
    plans = np.eye(8, env.num_players, dtype=int)
    views = [env.reset(seed=0)] + [env.step(plans)[0] for _ in range(3)]
    rows = np.reshape(views, (-1, env.layout.width))
    network.start(Public(Options(**table), env.layout, len(rows)))
    return network.logits(rows, np.arange(len(rows)))


@pytest.mark.parametrize("flip", ["auto", "manual"])
def test_until_it_learns_it_plays_as_its_start_does_on_any_table(ers, tmp_path, start, flip):
    words = "--start-from", start, "--learning-rate", 0, "--flip", flip
    assert ers("train", "--out", tmp_path / "run", *TINY, *words)[0] == 0
    for table in {}, {"num_players": 7, "burn": 3}:
        copy = logits(tmp_path / "run", **table)
        np.testing.assert_allclose(copy[:, :NUM_PLANS], logits(start, **table), atol=1e-4)
    if flip == "manual":
        assert not copy[:, NUM_PLANS:].argmax(axis=1).any()


def test_a_resumed_run_goes_on_from_its_checkpoint_and_not_its_start(ers, tmp_path, start):
    run = tmp_path / "run"
    ers("train", "--out", run, *TINY, "--start-from", start, "--steps", 2560)
    learnt = logits(run)
    assert ers("train", "--out", run, "--resume", "--steps", 2561)[0] == 0
    assert np.abs(logits(run) - learnt).max() < np.abs(logits(start) - learnt).max() / 20


def test_the_mark_of_a_held_out_rival_is_inherited(ers, tmp_path, start):
    assert trained_against_held_out(load_agent(start)) == []
    write_policy(start, replace(load_agent(start), training={MARK: ["shark"]}))
    for flag in "--start-from", "--imitate":
        words = flag, start, "--imitate-steps", 128, "--decide", "event"
        assert ers("train", "--out", tmp_path / flag, *TINY, *words)[0] == 0
        assert trained_against_held_out(load_agent(tmp_path / flag)) == ["shark"]


@pytest.mark.parametrize("name", HELD_OUT + HELD_OUT_NETWORKS)
def test_a_held_out_rival_is_refused(ers, tmp_path, name):
    status, _, err = ers("train", "--out", tmp_path / "run", "--against", "reflex", name)
    assert status == 2 and f"{name} is held out" in err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("flag", ["--against", "--start-from", "--imitate"])
def test_a_copy_of_a_held_out_rivals_file_is_refused(ers, tmp_path, flag):
    weights = Path(ers_agents.__file__).with_name("weights")
    copy = shutil.copy(weights / "net-rival-b.safetensors", tmp_path / "mine.safetensors")
    status, _, err = ers("train", "--out", tmp_path / "run", flag, copy)
    assert status == 2 and "net-rival-b is held out" in err


@pytest.mark.parametrize("name", ["counter", "net-memory-v1"])
def test_only_an_event_network_can_be_started_from(ers, tmp_path, name):
    status, _, err = ers("train", "--out", tmp_path / "run", "--start-from", name)
    assert status == 2 and "a network of event steps" in err
