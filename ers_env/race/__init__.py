"""The race for one card: when to slap, as a game of two seats that is small enough to solve.

Every function takes the race's options as keywords: `pile`, `chance`, `burn`, `latency_ms`,
`flip_ms` and `tick_ms`. A **strategy** is a function from a batch of the fields that a seat sees to
the chance of slapping now, such as `lambda seen: seen["age"] >= 400`.
"""

from typing import Any, NamedTuple

import numpy as np

from ers_env.race.batches import batch
from ers_env.race.model import Strategy, model_of
from ers_env.race.one_race import env, parallel_env
from ers_env.race.options import RaceOptions
from ers_env.race.solver import equilibrium

__all__ = ["Solution", "batch", "env", "exploitability", "parallel_env", "solve", "value"]


class Solution(NamedTuple):
    """An equilibrium: neither seat can gain by changing its strategy."""

    value: float  #: Seat 0's mean reward, in cards.
    strategies: tuple[Strategy, Strategy]  #: One for each seat.
    first_hand: np.ndarray
    """For each seat and tick, the chance that its first hand leaves then, if nothing has landed
    or been flipped."""


def value(a: Strategy, b: Strategy, **options: Any) -> float:
    """Seat 0's exact mean reward, when it plays `a` and seat 1 plays `b`."""
    model = model_of(RaceOptions.parse(options))
    pays = model.flip_values(0, model.reach(1, b))
    return float(sum(map(np.vdot, model.reach(0, a), pays)))


def exploitability(a: Strategy, b: Strategy | None = None, **options: Any) -> float:
    """What a best response earns, as the mean over the two seats. It is 0 at an equilibrium.

    Seat 0 plays `a`, and seat 1 plays `b`, which is `a` unless it is given.
    """
    model = model_of(RaceOptions.parse(options))
    against_a = model.best_value(1, model.reach(0, a))
    against_b = model.best_value(0, model.reach(1, a if b is None else b))
    return max(0.0, (against_a + against_b) / 2)  # rounding can dip below 0


def solve(**options: Any) -> Solution:
    """An equilibrium. A best response gains at most 0.0005 cards from it, and mostly far less."""
    race = RaceOptions.parse(options)
    strategies = equilibrium(model_of(race))
    slaps = np.array([strategy(race.quiet_ticks()) for strategy in strategies])
    first_hand = np.diff(1 - np.cumprod(1 - slaps, axis=1), prepend=0)
    return Solution(value(*strategies, **options), strategies, first_hand)
