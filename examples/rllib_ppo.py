"""RLlib: PPO by self-play on the PettingZoo Parallel environment, at a quick table.

One network plays both seats, and meets a reflex player only when it is measured.
"""

import argparse
import os

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # keeps Ray on 127.0.0.1, on Linux too

import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.core.rl_module.rl_module import RLModule
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune import register_env

from ers_env import Policy, ers_v0
from ers_training import evaluate
from ers_training.sweep.ray_workers import local_ray

# RLlib steps one table at a time. Here a card falls every two ticks, so few steps teach much.
TABLE = {"num_players": 2, "tick_ms": 200, "flip_ms": 400, "latency_ms": 300}
TABLES, TICKS = 16, 128  # one rollout


class Greedy(Policy):
    def __init__(self, module: RLModule) -> None:
        self.module = module

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        outputs = self.module.forward_inference({"obs": torch.from_numpy(observations)})
        return outputs["action_dist_inputs"].argmax(-1).numpy()


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    register_env("ers", lambda table: ParallelPettingZooEnv(ers_v0.parallel_env(**table)))
    ppo = (
        PPOConfig()
        .environment("ers", env_config=TABLE)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=TABLES)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64], vf_share_layers=False))
        .training(
            train_batch_size_per_learner=TABLES * TICKS,
            minibatch_size=512,
            num_epochs=3,
            lr=0.002,
            gamma=0.9,
            lambda_=0.8,
            entropy_coeff=0.01,
            use_kl_loss=False,
        )
        .debugging(seed=seed)
        .build_algo()
    )

    def report(when: str) -> None:
        agent = Greedy(ppo.get_module("shared"))
        result = evaluate(agent, against="reflex", games=games, **TABLE)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    for _ in range(0, steps, TABLES * TICKS * TABLE["num_players"]):
        ppo.train()
    report("after")
    ppo.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200_000, help="counted over both seats")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    settings = vars(parser.parse_args())
    with local_ray(num_cpus=1):  # ray.init, with no dashboard and no usage reports
        main(**settings)
