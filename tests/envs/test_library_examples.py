"""The examples that need only the `train` extra, at a tiny size. `run_all.py` runs them in full."""

import re
import runpy
from pathlib import Path

import pytest
import torch

from ers_agents import load_agent
from ers_env import BatchEnv

EXAMPLES = Path(__file__).parents[2] / "examples"
REPORTS = r"before: 0\.000 \[.*\]\nafter: \d\.\d{3} \[\d\.\d{3}, \d\.\d{3}\]\n"


def load(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_the_sb3_example_trains_and_saves(tmp_path, capsys):
    load("sb3_ppo")["main"](steps=1, games=4, seed=0, out=tmp_path / "agent.safetensors")
    assert re.fullmatch(REPORTS, capsys.readouterr().out)
    assert load_agent(tmp_path / "agent.safetensors").observation == "memory"


def test_the_cleanrl_example_trains(capsys):
    load("cleanrl_ppo")["main"](steps=1, games=4, seed=0)
    assert re.fullmatch(REPORTS, capsys.readouterr().out)


def test_the_cleanrl_example_values_what_follows_a_truncation():
    example, env = load("cleanrl_ppo"), BatchEnv(2, reward="win", max_cycles=1)
    actor, critic = (example["network"](env.layout.width, outputs) for outputs in (2, 1))
    torch.nn.init.zeros_(critic[-1].weight)
    torch.nn.init.ones_(critic[-1].bias)
    _, (*_, returns) = example["roll_out"](env, torch.from_numpy(env.reset(0)), actor, critic)
    assert returns.numpy() == pytest.approx(example["GAMMA"])


def test_the_script_runs_every_example():
    names = {path.stem.removesuffix("_ppo") for path in EXAMPLES.glob("*_ppo.py")}
    assert names == set(load("run_all")["EXAMPLES"])
