"""`ers bench`."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ers_env.parsing import choice, command_line
from ers_training.bench.results import Result, Summary
from ers_training.bench.runner import run_bench
from ers_training.bench.suites import DEFAULT, FULL, SUITES
from ers_training.cli.flags import AGENT_HELP
from ers_training.crew import WORKERS_HELP, parse_workers
from ers_training.output import print_json, print_table, say, with_interval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument(
        "--suite", default=DEFAULT, metavar="NAME", help=f"{', '.join(FULL)} (default: {DEFAULT})"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a folder to fill or go on with (runs/SUITE)"
    )
    parser.add_argument("--quick", action="store_true", help="a tenth of the games")
    parser.add_argument("--workers", metavar="N", help=WORKERS_HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    name = choice("suite", args.suite, FULL)
    suite = SUITES[FULL[name].quick().name if args.quick else name]
    out = args.out or Path("runs", suite.name)
    with redirect_stdout(sys.stderr):  # a policy's own prints are no result
        summary = run_bench(args.agents, out, suite, parse_workers(args.workers))
    (print_json if args.json else _print_summary)(summary)
    say(f"for the plots: {command_line('ers', 'report', out)}")


def _print_summary(summary: Summary) -> None:
    results = summary["results"]
    header = ["agent", "track", "worst\nscenario", f"{summary['suite']}\nscore [95%]"]
    print_table([*header, "worst", "trun-\ncated", "handi-\ncap ms"], map(_row, results), names=3)
    print_table(
        ["round robin", "rating [95%]"],
        (
            [row["agent"], with_interval(row["rating"], row["rating_ci"], "z.0f")]
            for row in summary["ratings"]
        ),
    )


def _row(result: Result) -> list[object]:
    return [
        result["agent"],
        result["track"],
        result["worst_scenario"],
        with_interval(result["score"], result["score_ci"]),
        f"{result['worst_score']:.3f}",
        f"{result['truncation_rate']:.3f}",
        result["handicap_ms"],
    ]
