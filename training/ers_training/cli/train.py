"""`ers train`."""

import argparse
import json
from pathlib import Path

from ers_env import Options
from ers_env.options import OPTION_NAMES
from ers_env.stored import blaming
from ers_training import train
from ers_training.cli.eval import print_evaluation
from ers_training.cli.flags import add_setting_flags, given_flags
from ers_training.runs.folder import EVALUATIONS_FILE
from ers_training.settings import TRAINING_NAMES, Training
from ers_training.settings.defaults import described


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
    flags = given_flags(args, (*TRAINING_NAMES, *OPTION_NAMES))
    path = train(args.out, resume=args.resume, config=args.config, **flags) / EVALUATIONS_FILE
    if not path.exists():
        return
    with blaming(path, unless=(UnicodeEncodeError,)):  # that one is the terminal's fault
        evaluations = json.loads(path.read_bytes())
        for number, evaluation in enumerate(evaluations, 1):
            if len(evaluations) > 1:
                print(f"table {number}")
            print_evaluation(evaluation)
