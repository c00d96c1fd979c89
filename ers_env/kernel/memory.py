"""What perfect recall of public events gives. A card that was never flipped stays unknown."""

import numpy as np

from ers_env.cards import JACK, NUM_RANKS, RANK_BITS, SEEN
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.patterns import slappable_ranks
from ers_env.kernel.state import Rules, Table, card_at
from ers_env.layout import TOP_CARDS


@hot
def known_chances(card: int, rules: Rules) -> int:
    """The chances of a letter card that has been seen, and 0 for any other card."""
    return rules["chances"][card & RANK_BITS] if card & SEEN else 0


@hot
def remember_in_pile(table: Table, card: int, rules: Rules) -> None:
    if known_chances(card, rules):
        table["pile_letters"][(card & RANK_BITS) - JACK] += 1


@rule
def recall_own_letters(table: Table, number: int, rules: Rules) -> None:
    seat = table["seats"][number]
    for depth in range(TOP_CARDS):
        held = depth < seat["count"]
        seat["letters"][depth] = known_chances(card_at(seat, depth), rules) if held else 0


@rule
def foresee_next_card(table: Table, rules: Rules) -> None:
    """Whether the next card is known, and the chance that it makes the pile slappable."""
    if table["collect_next"]:
        table["next_known"], table["next_chance"] = False, 0.0
        return
    card = card_at(table["seats"][table["owner"]], 0)
    wanted = slappable_ranks(table, rules)
    table["next_known"] = card & SEEN != 0
    if table["next_known"]:
        table["next_chance"] = wanted >> (card & RANK_BITS) & 1
        return
    good = unseen = np.int64(0)
    for rank in range(NUM_RANKS):
        unseen += np.int64(table["unseen"][rank])
        good += np.int64(table["unseen"][rank]) * (wanted >> rank & 1)
    table["next_chance"] = good / unseen
