"""A recurrent memory for cards, which steps once for each public event.

It has a store for each seat and one that they share. A store holds a wave for each rank: a sum of
phasors, one for each of a few fixed frequencies, so that turning them all moves its contents along.
The weights decide when a store keeps, moves, takes in or passes on its contents, and where it is
read. They start at random and know no rule of the game.

`xp` is `numpy` or, in training, `torch`. Arrays may have any leading dimensions. In play,
`quick_memory` takes the place of `step`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ers_env.cards import NUM_RANKS
from ers_env.layout import TOP_CARDS, Seen

Array: TypeAlias = Any
Weights: TypeAlias = Mapping[str, Array]

WAVES = 40
WIDTH = 2 * WAVES  # the phasors' real parts, then their imaginary parts
FREQUENCIES = np.tile((np.arange(WAVES) + 0.5) * np.pi / WAVES, 2).astype(np.float32)
QUARTER_TURNS = np.repeat([0, np.pi / 2], WAVES).astype(np.float32)
UNKNOWN = NUM_RANKS  # the class of a card that has never lain face up
SHAPES = {
    "memory.shared.gates": (4, 3),  # keep, take in the top card, move
    "memory.seat.gates": (7, 4),  # keep, take in the shared store, move, pass on
    "memory.seat.amounts": (5, 5),  # move, read at, read gain, pass on to, pass on
    "memory.seat.depth": (5,),  # what each card of depth adds to those amounts
    "memory.read": (WAVES,),
    "memory.unknown": (1,),
    "memory.tally": (WIDTH,),
}


class Event(NamedTuple):
    """One public event, as the memory is shown it."""

    card: Array  # (ranks): the top face-up card
    flags: Array  # (seats, 7): hand landed, cards rose, fell; face-up rose, fell; burnt rose; 1
    counts: Array  # (seats, 5): the change in its cards, its cards, face-up, burnt, 1


class Controls(NamedTuple):
    shared_cos: Array
    shared_sin: Array
    shared_input: Array
    seat_cos: Array
    seat_sin: Array
    seat_input: Array
    read: Array
    pass_on: Array


class State(NamedTuple):
    shared: Array  # (ranks, WIDTH)
    seats: Array  # (seats, ranks, WIDTH)
    scores: Array  # (seats, depth, ranks + 1): logits of each hand's top cards, or of UNKNOWN
    tally: Array  # (ranks): the seen cards on the table


def blank_state(rows: int, seats: int) -> State:
    return State(
        np.zeros((rows, NUM_RANKS, WIDTH), np.float32),
        np.zeros((rows, seats, NUM_RANKS, WIDTH), np.float32),
        np.zeros((rows, seats, TOP_CARDS, NUM_RANKS + 1), np.float32),
        np.zeros((rows, NUM_RANKS), np.float32),
    )


def count_cards(seen: Seen, seats: int) -> np.ndarray:
    """The cards in each hand, face up and burnt. An event is a tick in which these change."""
    on_table = [seen[name][..., None] for name in ("pile_count", "burnt_count")]
    return np.concatenate([seen["card_counts"][..., :seats], *on_table], axis=-1)


def describe(seen: Seen, before: np.ndarray) -> Event:
    """Describe the event in `seen`. `before` is what `count_cards` gave at the last event."""
    seats = before.shape[-1] - 2
    now = count_cards(seen, seats)
    hands, pile, burnt = np.split(now - before, [-2, -1], axis=-1)
    flags = [seen["landed"][..., :seats] > 0, hands > 0, hands < 0, pile > 0, pile < 0, burnt > 0]
    counts = [hands, *np.split(now, [-2, -1], axis=-1)]
    return Event(seen["top_cards"][..., 0, :].astype(np.float32), _columns(flags), _columns(counts))


def control(xp: Any, weights: Weights, event: Event) -> Controls:
    """What an event does to the stores."""
    shared = event.flags[..., 0, 3:] @ weights["memory.shared.gates"]
    gates = sigmoid(xp, event.flags @ weights["memory.seat.gates"][:, :3])
    amounts = event.counts @ weights["memory.seat.amounts"]
    depths = xp.arange(TOP_CARDS, dtype=xp.float32)[:, None]
    deep = amounts[..., None, :] + depths * weights["memory.seat.depth"]
    gain = xp.exp(xp.clip(deep[..., 2] / 5, -5, 5))
    passing = sigmoid(xp, event.flags @ weights["memory.seat.gates"][:, 3:] + deep[..., 4])
    return Controls(
        *_turn(xp, sigmoid(xp, shared[..., 0]), shared[..., 2] / 3),
        (sigmoid(xp, shared[..., 1:2]) * event.card)[..., None],
        *_turn(xp, gates[..., 0], gates[..., 2] * amounts[..., 0]),
        gates[..., 1, None, None],
        _phasors(xp, gain, deep[..., 1]) * xp.exp(xp.tile(weights["memory.read"], (2,))),
        _phasors(xp, passing, deep[..., 3]),
    )


def step(xp: Any, weights: Weights, state: State, now: Controls) -> State:
    """Update every store from the old state, and then read it."""
    rows = len(state.scores)
    recalled = softmax(xp, state.scores)[..., :UNKNOWN].reshape(rows, -1, NUM_RANKS)
    shared = state.shared * now.shared_cos + xp.roll(state.shared, WAVES, -1) * now.shared_sin
    shared += now.shared_input * xp.asarray(QUARTER_TURNS == 0)
    shared += recalled.mT @ now.pass_on.reshape(rows, -1, WIDTH)
    seats = state.seats * now.seat_cos + xp.roll(state.seats, WAVES, -1) * now.seat_sin
    seats += now.seat_input * state.shared[:, None]
    scores = now.read @ seats.mT
    unknown = xp.zeros_like(scores[..., :1]) + weights["memory.unknown"]
    scores = xp.concatenate([scores, unknown], axis=-1)
    return State(shared, seats, scores, shared @ weights["memory.tally"])


def sigmoid(xp: Any, values: Array) -> Array:
    return (xp.tanh(values / 2) + 1) / 2


def softmax(xp: Any, scores: Array) -> Array:
    odds = xp.exp(scores - xp.amax(scores, axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _phasors(xp: Any, size: Array, place: Array) -> Array:
    """The wave of one card at `place`."""
    angles = place[..., None] * xp.asarray(FREQUENCIES) - xp.asarray(QUARTER_TURNS)
    return size[..., None] * xp.cos(angles)


def _turn(xp: Any, size: Array, places: Array) -> tuple[Array, Array]:
    """The two factors that scale a store by `size` and move it along by `places`."""
    size, angles = size[..., None, None], places[..., None, None] * xp.asarray(FREQUENCIES)
    return size * xp.cos(angles), size * xp.sin(angles * xp.asarray(np.sign(QUARTER_TURNS - 1)))


def _columns(columns: list[np.ndarray]) -> np.ndarray:
    """Stack columns side by side, and add a column of ones for the biases."""
    return np.stack(np.broadcast_arrays(*columns, 1), axis=-1, dtype=np.float32)
