"""The race's rewards, and the compiled loop that runs its ticks on the kernel's clock."""

from typing import Any

import numpy as np

from ers_env.kernel.clock import run_tick
from ers_env.kernel.jit import entry, rule
from ers_env.kernel.state import SLAP, Rules, Table
from ers_env.layout import MS

AGE, FLIGHT, SENT = range(3)  # where the first fields of `RaceOptions.layout` begin
FOR_EVER = 2**62  # a gap of this many ticks never ends


@rule
def reward(pile: int, burn: int, takes: Any, burns: Any, rival_burns: Any) -> Any:
    """A seat's reward, given both seats' counts of false slaps. It takes arrays too.

    `takes` is 1 if the seat takes the pile, -1 if its rival does, and 0 if neither does.
    """
    prize = pile + 1 + burn * (burns + rival_burns)
    return (takes * prize + burn * (rival_burns - burns)) / 2


@entry
def step_races(
    tables: np.ndarray,
    actions: np.ndarray,
    latencies: np.ndarray,
    rewards: np.ndarray,
    views: np.ndarray,
    pile: int,
    burn: int,
    quantiles: np.ndarray,
    rulebook: np.ndarray,
) -> int:
    """Run a tick of every race that is not over, and count those that it ends.

    `views` holds both seats' observations, and is updated in place. `actions` is overwritten.
    """
    rules, ended = rulebook[0], 0
    for index in range(len(tables)):
        table, seen, slaps = tables[index], views[index], actions[index]
        if table["over"]:
            continue
        tick = table["tick"]
        for number in range(2):
            is_free = not table["seats"][number]["flying"]
            seen[number, SENT + tick] = slaps[number] == SLAP and is_free
        _run_tick(table, slaps, latencies[index], quantiles, rules)
        _show(table, seen, rules)
        if table["flips"] == 0:
            continue
        # The card is flipped. If it makes a pattern, both hands race for it, and no other follows.
        is_pattern, table["gap"] = table["matched"] != 0, FOR_EVER
        slaps[0] = slaps[1] = SLAP
        while is_pattern and not table["over"]:
            _run_tick(table, slaps, latencies[index], quantiles, rules)
        table["tick"], table["over"] = tick + 1, True
        ended += 1
        burns = _burns(seen[0], is_pattern), _burns(seen[1], is_pattern)
        for number in range(2):
            takes = is_pattern * (1 if table["winner"] == number else -1)
            rewards[index, number] = reward(pile, burn, takes, burns[number], burns[1 - number])
    return ended


@rule
def _run_tick(
    table: Table, actions: np.ndarray, latencies: np.ndarray, quantiles: np.ndarray, rules: Rules
) -> None:
    """Call `run_tick`, which is inlined, from one place, so that it is compiled only once."""
    run_tick(table, actions, latencies, quantiles, rules)


@rule
def _show(table: Table, seen: np.ndarray, rules: Rules) -> None:
    """Write the last tick's landings and the times into both seats' observations."""
    tick, ticks, seconds = table["tick"], rules["longest_gap"], rules["tick_ms"] * MS.scale
    for number in range(2):
        seat = table["seats"][number]
        seen[number, AGE] = tick * seconds
        flight = seat["flying"] * (tick - seat["sent_ms"] // rules["tick_ms"])
        seen[number, FLIGHT] = flight * seconds
        column = SENT + ticks + tick - 1
        seen[number, column] = seen[1 - number, column + ticks] = seat["landed"] > 0


@rule
def _burns(view: np.ndarray, is_pattern: bool) -> int:
    """A seat's false slaps: its hands that have landed or, with no pattern, all that it sent."""
    ticks, count = (len(view) - SENT) // 3, 0
    for tick in range(ticks):
        count += int(view[SENT + is_pattern * ticks + tick])
    return count
