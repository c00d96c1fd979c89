"""Plays jobs of games, in this process or in workers.

A network's sums round differently in batches of different shapes. So callers cut their games into
jobs without regard to the workers, and a job gives the same rows wherever it is played.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from ers_agents.heuristics import Baseline
from ers_env import InputError, Options
from ers_env.parsing import whole
from ers_training.judge.matches import Fixture, Played, Watcher, play
from ers_training.parallel.loaded_agent import LoadedAgent
from ers_training.parallel.workers import MAX_WORKERS, Workers, cores

# Every job ends by waiting for its longest games, and is the most that a stop can lose.
GAMES_PER_JOB = 2048

# Rough costs in seconds, which decide only how many workers are started.
BASELINES_GAME, OTHER_GAME, OTHER_WAIT = 0.0003, 0.003, 0.5
WORTH_A_WORKER = 4
WORKERS_HELP = "processes that share the games (default: up to one a core, if the job is long)"


class Job(NamedTuple):
    """One call of `matches.play`. The fixtures name their policies by the pool's keys."""

    fixtures: Mapping[int, Fixture]  # by their places in the list that was cut into jobs
    table: Options
    seed: int
    deals: range

    @property
    def games(self) -> int:
        return len(self.fixtures) * len(self.deals) * self.table.num_players


def parse_workers(workers: object) -> int | None:
    return None if workers is None else whole("workers", workers, 1, MAX_WORKERS)


def cut_into_jobs(fixtures: Sequence[Fixture], table: Options, seed: int, deals: int) -> list[Job]:
    """Small fixtures share a job, and a large one fills several. The games stay in order."""
    most_deals = GAMES_PER_JOB // table.num_players
    return [
        Job({number: fixtures[number] for number in group}, table, seed, some_deals)
        for group in _even_runs(len(fixtures), max(1, most_deals // deals))
        for some_deals in _even_runs(deals, most_deals)
    ]


def _even_runs(count: int, longest: int) -> list[range]:
    """`range(count)` in as few pieces as may be, of about one length."""
    pieces = -(-count // longest)
    return [range(count * n // pieces, count * (n + 1) // pieces) for n in range(pieces)]


class MatchPool:
    """With `workers=None`, there are as many as the jobs so far are long enough to pay for, up to
    one for each core. Close it after use."""

    def __init__(self, players: Mapping[str, LoadedAgent], workers: int | None) -> None:
        self._players, self._workers = players, workers
        self._seconds_so_far = 0.0
        self._pool: Workers | None = None

    def play(
        self, jobs: Sequence[Job], advance: Callable[[int], None] | None
    ) -> Iterator[tuple[int, list[Played]]]:
        """Each job's index and rows, as they finish. `advance` is told of finished games."""
        self._seconds_so_far += sum(map(self._seconds, jobs))
        count = self._workers or min(cores(), int(self._seconds_so_far // WORTH_A_WORKER))
        if min(count, len(jobs)) < 2:
            for index, job in enumerate(jobs):
                yield index, play_job(self._players, job, advance)
            return
        self._pool = self._pool or Workers(partial(_work, self._players))
        for (index, job), outcome in self._pool.run(list(enumerate(jobs)), count):
            if isinstance(outcome, ChildProcessError):
                raise InputError(
                    f"a batch of games was given up, as {outcome}: try fewer workers, or 1"
                )
            if isinstance(outcome, Exception):
                raise outcome
            if advance:
                advance(job.games)
            yield index, outcome

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _seconds(self, job: Job) -> float:
        keys = {str(key) for fixture in job.fixtures.values() for key in fixture.policies}
        if all(isinstance(self._players[key].policy, Baseline) for key in keys):
            return job.games * BASELINES_GAME
        return job.games * OTHER_GAME + OTHER_WAIT


def play_job(
    players: Mapping[str, LoadedAgent],
    job: Job,
    advance: Callable[[int], None] | None = None,
    watch: Watcher | None = None,
) -> list[Played]:
    fixtures = [
        fixture._replace(policies=[players[str(key)].policy for key in fixture.policies])
        for fixture in job.fixtures.values()
    ]
    games = len(job.deals) * job.table.num_players
    # NumPy's own threads would fight the workers for the cores, and could change how sums round.
    with threadpool_limits(limits=1, user_api="blas"):
        return play(fixtures, job.table, games, job.seed, advance, watch, job.deals.start)


def _work(players: Mapping[str, LoadedAgent], numbered: tuple[int, Job]) -> list[Played]:
    return play_job(players, numbered[1])
