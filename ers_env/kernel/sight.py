"""Late sight. A seat that sees late watches an echo: a copy of its table, some ticks behind.

An echo is played by the same actions, and has the same random streams, so it repeats the game.
"""

from typing import TypeAlias

import numpy as np

from ers_env.kernel.clock import run_tick
from ers_env.kernel.jit import hot
from ers_env.kernel.state import Rules, Table

# A pair of arrays: the echoes (tables, delays), and a circular buffer of the latest ticks' actions
# and given latencies (tables, ticks, 2, seats). It is None if no seat sees late.
Late: TypeAlias = tuple[np.ndarray, np.ndarray] | None


@hot
def seen_by(tables: np.ndarray, index: int, number: int, late: Late) -> Table:
    """The table as a seat sees it."""
    if late is not None:
        echo = tables[index]["seats"][number]["echo"]
        if echo:
            return late[0][index, echo - 1]
    return tables[index]


@hot
def run_echoes(
    late: Late,
    index: int,
    tick: int,
    actions: np.ndarray,
    latencies: np.ndarray,
    quantiles: np.ndarray,
    rules: Rules,
) -> None:
    """Store the choices of the `tick` that has just run, and play one more tick on each echo."""
    if late is not None:
        echoes, ring = late[0][index], late[1][index]
        latest = ring[tick % len(ring)]
        for number in range(rules["num_players"]):
            latest[0, number], latest[1, number] = actions[number], latencies[number]
        for echo in range(len(echoes)):
            past_tick = tick - rules["delays"][echo]
            if past_tick > 0:
                past = ring[past_tick % len(ring)]
                run_tick(echoes[echo], past[0], past[1], quantiles, rules)
