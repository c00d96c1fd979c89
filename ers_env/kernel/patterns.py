"""Which piles can be slapped. Sets of ranks and of patterns are bit masks."""

from collections import namedtuple
from typing import Any

import numpy as np

from ers_env.cards import ACE, JACK, JOKER, KING, NUM_RANKS, QUEEN, RANK_BITS
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.state import Rules, Table
from ers_env.layout import PATTERNS

# Each pattern's bit, by name. Compiled code reads a named tuple's members as constants.
BIT: Any = namedtuple("BIT", PATTERNS)(*range(len(PATTERNS)))
NUM_PATTERNS = len(PATTERNS)  # the bits of a table's shapes come after theirs
ANY_RANK = (1 << NUM_RANKS) - 1
NO_RANK = RANK_BITS  # what lies below the first card; no card has it
ROUND = ACE + 1  # a row wraps round from A to 2


@hot
def rank_at(table: Table, depth: int) -> int:
    """The rank of the face-up card `depth` below the top."""
    place = table["pile_count"] - 1 - depth
    return int(np.int64(table["pile"][place]) & RANK_BITS) if place >= 0 else NO_RANK


@rule
def makes_ten_with(rank: int) -> int:
    two, nine = 0, 7
    if rank == ACE:
        return 1 << nine
    if rank == nine:
        return 1 << ACE
    return 1 << (nine - 1 - rank) if two <= rank < nine else 0


@rule
def spouse_of(rank: int) -> int:
    return 1 << (QUEEN + KING - rank) if QUEEN <= rank <= KING else 0


@rule
def extends_row(table: Table, length: int) -> int:
    """The rank that continues the top `length` cards, if they rise or fall by ones."""
    top = rank_at(table, 0)
    step = (top - rank_at(table, 1)) % ROUND
    if top >= JOKER or (step != 1 and step != ROUND - 1):
        return 0
    for depth in range(1, length):
        if rank_at(table, depth) != (top - depth * step) % ROUND:
            return 0
    return 1 << ((top + step) % ROUND)


@hot
def ranks_that_make(pattern: int, table: Table) -> int:
    """The ranks that would make the pile end in `pattern`, if flipped now."""
    top, second = rank_at(table, 0), rank_at(table, 1)
    if pattern == BIT.double:
        return 1 << top
    if pattern == BIT.sandwich:
        return 1 << second if second != top else 0
    if pattern == BIT.top_bottom:
        return 1 << rank_at(table, max(0, table["pile_count"] - 1))
    if pattern == BIT.tens:
        return makes_ten_with(top) | (makes_ten_with(second) if JACK <= top <= ACE else 0)
    if pattern == BIT.marriage:
        return spouse_of(top)
    if pattern == BIT.divorce:
        return spouse_of(second)
    if pattern == BIT.three_in_a_row:
        return extends_row(table, 2)
    if pattern == BIT.four_in_a_row:
        return extends_row(table, 3)
    if pattern == BIT.joker:
        return 1 << JOKER
    return 0


@rule
def ranks_that_complete(shape: np.ndarray, table: Table) -> int:
    """The ranks that would make the pile end in `shape`, if flipped now."""
    length, top = int(np.int64(shape[0])), int(np.int64(shape[1]))
    if table["pile_count"] < length - 1:
        return 0
    ranks = 1 << top if top < NUM_RANKS else ANY_RANK
    for depth in range(length - 1):
        card, rank = shape[2 + depth], rank_at(table, depth)
        if card < NUM_RANKS and card != rank:
            return 0
        if card == top:
            ranks &= 1 << rank
        for above in range(depth):
            if card == shape[2 + above] and rank != rank_at(table, above):
                return 0
    return ranks


@rule
def patterns_made_by(rank: int, table: Table, rules: Rules) -> int:
    """The enabled patterns that the pile would end in, if `rank` were flipped now."""
    made = 0
    for pattern in range(NUM_PATTERNS):
        if rules["patterns"] >> pattern & 1:
            made |= (ranks_that_make(pattern, table) >> rank & 1) << pattern
    for shape in range(rules["num_shapes"]):
        ranks = ranks_that_complete(rules["shapes"][shape], table)
        made |= (ranks >> rank & 1) << (NUM_PATTERNS + shape)
    return made


@rule
def slappable_ranks(table: Table, rules: Rules) -> int:
    """The ranks that would make the pile slappable, if flipped now."""
    ranks = 0
    for pattern in range(NUM_PATTERNS):
        if rules["patterns"] >> pattern & 1:
            ranks |= ranks_that_make(pattern, table)
    for shape in range(rules["num_shapes"]):
        ranks |= ranks_that_complete(rules["shapes"][shape], table)
    return ranks
