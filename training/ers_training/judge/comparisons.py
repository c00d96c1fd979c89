"""Agents side by side. `wins` has each agent's win rate on each deal, against one set of rivals."""

import json
from collections import defaultdict
from itertools import combinations
from typing import NotRequired, TypedDict

import numpy as np

from ers_agents.network import Network
from ers_env import Policy
from ers_env.policy import name_of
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


def differences(players: list[Policy], against: str, wins: np.ndarray) -> list[Difference]:
    return [
        {
            "agent": name_of(players[first]),
            "minus": name_of(players[second]),
            "against": against,
            "difference": float((wins[first] - wins[second]).mean()),
            "difference_ci": list(stats.difference_interval(wins[first], wins[second])),
        }
        for first, second in combinations(range(len(players)), 2)
    ]


def across_seeds(
    players: list[Policy], against: str, wins: np.ndarray, as_seeds: bool
) -> list[AcrossSeeds]:
    """A row for each group of runs that differ only in seed or, `as_seeds`, one for all."""
    return [
        {
            "agents": [name_of(players[index]) for index in runs],
            "against": against,
            **of_win_rates(wins[runs]).stored(),
        }
        for runs in ([list(range(len(players)))] if as_seeds else _seeds_of_one_recipe(players))
    ]


def _seeds_of_one_recipe(players: list[Policy]) -> list[list[int]]:
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for index, player in enumerate(players):
        if isinstance(player, Network) and "seed" in player.training:
            training = dict(player.training)
            seed = str(training.pop("seed"))
            recipe = json.dumps([training, player.trained_on], sort_keys=True)
            groups[recipe].setdefault(seed, index)
    return [list(group.values()) for group in groups.values() if len(group) > 1]
