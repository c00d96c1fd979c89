"""RLlib: PPO on tick steps of the native vector environment, against one reflex player."""

import argparse
import os

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # keeps Ray on 127.0.0.1, on Linux too

import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.core.rl_module.rl_module import RLModule

from ers_env import Policy
from ers_training import evaluate
from ers_training.sweep.ray_workers import local_ray

# RLlib handles each step in Python. Here a card falls every two ticks, so few steps teach much.
TABLE = {"num_players": 2, "tick_ms": 200, "flip_ms": 400, "latency_ms": 300}
TABLES, TICKS = 32, 128  # one rollout


class Greedy(Policy):
    def __init__(self, module: RLModule) -> None:
        self.module = module

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        outputs = self.module.forward_inference({"obs": torch.from_numpy(observations)})
        return outputs["action_dist_inputs"].argmax(-1).numpy()


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    ppo = (
        PPOConfig()
        .environment("ERS-v0", env_config=TABLE)
        .env_runners(
            num_env_runners=0,
            num_envs_per_env_runner=TABLES,
            gym_env_vectorize_mode="vector_entry_point",
        )
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64], vf_share_layers=False))
        .training(
            train_batch_size_per_learner=TABLES * TICKS,
            minibatch_size=256,
            num_epochs=4,
            lr=0.0006,
            gamma=0.9,
            lambda_=0.8,
            entropy_coeff=0.01,
            use_kl_loss=False,
        )
        .debugging(seed=seed)
        .build_algo()
    )

    def report(when: str) -> None:
        agent = Greedy(ppo.get_module())
        result = evaluate(agent, against="reflex", games=games, **TABLE)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    for _ in range(0, steps, TABLES * TICKS):
        ppo.train()
    report("after")
    ppo.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    settings = vars(parser.parse_args())
    with local_ray(num_cpus=1):  # ray.init, with no dashboard and no usage reports
        main(**settings)
