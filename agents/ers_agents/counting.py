"""A network that counts cards: it estimates the "memory" level from a lower one, and acts on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ers_agents import card_memory
from ers_agents.card_memory import UNKNOWN, Array, Weights, sigmoid
from ers_agents.network import Network
from ers_agents.quick_memory import QuickMemory
from ers_env import InputError, Public
from ers_env.cards import JACK, JOKER, NUM_RANKS
from ers_env.layout import FLAGGED_PATTERNS, LEVELS, TOP_CARDS, Seen

JUDGE_UNITS = 192
JUDGE_SHAPES = {
    "judge.0.weight": (TOP_CARDS * NUM_RANKS, JUDGE_UNITS),
    "judge.0.bias": (JUDGE_UNITS,),
    "judge.1.weight": (JUDGE_UNITS, len(FLAGGED_PATTERNS) * NUM_RANKS),
    "judge.1.bias": (len(FLAGGED_PATTERNS) * NUM_RANKS,),
}
# This optional tensor is one number: a card counts as known if the memory is this sure of its rank.
SURE = "memory.sure"
RAW, MEMORY = LEVELS["raw"], LEVELS["memory"]


def beneath(seen: Seen, depth: int) -> np.ndarray:
    """The pile without its top `depth` cards, as the judge sees it: three cards and the first."""
    cards = seen["top_cards"][:, depth : depth + TOP_CARDS - 1]
    first = seen["first_card"] & cards[:, 0].any(axis=1, keepdims=True)
    return np.hstack([cards.reshape(len(cards), -1), first], dtype=np.float32)


def judge(xp: Any, weights: Weights, piles: Array) -> Array:
    """Give the logits (rows, patterns, ranks) that a rank, flipped on a pile, makes a pattern."""
    hidden = xp.clip(piles @ weights["judge.0.weight"] + weights["judge.0.bias"], 0, None)
    logits = hidden @ weights["judge.1.weight"] + weights["judge.1.bias"]
    return logits.reshape(len(piles), len(FLAGGED_PATTERNS), NUM_RANKS)


class Estimator:
    """Estimates the fields that an observation lacks, with the card memory and the `judge`."""

    def __init__(self, weights: Mapping[str, np.ndarray], num_ids: int, seats: int) -> None:
        self._weights, self._seats = weights, seats
        self._memory = QuickMemory(weights, num_ids, seats)
        self._counts = np.zeros((num_ids, seats + 2), np.float32)
        self._estimates = np.zeros((num_ids, MEMORY.width - RAW.width), np.float32)

    def forget(self, ids: np.ndarray) -> None:
        self._memory.forget(ids)
        self._counts[ids] = 0

    def complete(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """Add the estimated fields. Call it at every tick or public event of a game, in order."""
        seen = RAW.read(observations)
        counts = card_memory.count_cards(seen, self._seats)
        changed = np.flatnonzero((counts != self._counts[ids]).any(axis=1))
        if len(changed):
            rows, seen = ids[changed], seen.rows(changed)
            self._estimates[rows] = self._estimate(seen, rows)
            self._counts[rows] = counts[changed]
        return np.hstack([observations, self._estimates[ids, observations.shape[1] - RAW.width :]])

    def _estimate(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        beliefs, tally = self._memory.take_in(card_memory.describe(seen, self._counts[ids]), ids)
        if SURE in self._weights:
            sure = beliefs[..., :UNKNOWN] > self._weights[SURE]
            beliefs = np.concatenate([sure, ~sure.any(-1, keepdims=True)], -1, dtype=np.float32)
        flips = seen["flip_owner"][:, : self._seats] & ~seen["collect_next"][:, None]
        following = (beliefs[:, :, 0] * flips[:, :, None]).sum(axis=1)
        known, unknown = following[:, :UNKNOWN], following[:, UNKNOWN:]
        fields = {
            "slappable": (self._wanted(seen, 1) * seen["top_cards"][:, 0]).sum(axis=1),
            "next_chance": (self._wanted(seen, 0) * (known + unknown / NUM_RANKS)).sum(axis=1),
            "next_known": known.sum(axis=1),
            "pile_letters": tally[:, JACK:JOKER] * (seen["chances"] > 0),
            "own_letters": (beliefs[:, 0, :, JACK:JOKER] * seen["chances"][:, None]).sum(axis=2),
        }
        return np.column_stack([fields[name] for name in MEMORY.fields if name not in RAW.fields])

    def _wanted(self, seen: Seen, depth: int) -> np.ndarray:
        """For each rank, the judge's chance that it makes one of the table's patterns."""
        chances = sigmoid(np, judge(np, self._weights, beneath(seen, depth)))
        return (chances * seen["patterns"][:, :, None]).max(axis=1)


@dataclass(eq=False)
class CountingNetwork(Network):
    """A network whose layers take the fields that its card memory and judge estimate."""

    kind = "counting"

    def __post_init__(self) -> None:
        optional = {SURE: (1,)} if SURE in self.tensors else {}
        for name, shape in (card_memory.SHAPES | JUDGE_SHAPES | optional).items():
            if name not in self.tensors or self.tensors[name].shape != shape:
                raise InputError(f"it needs a tensor {name} of shape {shape}")
        self._check_layers(MEMORY.width)

    def start(self, public: Public) -> None:
        super().start(public)
        self.estimator = Estimator(self.tensors, public.num_ids, public.options.num_players)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self.estimator.forget(ids)

    def logits(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return super().logits(self.estimator.complete(observations, ids), ids)
