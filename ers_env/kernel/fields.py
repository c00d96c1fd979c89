"""Reading an observation in compiled code, in the units that `layout.Seen` gives."""

import numpy as np

from ers_env.cards import JACK, JOKER, NUM_RANKS
from ers_env.kernel.jit import hot
from ers_env.kernel.observe import AT, PER_CARD, PER_MS
from ers_env.kernel.patterns import NO_RANK


@hot
def flag(view: np.ndarray, at: int) -> bool:
    """Read a flag. For a field with a place for each seat, this is the observer's own."""
    return view[at] != 0


@hot
def cards(view: np.ndarray, at: int) -> int:
    return int(view[at] * (1 / PER_CARD) + 0.5)


@hot
def ms(view: np.ndarray, at: int) -> int:
    return int(np.rint(view[at] / np.float32(PER_MS)))


@hot
def total(view: np.ndarray, at: int, length: int) -> int:
    found = 0
    for place in range(at, at + length):
        found += int(view[place])
    return found


@hot
def shown_rank(view: np.ndarray, depth: int) -> int:
    """The rank of the face-up card `depth` below the top."""
    for rank in range(NUM_RANKS):
        if flag(view, AT.top_cards + depth * NUM_RANKS + rank):
            return rank
    return NO_RANK


@hot
def is_letter(rank: int) -> bool:
    return JACK <= rank < JOKER


@hot
def landing_ms(view: np.ndarray) -> int:
    """When a hand sent now lands on average, from the start of the gap."""
    return ms(view, AT.age) + ms(view, AT.latency_mean)
