"""How well agents play: what `ers eval` calls."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ers_env import InputError, Options
from ers_env.envs.tasks import task_of
from ers_env.latency import parse_latency
from ers_env.options import MAX_SIGHT_TICKS
from ers_env.parsing import parse_seed, whole
from ers_env.policy import name_of
from ers_training.judge.comparisons import AcrossSeeds, Difference, across_seeds, differences
from ers_training.judge.event_log import event_log
from ers_training.judge.matches import GAME, MAX_GAMES, Fixture, Played, Watcher
from ers_training.judge.tallies import Figures, Totals
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import progress_bar
from ers_training.parallel.loaded_agent import Agent, LoadedAgent
from ers_training.parallel.match_pool import Job, MatchPool, cut_into_jobs, parse_workers, play_job

VERSION = 1
KEYWORDS = (
    "against",
    "seats",
    "games",
    "seed",
    "agent_latency_ms",
    "agent_sight_ms",
    "games_out",
    "events",
    "workers",
)


class Evaluation(TypedDict):
    """The object that `ers eval --json` prints."""

    format: str
    version: int
    options: dict[str, Any]
    seed: int
    agent_latency_ms: str
    agent_sight_ms: NotRequired[int]  # only if the agent sees late, or others do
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
    agent_sight_ms: object = None,
    games_out: str | os.PathLike[str] | None = None,
    events: str | os.PathLike[str] | None = None,
    progress: bool = False,
    workers: int | None = 1,
    **options: Any,
) -> Evaluation:
    """Seat each agent against copies of each opponent in turn (`"reflex"` by default), or at one
    mixed table of `seats`, and play every deal from every seat.

    `workers` processes share the games; `None` is one for each core, if the job pays for them.
    Returns the object that `ers eval --json` prints.
    """
    players = _load("agents", agents)
    table, rivals = _table_and_rivals(against, seats, Options.named(options, *KEYWORDS))
    deals = -(-whole("games", games, 1, MAX_GAMES) // table.num_players)
    seed, workers, latencies = parse_seed(seed), parse_workers(workers), list(table.latency_ms)
    if agent_latency_ms is not None:
        latencies[0] = parse_latency(agent_latency_ms, "agent_latency_ms")
    seated = table if agent_sight_ms is None else _with_agent_sight(table, agent_sight_ms)
    if games_out and events and Path(games_out).resolve() == Path(events).resolve():
        raise InputError(f"games_out and events must be two files, not both {events}")

    lineups = [[player, *rest] for _, rest in rivals for player in players]
    labels = [(name_of(player.policy), name) for name, _ in rivals for player in players]
    everyone = {str(id(each)): each for lineup in lineups for each in lineup}  # names can repeat
    fixtures = [Fixture([str(id(each)) for each in lineup], latencies) for lineup in lineups]
    jobs, totals = cut_into_jobs(fixtures, seated, seed, deals), [Totals() for _ in fixtures]

    # The files open first, so that a bad path costs no games. They close first too, so that a
    # bar which cannot be printed costs no files.
    with ExitStack() as screen, ExitStack() as files, closing(MatchPool(everyone, workers)) as pool:
        header = ("agent", "against", "game", *(GAME.names or ()))
        write = files.enter_context(csv_file(Path(games_out), header)) if games_out else None
        watch = files.enter_context(event_log(Path(events), labels, deals)) if events else None
        total = sum(job.games for job in jobs)
        advance = screen.enter_context(progress_bar("games", total)) if progress else None
        finishing = _watched(everyone, jobs, advance, watch) if watch else pool.play(jobs, advance)
        for job, played in _in_order(jobs, finishing):
            for number, (rows, _) in zip(job.fixtures, played, strict=True):
                totals[number].add(rows)
                if write:
                    first_game = job.deals.start * table.num_players
                    for game, row in enumerate(rows.ravel().tolist(), first_game):
                        write((*labels[number], game, *row))

    policies = [player.policy for player in players]
    wins = np.reshape([each.win_rates() for each in totals], (len(rivals), len(players), deals))
    by_rival = [(name, per_deal) for (name, _), per_deal in zip(rivals, wins, strict=True)]
    evaluation: Evaluation = {
        "format": "ers-evaluation",
        "version": VERSION,
        "options": table.as_dict(),
        "seed": seed,
        "agent_latency_ms": str(latencies[0]),
        "results": [each.figures(*label) for label, each in zip(labels, totals, strict=True)],
        "differences": [row for each in by_rival for row in differences(policies, *each)],
        "across_seeds": [row for each in by_rival for row in across_seeds(policies, *each)],
    }
    if any(table.sight_ticks + seated.sight_ticks):
        evaluation["agent_sight_ms"] = seated.sight_ticks[0] * table.tick_ms
    elif tuple(latencies) == table.latency_ms:
        for row in evaluation["results"]:
            if task := task_of(table, row["against"]):
                row["recall_score"] = task.recall_score(row["win_rate"])
                row["recall_score_ci"] = list(map(task.recall_score, row["win_rate_ci"]))
    return evaluation


def _with_agent_sight(table: Options, sight_ms: object) -> Options:
    own = whole("agent_sight_ms", sight_ms, 0, MAX_SIGHT_TICKS * table.tick_ms)
    others = (ticks * table.tick_ms for ticks in table.sight_ticks[1:])
    return replace(table, sight_ms=(own, *others))


def _watched(
    players: dict[str, LoadedAgent],
    jobs: list[Job],
    advance: Callable[[int], None] | None,
    watch: Watcher,
) -> Iterator[tuple[int, list[Played]]]:
    """A watcher needs the tables in this process. It gets the games numbered across the jobs."""
    before = 0

    def renumbered(tables: Any, which: np.ndarray, playing: np.ndarray) -> None:
        watch(tables, which, before + playing)

    for index, job in enumerate(jobs):
        yield index, play_job(players, job, advance, renumbered)
        before += job.games


def _in_order(
    jobs: list[Job], finishing: Iterator[tuple[int, list[Played]]]
) -> Iterator[tuple[Job, list[Played]]]:
    early: dict[int, list[Played]] = {}
    for index, job in enumerate(jobs):
        while index not in early:
            early.update([next(finishing)])
        yield job, early.pop(index)


def _load(name: str, agents: Agent | Sequence[Agent]) -> list[LoadedAgent]:
    listed: Any = agents if isinstance(agents, list | tuple) else [agents]
    if not listed:
        raise InputError(f"{name} must name at least one policy")
    return [agent if isinstance(agent, LoadedAgent) else LoadedAgent(agent) for agent in listed]


def _table_and_rivals(
    against: Agent | Sequence[Agent] | None, seats: Sequence[Agent] | None, options: dict[str, Any]
) -> tuple[Options, list[tuple[str, list[LoadedAgent]]]]:
    """The table, and a name and policies for each set of other seats."""
    if seats is None:
        table = Options.parse(options)
        opponents = _load("against", "reflex" if against is None else against)
        copies = table.num_players - 1
        return table, [(name_of(each.policy), [each] * copies) for each in opponents]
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
    return table, [(" + ".join(name_of(each.policy) for each in others), others)]
