"""`evaluate`, which measures how well agents play. `ers eval` calls it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ers_env import InputError, Options
from ers_env.envs.tasks import TASKS, task_of
from ers_env.parsing import flag
from ers_training.judge.comparisons import AcrossSeeds, Difference, across_seeds, differences
from ers_training.judge.contest import KEYWORDS, Contest
from ers_training.judge.event_log import EVENTS_SHEET, event_log
from ers_training.judge.foresight import foresight
from ers_training.judge.games_log import GAMES_SHEET, games_log
from ers_training.judge.match_pool import Job, MatchPool, cut_into_jobs, parse_workers
from ers_training.judge.matches import Played, Watcher
from ers_training.judge.tallies import Figures, Totals
from ers_training.output.targets import PLOT, check_target
from ers_training.output.terminal import progress_bar
from ers_training.parallel.loaded_agent import Agent, LoadedAgent

VERSION = 1
OWN_KEYWORDS = "as_seeds", "returns", "deal_wins", "games_out", "events", "plot"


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
    as_seeds: bool = False,
    returns: bool = False,
    deal_wins: bool = False,
    games_out: str | os.PathLike[str] | None = None,
    events: str | os.PathLike[str] | None = None,
    plot: str | os.PathLike[str] | None = None,
    progress: bool = False,
    workers: int | None = 1,
    **options: Any,
) -> Evaluation:
    """Seat each agent against copies of each opponent in turn (`"reflex"` by default), or at one
    mixed table of `seats`, and play every deal from every seat.

    `as_seeds` treats all the agents as seeds of one method. `returns` adds `mean_return`, under
    the `"cards"` reward, to each result, and `deal_wins` adds from how many seats the agent won
    each deal. `workers` processes share the games; `None` is one for each core, if the job pays
    for them. Returns the object that `ers eval --json` prints.
    """
    options = Options.named(options, *KEYWORDS, *OWN_KEYWORDS)
    contest = Contest.parse(
        agents, against, seats, games, seed, agent_latency_ms, agent_sight_ms, options
    )
    table, seated, rivals, deals = contest.table, contest.seated, contest.rivals, contest.deals
    workers, everyone = parse_workers(workers), contest.players
    if flag("as_seeds", as_seeds):
        _refuse_doubles(contest)
    unchanged = contest.latencies == table.latency_ms and seated.sight_ticks == table.sight_ticks
    tasks = {name: task for name in rivals if unchanged and (task := task_of(table, name))}
    if plot and not tasks:
        raise InputError(
            "--plot draws foresight, which needs a card-counting task with its own table and "
            f"rival: give --task, as one of {', '.join(TASKS)}"
        )
    _check_files(*(Path(each) if each else None for each in (games_out, events, plot)))

    labels = [(agent, name) for name in rivals for agent in contest.agents]
    others = next(iter(rivals.values())) if seats else []
    jobs = cut_into_jobs(contest.fixtures(), seated, contest.seed, deals)
    totals = [Totals() for _ in labels]

    # The files are closed before the progress bar, so that a failure to print cannot lose them.
    with ExitStack() as screen, ExitStack() as files, closing(MatchPool(everyone, workers)) as pool:
        write = games_out and files.enter_context(games_log(Path(games_out), labels, others))
        watch = events and files.enter_context(event_log(Path(events), labels, deals))
        total = sum(job.games for job in jobs)
        advance = screen.enter_context(progress_bar("games", total)) if progress else None
        finishing = _watched(everyone, jobs, advance, watch) if watch else pool.play(jobs, advance)
        for job, played in _in_order(jobs, finishing):
            for number, each in zip(job.fixtures, played, strict=True):
                totals[number].add(each)
                if write:
                    write(number, each.games)

    results = [each.figures(*label) for label, each in zip(labels, totals, strict=True)]
    for result, summed in zip(results, totals, strict=True):
        if others:
            result["players"] = summed.players([result["agent"], *others])
        if returns:
            result["mean_return"] = summed.mean_return()
        if deal_wins:
            result["deal_wins"] = [round(rate * table.num_players) for rate in summed.win_rates()]
        if task := tasks.get(result["against"]):
            result["recall_score"] = task.recall_score(result["win_rate"])
            result["recall_score_ci"] = list(map(task.recall_score, result["win_rate_ci"]))
            result["foresight"] = foresight(summed.foresight)
    named = [(agent, everyone[agent].policy) for agent in contest.agents]
    wins = np.reshape([each.win_rates() for each in totals], (len(rivals), len(named), deals))
    by_rival = list(zip(rivals, wins, strict=True))
    groups = [row for each in by_rival for row in across_seeds(named, *each, as_seeds)]
    for group in groups:
        if task := tasks.get(group["against"]):
            group["recall_score"] = task.recall_score(group["iqm"])
            group["recall_score_ci"] = list(map(task.recall_score, group["iqm_ci"]))
    evaluation: Evaluation = {
        "format": "ers-evaluation",
        "version": VERSION,
        "options": table.as_dict(),
        "seed": contest.seed,
        "agent_latency_ms": str(contest.latencies[0]),
        "results": results,
        "differences": [row for each in by_rival for row in differences(contest.agents, *each)],
        "across_seeds": groups,
    }
    if any(table.sight_ticks + seated.sight_ticks):
        evaluation["agent_sight_ms"] = seated.sight_ticks[0] * table.tick_ms
    if plot:
        from ers_training.judge.foresight_plot import write_plot  # Matplotlib is slow to import

        name = next(name for name, task in TASKS.items() if task in tasks.values())
        curves = [(row["agent"], row["foresight"]) for row in results if "foresight" in row]
        write_plot(Path(plot), name, curves)
    return evaluation


def _refuse_doubles(contest: Contest) -> None:
    seen: dict[object, str] = {}
    for name in contest.agents:
        known = contest.players[name].known
        # The same code in another folder may read other weights there.
        key = known.digest or name, tuple(known.files.values()) if known.is_code else ()
        if key in seen:
            raise InputError(f"{seen[key]} and {name} are one agent, so they are not two seeds")
        seen[key] = name


def _check_files(games_out: Path | None, events: Path | None, plot: Path | None) -> None:
    named = [path.resolve() for path in (games_out, events, plot) if path]
    if len(set(named)) < len(named):
        raise InputError("games_out, events and plot must each have a file of its own")
    check_target("--games-out", games_out, GAMES_SHEET)
    check_target("--events", events, EVENTS_SHEET)
    check_target("--plot", plot, PLOT)


def _watched(
    players: dict[str, LoadedAgent],
    jobs: list[Job],
    advance: Callable[[int], None] | None,
    watch: Watcher,
) -> Iterator[tuple[int, list[Played]]]:
    """Play the jobs in this process, where `watch` can see the tables. Games are numbered from the
    first job on."""
    before = 0

    def renumbered(tables: Any, which: np.ndarray, playing: np.ndarray) -> None:
        watch(tables, which, before + playing)

    for index, job in enumerate(jobs):
        yield index, job.play(players, advance, renumbered)
        before += job.games


def _in_order(
    jobs: list[Job], finishing: Iterator[tuple[int, list[Played]]]
) -> Iterator[tuple[Job, list[Played]]]:
    early: dict[int, list[Played]] = {}
    for index, job in enumerate(jobs):
        while index not in early:
            early.update([next(finishing)])
        yield job, early.pop(index)
