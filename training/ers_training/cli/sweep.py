"""`ers sweep`."""

import argparse
import sys
import time
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Any

from ers_env import InputError
from ers_env.envs.tasks import parse_task
from ers_env.extras import require_extra
from ers_env.parsing import whole
from ers_training.cli.flags import add_task_flag
from ers_training.output.folders import claimed
from ers_training.output.streams import forgiving_streams
from ers_training.output.terminal import print_table, progress_bar, say, with_interval
from ers_training.parallel.workers import MAX_WORKERS, cores, run_locally
from ers_training.sweep import results
from ers_training.sweep.ray_workers import run_on_ray
from ers_training.sweep.trials import Trial, read_trials, run_trial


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
    trials = read_trials(args.file, parse_task(args.task) if "task" in args else None)
    folder = args.out or Path("runs", args.file.stem)
    for extra in ("ray", "train") if args.ray else ("train",):
        require_extra(extra)
    failed, next_summary = 0, 0.0
    with claimed(folder):
        if todo := results.prepare(folder, trials):
            if args.ray:
                finishing = run_on_ray(run_trial, todo, args.ray, _needs_gpu)
            else:
                finishing = run_locally(_run_in_worker, todo, workers)
            bar = progress_bar("trials", len(trials), len(trials) - len(todo))
            # Ray prints its remarks where results belong.
            with redirect_stdout(sys.stderr), bar as advance, closing(finishing):
                for trial, outcome in finishing:
                    if isinstance(outcome, BaseException):
                        failed += 1
                        say(f"the trial with {_label(trial.point)} failed: {outcome}")
                    else:
                        results.keep(folder, trial, outcome)
                    advance(1)
                    if time.monotonic() > next_summary:  # so that `ers report` works midway
                        began = time.monotonic()
                        results.summarise(folder, trials)
                        next_summary = began + 20 * (time.monotonic() - began)
        _print(results.summarise(folder, trials))
    if failed:
        raise InputError(f"{failed} of {len(trials)} trials failed; the command again retries them")
    say(f"The sweep is in {folder}; `ers report` on that folder draws it")


def _needs_gpu(trial: Trial) -> bool:
    return trial.settings["device"] == "cuda"


def _run_in_worker(trial: Trial) -> dict[str, bytes]:
    """A local worker shares the command's streams, and a policy's own prints are no result."""
    with forgiving_streams(), redirect_stdout(sys.stderr):
        return run_trial(trial)


def _print(sweep: dict[str, Any]) -> None:
    def cells(row: dict[str, Any], figure: str, truncated: float) -> list[str]:
        rate = with_interval(row[figure], row[f"{figure}_ci"])
        mean_return = f"{row['mean_return']:z.3f}" if "mean_return" in row else "-"
        return [_label(row["settings"]), row["against"], mean_return, rate, f"{truncated:.3f}"]

    header = ["trial", "settings", "against", "mean return", "win rate [95%]", "truncated"]
    rows = [
        [row["agent"], *cells(row, "win_rate", row["truncation_rate"])] for row in sweep["results"]
    ]
    print_table(header, rows, names=3)
    if sweep["across_seeds"]:
        header = [
            "settings",
            "against",
            "mean return",
            "interquartile mean [95%]",
            "truncated",
            "seeds",
        ]
        rows = [
            [*cells(row, "iqm", results.truncated_share(sweep, row)), row["runs"]]
            for row in sweep["across_seeds"]
        ]
        print_table(header, rows, names=2)


def _label(point: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in point.items()) or "as given"
