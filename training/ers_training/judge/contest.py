"""The agents, rivals, table and deals that `evaluate` and `why` are asked to play, checked."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from ers_env import InputError, Options
from ers_env.latency import AnyLatency, parse_latency
from ers_env.options import MAX_SIGHT_TICKS
from ers_env.parsing import parse_seed, plain, whole
from ers_env.policy import name_of
from ers_training.judge.matches import MAX_GAMES, Fixture
from ers_training.parallel.loaded_agent import Agent, LoadedAgent

KEYWORDS = "against", "seats", "games", "seed", "agent_latency_ms", "agent_sight_ms", "workers"


@dataclass
class Contest:
    """Each of `agents` meets each list of `rivals` on the same deals.

    Both hold names, which are the keys of `players`.
    """

    players: dict[str, LoadedAgent]
    agents: list[str]
    rivals: dict[str, list[str]]  # the other seats, under the name that results give them
    table: Options  # as it was given
    seated: Options  # the same, with the agent's own sight in seat 0
    latencies: tuple[AnyLatency, ...]  # of each seat, the agent's first
    seed: int
    deals: int

    @classmethod
    def parse(
        cls,
        agents: Agent | Sequence[Agent],
        against: Agent | Sequence[Agent] | None,
        seats: Sequence[Agent] | None,
        games: int,
        seed: int,
        agent_latency_ms: object,
        agent_sight_ms: object,
        options: dict[str, Any],
    ) -> "Contest":
        if against is not None and seats is not None:
            raise InputError("give against or seats, not both")
        own = _listed("agents", agents)
        if seats is None:
            others = _listed("against", "reflex" if against is None else against)
            table = Options.parse(options)
        else:
            table = _mixed_table(len(others := _listed("seats", seats)), options)
        names, players = _name_apart([*own, *others])
        rivals = names[len(own) :]
        copies = {rival: [rival] * (table.num_players - 1) for rival in rivals}
        latency = table.latency_ms[0]
        if agent_latency_ms is not None:
            latency = parse_latency(agent_latency_ms, "agent_latency_ms")
        return cls(
            players,
            names[: len(own)],
            copies if seats is None else {" + ".join(rivals): rivals},
            table,
            table if agent_sight_ms is None else _with_agent_sight(table, agent_sight_ms),
            (latency, *table.latency_ms[1:]),
            parse_seed(seed),
            -(-whole("games", games, 1, MAX_GAMES) // table.num_players),
        )

    def fixtures(self) -> list[Fixture]:
        """List every agent against the first rivals, then against the next, and so on."""
        lineups = ([agent, *rest] for rest in self.rivals.values() for agent in self.agents)
        return [Fixture(lineup, self.latencies) for lineup in lineups]


def _listed(name: str, agents: Agent | Sequence[Agent]) -> list[Agent]:
    listed: Any = plain(agents) if isinstance(plain(agents), list | tuple) else [agents]
    if not listed:
        raise InputError(f"{name} must name at least one policy")
    return list(listed)


def _name_apart(agents: list[Agent]) -> tuple[list[str], dict[str, LoadedAgent]]:
    """Load the agents, and return each one's name and the agents by name.

    An agent that was given as text is called by that text. Different objects that share a name,
    such as two lambdas, are numbered.
    """
    keys = [os.fspath(each) if isinstance(each, str | os.PathLike) else id(each) for each in agents]
    loaded = {
        key: agent if isinstance(agent, LoadedAgent) else LoadedAgent(agent)
        for key, agent in dict(zip(keys, agents, strict=True)).items()
    }
    names = {key: key if isinstance(key, str) else name_of(loaded[key].policy) for key in loaded}
    uses = Counter(names.values())
    for key, name in names.items():
        if uses[name] > 1 and not isinstance(key, str):
            numbered = (f"{name} #{number}" for number in count(1))
            names[key] = next(each for each in numbered if each not in names.values())
    return [names[key] for key in keys], {names[key]: agent for key, agent in loaded.items()}


def _mixed_table(others: int, options: dict[str, Any]) -> Options:
    whole("the number of other seats", others, 1, 7)
    table = Options.parse({"num_players": others + 1} | options)
    if table.num_players != others + 1:
        raise InputError(
            f"seats names {others} other seats, so num_players must be {others + 1} "
            f"or left out, not {table.num_players}"
        )
    return table


def _with_agent_sight(table: Options, sight_ms: object) -> Options:
    own = whole("agent_sight_ms", sight_ms, 0, MAX_SIGHT_TICKS * table.tick_ms)
    others = (ticks * table.tick_ms for ticks in table.sight_ticks[1:])
    return replace(table, sight_ms=(own, *others))
