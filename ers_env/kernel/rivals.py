"""The compiled rivals by number, and how their wish to slap becomes an action."""

import numpy as np

from ers_env.kernel.baselines import counter, gambler, random, reflex, risk, sloppy
from ers_env.kernel.chance import uniform
from ers_env.kernel.fields import flag, ms
from ers_env.kernel.held_out import hothead, miser, shark
from ers_env.kernel.jit import hot
from ers_env.kernel.observe import AT, update_view, write_slappable
from ers_env.kernel.state import FLIP, SLAP, WAIT, Chair, Rules, Table

NEVER, RANDOM, REFLEX, SLOPPY, RISK, GAMBLER, COUNTER, SHARK, HOTHEAD, MISER = range(10)


@hot
def update_rival_view(
    chair: Chair, table: Table, number: int, view: np.ndarray, rules: Rules
) -> None:
    """Bring a rival's observation up to date. `reflex` usually needs only `slappable`."""
    if chair["rule"] == REFLEX and not rules["manual"]:
        write_slappable(table, view)
    else:
        update_view(table, number, view, True, rules)


@hot
def wants_to_slap(chair: Chair, view: np.ndarray, rules: Rules) -> bool:
    number = chair["rule"]
    if number == REFLEX:
        return reflex(view)
    if number == COUNTER:
        return counter(view, rules)
    if number == RANDOM:
        return random(chair)
    if number == SLOPPY:
        return sloppy(chair, view)
    if number == RISK:
        return risk(chair, view, rules)
    if number == GAMBLER:
        return gambler(view, rules)
    if number == SHARK:
        return shark(view, rules)
    if number == HOTHEAD:
        return hothead(chair, view, rules)
    return number == MISER and miser(view, rules)


@hot
def rival_action(chair: Chair, view: np.ndarray, rules: Rules) -> int:
    """Return a rival's action in the coming tick.

    With manual flips, a rival flips at an evenly drawn allowed tick. `shark` flips at the first, so
    that it alone knows when its card will come.
    """
    slaps = wants_to_slap(chair, view, rules)
    if rules["manual"]:
        ticks_left = (rules["longest_ms"] - ms(view, AT.age)) / rules["tick_ms"]
        flips = chair["rule"] == SHARK or uniform(chair["stream"], 0) * ticks_left < 1
        hand_leaves = slaps and not (flag(view, AT.flight) or flag(view, AT.locked_out))
        if flips and not hand_leaves:
            return FLIP
    return SLAP if slaps else WAIT
