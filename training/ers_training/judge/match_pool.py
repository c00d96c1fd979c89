"""Plays jobs of games, in this process or in workers.

A network's sums round differently in batches of different shapes. So callers cut their games into
jobs without regard to the workers, and a job gives the same rows wherever it is played.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from ers_agents.heuristics import Baseline
from ers_env import InputError, Options
from ers_env.parsing import whole
from ers_training.judge.matches import Fixture, Watcher, play
from ers_training.parallel.loaded_agent import LoadedAgent
from ers_training.parallel.workers import MAX_WORKERS, Workers, cores

# A larger job spends less time waiting for its longest games, but loses more if it is stopped.
GAMES_PER_JOB = 2048

# Rough costs in seconds, which decide only how many workers are started.
BASELINES_GAME, OTHER_GAME, OTHER_WAIT = 0.0003, 0.003, 0.5
WORTH_A_WORKER = 4
WORKERS_HELP = "processes that share the games (default: up to one a core, if the job is long)"

Players = Mapping[str, LoadedAgent]
Advance = Callable[[int], None]  # moves a progress bar on by so many games


class Job(NamedTuple):
    """One call of `matches.play`. The fixtures name their policies by the pool's keys."""

    fixtures: Mapping[int, Fixture]  # by their places in the list that was cut into jobs
    table: Options
    seed: int
    deals: range

    @property
    def games(self) -> int:
        return len(self.fixtures) * len(self.deals) * self.table.num_players

    def seconds(self, players: Players) -> float:
        """Guess how long the job takes."""
        seated = (each for fixture in self.seated(players) for each in fixture.policies)
        if all(isinstance(policy, Baseline) for policy in seated):
            return self.games * BASELINES_GAME
        return self.games * OTHER_GAME + OTHER_WAIT

    def seated(self, players: Players) -> list[Fixture]:
        """Return the fixtures, with policies in place of their keys."""
        return [
            fixture._replace(policies=[players[str(key)].policy for key in fixture.policies])
            for fixture in self.fixtures.values()
        ]

    def play(
        self, players: Players, advance: Advance | None = None, watch: Watcher | None = None
    ) -> Any:
        """Return a `Played` for each fixture. A subclass may return something else."""
        games, first = len(self.deals) * self.table.num_players, self.deals.start
        with one_thread():
            return play(self.seated(players), self.table, games, self.seed, advance, watch, first)


def one_thread() -> AbstractContextManager[object]:
    """Hold NumPy to one thread. More would compete with the workers, and round sums differently."""
    return threadpool_limits(limits=1, user_api="blas")


def parse_workers(workers: object) -> int | None:
    return None if workers is None else whole("workers", workers, 1, MAX_WORKERS)


def cut_into_jobs(fixtures: Sequence[Fixture], table: Options, seed: int, deals: int) -> list[Job]:
    """Small fixtures share a job, and a large one fills several. The games stay in order."""
    most_deals = GAMES_PER_JOB // table.num_players
    return [
        Job({number: fixtures[number] for number in group}, table, seed, some_deals)
        for group in even_runs(len(fixtures), max(1, most_deals // deals))
        for some_deals in even_runs(deals, most_deals)
    ]


def even_runs(count: int, longest: int) -> list[range]:
    """Cut `range(count)` into the fewest pieces of at most `longest`, all about equally long."""
    pieces = -(-count // longest)
    return [range(count * n // pieces, count * (n + 1) // pieces) for n in range(pieces)]


class MatchPool:
    """Shares jobs among worker processes. Close it after use.

    With `workers=None`, it starts up to one for each core, if the jobs are long enough to gain.
    """

    def __init__(self, players: Players, workers: int | None) -> None:
        self._players, self._workers = players, workers
        self._seconds_so_far = 0.0
        self._pool: Workers | None = None

    def play(self, jobs: Sequence[Job], advance: Advance | None) -> Iterator[tuple[int, Any]]:
        """Yield each job's index and result, as they finish. `advance` counts the games."""
        self._seconds_so_far += sum(job.seconds(self._players) for job in jobs)
        count = self._workers or min(cores(), int(self._seconds_so_far // WORTH_A_WORKER))
        if min(count, len(jobs)) < 2:
            for index, job in enumerate(jobs):
                yield index, job.play(self._players, advance)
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


def _work(players: Players, numbered: tuple[int, Job]) -> Any:
    return numbered[1].play(players)
