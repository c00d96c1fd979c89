"""Which of a folder's rows are an agent's. It keeps only those that are surely its own."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ers_agents.held_out import trained_against_held_out
from ers_agents.loading import KnownAgent, agent_path, digest_of, know_agent
from ers_env import InputError
from ers_env.layout import parse_level
from ers_env.parsing import spelling
from ers_env.policy import policy_names
from ers_training.bench.folder import BenchFolder, Entrant
from ers_training.bench.suite import Suite
from ers_training.judge.match_pool import Job
from ers_training.judge.matches import Fixture, play
from ers_training.output.terminal import say
from ers_training.parallel.loaded_agent import LoadedAgent


def load_agents(agents: Sequence[str], suite: Suite) -> dict[str, LoadedAgent]:
    """By the names that they would have in a new folder. Code that fails at once is refused here,
    before it has taken the place of an earlier result."""
    registered = {spelling(name): name for name in policy_names()}
    loaded = {}
    for agent in dict.fromkeys(registered.get(spelling(each), each) for each in agents):
        player = LoadedAgent(agent)
        play([Fixture([player.policy, "reflex"])], replace(suite.duel_table, max_cycles=50), 2, 0)
        loaded[agent.encode(errors="backslashreplace").decode()] = player  # a path may be no UTF-8
    return loaded


def enter(
    folder: BenchFolder, agents: Mapping[str, LoadedAgent]
) -> tuple[list[str], dict[str, LoadedAgent]]:
    """The agents' names in the folder, and all who will play, by theirs."""
    players = {name: LoadedAgent(name) for name in folder.suite.players}
    for name in players:
        folder.players[name] = _entrant(folder, name, players)
    names = []
    for typed, agent in agents.items():
        name, *doubles = _names_of(folder, typed, agent.known) or [typed]
        if name != typed:
            say(f"{typed} is the same agent as {name}, and has that name in {folder.path}")
        if name not in players:
            players[name] = agent
            folder.players[name] = _entrant(folder, name, players)
        folder.agents = [
            each for each in dict.fromkeys([*folder.agents, name]) if each not in doubles
        ]
        names.append(name)
    folder.write_index()
    return list(dict.fromkeys(names)), players


def finish(folder: BenchFolder, names: Sequence[str]) -> None:
    for name in names:
        if folder.players[name].stopped:
            folder.players[name] = folder.players[name]._replace(stopped=False)
            folder.write_index()


def _names_of(folder: BenchFolder, typed: str, agent: KnownAgent) -> list[str]:
    """The folder's names for this agent. First is one whose rows it is known to have played."""

    def is_same(name: str) -> bool:
        (path, inside), (own_path, own_inside) = agent_path(name), agent_path(typed)
        if path and own_path and inside and inside == own_inside:
            return path.resolve() == own_path.resolve()
        if agent.is_code or inside is not None:
            return name == typed
        with suppress(InputError):  # its file may have been moved since
            return know_agent(name).digest == agent.digest
        return folder.players[name].digest == agent.digest

    same = filter(is_same, dict.fromkeys([*folder.suite.players, *folder.agents]))
    return sorted(same, key=lambda name: folder.players[name].digest != agent.digest)


def _entrant(folder: BenchFolder, name: str, players: Mapping[str, LoadedAgent]) -> Entrant:
    agent, before = players[name].known, folder.players.get(name)
    if before is None:
        fingerprint = agent.digest
    elif _keeps_its_rows(folder, name, players):
        fingerprint = before.fingerprint
    else:  # code must not find the rows of any earlier run of it
        fingerprint = (
            digest_of(agent.digest + before.fingerprint) if agent.is_code else agent.digest
        )
    track = parse_level(getattr(agent.policy, "observation", "memory"))
    held_out = tuple(trained_against_held_out(agent.policy))
    return Entrant(track, fingerprint, agent.digest, agent.is_code, held_out)


def _keeps_its_rows(folder: BenchFolder, name: str, players: Mapping[str, LoadedAgent]) -> bool:
    agent, before = players[name].known, folder.players[name]
    if agent.is_code:
        return before.stopped and before.digest == agent.digest
    if before.digest:
        return before.digest == agent.digest
    # Version 1 kept no digest. A built-in name always means the same, and a file is tried.
    if not agent.files:
        return True
    for match in (folder.suite.scenario_match(name, each) for each in folder.suite.scenarios):
        if match in folder:
            fixture = Fixture(match.seats, match.latencies)
            [again] = Job({0: fixture}, match.table, match.seed, range(match.deals)).play(players)
            return np.array_equal(again.games, folder[match].games)
    return False
