"""slap-v1. It is frozen: any change to what is played here needs a new name."""

from dataclasses import replace

from ers_env import Options
from ers_training.bench.suite import HUMAN, Scenario, Suite

SLOWER, FASTER = HUMAN.shifted(30), HUMAN.shifted(-30)

TWO = Options(num_players=2, max_cycles=30_000)
FOUR = Options(max_cycles=60_000)
SIX = Options(num_players=6, max_cycles=120_000)
PATTERNS = ("double", "sandwich", "tens", "marriage")

REFLEXES = ("reflex",) * 3
KNOWN = ("sloppy", "risk", "gambler")
HELD_OUT = ("shark", "hothead", "miser")  # named here, as later suites hold out more

SCENARIOS = (
    Scenario("four-seats", "Does it beat plain reflexes on the default table?", REFLEXES, FOUR),
    Scenario("two-seats", "Can it win a duel?", ("reflex",), TWO),
    Scenario("six-seats", "Can it win in a crowd?", ("reflex",) * 5, SIX),
    Scenario("slower-rivals", "Does it keep an edge of 30 ms?", REFLEXES, FOUR, SLOWER),
    Scenario("faster-rivals", "Can it make up for 30 ms?", REFLEXES, FOUR, FASTER),
    Scenario(
        "quick-dealer",
        "Does its timing follow gaps of 400 to 600 ms?",
        REFLEXES,
        replace(FOUR, flip_ms=(400, 600)),
    ),
    Scenario(
        "more-patterns",
        "Does it know tens and marriages too?",
        REFLEXES,
        replace(FOUR, patterns=PATTERNS, max_cycles=90_000),
    ),
    Scenario(
        "dear-burns", "Does it adapt to burning three cards?", REFLEXES, replace(FOUR, burn=3)
    ),
    Scenario(
        "manual-flips", "Can it play when seats flip?", REFLEXES, replace(FOUR, flip="manual")
    ),
    Scenario("counters", "Can it win when rivals remember cards?", ("counter",) * 3, FOUR),
    Scenario("hotheads", "Can it handle rash play that it never met?", ("hothead",) * 3, FOUR),
    Scenario("misers", "Can it handle wary play that it never met?", ("miser",) * 3, FOUR),
    Scenario("sharks", "Does it stand up to the strongest rule?", ("shark",) * 3, FOUR),
    Scenario("mixed-known", "Can it win among three known styles?", KNOWN, FOUR),
    Scenario("mixed-held-out", "Can it win among three new styles?", HELD_OUT, FOUR),
)
BASELINES = ("reflex", "never", "random", *KNOWN, "counter", *HELD_OUT)
SHIFTS_MS = (-300, -200, -100, -50, 0, 50, 100, 200, 400, 600, 700, 800, 900, 1100, 1300, 1500)

SUITE = Suite(
    name="slap-v1",
    seed=52,
    scenarios=SCENARIOS,
    scenario_deals=200,
    handicap_scenario=SCENARIOS[0],
    shifts_ms=SHIFTS_MS,
    shift_deals=100,
    baselines=BASELINES,
    duel_table=TWO,
    duel_deals=100,
)
