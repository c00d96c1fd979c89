"""Agents side by side. `wins` has each agent's win rate on each deal, against one set of rivals."""

import json
from collections import defaultdict
from itertools import combinations
from typing import TypedDict

import numpy as np

from ers_agents.network import Network
from ers_env import Policy
from ers_env.policy import name_of
from ers_training.judge import stats


class Difference(TypedDict):
    """One agent's win rate less another's, paired by deal."""

    agent: str
    minus: str
    against: str
    difference: float
    difference_ci: list[float]


class AcrossSeeds(TypedDict):
    """The interquartile mean of the win rates of runs that differ only in seed."""

    agents: list[str]
    against: str
    iqm: float
    iqm_ci: list[float]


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


def across_seeds(players: list[Policy], against: str, wins: np.ndarray) -> list[AcrossSeeds]:
    """A row for each group of runs that differ only in seed."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for index, player in enumerate(players):
        if isinstance(player, Network) and "seed" in player.training:
            training = dict(player.training)
            seed = str(training.pop("seed"))
            recipe = json.dumps([training, player.trained_on], sort_keys=True)
            groups[recipe].setdefault(seed, index)
    rows: list[AcrossSeeds] = []
    for runs in (list(group.values()) for group in groups.values() if len(group) > 1):
        centre, interval = stats.across_runs(wins[runs])
        agents = [name_of(players[index]) for index in runs]
        rows.append({"agents": agents, "against": against, "iqm": centre, "iqm_ci": list(interval)})
    return rows
