"""Minari: record the play of `counter` as a dataset, load it, and train a network to copy it."""

import argparse
import os
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import minari
import numpy as np
import torch
from minari.data_collector import EpisodeBuffer
from torch import nn

from ers_agents import Autopilot
from ers_env import Policy
from ers_training import evaluate

DATASET = "ers/counter-v0"
TABLE = {"decide": "event", "max_cycles": 4000}  # long enough for most cards to come round
STEPS_A_GAME = 320  # roughly
EPOCHS, MINIBATCH, LEARNING_RATE = 10, 256, 0.01


def record(games: int, seed: int) -> None:
    """Play one game at each of many tables, and write them all."""
    env = gymnasium.make_vec("ers_env:ERS-v0", num_envs=games, **TABLE)
    counter = Autopilot("counter", env)
    observations, steps, ended = [env.reset(seed=seed)[0]], [], np.zeros(games, bool)
    while not ended.all():
        plans = counter.act()
        seen, rewards, terminated, truncated, _ = env.step(plans)
        observations.append(seen)
        steps.append((plans, rewards, terminated, truncated))
        ended |= terminated | truncated

    seen = np.stack(observations, axis=1)
    plans, rewards, terminated, truncated = (np.stack(c, axis=1) for c in zip(*steps, strict=True))
    episodes = [
        EpisodeBuffer(
            seed=seed + game,
            observations=seen[game, : length + 1],
            actions=plans[game, :length],
            rewards=rewards[game, :length],
            terminations=terminated[game, :length],
            truncations=truncated[game, :length],
        )
        for game, length in enumerate((terminated | truncated).argmax(axis=1) + 1)
    ]
    warnings.filterwarnings("ignore", "`(author|code_permalink)")  # give yours if you publish it
    minari.create_dataset_from_buffers(
        DATASET,
        episodes,
        env=gymnasium.make("ers_env:ERS-v0", **TABLE),
        eval_env=gymnasium.make("ers_env:ERS-v0", decide="event"),
        algorithm_name="counter",
        description="Egyptian Rat Screw: the counter baseline against three reflex players.",
    )


class Clone(Policy):
    def __init__(self, width: int, plans: int) -> None:
        # Most inputs are cards, which the other fields make needless. Scaling them all alike,
        # and then letting unused weights decay, helps the network to find that out.
        scale = nn.BatchNorm1d(width, eps=1e-2, affine=False)
        hidden = nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()
        self.network = nn.Sequential(scale, *hidden, nn.Linear(64, plans)).eval()

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.network(torch.from_numpy(observations)).argmax(-1).numpy()

    def learn(self, dataset: minari.MinariDataset) -> None:
        episodes = list(dataset.iterate_episodes())
        seen = torch.from_numpy(np.concatenate([each.observations[:-1] for each in episodes]))
        plans = torch.from_numpy(np.concatenate([each.actions for each in episodes]))
        optimiser = torch.optim.AdamW(self.network.parameters(), weight_decay=0.3)
        self.network.train()
        for epoch in range(EPOCHS):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - epoch / EPOCHS)
            for chosen in torch.randperm(len(seen)).tensor_split(1 + len(seen) // MINIBATCH):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self.network(seen[chosen]), plans[chosen]).backward()
                optimiser.step()
        self.network.eval()


def main(steps: int, games: int, seed: int, out: Path | None) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    with TemporaryDirectory() as scratch:
        # Minari cannot write under a relative path.
        os.environ["MINARI_DATASETS_PATH"] = str(Path(out or scratch).resolve())
        if DATASET not in minari.list_local_datasets():
            record(-(-steps // STEPS_A_GAME), seed)
        dataset = minari.load_dataset(DATASET)
        print(f"dataset: {dataset.total_episodes} games, {dataset.total_steps} steps")
        clone = Clone(dataset.observation_space.shape[0], dataset.action_space.n)

        def report(when: str) -> None:
            result = evaluate(clone, against="reflex", games=games)["results"][0]
            rates = result["win_rate"], *result["win_rate_ci"]
            print("{}: {:.3f} [{:.3f}, {:.3f}]".format(when, *rates))

        report("before")
        clone.learn(dataset)
        report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=32_000, help="about how many to record")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep the dataset here, or use the one that is")
    main(**vars(parser.parse_args()))
