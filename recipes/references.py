"""Makes the benchmark's reference results, full and quick, and the manual's leaderboards.

    python recipes/references.py                     # every built-in agent, on every suite
    python recipes/references.py net-memory-v1       # adds one agent, or makes it again
    python recipes/references.py --suite slap-v2 slap-v2-quick
    python recipes/references.py --foresight         # only the tasks' reference forgetting curves

The games are kept in --out, so the same command goes on after a stop.
"""

import argparse
import json
import re
from pathlib import Path

from ers_env import TASKS
from ers_env.files import write_whole
from ers_env.policy import policy_names
from ers_training import evaluate
from ers_training.bench.folder import BenchFolder
from ers_training.bench.references import Reference, profile_of, references, write_reference
from ers_training.bench.results import Profile
from ers_training.bench.runner import run_bench
from ers_training.bench.suite import Suite
from ers_training.bench.suites import SUITES
from ers_training.judge import foresight
from ers_training.output.terminal import with_interval

PAGE = Path(__file__).parents[1] / "docs" / "leaderboards.md"
HEADER = "agent", "track", "score [95%]", "worst scenario, and its score", "handicap in ms [95%]"
FORESIGHT = {
    "counter, with perfect recall": "counter",
    "the best rule without memory": f"{Path(__file__).parent / 'tasks' / 'rules.py'}:WithoutMemory",
}
FORESIGHT_GAMES = 10_000


def make_foresight(workers: int | None) -> None:
    curves = {}
    for name, task in TASKS.items():
        agents, table = list(FORESIGHT.values()), task.table()
        results = evaluate(agents, games=FORESIGHT_GAMES, workers=workers, **table)["results"]
        curves[name] = dict(zip(FORESIGHT, (row["foresight"] for row in results), strict=True))
    rounded = json.loads(json.dumps(curves), parse_float=lambda number: round(float(number), 4))
    write_whole(foresight.REFERENCES, json.dumps(rounded, separators=(",", ":")) + "\n")


def make_reference(agent: str, suite: Suite, out: Path, workers: int | None) -> Path:
    [result] = run_bench([agent], out, suite, workers)["results"]
    folder = BenchFolder.read(out)
    played = (folder[suite.scenario_match(agent, scenario)] for scenario in suite.scenarios)
    first_deal_ticks = [each.games["ticks"][0].tolist() for each in played]
    return write_reference(suite.name, Reference(first_deal_ticks, profile_of(result)))


def with_leaderboards(page: str) -> str:
    """`page`, with the table after each `<!-- references of SUITE -->` brought up to date."""

    def table(found: re.Match[str]) -> str:
        rows = [HEADER, ["---"] * len(HEADER), *map(_cells, references(found[2]))]
        return found[1] + "".join(f"| {' | '.join(row)} |\n" for row in rows)

    return re.sub(r"(<!-- references of (\S+) -->\n\n)(?:\|.*\n)*", table, page)


def _cells(row: Profile) -> list[str]:
    handicap, interval = row["handicap_ms"], row["handicap_ci"]
    return [
        f"`{row['agent']}`" + " (!)" * bool(row["trained_against_held_out"]),
        row["track"],
        with_interval(row["score"], row["score_ci"]),
        f"`{row['worst_scenario']}` {row['worst_score']:.2f}",
        with_interval(handicap, interval, "d") if handicap is not None and interval else "none",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("agents", nargs="*", metavar="AGENT", default=policy_names())
    parser.add_argument("--suite", nargs="+", default=list(SUITES), choices=SUITES)
    parser.add_argument("--out", type=Path, default=Path("runs/references"), help="for the games")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--foresight", action="store_true", help="make those curves instead")
    args = parser.parse_args()
    if args.foresight:
        return make_foresight(args.workers)
    if strangers := set(args.agents) - set(policy_names()):
        parser.error(f"a reference must be a registered name, not {', '.join(sorted(strangers))}")
    for agent in args.agents:
        for name in args.suite:
            print(make_reference(agent, SUITES[name], args.out / name, args.workers), flush=True)
            write_whole(PAGE, with_leaderboards(PAGE.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
