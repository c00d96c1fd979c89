"""Whether an agent recalls cards: how often its hand is on its way when a seen card turns.

Memory shows as a gap between the cards that make a pattern and the rest, and forgetting as a gap
that shrinks with the number of flips since the card was last seen.
"""

import json
from itertools import pairwise
from pathlib import Path
from typing import TypedDict

import numpy as np

from ers_env.kernel.tally import NUM_AGES

REFERENCES = Path(__file__).with_name("foresight.json")  # `recipes/references.py` makes it
# Single flips up to 8, and then four bins to each doubling.
EDGES = [1, 2, 3, *(4 * 2**n + 2**n * quarter for n in range(6) for quarter in range(4)), NUM_AGES]


class Gap(TypedDict):
    patterns: int  # how many seen cards made a pattern
    others: int
    ahead_of_patterns: float | None  # the share of those that turned with its hand in flight
    ahead_of_others: float | None
    gap: float | None


class GapAtAge(Gap):
    flips_ago: list[int]  # from and to


class Foresight(Gap):
    curve: list[GapAtAge]


def foresight(counts: np.ndarray) -> Foresight:
    """`counts` has flips by whether they made a pattern, whether the hand was ahead, and age."""
    curve: list[GapAtAge] = [
        {"flips_ago": [start, stop - 1], **_gap(counts[..., start:stop])}
        for start, stop in pairwise(EDGES)
        if counts[..., start:stop].any()
    ]
    return {**_gap(counts), "curve": curve}


def references(task: str) -> dict[str, Foresight]:
    """That of `counter` and of the best rule without memory, by what a plot calls them."""
    return json.loads(REFERENCES.read_bytes())[task]


def _gap(counts: np.ndarray) -> Gap:
    others, patterns = counts.sum(axis=(1, 2)).tolist()
    before_others, before_patterns = counts[:, 1].sum(axis=1).tolist()
    return Gap(
        patterns=patterns,
        others=others,
        ahead_of_patterns=before_patterns / patterns if patterns else None,
        ahead_of_others=before_others / others if others else None,
        gap=before_patterns / patterns - before_others / others if patterns and others else None,
    )
