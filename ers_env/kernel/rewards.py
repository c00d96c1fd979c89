"""The `"cards"` and `"win"` rewards. Both pay the change in a seat's `worth`."""

import numpy as np

from ers_env.kernel.jit import hot
from ers_env.kernel.sight import Late, seen_by
from ers_env.kernel.state import NOBODY, Rules, Table


@hot
def worth(table: Table, number: int, rules: Rules) -> int:
    """How far a seat's share of the cards is above a fair one, times the seats and the deck.

    Its share is its hand and 1/N of the cards on the table. Integers avoid rounding errors.
    """
    on_table = table["pile_count"] + table["burnt_count"]
    return rules["num_players"] * table["seats"][number]["count"] + on_table - table["deck_size"]


@hot
def pay(tables: np.ndarray, index: int, rewards: np.ndarray, late: Late, rules: Rules) -> None:
    """Add each seat's gain in worth to `rewards`, scaled so that the winner's total is 1.

    Each loser's total is then -1/(N - 1). `"win"` pays the same totals, but only at the end. A seat
    that sees late is paid for what it has seen, and for the rest when the game ends.
    """
    table = tables[index]
    cards_may_have_moved = table["news"] or table["tick"] == 1 or late is not None
    if not (cards_may_have_moved if rules["pay_for_cards"] else table["winner"] != NOBODY):
        return
    whole_game = table["deck_size"] * (rules["num_players"] - 1)
    for number in range(rules["num_players"]):
        seen = table if table["over"] else seen_by(tables, index, number, late)
        if late is None or seen["news"] or table["over"] or table["tick"] == 1:
            seat, now = table["seats"][number], worth(seen, number, rules)
            rewards[number] += (now - seat["paid"]) / whole_game
            seat["paid"] = now
