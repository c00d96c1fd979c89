"""`ers train`."""

import argparse
import json
from pathlib import Path

from ers_env import InputError, Options
from ers_env.extras import require_extra
from ers_env.files import write_whole
from ers_env.options import OPTION_NAMES
from ers_training import evaluate
from ers_training.cli.eval import print_evaluation
from ers_training.cli.flags import add_setting_flags, given_flags
from ers_training.output import progress_bar, say
from ers_training.runs.folder import Run, default_folder, open_run
from ers_training.settings import TRAINING_NAMES, GivenSettings, Training, read_settings

BASELINES = ("never", "random", "sloppy", "reflex", "risk", "gambler", "counter")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run folder (default: runs/N)")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--config",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="settings as TOML; flags win. The tables of several files are trained side by side",
    )
    add_setting_flags(parser, Training, "training")
    add_setting_flags(parser, Options, "the table")


def run(args: argparse.Namespace) -> None:
    given = _given(args)
    require_extra("train")
    with open_run(args.out or default_folder(args.resume), given, args.resume) as opened:
        if opened.finished:
            say(f"{opened.folder} has finished; a larger --steps trains it further")
        else:
            opened.evaluations.unlink(missing_ok=True)  # those of the policy that it will replace
            _train(opened)
        if not opened.evaluations.exists():
            _evaluate(opened)


def _given(args: argparse.Namespace) -> GivenSettings:
    files = [read_settings(path) for path in args.config or ()] or [GivenSettings({}, [{}])]
    flags = given_flags(args, TRAINING_NAMES)
    training: dict[str, object] = {}
    for name, value in (item for file in files for item in file.training.items()):
        if training.setdefault(name, value) != value and name not in flags:
            raise InputError(f"the --config files disagree on {name}: only tables may differ")
    options = given_flags(args, OPTION_NAMES)
    return GivenSettings(
        training | flags, [table | options for file in files for table in file.tables]
    )


def _train(opened: Run) -> None:
    from ers_training.learn.ppo import Trainer

    trainer = Trainer(opened)
    with progress_bar(
        f"training {opened.folder}", opened.training.total_steps, trainer.done
    ) as advance:
        trainer.train(advance)
    say(f"The run is in {opened.folder}")


def _evaluate(opened: Run) -> None:
    training, evaluations = opened.training, []
    against = list(dict.fromkeys([*BASELINES, *training.against]))
    for number, table in enumerate(opened.tables if training.eval_games else (), 1):
        games, options = training.eval_games, table.as_dict()
        evaluations.append(evaluate(opened.folder, against, games=games, progress=True, **options))
        if len(opened.tables) > 1:
            print(f"table {number}")
        print_evaluation(evaluations[-1])
    if evaluations:
        write_whole(opened.evaluations, json.dumps(evaluations, indent=2) + "\n")
