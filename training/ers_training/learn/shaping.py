"""A training reward that values letter cards above the others.

A jack wins more piles than any number card, but that pays off too late for a discounted count of
cards to show. This is the `"cards"` reward with weighted cards, so a game's total is the same.
"""

import numpy as np

from ers_env.cards import RANK_BITS, RANKS
from ers_env.kernel.jit import entry
from ers_env.kernel.state import card_at
from ers_env.tables import Tables


def learner_worth(tables: Tables, letter_bonus: float) -> np.ndarray:
    """Seat 0's worth at each table, where a letter card weighs 1 + `letter_bonus` / its chances."""
    chances, seats = tables.options.chances, tables.options.num_players
    weights = np.array([1 + letter_bonus / chances.get(rank, np.inf) for rank in RANKS])
    shares = np.empty(tables.num_tables)
    weigh_shares(tables.records, weights, seats, shares)
    return (shares * seats - 1) / (seats - 1)


@entry
def weigh_shares(tables: np.ndarray, weights: np.ndarray, seats: int, shares: np.ndarray) -> None:
    for index in range(len(tables)):
        table = tables[index]
        own = others = on_table = 0.0
        for number in range(seats):
            for depth in range(table["seats"][number]["count"]):
                weight = weights[card_at(table["seats"][number], depth) & RANK_BITS]
                own, others = (own + weight, others) if number == 0 else (own, others + weight)
        for place in range(table["pile_count"]):
            on_table += weights[table["pile"][place] & RANK_BITS]
        for place in range(table["burnt_count"]):
            on_table += weights[table["burnt"][place] & RANK_BITS]
        shares[index] = (own + on_table / seats) / (own + others + on_table)
