"""The shapes of a benchmark's results. `docs/benchmark.md` explains the figures."""

from typing import TypedDict

from ers_training.judge.tallies import Figures


class Outcome(TypedDict):
    """How an agent did in one scenario."""

    scenario: str
    score: float
    games: int
    win_rate: float
    win_rate_ci: list[float]
    losses: dict[str, float]  # by cause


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
    """An agent's row on a leaderboard, as far as it is the same in any company."""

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
    """As much of a `Performance` as it takes to compare two agents."""

    scenarios: list[Outcome]
    latency_curve: list[CurvePoint]


class Performance(Standing):
    """All that an agent's own matches show."""

    scenarios: list[ScenarioResult]
    latency_curve: list[CurvePoint]
    timing: Timing


class Shortfall(TypedDict):
    """The scenario in which an agent is furthest behind a reference, and the largest cause."""

    reference: str
    scenario: str | None
    cause: str | None
    words: str


class Result(Performance):
    """With what depends on the other players."""

    rating: float
    rating_ci: list[float]
    shortfall: Shortfall | None


class Comparison(TypedDict):
    """The best agent's score less another's, paired by deal, and where most of that comes from."""

    agent: str
    minus: str
    difference: float
    difference_ci: list[float]
    scenario: str | None
    cause: str | None
    verdict: str
    why: str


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
