"""`ers why`."""

import argparse
from pathlib import Path

from ers_training import why
from ers_training.cli.contest import add_contest_flags, run_contest
from ers_training.cli.flags import AGENT_HELP
from ers_training.explain.results import Explanation, Habits
from ers_training.output.terminal import fixed, print_json, print_table, print_text, with_interval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=AGENT_HELP)
    parser.add_argument("b", metavar="B", help="the agent to compare it with")
    about = "draw the steps from B's win rate to A's"
    parser.add_argument("--plot", type=Path, metavar="FILE", help=about)
    add_contest_flags(parser, "the one rival, in all other seats (default: reflex)")


def run(args: argparse.Namespace) -> None:
    found = run_contest(args, [args.a, args.b], lambda two, **on: why(*two, plot=args.plot, **on))
    (print_json if args.json else _print_explanation)(found)


def _print_explanation(found: Explanation) -> None:
    for paragraph in found["words"]:
        print_text([paragraph])
    rows = []
    for each in found["situations"]:
        worth = with_interval(each["worth"], each["worth_ci"], "+z.3f")
        worth = worth if each["differ"] else "0: alike"
        rows.append([each["name"], worth, found["a"], *_cells(each["a"])])
        rows.append(["", "", found["b"], *_cells(each["b"])])
    header = ["situation", "worth [95%]", "agent", "steps\n/game", "hands\n/step", "sent\nat ms"]
    print_table([*header, "won", "burnt"], rows, names=3)


def _cells(own: Habits) -> list[str | None]:
    steps, sent = fixed(own["steps_per_game"], 0), fixed(own["sent_at_ms"], 0)
    hands, won, burnt = (fixed(own[key], 2) for key in ("hands_per_step", "won", "burnt"))
    return [steps, hands, sent, won, burnt]
