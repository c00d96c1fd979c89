"""Whole training runs beside Stable-Baselines3's own on CartPole, and whole commands."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import contenders as play
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from ers_training import evaluate
from ers_training.settings import Training

TRAININGS = "", "--against reflex", "--decide tick"
CARTPOLE = "Stable-Baselines3's PPO on CartPole"
COMMANDS = (
    "eval counter gambler reflex --workers 1",
    "bench counter --quick --workers 1",
    "bench counter --workers 1",
    "bench net-memory-v2 --workers 1",
    "bench net-memory-v2 --suite slap-v2 --workers 1",
)
TIMED_STEPS = 500_000
GOAL, FEWEST_STEPS, MOST_STEPS = 0.95, 125_000, 8_000_000


def ers(words: str, folder: str) -> float:
    """Run a command there, and return the CPU seconds that it took."""
    before, command = os.times(), [sys.executable, "-m", "ers_training.cli", *words.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # its children's user and system time


def train(flags: str, steps: int, folder: str) -> tuple[float, float]:
    """The steps and the seconds of a new run in `folder`."""
    ers(f"train --out run --eval-games 0 --steps {steps} {flags}", folder)
    *_, last = csv.DictReader(Path(folder, "run/curves.csv").read_text().splitlines())
    return float(last["steps"]), float(last["seconds"])


def training_rate(flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        steps, seconds = train(flags, TIMED_STEPS, folder)
    return steps / seconds


def seconds_to_goal(flags: str, steps: int = FEWEST_STEPS) -> str:
    """Double the steps until a run reaches the goal against `reflex`, and give its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        seconds = train(flags, steps, folder)[1]
        (result,) = evaluate(Path(folder, "run"), "reflex", games=1000)["results"]
    if result["win_rate"] >= GOAL:
        return f"{seconds:.1f}"
    return seconds_to_goal(flags, 2 * steps) if steps < MOST_STEPS else f"over {seconds:.0f}"


def cartpole_rate() -> float:
    """Train on CartPole, with as many environments as `ers train`, and its network and batches."""
    torch.set_num_threads(1)
    usual = Training()
    model = PPO(
        "MlpPolicy",
        make_vec_env("CartPole-v1", usual.num_tables),
        n_steps=usual.n_steps,
        batch_size=usual.batch_size,
        n_epochs=usual.n_epochs,
        policy_kwargs={"net_arch": list(usual.layers), "activation_fn": torch.nn.ReLU},
        seed=0,
        device="cpu",
    )
    start = time.perf_counter()
    model.learn(TIMED_STEPS // 2)
    return model.num_timesteps / (time.perf_counter() - start)


def training_rows(rounds: int) -> list[list[str]]:
    flags = {f"`{f'ers train {each}'.strip()}`": each for each in TRAININGS}
    runs = {name: partial(training_rate, each) for name, each in flags.items()}
    rate = play.rates({**runs, CARTPOLE: cartpole_rate}, rounds)
    return [
        [
            name,
            f"{np.median(each) / 1000:.0f}",
            play.ratio(each, rate[CARTPOLE]),
            seconds_to_goal(flags[name]) if flags.get(name) else "",
        ]
        for name, each in rate.items()
    ]


def command_rows() -> list[list[str]]:
    rows = []
    for words in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            rows.append([f"`ers {words}`", f"{ers(words, folder):.1f}"])
    return rows
