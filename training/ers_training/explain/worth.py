"""A situation's worth: its Shapley value over the win rates of the hybrids."""

from math import factorial

import numpy as np

from ers_training.explain.situations import HYBRIDS, SITUATIONS


def worth_of(situation: int, wins: np.ndarray, seats: int) -> tuple[float, list[float]]:
    """Return the worth and its 95% interval, from each hybrid's wins on each deal.

    A can take over the situations from B in any order. The worth is the win rate that this one
    adds at its turn, averaged over all orders. The sums are of whole numbers, and so are exact.
    """
    from scipy.special import stdtrit  # SciPy is slow to import.

    count, deals, bit = len(SITUATIONS), wins.shape[1], 1 << situation
    gains = np.zeros(deals, np.int64)
    for hybrid in HYBRIDS[HYBRIDS & bit == 0].tolist():
        before = hybrid.bit_count()
        orders = factorial(before) * factorial(count - 1 - before)
        gains += orders * (wins[hybrid | bit].astype(int) - wins[hybrid])
    scale = factorial(count) * seats
    worth = int(gains.sum()) / (scale * deals)
    # This is Student's t over the deals. The squares get two more games' worth, because deals that
    # all agree do not show that every deal would.
    squares = ((gains / scale - worth) ** 2).sum() + 2 / seats**2
    margin = float(stdtrit(deals, 0.975) * np.sqrt(squares) / deals)
    return worth, [max(worth - margin, -1.0), min(worth + margin, 1.0)]
