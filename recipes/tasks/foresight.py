"""Whether an agent really recalls cards: how often its hand is already on its way when a card that
it has seen before turns. Memory shows as a gap between the cards that make a pattern and the rest.
"""

import argparse

import gymnasium
import numpy as np

from ers_agents import Autopilot
from ers_env import TASKS

TABLES, STEPS = 256, 1000


def foresight(agent: str, task: str, steps: int = STEPS) -> tuple[float, float]:
    # The "memory" level is for us. The agent still gets its own.
    envs = gymnasium.make_vec(task, TABLES, observation="memory")
    seen, autopilot = envs.layout.read(envs.reset(seed=0)[0]), Autopilot(agent, envs)
    matches, ahead = [], []
    for _ in range(steps):
        before, seen = seen, envs.layout.read(envs.step(autopilot.act())[0])
        turned = seen["pile_count"] > before["pile_count"]
        counts = turned & before["next_known"] & (before["pile_count"] > 0)
        matches.append(seen["slappable"][counts])
        ahead.append(seen["flight"][counts] > 0)
    matched, was_ahead = np.concatenate(matches), np.concatenate(ahead)
    return float(was_ahead[matched].mean()), float(was_ahead[~matched].mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent")
    parser.add_argument("task", choices=TASKS)
    of_matches, of_others = foresight(**vars(parser.parse_args()))
    print(f"Its hand is ahead of {of_matches:.0%} of the seen cards that make a pattern,")
    print(f"and of {of_others:.0%} of the other seen cards.")
