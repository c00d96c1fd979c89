"""Tianshou: PPO on event steps of `ERS-v0`, against three reflex players.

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

from ers_env import WAIT, Policy
from ers_training import evaluate

TABLES, STEPS = 32, 128  # one rollout


class Greedy(Policy):
    def __init__(self, actor: DiscreteActor) -> None:
        self.actor = actor

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.actor(observations)[0].argmax(-1).numpy()


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (Tianshou draws its minibatches from it)
    envs = DummyVectorEnv([lambda: gymnasium.make("ers_env:ERS-v0", decide="event")] * TABLES)
    envs.seed(seed * TABLES)

    def body() -> Net:
        shape = envs.observation_space[0].shape
        return Net(state_shape=shape, hidden_sizes=[64, 64], activation=torch.nn.Tanh)

    plans = envs.action_space[0].n
    actor = DiscreteActor(preprocess_net=body(), action_shape=plans, softmax_output=False)
    # Ten plans in eleven slap. With even odds it would burn its hand, and then learn nothing.
    actor.last.model[-1].bias.data[WAIT] = 4
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0]),
        critic=DiscreteCritic(preprocess_net=body()),
        optim=AdamOptimizerFactory(lr=0.003),
        gamma=0.97,
        gae_lambda=0.7,
        max_grad_norm=0.5,
        return_scaling=True,
        max_batchsize=TABLES * STEPS,
    )

    def report(when: str) -> None:
        result = evaluate(Greedy(actor), against="reflex", games=games)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(ppo, envs, VectorReplayBuffer(TABLES * STEPS, TABLES)),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=TABLES * STEPS,
            batch_size=512,
            update_step_num_repetitions=3,
            verbose=False,
            show_progress=False,
        )
    )
    report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
