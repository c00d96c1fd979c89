"""An equilibrium of the model, as one linear programme in the sequence form.

At each tick a seat's unknowns are its reach, the part of that which waits, and the part which
slaps. They obey linear equations, and the value is linear in each seat's.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import optimize, sparse

from ers_env.layout import Seen
from ers_env.parsing import InputError
from ers_env.race.hands import Stage
from ers_env.race.model import Model

EFFORT = 1e-6  # a price on each hand sent, which picks an equilibrium without idle slaps


class SolvedStrategy:
    """Looks its chance up by the tick and by both seats' records of landings."""

    def __init__(self, model: Model, seat: int, unknowns: np.ndarray) -> None:
        self._tick_ms, self._chances = model.options.tick_ms, []
        self._own_next, self._rival_next = (_next_records(model.hands[s]) for s in (seat, 1 - seat))
        for own, rival in model.stages(seat)[:-1]:
            here, unknowns = np.split(unknowns, [3 * len(own.flight) * len(rival.landed)])
            free = own.flight == 0  # one state for each record
            _, waits, slaps = here.reshape(3, len(free), -1)[:, free].clip(0)
            chances = slaps / np.maximum(waits + slaps, 1e-12)
            self._chances.append(chances[own.record[free].argsort()])

    def __call__(self, seen: Seen) -> np.ndarray:
        landed, ticks = seen["landed"].astype(int), seen["age"] / self._tick_ms
        solved = len(self._chances)
        if landed.shape[-1] != solved or np.any((ticks % 1 > 0) | (ticks > solved)):
            raise InputError(
                f"this strategy was solved for {solved} ticks of {self._tick_ms} ms: give it a "
                "race with the same flip_ms and tick_ms"
            )
        chances = np.zeros(np.shape(ticks))
        own = rival = np.zeros(np.shape(ticks), int)
        for tick, table in enumerate(self._chances):
            chances = np.where(ticks == tick, table[own, rival], chances)
            own = self._own_next[tick][own, landed[..., 0, tick]]
            rival = self._rival_next[tick][rival, landed[..., 1, tick]]
        return chances * (seen["flight"] == 0)


def equilibrium(model: Model) -> tuple[SolvedStrategy, SolvedStrategy]:
    own, rival = _equations(model, 0), _equations(model, 1)
    # Seat 0 picks its unknowns and, for each of its rival's equations, a reward that it is sure of.
    unknowns, bounds = own.shape[1], rival.shape[0]
    found = optimize.linprog(
        np.append(np.zeros(unknowns), -np.eye(1, bounds)),
        A_ub=sparse.hstack([-_rewards(model).T, rival.T]),
        b_ub=np.zeros(rival.shape[1]),
        A_eq=sparse.hstack([own, sparse.coo_array((own.shape[0], bounds))]),
        b_eq=np.eye(1, own.shape[0]),
        bounds=[(0, None)] * unknowns + [(None, None)] * bounds,
        method="highs-ipm",
    )
    if not found.success:
        raise RuntimeError(f"the race's linear programme failed: {found.message}")
    dual = -found.ineqlin.marginals  # it solves seat 1's programme
    return SolvedStrategy(model, 0, found.x[:unknowns]), SolvedStrategy(model, 1, dual)


def _equations(model: Model, seat: int) -> sparse.coo_array:
    """Sums of a seat's unknowns. The first must be 1, and all others 0."""
    pairs = model.stages(seat)
    blocks: list[list[Any]] = [[None] * 2 * len(pairs) for _ in range(2 * len(pairs))]
    for tick, (own, rival) in enumerate(pairs):
        same = sparse.eye_array(len(own.flight) * len(rival.landed))
        reach, actions = 2 * tick, 2 * tick + 1
        blocks[reach][reach] = same
        blocks[actions][reach], blocks[actions][actions] = -same, sparse.hstack([same, same])
        if tick:
            records = len(rival.landed)
            grows = sparse.coo_array((np.ones(records), (np.arange(records), rival.grew_from)))
            blocks[reach][reach - 1] = -sparse.kron(own.came_by, grows, "coo")
    return sparse.block_array(blocks)


def _rewards(model: Model) -> sparse.coo_array:
    """What each product of the two seats' unknowns adds to seat 0's reward."""
    blocks = []
    for tick, (own, rival) in enumerate(model.stages(0)):
        rewards = np.zeros((0, 0))
        if tick in model.flips:
            rewards = model.flips[tick] + EFFORT * (rival.sent - own.sent[:, None])
        i, j = rewards.nonzero()
        where = i * len(rival.landed) + rival.record[j], j * len(own.landed) + own.record[i]
        shape = 3 * len(own.flight) * len(rival.landed), 3 * len(rival.flight) * len(own.landed)
        blocks.append(sparse.coo_array((rewards[i, j], where), shape))
    return sparse.block_diag(blocks)


def _next_records(hand: list[Stage]) -> list[np.ndarray]:
    """For each tick, what each record grows into without a landing and with one. A landing that
    the model leaves out is passed over."""
    tables = []
    for tick, (now, after) in enumerate(pairwise(hand)):
        table, landed = np.zeros((len(now.landed), 2), int), after.landed[:, tick]
        table[after.grew_from[~landed]] = np.flatnonzero(~landed)[:, None]
        table[after.grew_from[landed], 1] = np.flatnonzero(landed)
        tables.append(table)
    return tables
