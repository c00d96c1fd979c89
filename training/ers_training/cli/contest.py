"""What `ers eval` and `ers why` share: the flags for rivals, deals and the table."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cache
from typing import Any

from ers_env import Options
from ers_training.cli.flags import add_table_flags, add_task_flag, table_options
from ers_training.cli.other_table import note_other_table
from ers_training.judge.match_pool import WORKERS_HELP
from ers_training.parallel.loaded_agent import LoadedAgent


def add_contest_flags(parser: argparse.ArgumentParser, against_help: str) -> None:
    rivals = parser.add_mutually_exclusive_group()
    rivals.add_argument("--against", nargs="+", metavar="AGENT", help=against_help)
    rivals.add_argument("--seats", nargs="+", metavar="AGENT", help="a mixed table's other seats")
    parser.add_argument("--games", default=1000, metavar="N", help="for each win rate (1000)")
    parser.add_argument("--seed", default=0, metavar="S", help="seed of the deals (0)")
    parser.add_argument("--agent-latency-ms", metavar="L", help="the latency of the agent alone")
    parser.add_argument("--agent-sight-ms", metavar="MS", help="how late the agent alone sees")
    parser.add_argument("--workers", metavar="N", help=WORKERS_HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_task_flag(parser)
    add_table_flags(parser)


def run_contest(args: argparse.Namespace, agents: Sequence[str], play: Callable[..., Any]) -> Any:
    """Call `play` with a list of the loaded `agents`, and with those flags as keywords."""
    load, rivals = cache(LoadedAgent), args.against or args.seats or ["reflex"]
    with redirect_stdout(sys.stderr):  # A policy's own prints must not mix with the results.
        result = play(
            list(map(load, agents)),
            against=None if args.seats else list(map(load, rivals)),
            seats=args.seats and list(map(load, rivals)),
            games=args.games,
            seed=args.seed,
            agent_latency_ms=args.agent_latency_ms,
            agent_sight_ms=args.agent_sight_ms,
            progress=True,
            workers=args.workers,
            **table_options(args, seats_named=bool(args.seats)),
        )
    policies = [load(name).policy for name in dict.fromkeys([*agents, *rivals])]
    note_other_table(policies, Options.parse(result["options"]))
    return result
