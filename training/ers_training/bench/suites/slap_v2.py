"""slap-v2: strong rivals only. It is frozen: any change to what is played here needs a new name."""

from dataclasses import replace

from ers_env import Options
from ers_training.bench.suite import HUMAN, Scenario, Suite

FASTER = HUMAN.shifted(-30)

TWO = Options(num_players=2, max_cycles=30_000)
FOUR = Options(max_cycles=60_000)
SIX = Options(num_players=6, max_cycles=120_000)

A, B, C = "net-rival-a", "net-rival-b", "net-rival-c"

DUEL = Scenario("two-seats", "Can it beat a held-out network, one against one?", (A,), TWO)
SCENARIOS = (
    Scenario("three-styles", "Can it win among three held-out networks?", (A, B, C), FOUR),
    DUEL,
    Scenario("crowd", "Can it win at a table of six?", (A, "shark", B, "shark", C), SIX),
    Scenario("faster-networks", "Can it make up 30 ms on networks?", (C,) * 3, FOUR, FASTER),
    Scenario("faster-sharks", "Can it make up 30 ms on sharks?", ("shark",) * 3, FOUR, FASTER),
    Scenario(
        "dear-burns", "Does it adapt to burning three cards?", (B,) * 3, replace(FOUR, burn=3)
    ),
    Scenario(
        "manual-flips", "Can it play when seats flip?", (A,) * 3, replace(FOUR, flip="manual")
    ),
    Scenario("old-champion", "Can it outplay the first champion?", ("net-memory-v1",), TWO),
    Scenario("champions", "Can it hold its own among champions?", ("net-memory-v2",) * 3, FOUR),
)

SUITE = Suite(
    name="slap-v2",
    seed=104,
    scenarios=SCENARIOS,
    scenario_deals=200,
    handicap_scenario=DUEL,
    shifts_ms=(-350, -200, -100, -50, 0, 50, 100, 200, 400, 800),
    shift_deals=150,
    baselines=("shark", "counter", A, B, C),
    duel_table=TWO,
    duel_deals=100,
)
