"""The baselines. Each reads fields by name, for all rows at once."""

from dataclasses import dataclass

import numpy as np

from ers_env import FLIP, Policy, Public
from ers_env.cards import JACK, LETTERS, MAX_CARDS
from ers_env.layout import Seen
from ers_env.parsing import flag, number, whole


class Heuristic(Policy):
    """A policy that only decides when to slap. It flips at an evenly drawn allowed tick."""

    observation = "pattern"

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        raise NotImplementedError("a heuristic needs a wants_to_slap(seen, ids) method")

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        seen = self.layout.read(observations)
        slaps = self.wants_to_slap(seen, ids)
        if self.options.flip == "auto":
            return slaps
        hand_leaves = slaps & (seen["flight"] == 0) & ~seen["locked_out"][:, 0]
        ticks_left = (self.options.gap_ms[1] - seen["age"]) / self.options.tick_ms
        return np.where(~hand_leaves & (self.random(ids) * ticks_left < 1), FLIP, slaps)

    def lands_after_flip(self, seen: Seen, margin: float = 0.25) -> np.ndarray:
        """Whether a hand sent now outlasts the longest gap, by `margin` of its own deviations."""
        landing = seen["age"] + seen["latency_mean"] - margin * seen["latency_deviation"]
        return (landing > self.options.gap_ms[1]) & ~seen["collect_next"]

    def letters_on_top(self, seen: Seen, depth: int) -> np.ndarray:
        """How many of the top `depth` face-up cards are letter cards."""
        letters = seen["top_cards"][:, :depth, JACK : JACK + len(LETTERS)]
        return (letters & (seen["chances"][:, None] > 0)).sum(axis=(1, 2))


@dataclass
class Never(Heuristic):
    """Never slaps."""

    observation = "raw"

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        return np.zeros(len(ids), bool)


@dataclass
class Random(Heuristic):
    """Slaps with chance `p` in each 100 ms."""

    observation = "raw"
    p: float = 0.02

    def __post_init__(self) -> None:
        self.p = number("random's p", self.p, 0, 1)

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        return self.random(ids) >= (1 - self.p) ** (self.options.tick_ms / 100)


@dataclass
class Reflex(Heuristic):
    """Slaps on seeing a slappable pile."""

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        return seen["slappable"]


@dataclass
class Sloppy(Heuristic):
    """Misses a share `miss` of patterns, and slaps a share `fooled` of near misses.

    A near miss is a card one rank from the last, or of the same rank as the third before it.
    """

    miss: float = 0.15
    fooled: float = 0.1

    def __post_init__(self) -> None:
        self.miss = number("sloppy's miss", self.miss, 0, 1)
        self.fooled = number("sloppy's fooled", self.fooled, 0, 1)

    def start(self, public: Public) -> None:
        super().start(public)
        self._tempted = np.zeros(public.num_ids, bool)

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        new = seen["age"] == 0  # it judges each card once
        if new.any():
            cards = seen["top_cards"][new]
            top, second, fourth = cards[:, 0], cards[:, 1], cards[:, 3]
            neighbours = (top[:, 1:] & second[:, :-1]) | (top[:, :-1] & second[:, 1:])
            near_miss = neighbours.any(axis=1) | (top & fourth).any(axis=1)
            chance = np.where(seen["slappable"][new], 1 - self.miss, near_miss * self.fooled)
            self._tempted[ids[new]] = self.random(ids[new]) < chance
        return self._tempted[ids] & (new | seen["slappable"])


@dataclass
class Risk(Heuristic):
    """Slaps on sight, and blind once the pile has `min_pile` cards or, with `after_letter`,
    a letter card: the two kinds of Diamond and Garcia (arXiv:2304.01007)."""

    min_pile: int = 8
    after_letter: bool = False

    def __post_init__(self) -> None:
        self.min_pile = whole("risk's min_pile", self.min_pile, 0, MAX_CARDS)
        self.after_letter = flag("risk's after_letter", self.after_letter)

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        if self.after_letter:  # a letter card's challenge lasts as long as its pile
            worth_it = seen["challenger"].any(axis=1)
        else:
            worth_it = seen["pile_count"] >= self.min_pile
        return seen["slappable"] | (worth_it & self.lands_after_flip(seen))


@dataclass
class Gambler(Heuristic):
    """Slaps on sight, and blind when the pile is worth the cards that a miss would burn."""

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        slaps = seen["slappable"]
        ready = np.flatnonzero(self.lands_after_flip(seen) & (seen["flight"] == 0))
        if len(ready):
            slaps[ready] |= self.worth_a_gamble(seen.rows(ready))
        return slaps

    def worth_a_gamble(self, seen: Seen) -> np.ndarray:
        """The weights come from a search against three reflex seats on the default table."""
        own, pile, mine = seen["card_counts"][:, 0], seen["pile_count"], seen["challenger"][:, 0]
        prize = pile + seen["burnt_count"] + 4.5 * self.letters_on_top(seen, 4)
        # Under its own challenge, a card that it burns is likely to come back.
        refund = mine * np.where(seen["chances_left"] == 1, 12.5, 3.5)
        price = 21 - own / 7 + 9 * (own <= 3)
        odds = len(self.options.patterns) / 2  # against those of the default two
        with_cards = odds * (prize + refund) > price * self.options.burn
        may_miss = self.options.cardless_false_slap != "eliminate"
        return np.where(own > 0, with_cards, may_miss & (odds * pile >= 12))


@dataclass
class Counter(Heuristic):
    """Slaps on sight, and ahead of a card that it knows will make a pattern."""

    observation = "memory"

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        return seen["slappable"] | ((seen["next_chance"] == 1) & self.lands_after_flip(seen))
