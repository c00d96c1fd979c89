"""`ers eval`."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ers_agents import load_agent
from ers_agents.network import Network
from ers_env import Policy
from ers_env.policy import name_of
from ers_training import evaluate
from ers_training.cli.flags import AGENT_HELP, add_table_flags, table_options
from ers_training.output import print_json, print_table, say, with_interval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=AGENT_HELP)
    rivals = parser.add_mutually_exclusive_group()
    rivals.add_argument(
        "--against", nargs="+", metavar="AGENT", help="each opponent in turn (default: reflex)"
    )
    rivals.add_argument("--seats", nargs="+", metavar="AGENT", help="a mixed table's other seats")
    parser.add_argument("--games", default=1000, metavar="N", help="for each opponent (1000)")
    parser.add_argument("--seed", default=0, metavar="S", help="seed of the deals (0)")
    parser.add_argument("--agent-latency-ms", metavar="L", help="the latency of the agent alone")
    parser.add_argument("--games-out", type=Path, metavar="FILE.csv", help="a row for each game")
    parser.add_argument("--events", type=Path, metavar="FILE.csv", help="a row a flip and a hand")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):  # a policy's own prints are no result
        agents = [load_agent(agent) for agent in args.agents]
        evaluation = evaluate(
            agents,
            args.against,
            seats=args.seats,
            games=args.games,
            seed=args.seed,
            agent_latency_ms=args.agent_latency_ms,
            games_out=args.games_out,
            events=args.events,
            progress=True,
            **table_options(args, seats_named=bool(args.seats)),
        )
    for agent in agents:
        _note_other_table(agent, evaluation["options"])
    (print_json if args.json else print_evaluation)(evaluation)


def _note_other_table(agent: Policy, played: dict[str, Any]) -> None:
    rules = played.keys() - {"max_cycles"}
    changes = [
        [f"{key} {value}" for key, value in table.items() if key in rules and value != played[key]]
        for table in (agent.trained_on if isinstance(agent, Network) else ())
    ]
    if changes and all(changes):
        say(f"note: {name_of(agent)} was trained on another table: {', '.join(changes[0])}")


def print_evaluation(evaluation: dict[str, Any]) -> None:
    results = evaluation["results"]
    print_table(
        ["agent", "against", "games", "win rate [95%]", "truncated"],
        (
            [*_pair(row), row["games"], _rate(row, "win_rate"), _fixed(row["truncation_rate"], 3)]
            for row in results
        ),
        names=2,
    )
    header = ["slap\nshare", "burns\n/100\nflips", "d'", "blind\n/game", "blind\nwon\n/game"]
    header += ["hits\n/game", "misses\n/game", "false\nalarms\n/game"]
    print_table(["agent", "against", *header], map(_slaps, results), names=2)
    if rows := evaluation["differences"]:
        print_table(
            ["agent", "minus", "against", "paired difference [95%]"],
            ([r["agent"], r["minus"], r["against"], _rate(r, "difference", "+.3f")] for r in rows),
            names=3,
        )
    if rows := evaluation["across_seeds"]:
        print_table(
            ["runs that differ only in seed", "against", "interquartile mean [95%]"],
            ([", ".join(row["agents"]), row["against"], _rate(row, "iqm")] for row in rows),
            names=2,
        )


def _slaps(row: dict[str, Any]) -> list[object]:
    counts = "blind_slaps", "blind_slaps_won", "hits", "misses", "false_alarms"
    figures = [row["burns_per_100_flips"], row["d_prime"], *(row[c] / row["games"] for c in counts)]
    return [*_pair(row), _fixed(row["slap_share"], 2), *(_fixed(each, 1) for each in figures)]


def _pair(row: dict[str, Any]) -> tuple[str, str]:
    return row["agent"], row["against"]


def _rate(row: dict[str, Any], key: str, style: str = ".3f") -> str:
    return with_interval(row[key], row[f"{key}_ci"], style)


def _fixed(value: float | None, digits: int) -> str | None:
    return None if value is None else f"{value:.{digits}f}"
