"""The rule that net-memory-v1 copies.

Its weights come from a random search against reflex, counter and itself on the default table.
"""

import numpy as np

from ers_agents import Heuristic
from ers_env import FLIP
from ers_env.layout import Seen

LETTER_WORTH = np.array([2, 1.2, 0.8, 0.6])  # J, Q, K, A


class Teacher(Heuristic):
    observation = "memory"

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        seen = self.layout.read(observations)
        slaps = self.wants_to_slap(seen, ids)
        if self.options.flip == "auto":
            return slaps
        # Flipping at the first chance makes its own card's time certain.
        return np.where(slaps & (seen["flight"] == 0), slaps, FLIP)

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        (shortest, longest), burn = self.options.gap_ms, self.options.burn
        chance, cards, left = seen["next_chance"], seen["card_counts"][:, 0], seen["chances_left"]
        own_challenge = seen["challenger"][:, 0]
        own_flip = seen["flip_owner"][:, 0] & ~seen["collect_next"]
        pile = seen["pile_count"] + seen["burnt_count"]
        letters, own_letters = seen["pile_letters"] @ LETTER_WORTH, seen["own_letters"]
        at_stake = (own_letters[:, 0] > 0) / np.sqrt(own_letters[:, 0].clip(1))

        flip_at = np.where(own_flip & seen["manual_flip"], shortest + 50, longest)
        landing = seen["age"] + seen["latency_mean"]
        spare_ms = landing - seen["latency_deviation"] / 4 - flip_at
        prize = pile + 2.7 * letters + 3 * own_flip + own_challenge
        hurry = prize > (4.5 * at_stake + 4 * (cards <= 3) + 2) * burn - 4
        ahead = (chance == 1) & (spare_ms > np.where(hurry, -100, 0))

        price = (2.6 + 5.5 * at_stake + 1.3 * (cards <= 3)) * burn
        price = np.where(cards > 0, price - 1.2 * (own_challenge & (left == 1)), 1.1)
        gamble = (spare_ms > 0) & (chance * (pile + 1.2 * letters) > price) & (chance > 0)

        depth = (own_letters > 0).argmax(axis=1)
        answering = own_flip & (left > 0) & (chance < 1) & (landing < shortest)
        dig = answering & (depth >= np.maximum(left, burn))
        in_time = landing < longest + seen["latency_deviation"]
        return (seen["slappable"] & in_time) | ahead | gamble | dig
