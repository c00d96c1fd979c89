"""A single-file PPO in CleanRL's style, in which one network plays every seat of a BatchEnv.

It trains on event steps by self-play alone, and meets reflex players only when it is measured.
"""

import argparse

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from ers_env import WAIT, BatchEnv, Policy
from ers_training import evaluate

TABLES, STEPS = 64, 32  # one rollout
EPOCHS, MINIBATCH, LEARNING_RATE = 2, 1024, 0.003
GAMMA, LAMBDA, CLIP, ENTROPY = 0.97, 0.7, 0.2, 0.01
REWARD_SCALE = 10  # a pile of five cards pays about 0.1


def network(inputs: int, outputs: int) -> nn.Sequential:
    hidden = nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh()
    return nn.Sequential(*hidden, nn.Linear(64, outputs))


class Greedy(Policy):
    def __init__(self, actor: nn.Module) -> None:
        self.actor = actor

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.actor(torch.from_numpy(observations)).argmax(-1).numpy()


@torch.no_grad()
def roll_out(
    env: BatchEnv, seen: Tensor, actor: nn.Module, critic: nn.Module
) -> tuple[Tensor, list[Tensor]]:
    """The next observations, and a batch's columns, with a row for each step, table and seat."""
    history = []
    for _ in range(STEPS):
        choice = Categorical(logits=actor(seen))  # of shape (tables, seats)
        actions = choice.sample()
        after, paid, terminated, truncated, finished = env.step(actions.numpy())
        rewards = torch.from_numpy(paid).float() * REWARD_SCALE
        # A truncated game would have gone on, so its last observation still has a value.
        last = torch.from_numpy(finished["final_obs"][finished["winner"] < 0])
        rewards[truncated] += GAMMA * critic(last)[..., 0]
        goes_on = torch.from_numpy(~(terminated | truncated))[:, None]
        history.append((seen, actions, choice.log_prob(actions), rewards, goes_on))
        seen = torch.from_numpy(after)

    observations, actions, log_probs, rewards, goes_on = map(
        torch.stack, zip(*history, strict=True)
    )
    values = critic(torch.cat([observations, seen[None]]))[..., 0]
    advantages = torch.zeros_like(values)
    for t in reversed(range(STEPS)):
        future = GAMMA * goes_on[t] * (values[t + 1] + LAMBDA * advantages[t + 1])
        advantages[t] = rewards[t] + future - values[t]
    columns = observations, actions, log_probs, advantages[:-1], (advantages + values)[:-1]
    return seen, [column.flatten(0, 2) for column in columns]


def ppo_loss(actor: nn.Module, critic: nn.Module, minibatch: list[Tensor]) -> Tensor:
    observations, actions, old_log_probs, advantages, returns = minibatch
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    choice = Categorical(logits=actor(observations))
    ratio = (choice.log_prob(actions) - old_log_probs).exp()
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    value_error = (critic(observations)[:, 0] - returns) ** 2
    return (0.5 * value_error - gain - ENTROPY * choice.entropy()).mean()


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    env = BatchEnv(TABLES, decide="event")
    actor, critic = network(env.layout.width, env.action_space.n), network(env.layout.width, 1)
    # Ten plans in eleven slap. With even odds it would burn its hand, and then learn nothing.
    actor[-1].get_parameter("bias").data[WAIT] = 4
    parameters = [*actor.parameters(), *critic.parameters()]
    optimiser = torch.optim.Adam(parameters, LEARNING_RATE, eps=1e-5)

    def report(when: str) -> None:
        result = evaluate(Greedy(actor), against="reflex", games=games)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    seen, rows = torch.from_numpy(env.reset(seed)), STEPS * TABLES * env.num_players
    for done in range(0, steps, rows):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        seen, batch = roll_out(env, seen, actor, critic)
        for _ in range(EPOCHS):
            for chosen in torch.randperm(rows).split(MINIBATCH):
                optimiser.zero_grad()
                ppo_loss(actor, critic, [column[chosen] for column in batch]).backward()
                nn.utils.clip_grad_norm_(parameters, 0.5)
                optimiser.step()
    report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000, help="counted over all seats")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
