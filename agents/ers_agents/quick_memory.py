"""A faster `card_memory.step` for play: in place, a few rows at a time, and partly compiled.

It does the same sums in the same order, so it gives the same numbers to the last bit.
"""

import numpy as np

from ers_agents.card_memory import (
    UNKNOWN,
    WAVES,
    WIDTH,
    Controls,
    Event,
    Weights,
    blank_state,
    control,
    softmax,
)
from ers_env.cards import NUM_RANKS
from ers_env.kernel.jit import entry, hot

SEATS_AT_ONCE = 128  # the stores of this many seats fit in a processor's cache


class QuickMemory:
    """A `State` for each id, with the softmax of its scores in place of the scores."""

    def __init__(self, weights: Weights, num_ids: int, seats: int) -> None:
        self._weights, self._rows_at_once = weights, SEATS_AT_ONCE // seats
        self._shared, self._seats, self._beliefs, _ = blank_state(num_ids, seats)
        self._beliefs[:] = 1 / (NUM_RANKS + 1)

    def forget(self, ids: np.ndarray) -> None:
        self._shared[ids] = self._seats[ids] = 0
        self._beliefs[ids] = 1 / (NUM_RANKS + 1)

    def take_in(self, event: Event, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Step the memory of each of `ids` by one event. Return their beliefs and tallies."""
        starts = range(0, len(ids), self._rows_at_once)
        parts = [slice(start, start + self._rows_at_once) for start in starts]
        tallies = [self._step(Event(*(each[part] for each in event)), ids[part]) for part in parts]
        return self._beliefs[ids], np.concatenate(tallies)

    def _step(self, event: Event, ids: np.ndarray) -> np.ndarray:
        now, rows = control(np, self._weights, event), len(ids)
        recalled = self._beliefs[ids][..., :UNKNOWN].reshape(rows, -1, NUM_RANKS)
        passed_on = recalled.mT @ now.pass_on.reshape(rows, -1, WIDTH)
        _update_stores(self._shared, self._seats, ids.astype(np.int64), now, passed_on)
        scores = np.empty((rows, *self._beliefs.shape[1:]), np.float32)
        scores[..., :UNKNOWN] = now.read @ self._seats[ids].mT
        scores[..., UNKNOWN] = self._weights["memory.unknown"]
        self._beliefs[ids] = softmax(np, scores)
        return self._shared[ids] @ self._weights["memory.tally"]


@entry
def _update_stores(
    shared: np.ndarray, seats: np.ndarray, ids: np.ndarray, now: Controls, passed_on: np.ndarray
) -> None:
    for row in range(len(ids)):
        common = shared[ids[row]]
        for seat in range(seats.shape[1]):
            own = seats[ids[row], seat]
            _turn(own, now.seat_cos[row, seat, 0], now.seat_sin[row, seat, 0])
            _add(own, common, now.seat_input[row, seat, 0, 0])
        _turn(common, now.shared_cos[row, 0], now.shared_sin[row, 0])
        for rank in range(NUM_RANKS):
            for real in range(WAVES):
                common[rank, real] += now.shared_input[row, rank, 0]
        _add(common, passed_on[row], np.float32(1))


@hot
def _turn(store: np.ndarray, cos: np.ndarray, sin: np.ndarray) -> None:
    for rank in range(NUM_RANKS):
        for wave in range(WAVES):
            real, imaginary = store[rank, wave], store[rank, WAVES + wave]
            store[rank, wave] = real * cos[wave] + imaginary * sin[wave]
            store[rank, WAVES + wave] = imaginary * cos[WAVES + wave] + real * sin[WAVES + wave]


@hot
def _add(store: np.ndarray, other: np.ndarray, gate: np.float32) -> None:
    for rank in range(NUM_RANKS):
        for part in range(WIDTH):
            store[rank, part] += gate * other[rank, part]
