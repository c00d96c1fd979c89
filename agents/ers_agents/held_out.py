"""The benchmark's held-out rivals. No training should meet them."""

from dataclasses import dataclass

import numpy as np

from ers_agents.heuristics import Heuristic
from ers_env import FLIP, Public
from ers_env.cards import JACK, JOKER
from ers_env.layout import Seen

HELD_OUT = ("shark", "hothead", "miser")


@dataclass
class Shark(Heuristic):
    """Beats other counters to a known pattern, plays the odds on an unknown card, and burns its
    way to a known letter card. Its figures come from a search against three `counter`s."""

    observation = "memory"

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        slaps = self.wants_to_slap(seen := self.layout.read(observations), ids)
        if self.options.flip == "auto":
            return slaps
        # It flips as soon as it may, so that it alone knows when its card will come.
        return np.where(slaps & (seen["flight"] == 0) & ~seen["locked_out"][:, 0], slaps, FLIP)

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        shortest, longest = self.options.gap_ms
        chance, own_flip = seen["next_chance"], seen["flip_owner"][:, 0]
        landing, deviation = seen["age"] + seen["latency_mean"], seen["latency_deviation"]

        # Aiming at the mean gap burns a card now and then, but wins the race far more often.
        flip_at = (np.maximum(shortest, seen["age"] + self.options.tick_ms) + longest) / 2
        if self.options.flip == "manual":
            flip_at = np.where(own_flip, shortest + deviation, flip_at)
        slaps = (chance == 1) & (landing > flip_at + deviation / 2)
        slaps |= seen["slappable"] & (landing < longest + deviation)

        unsure = np.flatnonzero((chance > 0) & (chance < 1) & (landing > longest))
        if len(unsure):
            slaps[unsure] |= self.likes_the_odds(seen.rows(unsure))
        answering = own_flip & (seen["chances_left"] > 0) & (chance < 1) & (landing < shortest)
        if answering.any():
            slaps[answering] |= self.can_dig_for_a_letter(seen.rows(answering))
        return slaps

    def likes_the_odds(self, seen: Seen) -> np.ndarray:
        stake = seen["pile_count"] + seen["burnt_count"] + 1.5 * seen["pile_letters"].sum(axis=1)
        cards = seen["card_counts"][:, 0]
        risk = 2.5 + 6 * (seen["own_letters"][:, 0] > 0) + 1.5 * ((cards > 0) & (cards < 4))
        return seen["next_chance"] * stake > risk * self.options.burn - seen["challenger"][:, 0]

    def can_dig_for_a_letter(self, seen: Seen) -> np.ndarray:
        """Whether its first letter card lies beyond the chances left, and a burn spares it."""
        depth = (seen["own_letters"] > 0).argmax(axis=1)  # 0 if it knows of none
        return depth >= np.maximum(seen["chances_left"], self.options.burn)


@dataclass
class Hothead(Heuristic):
    """Slaps on sight. When a rival beats it to a pile it loses its temper, and slaps blind after
    each letter card of the next pile."""

    def start(self, public: Public) -> None:
        super().start(public)
        self._racing, self._angry = np.zeros((2, public.num_ids), bool)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self._racing[ids] = self._angry[ids] = False

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        new_pile = seen["pile_count"] == 0
        taken = np.flatnonzero(new_pile & (seen["age"] == 0))
        self._angry[ids[taken]] = self._racing[ids[taken]] & ~seen.rows(taken)["collected"][:, 0]
        self._racing[ids] = slaps = seen["slappable"]
        landing = seen["age"] + seen["latency_mean"]
        rash = np.flatnonzero(self._angry[ids] & (landing > self.options.gap_ms[1]))
        if len(rash):
            slaps[rash] |= seen.rows(rash)["top_cards"][:, 0, JACK:JOKER].any(axis=1)
        return slaps


@dataclass
class Miser(Heuristic):
    """Hates to burn a card. It slaps a pile only as the card falls, and slaps ahead only of a
    known pattern on a pile of ten cards or more, late enough to be safe."""

    observation = "memory"

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        earliest = seen["age"] + seen["latency_mean"] - 1.5 * seen["latency_deviation"]
        rich = (seen["next_chance"] == 1) & (seen["pile_count"] >= 10)
        return (seen["slappable"] & (seen["age"] == 0)) | (
            rich & (earliest > self.options.gap_ms[1])
        )
