"""Plays the trials and groups that are not played yet, several at once."""

from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

from ers_env import InputError
from ers_training.output.terminal import progress_bar, say
from ers_training.parallel.workers import Workers
from ers_training.tournament.compiling import compile_for
from ers_training.tournament.games import (
    Match,
    Outcome,
    Terms,
    Trial,
    play_group,
    seed_for,
    try_out,
)
from ers_training.tournament.hand_ins import HandIn
from ers_training.tournament.keeping import Records

TRIALS_AT_ONCE = 4  # so that an entry which hangs does not hold up the others

Job = tuple[list[HandIn], Terms, Path]


def try_all(
    hand_ins: Sequence[HandIn], terms: Terms, scratch: Path, records: Records | None = None
) -> dict[str, Trial]:
    """Give each student's trial. With `records`, those kept there are not played again."""
    trials = {each.name: Trial(each.failure) for each in hand_ins if each.failure}
    for each in hand_ins:
        if records and not each.failure and (kept := records.recall("trial", [each], terms)):
            trials[each.name] = Trial(*kept)
    left = [each for each in hand_ins if each.name not in trials]
    compile_for([each for each in hand_ins if not each.failure])
    with (
        ThreadPool(TRIALS_AT_ONCE) as pool,
        progress_bar("trying entries", len(hand_ins), len(trials)) as advance,
    ):
        results = pool.imap(lambda hand_in: try_out(hand_in, terms, scratch), left)
        for each, trial in zip(left, results, strict=True):
            trials[each.name] = trial
            if records:  # this thread keeps it, so a trial that Ctrl-C cuts short is never kept
                records.keep("trial", [each], terms, trial, failed=bool(trial.failure))
            advance(1)
    return trials


class Referee:
    """Plays the groups of each round in worker processes. Close it after use."""

    def __init__(
        self,
        hand_ins: Sequence[HandIn],
        terms: Terms,
        scratch: Path,
        records: Records,
        workers: int,
    ) -> None:
        self._hand_ins = {each.name: each for each in hand_ins}
        self._terms, self._scratch, self._records = terms, scratch, records
        self._pool, self._workers = Workers(lambda job: play_group(*job)), workers

    def play_round(self, number: int, title: str, groups: Sequence[Sequence[str]]) -> list[Outcome]:
        """Give each group's outcome."""
        terms = self._terms._replace(seed=seed_for(self._terms.seed, "round", number))
        entered = [[self._hand_ins[name] for name in group] for group in groups]
        outcomes = [self._recall(group, terms) for group in entered]
        left = [group for group, outcome in zip(entered, outcomes, strict=True) if not outcome]
        if done := len(groups) - len(left):
            say(f"{title}: {done} of {len(groups)} groups are played already")
        with progress_bar(f"{title}, groups", len(groups), done) as advance:
            for (group, *_), outcome in self._play([(each, terms, self._scratch) for each in left]):
                if isinstance(outcome, ChildProcessError):
                    raise InputError(f"{outcome}, perhaps for lack of memory: give fewer --workers")
                if isinstance(outcome, BaseException):
                    raise outcome
                outcomes[entered.index(group)] = outcome
                self._records.keep("group", group, terms, outcome, failed=bool(outcome.failures))
                advance(1)
        return list(filter(None, outcomes))

    def close(self) -> None:
        self._pool.close()

    def _recall(self, group: list[HandIn], terms: Terms) -> Outcome | None:
        kept = self._records.recall("group", group, terms)
        return kept and Outcome([Match(*match) for match in kept[0]], kept[1])

    def _play(self, jobs: list[Job]) -> Iterator[tuple[Job, Outcome | BaseException]]:
        if min(self._workers, len(jobs)) > 1:
            return self._pool.run(jobs, self._workers)
        return ((job, play_group(*job)) for job in jobs)
