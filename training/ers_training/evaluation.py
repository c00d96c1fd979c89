"""How well agents play: what `ers eval` calls."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import numpy as np

from ers_agents import load_agent
from ers_agents.network import Network
from ers_env import InputError, Options, Policy
from ers_env.latency import parse_latency
from ers_env.parsing import parse_seed, whole
from ers_env.policy import PolicyLike, name_of
from ers_training import stats
from ers_training.event_log import event_log
from ers_training.figures import Figures, summarise_games
from ers_training.matches import GAME, MAX_GAMES, Fixture, play
from ers_training.output import csv_file, progress_bar

Agent: TypeAlias = PolicyLike | os.PathLike[str]
VERSION = 1
KEYWORDS = "against", "seats", "games", "seed", "agent_latency_ms", "games_out", "events"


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


class Evaluation(TypedDict):
    """The object that `ers eval --json` prints."""

    format: str
    version: int
    options: dict[str, Any]
    seed: int
    agent_latency_ms: str
    results: list[Figures]
    differences: list[Difference]
    across_seeds: list[AcrossSeeds]


def evaluate(
    agents: Agent | Sequence[Agent],
    against: Agent | Sequence[Agent] | None = None,
    *,
    seats: Sequence[Agent] | None = None,
    games: int = 1000,
    seed: int = 0,
    agent_latency_ms: object = None,
    games_out: str | os.PathLike[str] | None = None,
    events: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **options: Any,
) -> Evaluation:
    """Seat each agent against copies of each opponent in turn (`"reflex"` by default), or at one
    mixed table of `seats`, and play every deal from every seat.

    Returns the object that `ers eval --json` prints.
    """
    players = _load("agents", agents)
    table, rivals = _table_and_rivals(against, seats, Options.named(options, *KEYWORDS))
    rounds = -(-whole("games", games, 1, MAX_GAMES) // table.num_players)
    seed, latencies = parse_seed(seed), list(table.latency_ms)
    if agent_latency_ms is not None:
        latencies[0] = parse_latency(agent_latency_ms, "agent_latency_ms")
    if games_out and events and Path(games_out).resolve() == Path(events).resolve():
        raise InputError(f"games_out and events must be two files, not both {events}")

    fixtures = [Fixture([player, *rest], latencies) for _, rest in rivals for player in players]
    labels = [(name_of(player), name) for name, _ in rivals for player in players]
    # The files open first, so that a bad path costs no games. They close first too, so that a
    # bar which cannot be printed costs no files.
    with ExitStack() as screen, ExitStack() as files:
        header = ("agent", "against", "game", *(GAME.names or ()))
        write = files.enter_context(csv_file(Path(games_out), header)) if games_out else None
        watch = files.enter_context(event_log(Path(events), labels, rounds)) if events else None
        total = len(fixtures) * rounds * table.num_players
        advance = screen.enter_context(progress_bar("games", total)) if progress else None
        played = [each.games for each in play(fixtures, table, games, seed, advance, watch)]
        if write:
            for label, rows in zip(labels, played, strict=True):
                for number, row in enumerate(rows.ravel()):
                    write((*label, number, *row.item()))

    wins = np.reshape([rows["won"].mean(axis=1) for rows in played], (len(rivals), -1, rounds))
    by_rival = [(name, per_deal) for (name, _), per_deal in zip(rivals, wins, strict=True)]
    return {
        "format": "ers-evaluation",
        "version": VERSION,
        "options": table.as_dict(),
        "seed": seed,
        "agent_latency_ms": str(latencies[0]),
        "results": [
            summarise_games(*label, rows) for label, rows in zip(labels, played, strict=True)
        ],
        "differences": [row for each in by_rival for row in _differences(players, *each)],
        "across_seeds": [row for each in by_rival for row in _across_seeds(players, *each)],
    }


def _load(name: str, agents: Agent | Sequence[Agent]) -> list[Policy]:
    listed: Any = agents if isinstance(agents, list | tuple) else [agents]
    if not listed:
        raise InputError(f"{name} must name at least one policy")
    return [load_agent(agent) for agent in listed]


def _table_and_rivals(
    against: Agent | Sequence[Agent] | None, seats: Sequence[Agent] | None, options: dict[str, Any]
) -> tuple[Options, list[tuple[str, list[Policy]]]]:
    """The table, and a name and policies for each set of other seats."""
    if seats is None:
        table = Options.parse(options)
        opponents = _load("against", "reflex" if against is None else against)
        return table, [(name_of(each), [each] * (table.num_players - 1)) for each in opponents]
    if against is not None:
        raise InputError("give against or seats, not both")
    others = _load("seats", seats)
    whole("the number of other seats", len(others), 1, 7)
    table = Options.parse({"num_players": len(others) + 1} | options)
    if table.num_players != len(others) + 1:
        raise InputError(
            f"seats names {len(others)} other seats, so num_players must be {len(others) + 1} "
            f"or left out, not {table.num_players}"
        )
    return table, [(" + ".join(map(name_of, others)), others)]


def _differences(players: list[Policy], against: str, wins: np.ndarray) -> list[Difference]:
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


def _across_seeds(players: list[Policy], against: str, wins: np.ndarray) -> list[AcrossSeeds]:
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
