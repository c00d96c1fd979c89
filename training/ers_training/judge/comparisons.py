"""Comparisons between agents that met the same rivals on the same deals.

`wins` has a row for each agent, with its win rate on each deal.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NotRequired, TypedDict

import numpy as np

from ers_agents.network import Network
from ers_env import Policy
from ers_training.judge import stats
from ers_training.judge.across_seeds import StoredSummary, of_win_rates


class Difference(TypedDict):
    """One agent's win rate less another's, paired by deal."""

    agent: str
    minus: str
    against: str
    difference: float
    difference_ci: list[float]


class AcrossSeeds(StoredSummary):
    """The interquartile mean of the win rates of runs that differ only in seed."""

    agents: list[str]
    against: str
    recall_score: NotRequired[float]  # only on a card-counting task
    recall_score_ci: NotRequired[list[float]]


def differences(names: list[str], against: str, wins: np.ndarray) -> list[Difference]:
    return [
        {
            "agent": names[first],
            "minus": names[second],
            "against": against,
            "difference": float((wins[first] - wins[second]).mean()),
            "difference_ci": list(stats.difference_interval(wins[first], wins[second])),
        }
        for first, second in combinations(range(len(names)), 2)
    ]


def across_seeds(
    named: list[tuple[str, Policy]], against: str, wins: np.ndarray, as_seeds: bool
) -> list[AcrossSeeds]:
    """Sum up each group of runs that differ only in seed. With `as_seeds`, all are one group."""
    names, players = zip(*named, strict=True)
    return [
        {
            "agents": [names[index] for index in runs],
            "against": against,
            **of_win_rates(wins[runs]).stored(),
        }
        for runs in ([list(range(len(players)))] if as_seeds else _seeds_of_one_recipe(players))
    ]


def _seeds_of_one_recipe(players: Sequence[Policy]) -> list[list[int]]:
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for index, player in enumerate(players):
        if isinstance(player, Network) and "seed" in player.training:
            training = dict(player.training)
            seed = str(training.pop("seed"))
            recipe = json.dumps([training, player.trained_on], sort_keys=True)
            groups[recipe].setdefault(seed, index)
    return [list(group.values()) for group in groups.values() if len(group) > 1]
