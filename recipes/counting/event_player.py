"""Train net-raw-v2. From the repository's root:

    python -m recipes.counting.event_player runs/net-raw-v2

It puts net-memory-v2's layers on net-raw-v1's memory and judge, and trains those layers on the
estimates. If it is stopped, the same command goes on.
"""

import argparse
from pathlib import Path

import numpy as np

from ers_agents.card_memory import SHAPES
from ers_agents.counting import JUDGE_SHAPES, SURE, CountingNetwork
from ers_agents.policy_file import write_policy
from ers_agents.shipped import shipped
from ers_env.files import make_folder
from ers_training.cli import main

SETTINGS = Path(__file__).with_suffix(".toml")


def train(folder: Path, *flags: str) -> int:
    counter, player = shipped("net-raw-v1"), shipped("net-memory-v2")
    tensors = {name: counter.tensors[name] for name in SHAPES | JUDGE_SHAPES} | dict(player.tensors)
    tensors[SURE] = np.float32([0.5])  # the layers have learnt to tell known cards from unknown
    start, run = folder / "start.safetensors", folder / "player"
    make_folder(folder)
    write_policy(start, CountingNetwork(tensors, "raw", "relu", decide="event"))
    paths = "--config", SETTINGS, "--start-from", start, "--out", run
    return main(["train", "--resume", *map(str, paths), *flags])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train net-raw-v2.")
    parser.add_argument("folder", type=Path, help="the network is FOLDER/player/policy.safetensors")
    raise SystemExit(train(parser.parse_args().folder))
