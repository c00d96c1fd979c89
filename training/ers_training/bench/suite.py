"""slap-v1. It is frozen: any change to what is played here needs a new name."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ers_agents.held_out import HELD_OUT
from ers_env import Options
from ers_env.latency import PRESETS, Latency

SEED = 52
HUMAN = PRESETS["human"]
SLOWER, FASTER = (HUMAN._replace(mu=HUMAN.mu + shift) for shift in (30, -30))

TWO = Options(num_players=2, max_cycles=30_000)
FOUR = Options(max_cycles=60_000)
SIX = Options(num_players=6, max_cycles=120_000)
PATTERNS = ("double", "sandwich", "tens", "marriage")
REFLEXES = ("reflex",) * 3


class Match(NamedTuple):
    """Each deal is played with the agent, `seats[0]`, in every seat."""

    seats: tuple[str, ...]
    latencies: tuple[Latency, ...]
    table: Options
    deals: int

    @property
    def games(self) -> int:
        return self.deals * len(self.seats)

    def describe(self) -> dict[str, Any]:
        table = self.table.as_dict() | {"latency_ms": [str(each) for each in self.latencies]}
        return {"seats": list(self.seats), "table": table, "deals": self.deals, "seed": SEED}


class Scenario(NamedTuple):
    name: str
    question: str
    rivals: tuple[str, ...] = REFLEXES
    table: Options = FOUR
    rival_latency: Latency = HUMAN


SCENARIOS = (
    Scenario("four-seats", "Does it beat plain reflexes on the default table?"),
    Scenario("two-seats", "Can it win a duel?", ("reflex",), TWO),
    Scenario("six-seats", "Can it win in a crowd?", ("reflex",) * 5, SIX),
    Scenario("slower-rivals", "Does it keep an edge of 30 ms?", rival_latency=SLOWER),
    Scenario("faster-rivals", "Can it make up for 30 ms?", rival_latency=FASTER),
    Scenario(
        "quick-dealer",
        "Does its timing follow gaps of 400 to 600 ms?",
        table=replace(FOUR, flip_ms=(400, 600)),
    ),
    Scenario(
        "more-patterns",
        "Does it know tens and marriages too?",
        table=replace(FOUR, patterns=PATTERNS, max_cycles=90_000),
    ),
    Scenario("dear-burns", "Does it adapt to burning three cards?", table=replace(FOUR, burn=3)),
    Scenario("manual-flips", "Can it play when seats flip?", table=replace(FOUR, flip="manual")),
    Scenario("counters", "Can it win when rivals remember cards?", ("counter",) * 3),
    Scenario("hotheads", "Can it handle rash play that it never met?", ("hothead",) * 3),
    Scenario("misers", "Can it handle wary play that it never met?", ("miser",) * 3),
    Scenario("sharks", "Does it stand up to the strongest rule?", ("shark",) * 3),
    Scenario("mixed-known", "Can it win among three known styles?", ("sloppy", "risk", "gambler")),
    Scenario("mixed-held-out", "Can it win among three new styles?", HELD_OUT),
)
BASELINES = ("reflex", "never", "random", "sloppy", "risk", "gambler", "counter", *HELD_OUT)
SHIFTS_MS = (-300, -200, -100, -50, 0, 50, 100, 200, 400, 600, 700, 800, 900, 1100, 1300, 1500)


@dataclass(frozen=True)
class Suite:
    """What is played, and on how many deals. The first scenario is the default table, and the
    first baseline is the zero of the ratings."""

    name: str
    scenario_deals: int
    sweep_deals: int
    duel_deals: int
    scenarios: tuple[Scenario, ...] = SCENARIOS
    baselines: tuple[str, ...] = BASELINES
    shifts_ms: tuple[int, ...] = SHIFTS_MS

    def scenario_match(self, agent: str, scenario: Scenario) -> Match:
        latencies = (HUMAN, *[scenario.rival_latency] * len(scenario.rivals))
        return Match((agent, *scenario.rivals), latencies, scenario.table, self.scenario_deals)

    def sweep_match(self, agent: str, shift_ms: int) -> Match:
        """The first scenario, with the agent's mu shifted."""
        match = self.scenario_match(agent, self.scenarios[0])
        latencies = (HUMAN._replace(mu=HUMAN.mu + shift_ms), *match.latencies[1:])
        return match._replace(latencies=latencies, deals=self.sweep_deals)

    def duel(self, first: str, second: str) -> Match:
        """One match for each pair, whichever is named first."""
        return Match(tuple(sorted((first, second))), (HUMAN, HUMAN), TWO, self.duel_deals)


FULL, QUICK = "slap-v1", "slap-v1-quick"
SUITES = {FULL: Suite(FULL, 200, 100, 100), QUICK: Suite(QUICK, 20, 10, 10)}
