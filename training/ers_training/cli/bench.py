"""`ers bench`."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ers_env.parsing import choice, command_line
from ers_training.bench.references import beside
from ers_training.bench.results import Rating, Standing, Summary
from ers_training.bench.runner import run_bench
from ers_training.bench.suites import DEFAULT, FULL, SUITES
from ers_training.cli.flags import AGENT_HELP
from ers_training.judge.match_pool import WORKERS_HELP, parse_workers
from ers_training.output.terminal import print_json, print_table, print_text, say, with_interval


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
    with redirect_stdout(sys.stderr):  # A policy's own prints must not mix with the results.
        summary = run_bench(args.agents, out, suite, parse_workers(args.workers))
    (print_json if args.json else _print_summary)(summary)
    say(f"for the plots: {command_line('ers', 'report', out)}")


def _print_summary(summary: Summary) -> None:
    results = summary["results"]
    for comparison in summary["comparisons"]:
        print_text([comparison["verdict"], comparison["why"]])
        explanation = comparison["explanation"]
        for paragraph in explanation["words"] if explanation else ():
            print_text([paragraph])
        purpose = "For a closer look" if explanation else "To find out why"
        _print_command(purpose, comparison["command"])
    rows = beside(results, summary["references"])
    header = ["agent", "track", f"{summary['suite']}\nscore [95%]", "handicap\nin ms"]
    print_table(header, (_row(*row) for row in rows), names=2)
    notes = ["A score is no win rate: 0 is no wins, 0.5 a fair share and 1 all wins."]
    if any(is_reference for _, is_reference in rows):
        notes.append("(ref) is a reference: a result that comes with ers-env, on the same deals.")
    listed: list[Standing | Rating] = [*(row for row, _ in rows), *summary["ratings"]]
    marked = {row["agent"]: row["trained_against_held_out"] for row in listed}
    notes += [
        f"(!) {agent} was trained against held-out rivals: {', '.join(rivals)}."
        for agent, rivals in marked.items()
        if rivals
    ]
    print_text(notes)
    print_table(
        ["agent", "worst scenario", "its score", "truncated"], map(_worst, results), names=2
    )
    for result in results:
        if shortfall := result["shortfall"]:
            print_text([shortfall["words"]])
            _print_command("To find out why", shortfall["command"])

    print_table(
        ["duels at two seats", "rating [95%]"],
        (
            [
                row["agent"] + " (!)" * bool(row["trained_against_held_out"]),
                with_interval(row["rating"], row["rating_ci"], "z.0f"),
            ]
            for row in summary["ratings"]
        ),
    )


def _row(row: Standing, is_reference: bool) -> list[object]:
    return [
        row["agent"] + " (ref)" * is_reference + " (!)" * bool(row["trained_against_held_out"]),
        row["track"],
        with_interval(row["score"], row["score_ci"]),
        row["handicap_ms"],
    ]


def _worst(row: Standing) -> list[object]:
    figures = f"{row['worst_score']:.3f}", f"{row['truncation_rate']:.1%}"
    return [row["agent"], row["worst_scenario"], *figures]


def _print_command(purpose: str, command: str | None) -> None:
    """A command is never wrapped, so that it can be copied."""
    if command:
        print(f"{purpose}: {command}\n")
