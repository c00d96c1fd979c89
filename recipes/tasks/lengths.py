"""How many steps a task's games take, and how many pass before a flipped card is flipped again."""

import gymnasium
import numpy as np

from ers_agents import Autopilot
from ers_env import TASKS

GAMES = 100


def measure(task: str) -> tuple[list[int], list[int]]:
    """The lengths of games that `counter` plays, and each card's waits in them."""
    envs = gymnasium.make_vec(task, GAMES)
    envs.reset(seed=0)
    counter, step, lengths, waits = Autopilot("counter", envs), 0, [], []
    last_flipped = {table: {} for table in range(GAMES)}  # of the games that are still going
    while last_flipped:
        observations, _, terminated, truncated, _ = envs.step(counter.act())
        seen, step = envs.layout.read(observations), step + 1
        flipped = (seen["age"] == 0) & (seen["pile_count"] > 0)
        for table, steps in list(last_flipped.items()):
            if terminated[table] or truncated[table]:
                lengths.append(step)
                del last_flipped[table]
            elif flipped[table]:
                truth = envs.snapshot(table)
                card = truth["pile"][-1], truth["suits"]["pile"][-1]
                if card in steps:
                    waits.append(step - steps[card])
                steps[card] = step
    return lengths, waits


if __name__ == "__main__":
    for name in TASKS:
        lengths, waits = measure(name)
        print(f"{name}: a game has {np.mean(lengths):.0f} steps, and a card waits", end=" ")
        print(f"{np.mean(waits):.0f}, on average")
