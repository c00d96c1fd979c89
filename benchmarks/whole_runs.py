"""Whole training runs beside Stable-Baselines3's own on CartPole, and whole commands."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from ers_training import evaluate

TRAININGS = "--against reflex", "--decide tick"
COMMANDS = (
    "eval counter gambler reflex --workers 1",
    "bench counter --quick --workers 1",
    "bench counter --workers 1",
    "bench net-memory-v2 --workers 1",
    "bench net-memory-v2 --suite slap-v2 --workers 1",
)
GOAL, FEWEST_STEPS, MOST_STEPS = 0.95, 125_000, 8_000_000


def ers(words: str, folder: str) -> float:
    """Run a command there, and return the CPU seconds that it took."""
    before, command = os.times(), [sys.executable, "-m", "ers_training.cli", *words.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # its children's user and system time


def train(flags: str, steps: int) -> tuple[float, float, float]:
    """Steps a second, seconds of training, and the share of games then won against `reflex`."""
    with tempfile.TemporaryDirectory() as folder:
        ers(f"train --out run --eval-games 0 --steps {steps} {flags}", folder)
        *_, last = csv.DictReader(Path(folder, "run/curves.csv").read_text().splitlines())
        (result,) = evaluate(Path(folder, "run"), "reflex", games=1000)["results"]
    seconds = float(last["seconds"])
    return float(last["steps"]) / seconds, seconds, result["win_rate"]


def shortest_run(flags: str) -> tuple[float, str]:
    """The steps a second and the seconds of the first run to reach the goal, as steps double."""
    steps = FEWEST_STEPS
    while (run := train(flags, steps))[2] < GOAL and steps < MOST_STEPS:
        steps *= 2
    rate, seconds, wins = run
    return rate, f"{seconds:.1f}" if wins >= GOAL else f"over {seconds:.0f}"


def cartpole(steps: int = 500_000) -> float:
    """Steps a second of PPO with the tables, network and batches of `ers train`."""
    torch.set_num_threads(1)
    network = {"net_arch": [64, 64], "activation_fn": torch.nn.ReLU}
    sizes = {"n_steps": 32, "batch_size": 2048, "n_epochs": 1, "policy_kwargs": network}
    model = PPO("MlpPolicy", make_vec_env("CartPole-v1", 256), seed=0, device="cpu", **sizes)
    start = time.perf_counter()
    model.learn(steps)
    return model.num_timesteps / (time.perf_counter() - start)


def training_rows() -> list[str]:
    runs = {"`ers train`": (train("", 1_000_000)[0], "")}
    runs |= {f"`ers train {flags}`": shortest_run(flags) for flags in TRAININGS}
    runs["Stable-Baselines3's PPO on 256 CartPoles"] = (peer := cartpole(), "")
    return [f"{name} | {r / 1000:.0f} | {r / peer:.1f}× | {s}" for name, (r, s) in runs.items()]


def command_rows() -> list[str]:
    rows = []
    for words in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(f"`ers {words}` | {ers(words, folder):.1f}")
    return rows
