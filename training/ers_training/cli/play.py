"""`ers play`: a person against agents, with the space bar."""

import argparse
import math
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from ers_env.extras import require_extra
from ers_env.parsing import choice, number
from ers_training.cli.flags import AGENT_HELP, table_options
from ers_training.cli.one_game import MAX_SECONDS, add_game_flags, count_seats, report, set_up
from ers_training.human.levels import LEVELS, with_person
from ers_training.human.live_game import LiveGame
from ers_training.human.presses import Presses
from ers_training.output.targets import check_target, free_name, irreplaceable, is_free
from ers_training.output.terminal import say

SHORT_SECONDS = 180


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    levels = "; ".join(f"{name} is {' at '.join(rival)}" for name, rival in LEVELS.items())
    add("--level", default="medium", metavar="|".join(LEVELS), help=f"{levels} (default: medium)")
    about = f"other rivals than the level's, one for each or one for all: {AGENT_HELP}"
    add("--against", nargs="+", metavar="AGENT", help=about)
    length = parser.add_mutually_exclusive_group().add_argument
    length("--seconds", metavar="T", help="end the game then: most cards wins")
    about = f"--seconds {SHORT_SECONDS}"
    length("--short", action="store_const", const=SHORT_SECONDS, dest="seconds", help=about)
    add("--times-out", type=Path, metavar="FILE.csv", help="a new file for your reaction times")
    add("--save", type=Path, metavar="FILE.json", help="a new file for the replay")
    add_game_flags(parser)


def run(args: argparse.Namespace) -> None:
    require_extra("render")
    from ers_env.render.window import Window
    from ers_training.human.seat import HumanSeat

    game = _set_up(args)
    check_target("--times-out", args.times_out, irreplaceable(".csv"))
    check_target("--save", args.save, irreplaceable(".json"))
    with closing(Window("ers play takes a screen and a keyboard", must_be_seen=True)) as window:
        seat = HumanSeat(game, window)
        if not seat.wait_for_start():
            return
        try:
            seat.play()
        finally:  # Ctrl-C or a rival's crash loses nothing
            _hand_over(game, seat.presses, args)
        seat.show_results(seat.presses.summary(), lambda: _offer_times(seat.presses, args))


def _set_up(args: argparse.Namespace) -> LiveGame:
    policy, latency = LEVELS[choice("level", args.level, LEVELS)]
    rivals = args.against or [policy]
    table = {"latency_ms": latency} | table_options(args, seats_named=len(rivals) > 1)
    options = with_person(table | {"num_players": count_seats(rivals, 1, table)})
    if args.seconds is not None:
        ms = round(1000 * number("--seconds", args.seconds, 0.001, MAX_SECONDS))
        ticks = math.ceil(ms / options.tick_ms)
        options = replace(options, max_cycles=min(ticks, options.max_cycles))
    return set_up(args, rivals, 1, options)


def _hand_over(game: LiveGame, presses: Presses, args: argparse.Namespace) -> None:
    """Write the files that were asked for, and print the results."""
    with ExitStack() as steps:  # from the last to the first, each even if another has failed
        steps.callback(_print_results, game, presses)
        if args.save:
            steps.callback(game.replay.save, _still_free(args.save))
        if args.times_out:
            args.times_out = _still_free(args.times_out)
            steps.callback(presses.save_times, args.times_out)


def _still_free(path: Path) -> Path:
    free = free_name(path)
    if free != path:
        say(f"{path} has appeared during the game, so this one goes to {free}")
    return free


def _print_results(game: LiveGame, presses: Presses) -> None:
    report(game.replay, game.snapshot)
    times = " ".join(str(reaction.reaction_ms) for reaction in presses.reactions)
    for title, fact in (presses.summary() | {"Times (ms)": times or "none"}).items():
        print(f"{title + ':':19} {fact}", flush=True)


def _offer_times(presses: Presses, args: argparse.Namespace) -> str:
    """Without `--times-out`, the times go to a name that is free."""
    names = (Path(f"reaction-times-{number}.csv") for number in count(1))
    args.times_out = args.times_out or next(filter(is_free, names))
    try:
        presses.save_times(args.times_out)
    except OSError as error:
        return f"Not saved: {error.strerror}"
    say(f"Saved {args.times_out}")
    return f"Saved {args.times_out}"
