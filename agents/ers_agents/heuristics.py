"""The baselines' names and parameters. Their rules are compiled: see `ers_env.kernel.baselines`."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ers_env import FLIP, InputError, Policy, Public
from ers_env.cards import JACK, LETTERS, MAX_CARDS
from ers_env.engine.rulebook import make_rulebook
from ers_env.kernel import rivals
from ers_env.kernel.chairs import BY_RULE, CHAIR
from ers_env.kernel.entry import ask_rivals
from ers_env.layout import LEVELS, Seen
from ers_env.parsing import flag, number, whole


class Heuristic(Policy):
    """A policy that only decides when to slap. It flips at an evenly drawn allowed tick."""

    observation = "pattern"

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        """Whether each row slaps in this tick. Write this in a subclass."""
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


class Baseline(Heuristic):
    """A heuristic whose rule is in the kernel, which plays it without calling back into Python.
    `act` runs the same rule on any observations."""

    rule: ClassVar[int]

    def parameters(self) -> tuple[float, float]:
        return 0, 0

    def start(self, public: Public) -> None:
        super().start(public)
        self._rulebook = make_rulebook(public.options, "cards")
        self._chairs = np.full(public.num_ids, self._new_chair())

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self._chairs[ids] = self._new_chair()

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        return self._ask(seen.observations, ids, flips=False) != 0

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        if type(self).wants_to_slap is not Baseline.wants_to_slap or self.options.flip == "auto":
            return super().act(observations, ids)
        return self._ask(observations, ids, flips=True)

    def _ask(self, observations: np.ndarray, ids: np.ndarray, flips: bool) -> np.ndarray:
        views, width = np.array(observations, np.float32, order="C"), LEVELS[self.observation].width
        if views.ndim != 2 or len(views) != len(ids) or views.shape[1] < width:
            raise InputError(f"it takes observations of shape {len(ids), width}, not {views.shape}")
        chairs, actions = self._chairs[ids], np.empty(len(ids), np.int64)
        chairs["stream"][:, 0] = self._streams[ids]
        ask_rivals(chairs, views, flips, actions, self._rulebook)
        self._chairs[ids], self._streams[ids] = chairs, chairs["stream"][:, 0]
        return actions

    def _new_chair(self) -> np.ndarray:
        chair = np.zeros((), CHAIR)
        chair["chooses"], chair["rule"], chair["parameters"] = BY_RULE, self.rule, self.parameters()
        return chair

    def _compiled_chair(self) -> np.ndarray | None:
        """Only our own baselines run in the kernel, as a user's subclass may change the rule."""
        return self._new_chair() if type(self).__module__.startswith("ers_agents.") else None


@dataclass(eq=False)
class Never(Baseline):
    """Never slaps."""

    rule = rivals.NEVER
    observation = "raw"


@dataclass(eq=False)
class Random(Baseline):
    """Slaps with chance `p` in each 100 ms."""

    rule = rivals.RANDOM
    observation = "raw"
    p: float = 0.02

    def __post_init__(self) -> None:
        self.p = number("random's p", self.p, 0, 1)

    def parameters(self) -> tuple[float, float]:
        return (1 - self.p) ** (self.options.tick_ms / 100), 0


@dataclass(eq=False)
class Reflex(Baseline):
    """Slaps on seeing a slappable pile."""

    rule = rivals.REFLEX


@dataclass(eq=False)
class Sloppy(Baseline):
    """Misses a share `miss` of patterns, and slaps a share `fooled` of near misses.

    A near miss is a card one rank from the last, or of the same rank as the third before it.
    """

    rule = rivals.SLOPPY
    miss: float = 0.15
    fooled: float = 0.1

    def __post_init__(self) -> None:
        self.miss = number("sloppy's miss", self.miss, 0, 1)
        self.fooled = number("sloppy's fooled", self.fooled, 0, 1)

    def parameters(self) -> tuple[float, float]:
        return self.miss, self.fooled


@dataclass(eq=False)
class Risk(Baseline):
    """Slaps on sight, and blind once the pile has `min_pile` cards or, with `after_letter`,
    a letter card. Both rules are from Diamond and Garcia (arXiv:2304.01007)."""

    rule = rivals.RISK
    min_pile: int = 8
    after_letter: bool = False

    def __post_init__(self) -> None:
        self.min_pile = whole("risk's min_pile", self.min_pile, 0, MAX_CARDS)
        self.after_letter = flag("risk's after_letter", self.after_letter)

    def parameters(self) -> tuple[float, float]:
        return self.min_pile, self.after_letter


@dataclass(eq=False)
class Gambler(Baseline):
    """Slaps on sight, and blind when the pile is worth the cards that a miss would burn."""

    rule = rivals.GAMBLER


@dataclass(eq=False)
class Counter(Baseline):
    """Slaps on sight, and ahead of a card that it knows will make a pattern."""

    rule = rivals.COUNTER
    observation = "memory"
