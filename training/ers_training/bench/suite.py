"""What a suite is made of. The suites themselves are in `suites/`."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ers_env import Options
from ers_env.latency import PRESETS, Latency

HUMAN = PRESETS["human"]  # the agent's latency


class Match(NamedTuple):
    """Each deal is played with the agent, `seats[0]`, in every seat."""

    seats: tuple[str, ...]
    latencies: tuple[Latency, ...]
    table: Options
    deals: int
    seed: int

    @property
    def games(self) -> int:
        return self.deals * len(self.seats)

    def describe(self) -> dict[str, Any]:
        table = self.table.as_dict() | {"latency_ms": [str(each) for each in self.latencies]}
        return {"seats": list(self.seats), "table": table, "deals": self.deals, "seed": self.seed}


class Scenario(NamedTuple):
    """A table, and a rival's name for each of its other seats."""

    name: str
    question: str
    rivals: tuple[str, ...]
    table: Options
    rival_latency: Latency = HUMAN

    @property
    def fair_share(self) -> float:
        return 1 / self.table.num_players

    @property
    def against(self) -> str:
        return " + ".join(dict.fromkeys(self.rivals))


@dataclass(frozen=True, kw_only=True)
class Suite:
    """All that is played, and on how many deals."""

    name: str
    seed: int

    # The score is their mean. The first also gives the timing of the agent's hands.
    scenarios: tuple[Scenario, ...]
    scenario_deals: int

    # The handicap is measured here, with each shift, 0 among them, added to the agent's mu.
    handicap_scenario: Scenario
    shifts_ms: tuple[int, ...]
    shift_deals: int

    # These duel the agent and each other. The first is the zero of the ratings.
    baselines: tuple[str, ...]
    duel_table: Options
    duel_deals: int

    @property
    def players(self) -> tuple[str, ...]:
        """Everyone whom an agent meets."""
        scenarios = *self.scenarios, self.handicap_scenario
        rivals = (rival for scenario in scenarios for rival in scenario.rivals)
        return tuple(dict.fromkeys([*self.baselines, *rivals]))

    def quick(self) -> "Suite":
        """The first tenth of the deals."""
        return replace(
            self,
            name=f"{self.name}-quick",
            scenario_deals=self.scenario_deals // 10,
            shift_deals=self.shift_deals // 10,
            duel_deals=self.duel_deals // 10,
        )

    def scenario_match(self, agent: str, scenario: Scenario) -> Match:
        seats = agent, *scenario.rivals
        latencies = HUMAN, *[scenario.rival_latency] * len(scenario.rivals)
        return Match(seats, latencies, scenario.table, self.scenario_deals, self.seed)

    def shifted_match(self, agent: str, shift_ms: int) -> Match:
        match = self.scenario_match(agent, self.handicap_scenario)
        latencies = HUMAN.shifted(shift_ms), *match.latencies[1:]
        return match._replace(latencies=latencies, deals=self.shift_deals)

    def duel(self, first: str, second: str) -> Match:
        """One match for each pair, whichever is named first."""
        seats = tuple(sorted((first, second)))
        return Match(seats, (HUMAN, HUMAN), self.duel_table, self.duel_deals, self.seed)
