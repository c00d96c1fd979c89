"""Train net-raw-v1 and net-pattern-v1. From the repository's root:

    python -m recipes.counting runs/counting

Each stage leaves its result in that folder, so the command goes on where it was stopped.
"""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from ers_agents.counting import CountingNetwork
from ers_agents.policy_file import read_tensors, write_policy, write_tensors
from ers_env.stored import stamp
from ers_training.settings import GivenSettings, read_settings
from recipes.counting.judge import UPDATES, train_judge
from recipes.counting.memory import LESSONS, Lesson, train_memory
from recipes.counting.player import train_player

SEED = 0
STAGE_VERSION = 1
PLAYER = Path(__file__).with_name("player.toml")


def train(
    folder: Path, lessons: tuple[Lesson, ...], judge_updates: int, player: GivenSettings
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = stage(folder / "memory.safetensors", lambda: train_memory(SEED, lessons))
    weights |= stage(folder / "judge.safetensors", lambda: train_judge(SEED, judge_updates))
    fields = asdict(train_player(folder / "player", player, weights))
    fields["tensors"] |= weights
    for level in ("raw", "pattern"):
        fields["observation"] = level
        write_policy(folder / f"net-{level}-v1.safetensors", CountingNetwork(**fields))


def stage(path: Path, learn: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    if not path.exists():
        write_tensors(path, learn(), stamp("stage", STAGE_VERSION))
    return read_tensors(path, "stage", STAGE_VERSION)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train net-raw-v1 and net-pattern-v1.")
    parser.add_argument("folder", type=Path, help="where the stages and the networks go")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # a store that fades to 0 makes tiny numbers, which are slow
    train(parser.parse_args().folder, LESSONS, UPDATES, read_settings(PLAYER))
