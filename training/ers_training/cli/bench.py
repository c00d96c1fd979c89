"""`ers bench`."""

import argparse
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ers_training.bench.runner import run_bench
from ers_training.bench.suite import FULL, QUICK, SUITES
from ers_training.cli.flags import AGENT_HELP
from ers_training.output import print_json, print_table, say, with_interval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"a folder to fill or go on with (runs/{FULL})"
    )
    parser.add_argument("--quick", action="store_true", help="a tenth of the games")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    suite = SUITES[QUICK if args.quick else FULL]
    out = args.out or Path("runs", suite.name)
    with redirect_stdout(sys.stderr):  # a policy's own prints are no result
        summary = run_bench(args.agents, out, suite)
    (print_json if args.json else _print_summary)(summary)
    say(f"for the plots: ers report {shlex.quote(str(out))}")


def _print_summary(summary: dict[str, Any]) -> None:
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


def _row(result: dict[str, Any]) -> list[object]:
    return [
        *(result[key] for key in ("agent", "track", "worst_scenario")),
        with_interval(result["score"], result["score_ci"]),
        *(f"{result[key]:.3f}" for key in ("worst_score", "truncation_rate")),
        result["handicap_ms"],
    ]
