"""TorchRL: PPO on event steps of the native vector environment, against three reflex players."""

import argparse

import gymnasium
import numpy as np
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper, RewardScaling
from torchrl.modules import MLP, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from ers_env import WAIT, Policy
from ers_training import evaluate

TABLES, STEPS = 256, 32  # one rollout
EPOCHS, MINIBATCH, LEARNING_RATE = 2, 1024, 0.003


class Greedy(Policy):
    def __init__(self, logits: torch.nn.Module) -> None:
        self.logits = logits

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.logits(torch.from_numpy(observations)).argmax(-1).numpy()


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    # TorchRL resets finished tables itself, and refuses Gymnasium's default, the next-step reset.
    tables = gymnasium.make_vec(
        "ers_env:ERS-v0", num_envs=TABLES, decide="event", autoreset_mode="disabled"
    )
    env = GymWrapper(tables, categorical_action_encoding=True)
    env = env.append_transform(RewardScaling(loc=0, scale=10))  # five cards pay about 0.1
    env.set_seed(seed)

    width = env.observation_spec["observation"].shape[-1]
    logits = MLP(width, int(tables.single_action_space.n), num_cells=[64, 64])
    # Ten plans in eleven slap. With even odds it would burn its hand, and then learn nothing.
    logits[-1].bias.data[WAIT] = 4
    actor = ProbabilisticActor(
        TensorDictModule(logits, in_keys=["observation"], out_keys=["logits"]),
        in_keys=["logits"],
        distribution_class=torch.distributions.Categorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(width, 1, num_cells=[64, 64]))
    add_advantages = GAE(gamma=0.97, lmbda=0.7, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True)
    optimiser = torch.optim.Adam(ppo.parameters(), LEARNING_RATE, eps=1e-5)

    def report(when: str) -> None:
        result = evaluate(Greedy(logits), against="reflex", games=games)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    rows = TABLES * STEPS
    updates = max(1, steps // rows)
    collector = Collector(
        env,
        actor,
        frames_per_batch=rows,
        total_frames=updates * rows,
        auto_register_policy_transforms=False,
    )
    for update, rollout in enumerate(collector):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        with torch.no_grad():
            batch = add_advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for chosen in torch.randperm(rows).split(MINIBATCH):
                losses = ppo(batch[chosen])
                optimiser.zero_grad()
                (
                    losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                ).backward()
                torch.nn.utils.clip_grad_norm_(ppo.parameters(), 0.5)
                optimiser.step()
    collector.shutdown()
    report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
