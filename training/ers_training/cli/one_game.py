"""What `watch`, `replay` and `play` share: setting up one game, and telling its result."""

import argparse
from collections.abc import Sequence
from typing import Any

from ers_agents import load_agent
from ers_env import InputError, Options
from ers_env.cards import MAX_SEATS
from ers_env.engine.snapshot import Snapshot
from ers_env.parsing import whole
from ers_env.render import captions
from ers_env.replay import Replay
from ers_env.seeds import fresh_seed
from ers_training.cli.flags import add_table_flags
from ers_training.cli.other_table import note_other_table
from ers_training.human.live_game import LiveGame

MAX_SECONDS = 36_000
PERSON_NAME = "You"


def add_game_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", metavar="S", help="the game's seed (default: a fresh one)")
    add("--names", nargs="+", metavar="NAME", help="what each seat is called")
    add("--hands", nargs="+", metavar="HAND", help='each seat\'s cards, top first, as in "Q 2"')
    add("--first", metavar="SEAT", help="the seat that flips first, from 0")
    add_table_flags(parser)


def count_seats(agents: Sequence[str], people: int, table: dict[str, Any]) -> int:
    """One agent fills the table's seats. Several say how many there are."""
    named = len(agents) + people
    default = named if len(agents) > 1 else Options.num_players
    if named > MAX_SEATS:
        raise InputError(f"{len(agents)} agents are too many: give at most {MAX_SEATS - people}")
    seats = whole("num_players", table.get("num_players", default), 2, MAX_SEATS)
    if len(agents) > 1 and seats != named:
        raise InputError(
            f"num_players is {seats}: give one agent or {seats - people}, not {len(agents)}"
        )
    return seats


def set_up(
    args: argparse.Namespace, agents: Sequence[str], people: int, options: Options
) -> LiveGame:
    loaded = {agent: load_agent(agent) for agent in dict.fromkeys(agents)}
    seated = list(agents) * ((options.num_players - people) // len(agents))
    names = seat_names(seated, people)
    seed = fresh_seed() if args.seed is None else args.seed
    replay = Replay(options, seed, args.names or names, args.hands, args.first)
    note_other_table(loaded.values(), options, has_person=people > 0)
    return LiveGame(replay, [loaded[agent] for agent in seated])


def seat_names(seated: Sequence[str], people: int) -> list[str]:
    """The people, and then the agents. One that has several seats is numbered."""
    return [PERSON_NAME] * people + [
        f"{agent} {seat}" if seated.count(agent) > 1 else agent
        for seat, agent in enumerate(seated, people)
    ]


def report(replay: Replay, last: Snapshot) -> None:
    title, holders = captions.standing(last, replay.names)
    line = f"{title}: {holders}, after {captions.clock(last['time_ms'])} (seed {replay.seed})"
    print(captions.printable(line))
