"""Tianshou: PPO on `ERS-v0`, against one reflex player at a quick table.

Do not train through Tianshou's `PettingZooEnv`: it pays only the last seat of each cycle.
"""

import argparse

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import Net
from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic

from ers_env import Policy
from ers_training import evaluate

# Tianshou steps one table at a time. Here a card falls every two ticks, so few steps teach much.
TABLE = {"num_players": 2, "tick_ms": 200, "flip_ms": 400, "latency_ms": 300}
TABLES, TICKS = 32, 128  # one rollout


class Greedy(Policy):
    def __init__(self, actor: DiscreteActor) -> None:
        self.actor = actor

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.actor(observations)[0].argmax(-1).numpy()


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (Tianshou draws its minibatches from it)
    envs = DummyVectorEnv([lambda: gymnasium.make("ers_env:ERS-v0", **TABLE)] * TABLES)
    envs.seed(seed * TABLES)

    def body() -> Net:
        shape = envs.observation_space[0].shape
        return Net(state_shape=shape, hidden_sizes=[64, 64], activation=torch.nn.Tanh)

    actor = DiscreteActor(preprocess_net=body(), action_shape=2, softmax_output=False)
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0]),
        critic=DiscreteCritic(preprocess_net=body()),
        optim=AdamOptimizerFactory(lr=0.002),
        gamma=0.9,
        gae_lambda=0.8,
        max_grad_norm=0.5,
        return_scaling=True,
        max_batchsize=TABLES * TICKS,
    )

    def report(when: str) -> None:
        result = evaluate(Greedy(actor), against="reflex", games=games, **TABLE)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(ppo, envs, VectorReplayBuffer(TABLES * TICKS, TABLES)),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=TABLES * TICKS,
            batch_size=512,
            update_step_num_repetitions=3,
            verbose=False,
            show_progress=False,
        )
    )
    report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
