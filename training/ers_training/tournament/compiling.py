"""Compiles the parts of the kernel that entries call.

A confined entry can read the cache of compiled code but not write it, so it would otherwise have
to compile them again in every group, on its own clock.
"""

import re
from collections.abc import Sequence

import numpy as np

from ers_agents import Autopilot
from ers_env import BatchEnv, Options
from ers_env.engine.player import Player
from ers_env.layout import LEVELS, Seen
from ers_training.tournament.hand_ins import HandIn, is_code

_USES_US = re.compile(rb"\bers_(env|agents)\b")


def compile_for(hand_ins: Sequence[HandIn]) -> None:
    """Call each such part once. That is slow the first time, so plain functions skip most of it."""
    player, ids = Player("counter", Options(), 1), np.arange(1)
    player.policy.random(ids)  # networks draw their plans with it
    files = {file for each in hand_ins for file in (*each.own.values(), *each.shared.values())}
    if not any(is_code(file.name) and _USES_US.search(file.read_bytes()) for file in files):
        return
    player.choose(np.zeros((1, LEVELS[player.level].width), np.float32), ids, player.decide)
    for decide in "tick", "event":
        env = BatchEnv(1, observation="known", decide=decide)
        env.reset(0, {"seen": env.reset(0)[0, 0]})
        env.step(Autopilot(["counter", "counter", "never", _looks], env).act())
        env.state()


def _looks(seen: Seen) -> np.ndarray:
    return seen["slappable"]
