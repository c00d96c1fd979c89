"""Both kinds of reward: each pays the change in a seat's worth."""

import numpy as np

from ers_env.kernel.jit import hot
from ers_env.kernel.state import NOBODY, Rules, Table


@hot
def pay(table: Table, rewards: np.ndarray, rules: Rules) -> None:
    """Worth is (share - 1/N) * N/(N - 1), kept as a whole numerator so that no error builds up.

    It is 1 for the winner and -1/(N - 1) for the others, so `"win"` pays it once, at the end.
    """
    cards_may_have_moved = table["event_count"] > 0 or table["tick"] == 1
    if not (cards_may_have_moved if rules["pay_for_cards"] else table["winner"] != NOBODY):
        return
    num_players, deck = rules["num_players"], table["deck_size"]
    on_table = table["pile_count"] + table["burnt_count"]
    for number in range(num_players):
        seat = table["seats"][number]
        worth = num_players * seat["count"] + on_table - deck
        rewards[number] = (worth - seat["paid"]) / (deck * (num_players - 1))
        seat["paid"] = worth
