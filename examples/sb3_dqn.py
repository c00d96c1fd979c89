"""Stable-Baselines3: DQN on event steps, against three reflex players."""

import argparse

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize

from ers_env import Policy
from ers_training import evaluate
from ers_training.learn import make_vec_env


class Greedy(Policy):
    def __init__(self, model: DQN, normaliser: VecNormalize) -> None:
        self.model, self.normaliser = model, normaliser

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        inputs = self.normaliser.normalize_obs(observations)
        return self.model.predict(inputs, deterministic=True)[0]


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    env = VecNormalize(make_vec_env(128, decide="event"), gamma=0.9, epsilon=1e-2)
    model = DQN(
        "MlpPolicy",
        env,
        learning_rate=lambda left: 0.002 * max(left, 0),  # the last rollout runs over
        buffer_size=100_000,
        batch_size=256,
        gamma=0.9,
        train_freq=2,
        target_update_interval=10_000,
        # Ten plans in eleven slap, so a player that explores much burns its hand at once.
        exploration_initial_eps=0.2,
        exploration_final_eps=0.05,
        seed=seed,
        device="cpu",
    )

    def report(when: str) -> None:
        result = evaluate(Greedy(model, env), against="reflex", games=games)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    model.learn(steps)
    report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=600_000)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
