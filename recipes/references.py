"""Makes the benchmark's reference results, full and quick, for the built-in agents named.

python recipes/references.py                 # every baseline of the suite
python recipes/references.py net-memory-v1   # adds one agent, or makes it again
"""

import argparse
from pathlib import Path

from ers_env.policy import policy_names
from ers_training.bench.folder import BenchFolder
from ers_training.bench.references import Reference, write_reference
from ers_training.bench.runner import run_bench
from ers_training.bench.suite import Suite
from ers_training.bench.suites import DEFAULT, FULL
from ers_training.bench.summary import performance


def make_references(agents: list[str], suite: Suite, out: Path, workers: int | None) -> None:
    for agent in agents:  # one at a time, so that a stop keeps those that are done
        run_bench([agent], out, suite, workers)
        folder = BenchFolder.read(out)
        reference = Reference(folder.players[agent].fingerprint, performance(folder, agent))
        print(write_reference(suite.name, reference))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("agents", nargs="*", metavar="AGENT")
    parser.add_argument("--suite", default=DEFAULT, choices=FULL)
    parser.add_argument("--out", type=Path, default=Path("runs/references"), help="for the games")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    if strangers := set(args.agents) - set(policy_names()):
        parser.error(f"a reference must be a registered name, not {', '.join(sorted(strangers))}")
    full = FULL[args.suite]
    for suite in full.quick(), full:
        agents = args.agents or list(suite.baselines)
        make_references(agents, suite, args.out / suite.name, args.workers)


if __name__ == "__main__":
    main()
