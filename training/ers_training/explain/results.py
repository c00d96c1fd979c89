"""The shape of what `why` returns. `docs/why.md` explains each figure."""

from typing import Any, TypedDict

VERSION = 1


class Habits(TypedDict):
    """What one agent does in one situation. A figure is `None` if there was nothing to count."""

    steps_per_game: float
    hands_per_step: float | None
    sent_at_ms: float | None  # the mean `age` at which those hands leave
    won: float | None  # the share of those hands that take the pile
    burnt: float | None  # the share that are false, and cost a card


class Situation(TypedDict):
    name: str
    worth: float
    worth_ci: list[float]
    differ: bool  # whether the two agents ever chose differently in it
    a: Habits
    b: Habits


class Explanation(TypedDict):
    """The object that `ers why --json` prints."""

    format: str
    version: int
    options: dict[str, Any]
    seed: int
    a: str
    b: str
    against: str
    games: int
    win_rates: list[float]  # A's and B's
    difference: float
    difference_ci: list[float]
    games_to_tell: int | None  # only if the difference may be luck
    situations: list[Situation]
    words: list[str]
