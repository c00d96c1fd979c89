"""`ers sweep`."""

import argparse
import sys
import time
from collections.abc import Generator
from contextlib import closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from ers_env import InputError
from ers_env.envs.tasks import parse_task
from ers_env.extras import require_extra
from ers_env.parsing import whole
from ers_training.cli.flags import add_task_flag
from ers_training.judge import across_seeds
from ers_training.output.folders import claimed
from ers_training.output.terminal import fixed, print_table, progress_bar, say, with_interval
from ers_training.parallel.workers import MAX_WORKERS, cores, run_locally
from ers_training.runs.curves import note_missing_tensorboard
from ers_training.sweep.folder import finished_trials, keep, prepare, summarise, tidy
from ers_training.sweep.groups import Group
from ers_training.sweep.ray_workers import run_on_ray
from ers_training.sweep.running import evaluate_again, run_elsewhere, run_in
from ers_training.sweep.trials import Trial, read_trials


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE.toml", help="settings, [grid], [method.NAME] and [eval]"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="default: runs/ and the file's name"
    )
    add_task_flag(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", metavar="N", help="local processes (default: one a core)")
    where.add_argument(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on Ray: a local instance, or the cluster at ADDRESS (auto: this machine's)",
    )


def run(args: argparse.Namespace) -> None:
    workers = whole("workers", args.workers or cores(), 1, MAX_WORKERS)
    for extra in ("ray", "train") if args.ray else ("train",):
        require_extra(extra)
    with redirect_stdout(sys.stderr):  # a policy's own prints are no result
        trials = read_trials(args.file, parse_task(args.task) if "task" in args else None)
    folder = args.out or Path("runs", args.file.stem)
    with claimed(folder):
        trials = prepare(folder, trials)
        held = {path.name for path in finished_trials(folder)}
        if others := held - {trial.name for trial in trials}:
            say(f"note: {args.file} does not ask for {len(others)} of the trials kept in {folder}")
        # One seed of every setting comes first, so that a report midway lacks none.
        seeds = list(dict.fromkeys(trial.settings["seed"] for trial in trials))
        todo = [trial for trial in trials if trial.name not in held]
        todo.sort(key=lambda trial: seeds.index(trial.settings["seed"]))
        if stale := [trial for trial in trials if trial.name in held and trial.meets_code]:
            _evaluate_again(stale, folder, workers)
        if todo:
            note_missing_tensorboard()
            _collect(folder, trials, len(todo), _start(todo, folder, args.ray, workers))
        tidy(folder)
        _print(*summarise(folder, trials))
    if failed := sum(not (folder / trial.name).exists() for trial in trials):
        raise InputError(f"{failed} of {len(trials)} trials failed; the command again retries them")
    say(f"The sweep is in {folder}; `ers report` on that folder draws it")


def _evaluate_again(trials: list[Trial], folder: Path, workers: int) -> None:
    """Code can read anything, so its old results prove nothing about how it plays now."""
    finishing = run_locally(partial(evaluate_again, folder.resolve()), trials, workers)
    with progress_bar("against code, again", len(trials)) as advance, closing(finishing):
        for trial, error in finishing:
            if error:
                raise InputError(f"{trial.name} could not play its games again: {error}")
            advance(1)


def _start(todo: list[Trial], folder: Path, ray: str | None, workers: int) -> Generator:
    here = partial(run_in, folder.resolve())
    if not ray:
        return run_locally(here, todo, workers)
    work = here if ray == "local" else run_elsewhere
    return run_on_ray(work, todo, ray, lambda trial: trial.settings["device"] == "cuda")


def _collect(folder: Path, trials: list[Trial], left: int, finishing: Generator) -> None:
    bar, next_summary = progress_bar("trials", len(trials), len(trials) - left), 0.0
    # Ray prints its remarks where results belong.
    with redirect_stdout(sys.stderr), bar as advance, closing(finishing):
        for trial, outcome in finishing:
            try:
                if not isinstance(outcome, BaseException):
                    keep(folder, trial, outcome)
            except OSError as error:  # the other trials go on, and this one's work is not lost
                outcome = error
            if isinstance(outcome, BaseException):
                say(f"{trial.name} ({_label(trial.point)}) failed: {outcome}")
            advance(1)
            if (began := time.monotonic()) > next_summary:  # at most a twentieth of the time
                summarise(folder, trials)
                next_summary = began + 20 * (time.monotonic() - began)


def _print(results: list[dict[str, Any]], groups: list[Group]) -> None:
    header = ["trial", "settings", "against", "mean return", "win rate [95%]", "truncated"]
    if results:
        print_table(header, map(_trial_cells, results), names=3)
    if groups:
        header = ["settings", "against", "mean return", across_seeds.HEADING, "truncated", "seeds"]
        print_table(header, map(_group_cells, groups), names=2)


def _trial_cells(row: dict[str, Any]) -> list[object]:
    rate = with_interval(row["win_rate"], row["win_rate_ci"])
    figures = fixed(row.get("mean_return")), rate, fixed(row["truncation_rate"])
    return [row["agent"], _label(row["settings"]), row["against"], *figures]


def _group_cells(group: Group) -> list[object]:
    returns, cut = group.final.get("mean_return"), group.final["truncation_rate"].value
    figures = fixed(returns.value if returns else None), f"{group.final['win_rate']}", fixed(cut)
    return [_label(group.settings), group.against, *figures, len(group.seeds)]


def _label(point: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in point.items()) or "as given"
