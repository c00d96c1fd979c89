"""The examples that the `dev` extra can run, at a tiny size. `run_all.py` runs them in full."""

import re
import shlex
from pathlib import Path

import minari
import numpy as np
import pytest
import torch

from ers_agents import load_agent
from ers_env import BatchEnv, ers_v0
from programs import load_example, python
from tables import ROOT

REPORTS = r"before: \d\.\d{3} \[.*\]\nafter: \d\.\d{3} \[\d\.\d{3}, \d\.\d{3}\]\n"
PLAIN_LOOP = """
assert np.asarray(done).any() and np.asarray(rewards).any()
env.reset(seed=0)
for step in range(len(keys)):
    observations, paid, ended = step_on_cpu(np.asarray(plans[step]))
    assert np.array_equal(paid, rewards[step]) and np.array_equal(ended, done[step])
assert np.array_equal(observations, last)
"""


def test_the_sb3_example_trains_and_saves(tmp_path, capsys):
    load_example("sb3_ppo")["main"](steps=1, games=4, seed=0, out=tmp_path / "agent.safetensors")
    assert re.fullmatch(REPORTS, capsys.readouterr().out)
    assert load_agent(tmp_path / "agent.safetensors").observation == "memory"


def test_the_aec_example_prints_a_command_that_takes_its_file(tmp_path, capsys):
    load_example("aec_ppo")["main"](steps=1, games=4, seed=0, out=tmp_path / "my agent.safetensors")
    command = re.fullmatch(rf"{REPORTS}.*: ers bench (.*)\n", capsys.readouterr().out)[1]
    assert load_agent(shlex.split(command)[0]).decide == "event"


def test_the_aec_example_credits_each_reward_to_the_action_before_it():
    example, env = load_example("aec_ppo"), ers_v0.env(decide="event", num_players=2, reward="win")
    actor, critic = (example["network"](env.layout.width, outputs) for outputs in (11, 1))
    torch.nn.init.zeros_(critic[-1].weight)
    torch.nn.init.zeros_(critic[-1].bias)
    env.reset(seed=0)
    torch.manual_seed(0)
    returns = example["play_game"](env, actor, critic)[-1].reshape(2, -1)
    assert sorted(returns[:, -1].tolist()) == [-10, 10]
    assert returns[:, -2] == pytest.approx(example["GAMMA"] * example["LAMBDA"] * returns[:, -1])


def test_the_jax_recipe_plays_the_games_of_a_plain_loop():
    page = (ROOT / "docs" / "libraries.md").read_text(encoding="utf-8")
    python("-c", re.search(r"```python\n(import jax\n.*?)```", page, re.S)[1] + PLAIN_LOOP)


def test_the_minari_example_records_games_that_can_be_played_again(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", "restored afterwards")
    monkeypatch.chdir(tmp_path)
    example = load_example("minari_cloning")
    example["TABLE"]["max_cycles"] = 300
    example["main"](steps=640, games=4, seed=5, out=Path("data"))
    assert re.fullmatch(rf"dataset: 2 games, \d+ steps\n{REPORTS}", capsys.readouterr().out)
    dataset = minari.load_dataset(example["DATASET"])
    episode, env = dataset[1], dataset.recover_environment()
    seen = [env.reset(seed=6)[0], *(env.step(plan)[0] for plan in episode.actions)]
    assert np.array_equal(seen, episode.observations) and episode.actions.any()
    assert np.flatnonzero(episode.truncations).tolist() == [len(episode) - 1]


@pytest.mark.parametrize("name", ["cleanrl_ppo", "sb3_dqn"])
def test_an_example_trains(name, capsys):
    load_example(name)["main"](steps=1, games=4, seed=0)
    assert re.fullmatch(REPORTS, capsys.readouterr().out)


def test_the_cleanrl_example_values_what_follows_a_truncation():
    example, env = (
        load_example("cleanrl_ppo"),
        BatchEnv(2, decide="event", reward="win", max_cycles=1),
    )
    actor, critic = (example["network"](env.layout.width, outputs) for outputs in (11, 1))
    torch.nn.init.zeros_(critic[-1].weight)
    torch.nn.init.ones_(critic[-1].bias)
    _, (*_, returns) = example["roll_out"](env, torch.from_numpy(env.reset(0)), actor, critic)
    assert returns.numpy() == pytest.approx(example["GAMMA"])


def test_the_slower_hand_ends_in_a_plot(tmp_path):
    load_example("slower_hand")["main"](games=4, out=tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_run_all_lists_every_librarys_example():
    scripts = {example.script for example in load_example("run_all")["EXAMPLES"].values()}
    libraries = {path.name for path in ROOT.glob("examples/*_ppo.py")} - {"independent_ppo.py"}
    assert scripts == libraries | {"sb3_dqn.py", "minari_cloning.py"}
