"""`ers web`: the game as one page for a browser."""

import argparse
from collections import deque
from pathlib import Path

from ers_agents import load_agent
from ers_env.files import write_whole
from ers_env.replay import Replay
from ers_training.cli.flags import add_table_flags, given_table, table_options
from ers_training.cli.one_game import count_seats
from ers_training.cli.other_table import note_other_table
from ers_training.output import targets
from ers_training.output.terminal import say
from ers_training.settings import parse_agents
from ers_training.web import wasm
from ers_training.web.page import game_page
from ers_training.web.rivals import chosen_rivals, ladder, rivals_of_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE.html", help="the page to write")
    about = "more rivals, one for each or one for all: a baseline, a run folder or a policy file"
    add("--against", nargs="+", metavar="AGENT", help=about)
    add("--replay", type=Path, metavar="FILE.json", help="a saved game, on which the page opens")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    targets.check_target("--out", args.out, targets.page("ers web"))
    if wasm.is_stale():
        say(f"The page will play the earlier rules, as {wasm.STALE}")
    replay = Replay.load(args.replay) if args.replay else None
    if replay:
        deque(replay.snapshots(), maxlen=0)  # so that a damaged replay is refused now
    against, in_file = args.against or [], given_table(args).training
    table = table_options(args, seats_named=len(against) > 1, used=("against",))
    table["num_players"] = count_seats(against, 1, table)
    others = []
    if "against" in in_file:
        others = rivals_of_file(args.config, parse_agents("against", in_file["against"]), table)
        if "latency_ms" not in args:  # the file's latency belongs to the file's rivals alone
            table.pop("latency_ms", None)
    if against:
        others.append(chosen_rivals(against, table))
    page = game_page(table, others, replay)
    for rivals in ladder(table)[-1], *others:
        policies = map(load_agent, dict.fromkeys(rivals.agents))
        note_other_table(policies, rivals.options, has_person=True)
    write_whole(args.out, page)
    say(f"Saved {args.out} ({len(page.encode()) / 1e6:.2f} MB). Open it in a browser.")
