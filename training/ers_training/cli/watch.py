"""`ers watch`: agents playing, in a window or into a file."""

import argparse

from ers_env import Options
from ers_training.cli.clip import MOVIES, Clip, add_clip_flags
from ers_training.cli.flags import AGENT_HELP, table_options
from ers_training.cli.one_game import add_game_flags, check_target, count_seats, report, set_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"one for each seat, or one for all: {AGENT_HELP}"
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=about)
    add_clip_flags(parser, "a .gif, a .webp or a .json replay")
    add_game_flags(parser)


def run(args: argparse.Namespace) -> None:
    clip, table = Clip.parse(args), table_options(args, seats_named=len(args.agents) > 1)
    options = Options.parse(table | {"num_players": count_seats(args.agents, 0, table)})
    game = set_up(args, args.agents, 0, options)
    check_target("--save", args.save, (*MOVIES, ".json"))
    report(game.replay, clip.play(game.snapshots(), game.replay, args.save))
