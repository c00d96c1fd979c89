"""PPO on the PettingZoo AEC environment. One network plays every seat, and learns by self-play."""

import argparse
from pathlib import Path

import torch
from pettingzoo import AECEnv
from torch import Tensor, nn
from torch.distributions import Categorical

from ers_env import WAIT, ers_v0
from ers_training import evaluate
from ers_training.learn import save_policy

EPOCHS, MINIBATCH, LEARNING_RATE = 3, 256, 0.002
GAMMA, LAMBDA, CLIP, ENTROPY = 0.9, 0.7, 0.2, 0.01
REWARD_SCALE = 10  # a pile of five cards pays about 0.1


def network(inputs: int, outputs: int) -> nn.Sequential:
    hidden = nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh()
    return nn.Sequential(*hidden, nn.Linear(64, outputs))


@torch.no_grad()
def play_game(env: AECEnv, actor: nn.Module, critic: nn.Module) -> list[Tensor]:
    """Play one game. Return the columns of a batch, with a row for each step of each agent."""
    env.reset()
    history = {agent: [] for agent in env.agents}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        seen = torch.from_numpy(observation)
        action = int(actor(seen).softmax(-1).multinomial(1))
        history[agent].append((seen, action, reward * REWARD_SCALE, terminated))
        env.step(None if terminated or truncated else action)

    batches = []
    for steps in history.values():
        seen, actions, rewards, terminated = zip(*steps, strict=True)
        seen, actions = torch.stack(seen), torch.tensor(actions[:-1])
        values = critic(seen)[:, 0] * ~torch.tensor(terminated)
        # `last` gives the reward of an agent's previous action, so rewards are one step late.
        advantages = torch.tensor(rewards[1:]) + GAMMA * values[1:] - values[:-1]
        for t in reversed(range(len(advantages) - 1)):
            advantages[t] += GAMMA * LAMBDA * advantages[t + 1]
        log_probs = Categorical(logits=actor(seen[:-1])).log_prob(actions)
        batches.append((seen[:-1], actions, log_probs, advantages, advantages + values[:-1]))
    return [torch.cat(column) for column in zip(*batches, strict=True)]


def ppo_loss(actor: nn.Module, critic: nn.Module, minibatch: list[Tensor]) -> Tensor:
    seen, actions, old_log_probs, advantages, returns = minibatch
    choice = Categorical(logits=actor(seen))
    ratio = (choice.log_prob(actions) - old_log_probs).exp()
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    value_error = (critic(seen)[:, 0] - returns) ** 2
    return (0.5 * value_error - gain - ENTROPY * choice.entropy()).mean()


def main(steps: int, games: int, seed: int, out: Path) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    # An event step lasts until something happens. An action is the tick in which to slap, or 0.
    env = ers_v0.env(decide="event", observation="memory", max_cycles=3000)
    env.reset(seed=seed)
    width, plans = env.observation_space("player_0").shape[0], env.action_space("player_0").n
    actor, critic = network(width, plans), network(width, 1)
    # Ten plans in eleven slap. With even odds it would burn its hand, and then learn nothing.
    actor[-1].bias.data[WAIT] = 4
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], LEARNING_RATE)

    def report(when: str) -> None:
        save_policy(actor, out, observation="memory", decide="event")
        result = evaluate(out, against="reflex", games=games)["results"][0]
        low, high = result["win_rate_ci"]
        print(f"{when}: {result['win_rate']:.3f} [{low:.3f}, {high:.3f}]")

    report("before")
    done = 0
    while done < steps:
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        batch = play_game(env, actor, critic)
        done += len(batch[0])
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(batch[0])).split(MINIBATCH):
                optimiser.zero_grad()
                ppo_loss(actor, critic, [column[rows] for column in batch]).backward()
                optimiser.step()
    report("after")
    print(f'To benchmark it, run: ers bench "{out}" --quick')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000, help="counted over all seats")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/aec_ppo.safetensors")
    main(**vars(parser.parse_args()))
