"""`ers train`."""

import argparse
from pathlib import Path

from ers_env import InputError, Options
from ers_env.extras import require_extra
from ers_env.options import OPTION_NAMES
from ers_env.stored import write_json
from ers_training import evaluate
from ers_training.cli.eval import print_evaluation
from ers_training.cli.flags import add_setting_flags, given_flags
from ers_training.output.terminal import say
from ers_training.runs.folder import Run, default_folder, open_run
from ers_training.settings import TRAINING_NAMES, GivenSettings, Training, read_settings
from ers_training.settings.defaults import described

BASELINES = ("never", "random", "sloppy", "reflex", "risk", "gambler", "counter", "shark")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = described()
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
    from ers_training.learn.trainer import train_with_a_bar  # torch is slow to import

    with open_run(args.out or default_folder(args.resume), given, args.resume) as opened:
        if opened.finished:
            say(f"{opened.folder} has finished; a larger --steps trains it further")
        else:
            train_with_a_bar(opened)
            say(f"The run is in {opened.folder}")
            if opened.agents.core:
                say(f"Its agent is {opened.agent}")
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
    tables = [table | options for file in files for table in file.tables]
    assumed = {name: value for file in files for name, value in file.assumed.items()}
    return GivenSettings(training | flags, tables, assumed)


def _evaluate(opened: Run) -> None:
    training, evaluations = opened.training, []
    against = list(dict.fromkeys([*(() if training.task else BASELINES), *training.against]))
    for table in opened.tables if training.eval_games else ():
        games, options = training.eval_games, table.as_dict()
        evaluations.append(evaluate(opened.agent, against, games=games, progress=True, **options))
    if evaluations:
        write_json(opened.evaluations, evaluations)
    for number, evaluation in enumerate(evaluations, 1):
        if len(evaluations) > 1:
            print(f"table {number}")
        print_evaluation(evaluation)
