"""Plays groups on several cores, and keeps what a stopped tournament needs to go on."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ers_agents.loading import digest_of
from ers_env import InputError, __version__
from ers_env.files import write_whole
from ers_env.parsing import parse_seed
from ers_env.seeds import fresh_seed
from ers_env.stored import read_stamped, stamp
from ers_training.output.terminal import optional_file, progress_bar, say
from ers_training.parallel.workers import Workers
from ers_training.tournament.games import Group, Match, Outcome, Terms, play_group
from ers_training.tournament.hand_ins import is_code

VERSION = 1  # of the kept seed

Job = tuple[Group, Terms]


def state_folder(source: Path) -> Path:
    if source.is_dir():
        return source / ".tournament"
    return source.with_name(f".{source.name}.tournament")


def secret_seed(state: Path, digests: Mapping[str, str]) -> int:
    """One that no entry can have been written for: it is drawn anew whenever any has changed."""
    path = state / "seed.json"
    try:
        if path.exists():
            kept = read_stamped(path, "tournament", VERSION)
            if kept.get("entries") == digests:
                return parse_seed(kept.get("seed"))
    except InputError as error:
        raise InputError(f"{error}. To start afresh, delete {state}") from None
    seed = fresh_seed()
    with optional_file(state):
        content = stamp("tournament", VERSION) | {"seed": seed, "entries": digests}
        write_whole(path, json.dumps(content))
    return seed


class Referee:
    """`digests` tell whether the entries in `files` have changed. Close it after use."""

    def __init__(
        self, files: Group, digests: Mapping[str, str], state: Path, terms: Terms, workers: int
    ) -> None:
        self._files, self._digests, self._state, self._terms = files, digests, state, terms
        self._pool, self._workers = Workers(lambda job: play_group(*job)), workers

    def play_round(self, number: int, title: str, groups: Sequence[Sequence[str]]) -> list[Outcome]:
        """Each group's outcome. They share their deals, which are new in each round."""
        terms = self._terms._replace(seed=self._terms.seed + number)
        jobs: list[Job] = [({each: self._files[each] for each in group}, terms) for group in groups]
        outcomes = [_read(self._file_of(*job)) for job in jobs]
        left = [job for job, outcome in zip(jobs, outcomes, strict=True) if not outcome]
        if done := len(jobs) - len(left):
            say(f"{title}: {done} of {len(jobs)} groups are played already")
        with progress_bar(f"{title}, groups", len(jobs), done) as advance:
            for job, outcome in self._play(left):
                if isinstance(outcome, ChildProcessError):
                    raise InputError(f"{outcome}, perhaps for lack of memory: give fewer --workers")
                if isinstance(outcome, BaseException):
                    raise outcome
                outcomes[jobs.index(job)] = outcome
                with optional_file(self._state):
                    write_whole(self._file_of(*job), json.dumps(outcome))
                advance(1)
        return list(filter(None, outcomes))

    def close(self) -> None:
        self._pool.close()

    def _play(self, jobs: list[Job]) -> Iterator[tuple[Job, Outcome | BaseException]]:
        if min(self._workers, len(jobs)) > 1:
            return self._pool.run(jobs, self._workers)
        return ((job, play_group(*job)) for job in jobs)

    def _file_of(self, group: Group, terms: Terms) -> Path:
        kind = "code" if any(map(is_code, group.values())) else "files"
        entries = {entry: self._digests[entry] for entry in group}
        return self._state / f"{kind}-{digest_of(repr((__version__, terms, entries)))}.json"


def forget_code(state: Path) -> None:
    """Code can read anything, so its groups are kept only until the tournament has finished."""
    for file in state.glob("code-*.json"):
        file.unlink()


def _read(file: Path) -> Outcome | None:
    try:
        matches, failures = json.loads(file.read_bytes())
        return Outcome([Match(*match) for match in matches], dict(failures))
    except (OSError, ValueError, TypeError):  # not played yet, or damaged: play it
        return None
