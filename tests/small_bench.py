"""A suite of a few duels. `small_bench.py OUT N` runs it, and dies at its Nth file operation."""

import os
import signal
import sys
from itertools import count
from pathlib import Path

from ers_training.bench import references
from ers_training.bench.runner import run_bench
from ers_training.bench.suite import Scenario, Suite
from ers_training.bench.suites import SUITES
from ers_training.bench.suites.slap_v1 import FASTER, TWO

QUICK = "slap-v1-quick"
EVEN = Scenario("even", "Even?", ("reflex",), TWO)
SMALL = Suite(
    name=QUICK,
    seed=52,
    scenarios=(EVEN, Scenario("faster", "Faster?", ("counter",), TWO, FASTER)),
    scenario_deals=4,
    handicap_scenario=EVEN,
    shifts_ms=(-100, 0, 300, 1500),
    shift_deals=4,
    baselines=("reflex", "counter"),
    duel_table=TWO,
    duel_deals=4,
)

if __name__ == "__main__":
    out, last, operations = sys.argv[1], int(sys.argv[2]), count(1)

    def die_in_time(event, arguments):
        in_folder = event in ("open", "os.rename") and str(arguments[0]).startswith(out)
        if in_folder and next(operations) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    SUITES[QUICK], references.FOLDER = SMALL, Path("no references")
    sys.addaudithook(die_in_time)
    run_bench(["counter"], Path(out), SMALL)
