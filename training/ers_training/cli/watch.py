"""`ers watch`: agents playing, in a window or into a file."""

import argparse
from pathlib import Path

from ers_env import InputError, Options
from ers_env.envs.tasks import RIVAL
from ers_env.replay import Replay
from ers_training.cli.clip import MOVIES, Clip, add_clip_flags
from ers_training.cli.flags import AGENT_HELP, add_task_flag, given_table, table_options
from ers_training.cli.one_game import PERSON_NAME, add_game_flags, count_seats, report, set_up
from ers_training.output.targets import Kind, check_target, picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"one for each seat, or one for all, or one to face a task's rival: {AGENT_HELP}"
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=about)
    add_clip_flags(parser, "a .gif, a .webp or a .json replay")
    add_task_flag(parser)
    add_game_flags(parser)


def run(args: argparse.Namespace) -> None:
    clip = Clip.parse(args)
    table = table_options(args, seats_named=len(args.agents) > 1)
    agents = args.agents
    options = Options.parse(table | {"num_players": count_seats(agents, 0, table)})
    if len(agents) == 1 and given_table(args).training.get("task"):
        agents = [*agents, *[RIVAL] * (options.num_players - 1)]
    game = set_up(args, agents, 0, options)
    saved = Kind((*MOVIES, ".json"), _may_replace, "holds a person's game or another kind of file")
    check_target("--save", args.save, saved)
    report(game.replay, clip.play(game.snapshots(), game.replay, args.save))


def _may_replace(path: Path) -> bool:
    """Only a game among agents can be made again, from the seed that was printed."""
    if path.suffix.lower() in MOVIES:
        return picture(*MOVIES).may_replace(path)
    try:
        earlier = Replay.load(path)
    except InputError:
        return False
    has_timed_hands = any(len(row) > 3 for row in earlier.actions)
    return not has_timed_hands and earlier.names[0] != PERSON_NAME
