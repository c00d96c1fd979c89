"""Plays those of a suite's matches that a folder still lacks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import combinations
from pathlib import Path

import numpy as np

from ers_training.bench.comparisons import comparisons, differ_most
from ers_training.bench.entering import enter, finish, load_agents
from ers_training.bench.explaining import explain_pair
from ers_training.bench.folder import ROWS, BenchFolder
from ers_training.bench.latency import shifted_matches
from ers_training.bench.results import Summary
from ers_training.bench.spreadsheets import write_spreadsheets
from ers_training.bench.suite import Match, Suite
from ers_training.bench.summary import summarise
from ers_training.judge.match_pool import Job, MatchPool, cut_into_jobs
from ers_training.judge.matches import Fixture, Played
from ers_training.output.folders import claimed
from ers_training.output.terminal import progress_bar


def run_bench(agents: Sequence[str], out: Path, suite: Suite, workers: int | None = 1) -> Summary:
    """Play the suite for `agents` in the folder `out`, and return only those agents' results."""
    loaded = load_agents(agents, suite)
    with claimed(out):
        folder = BenchFolder.for_suite(out, suite)
        names, players = enter(folder, loaded)
        with claimed(out / ROWS), closing(MatchPool(players, workers)) as pool:
            field = list(suite.baselines)
            _play("baselines", (suite.duel(*pair) for pair in combinations(field, 2)), pool, folder)
            for name in names:  # one after another, so that a stop leaves the earlier ones finished
                duels = [suite.duel(name, rival) for rival in field if rival != name]
                _play_agent(name, duels, pool, folder)
                field.append(name)
            summary = summarise(folder)
            write_spreadsheets(folder, summary)
            summary["results"] = [row for row in summary["results"] if row["agent"] in names]
            if len(best := summary["results"][:2]) == 2:
                pair = [row["agent"] for row in best]
                explain_pair(folder, pair, differ_most(suite, *best), players, pool)
        finish(folder, names)
    summary["comparisons"] = comparisons(folder, summary["results"])
    return summary


def _play_agent(agent: str, duels: list[Match], pool: MatchPool, folder: BenchFolder) -> None:
    scenarios = [folder.suite.scenario_match(agent, each) for each in folder.suite.scenarios]
    _play(agent, [*scenarios, *shifted_matches(folder, agent).values(), *duels], pool, folder)
    _play(f"{agent}, handicap", shifted_matches(folder, agent).values(), pool, folder)


def _play(label: str, matches: Iterable[Match], pool: MatchPool, folder: BenchFolder) -> None:
    wanted = list({repr(match): match for match in matches}.values())
    missing = [match for match in wanted if match not in folder]
    if not missing:
        return
    jobs, matches_of = _jobs(missing)
    total = sum(match.games for match in wanted)
    pieces: dict[str, list[Played]] = defaultdict(list)
    with progress_bar(label, total, total - sum(match.games for match in missing)) as advance:
        for index, played in pool.play(jobs, advance):
            for match, piece in zip(matches_of[index], played, strict=True):
                so_far = pieces[repr(match)]
                so_far.append(piece)
                if sum(each.games.size for each in so_far) == match.games:
                    folder.save(match, _joined(so_far))


def _jobs(matches: list[Match]) -> tuple[list[Job], list[list[Match]]]:
    """Cut matches into jobs, and list each job's matches.

    Matches on one table share a job, which then waits for its longest games only once.
    """
    pools = defaultdict(list)
    for match in matches:
        pools[repr(match.table), match.seed, match.deals].append(match)
    jobs, matches_of = [], []
    for (_, seed, deals), pool in pools.items():
        fixtures = [Fixture(match.seats, match.latencies) for match in pool]
        for job in cut_into_jobs(fixtures, pool[0].table, seed, deals):
            jobs.append(job)
            matches_of.append([pool[number] for number in job.fixtures])
    return jobs, matches_of


def _joined(pieces: list[Played]) -> Played:
    games = np.concatenate([piece.games for piece in pieces])
    timing = np.sum([piece.timing for piece in pieces], axis=0)
    return Played(games[games["deal"][:, 0].argsort()], timing)
