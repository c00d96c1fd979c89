"""How a seat chooses: at each tick, by a plan for each public event, or by a compiled baseline."""

import numpy as np

from ers_env.kernel.jit import hot
from ers_env.kernel.state import FLIP, SLAP, Chair, record
from ers_env.layout import STEP_TICKS

BY_TICK, BY_EVENT, BY_RULE = range(3)

CHAIR = record(
    ("chooses", np.uint8),  # one of the three ways above
    ("is_callers", np.bool_),  # the caller plays it, and not a policy
    ("due", np.bool_),  # its table waits for its next action or plan
    ("action", np.uint8),  # for the coming tick, or in the last
    # A plan: in which tick of the step to slap, and from which to flip. 0 is never.
    ("slap_at", np.uint8),
    ("flip_from", np.uint8),
    ("ticks", np.uint8),  # run in this step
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
    """What a plan does in its step's `tick`, counted from 1. It takes arrays too."""
    flips = (flip_from > 0) & (flip_from <= tick) & (slap_at != tick)
    return SLAP * (slap_at == tick) + FLIP * flips


@hot
def waiting_ticks(chair: Chair) -> int:
    """For how many more ticks its plan only waits, short of the step's last."""
    ticks, acts_at = int(np.int64(chair["ticks"])), STEP_TICKS
    if chair["slap_at"] > ticks:
        acts_at = int(np.int64(chair["slap_at"]))
    if chair["flip_from"] > 0:
        acts_at = min(acts_at, int(np.int64(chair["flip_from"])))
    return acts_at - ticks - 1
