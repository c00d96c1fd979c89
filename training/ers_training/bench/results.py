"""The shapes of a benchmark's results. `docs/benchmark.md` explains the figures."""

from typing import TypedDict

from ers_training.explain.results import Explanation
from ers_training.judge.tallies import Figures


class Outcome(TypedDict):
    """How an agent did in one scenario."""

    scenario: str
    score: float
    games: int
    win_rate: float
    win_rate_ci: list[float]


class ScenarioResult(Outcome, Figures):
    pass


class CurvePoint(TypedDict):
    shift_ms: int
    win_rate: float
    win_rate_ci: list[float]


class Timing(TypedDict):
    """Counts of hands, by their time from the flip of the card that they meet."""

    first_bin_ms: int
    bin_ms: int
    left: list[int]
    landed: list[int]


class Standing(TypedDict):
    """The figures of an agent's row on a leaderboard that do not depend on other entrants."""

    agent: str
    track: str
    score: float
    score_ci: list[float]
    worst_scenario: str
    worst_score: float
    truncation_rate: float
    handicap_ms: int | None
    handicap_ci: list[int] | None
    trained_against_held_out: list[str]  # the rivals' names


class Profile(Standing):
    """The part of a `Performance` that is stored for a reference."""

    scenarios: list[Outcome]
    latency_curve: list[CurvePoint]


class Performance(Standing):
    """The figures from an agent's scenarios and latency curve."""

    scenarios: list[ScenarioResult]
    latency_curve: list[CurvePoint]
    timing: Timing


class Shortfall(TypedDict):
    """The scenario in which an agent is furthest behind a reference."""

    reference: str
    scenario: str | None
    words: str
    command: str | None  # the `ers why` that explains it


class Result(Performance):
    """A `Performance`, with the figures that depend on other agents."""

    rating: float
    rating_ci: list[float]
    shortfall: Shortfall | None


class Comparison(TypedDict):
    """The best agent's score less another's, paired by deal, and where they differ most."""

    agent: str
    minus: str
    difference: float
    difference_ci: list[float]
    scenario: str
    verdict: str
    why: str
    explanation: Explanation | None  # if the benchmark made one
    command: str  # the `ers why` that makes one


class Rating(TypedDict):
    agent: str
    rating: float
    rating_ci: list[float]
    duels: dict[str, float]  # its win rate against each rival
    trained_against_held_out: list[str]


class Summary(TypedDict):
    """The object that `ers bench --json` prints."""

    format: str
    version: int
    suite: str
    comparisons: list[Comparison]
    results: list[Result]
    ratings: list[Rating]
    unfinished: list[str]
    references: list[Standing]
