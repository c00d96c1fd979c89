"""`ers race`: the exact answer to when to slap."""

import argparse
from pathlib import Path

from ers_env import race
from ers_env.race.options import RACE_OPTION_NAMES, RaceOptions
from ers_training.cli.flags import add_setting_flags, given_flags
from ers_training.output.targets import PLOT, check_target
from ers_training.output.terminal import print_json, spinner
from ers_training.race.advice import advice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting_flags(parser, RaceOptions, "the race")
    about = "save when to slap by pile and chance, and what speed is worth: png, svg, pdf"
    parser.add_argument("--plot", type=Path, metavar="FILE", help=about)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    options = RaceOptions.parse(given_flags(args, RACE_OPTION_NAMES))
    check_target("--plot", args.plot, PLOT)
    with spinner("solving the race"):
        best = race.solve(**options.as_dict())
    if args.json:
        first_hand = best.first_hand.round(6).tolist()
        value = round(best.value, 6) + 0
        print_json({"options": options.as_dict(), "value": value, "first_hand": first_hand})
    else:
        print(advice(options, best))
    if args.plot:
        from ers_training.race.plot import save_plot  # Matplotlib is slow to import

        save_plot(args.plot, options)
