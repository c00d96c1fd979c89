"""Plays groups on several cores, and keeps each outcome so that a stopped tournament goes on."""

import hashlib
import json
import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from contest import processes
from contest.games import Match, Outcome, Terms, play_group
from ers_env import InputError, __version__
from ers_env.files import write_whole
from ers_training.output.terminal import progress_bar, say

KEPT = ".tournament"  # a folder among the entries
VERSION = 1  # of what is kept there

Group = Sequence[str]


class Referee:
    def __init__(self, folder: Path, terms: Terms, workers: int) -> None:
        self._folder, self._terms, self._workers = folder, terms, workers
        self._pool: ProcessPoolExecutor | None = None
        self._can_keep = True

    def play_round(self, number: int, title: str, groups: Sequence[Group]) -> list[Outcome]:
        """Each group's outcome. They share their deals, which are new in each round."""
        terms = self._terms._replace(seed=self._terms.seed + number)
        files = [self._file_of(group, terms) for group in groups]
        outcomes = {index: kept for index, file in enumerate(files) if (kept := _read(file))}
        if outcomes:
            say(f"{title}: {len(outcomes)} of {len(groups)} groups are played already")
        left = {index: group for index, group in enumerate(groups) if index not in outcomes}
        if left:
            with progress_bar(f"{title}, groups", len(groups), len(outcomes)) as advance:
                for index, outcome in self._play(left, terms):
                    outcomes[index] = outcome
                    self._keep(files[index], outcome)
                    advance(1)
        return [outcomes[index] for index in range(len(groups))]

    def close(self) -> None:
        if self._pool:
            for worker in multiprocessing.active_children():
                worker.kill()
            self._pool.shutdown(cancel_futures=True)

    def _play(self, groups: dict[int, Group], terms: Terms) -> Iterator[tuple[int, Outcome]]:
        paths = {index: [self._folder / name for name in group] for index, group in groups.items()}
        if min(self._workers, len(groups)) == 1:
            yield from ((index, play_group(each, terms)) for index, each in paths.items())
            return
        self._pool = self._pool or ProcessPoolExecutor(
            self._workers, processes.context(), processes.follow_parent
        )
        jobs = {self._pool.submit(play_group, each, terms): index for index, each in paths.items()}
        try:
            yield from ((jobs[job], job.result()) for job in as_completed(jobs))
        except BrokenProcessPool:
            raise InputError(
                "a worker died, perhaps for lack of memory. Go on with fewer --workers"
            ) from None

    def _file_of(self, group: Group, terms: Terms) -> Path:
        """A name that changes with the terms, the entries and the `_` files that they may use."""
        helpers = sorted(path.name for path in self._folder.glob("_*") if path.is_file())
        digest = hashlib.sha256(repr((VERSION, __version__, terms, group, helpers)).encode())
        for name in [*group, *helpers]:
            digest.update(hashlib.sha256((self._folder / name).read_bytes()).digest())
        return self._folder / KEPT / f"{digest.hexdigest()[:20]}.json"

    def _keep(self, file: Path, outcome: Outcome) -> None:
        try:
            write_whole(file, json.dumps(outcome))
        except OSError as error:
            if self._can_keep:
                say(f"If this tournament is stopped, it will start afresh: {error}")
            self._can_keep = False


def _read(file: Path) -> Outcome | None:
    try:
        matches, failures = json.loads(file.read_bytes())
        return Outcome([Match(*match) for match in matches], dict(failures))
    except (OSError, ValueError, TypeError):  # not played yet, or damaged: play it
        return None
