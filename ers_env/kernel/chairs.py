"""A chair records how a seat chooses: each tick, by a plan for each event, or by a baseline."""

import numpy as np

from ers_env.kernel.jit import hot
from ers_env.kernel.state import FLIP, SLAP, Chair, record
from ers_env.layout import STEP_TICKS

BY_TICK, BY_EVENT, BY_RULE = range(3)

CHAIR = record(
    ("chooses", np.uint8),  # BY_TICK, BY_EVENT or BY_RULE
    ("is_callers", np.bool_),  # whoever calls `step` plays this seat, and no policy does
    ("due", np.bool_),  # its table waits for its next action or plan
    ("action", np.uint8),  # its action in the coming tick, if it chooses BY_TICK
    # A plan: in which tick of the step to slap, and from which to flip. 0 is never.
    ("slap_at", np.uint8),
    ("flip_from", np.uint8),
    ("ticks", np.uint8),  # how many ticks of its present step have run
    # A baseline's rule, what it remembers, its parameters and its random stream.
    ("rule", np.uint8),
    ("tempted", np.bool_),
    ("racing", np.bool_),
    ("angry", np.bool_),
    ("parameters", np.float64, 2),
    ("stream", np.uint64, 1),
)


@hot
def planned_action(slap_at: int, flip_from: int, tick: int) -> int:
    """Return a plan's action in `tick` of its step, counted from 1. Arrays work too."""
    flips = (flip_from > 0) & (flip_from <= tick) & (slap_at != tick)
    return SLAP * (slap_at == tick) + FLIP * flips


@hot
def waiting_ticks(chair: Chair) -> int:
    """Count the coming ticks in which a chair's plan only waits, leaving out its step's last."""
    ticks, acts_at = int(np.int64(chair["ticks"])), STEP_TICKS
    if chair["slap_at"] > ticks:
        acts_at = int(np.int64(chair["slap_at"]))
    if chair["flip_from"] > 0:
        acts_at = min(acts_at, int(np.int64(chair["flip_from"])))
    return acts_at - ticks - 1
