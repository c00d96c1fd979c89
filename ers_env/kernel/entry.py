"""The loops over tables that Python calls. `rulebook` is an array of one rules record."""

import numpy as np

from ers_env.kernel.chance import mix, uniform
from ers_env.kernel.clock import run_tick
from ers_env.kernel.deal import deal
from ers_env.kernel.jit import entry
from ers_env.kernel.observe import write_state, write_view
from ers_env.kernel.rewards import pay


@entry
def deal_tables(
    tables: np.ndarray,
    which: np.ndarray,
    seeds: np.ndarray,
    given: np.ndarray,
    first: int,
    latencies: np.ndarray,
    rulebook: np.ndarray,
) -> None:
    for row in range(len(which)):
        deal(tables[which[row]], seeds[row], given, first, latencies[row], rulebook[0])


@entry
def step_tables(
    tables: np.ndarray,
    actions: np.ndarray,
    latencies: np.ndarray,
    rewards: np.ndarray,
    views: np.ndarray,
    rulebook: np.ndarray,
) -> int:
    """Run a tick on every table that is not over, and count those that it ends.

    `rewards` comes zeroed. `views` has a row for each of a table's first few seats, or none.
    """
    rules, ended = rulebook[0], 0
    for index in range(len(tables)):
        table = tables[index]
        if not table["over"]:
            run_tick(table, actions[index], latencies[index], rules)
            pay(table, rewards[index], rules)
            ended += int(table["over"])
        for number in range(views.shape[1]):
            write_view(table, number, views[index, number], rules)
    return ended


@entry
def observe_seats(
    tables: np.ndarray,
    which: np.ndarray,
    numbers: np.ndarray,
    views: np.ndarray,
    rulebook: np.ndarray,
) -> None:
    for row in range(len(which)):
        write_view(tables[which[row]], numbers[row], views[row], rulebook[0])


@entry
def observe_states(tables: np.ndarray, states: np.ndarray, rulebook: np.ndarray) -> None:
    for index in range(len(tables)):
        write_state(tables[index], states[index], rulebook[0])


@entry
def branch_seeds(roots: np.ndarray, numbers: np.ndarray, salt: int, seeds: np.ndarray) -> None:
    """Seed 0 of a root is the root. The others have 48 bits, which a spreadsheet keeps whole."""
    for row in range(len(seeds)):
        branch = mix(mix(np.uint64(roots[row]), salt), numbers[row]) >> np.uint64(16)
        seeds[row] = np.int64(branch) if numbers[row] else roots[row]


@entry
def draw_uniforms(streams: np.ndarray, draws: np.ndarray) -> None:
    for row in range(len(streams)):
        draws[row] = uniform(streams, row)
