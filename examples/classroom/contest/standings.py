"""Who meets whom, and where that leaves them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from contest.games import Match, Outcome
from contest.ratings import rate
from ers_training.judge.stats import rate_interval

GROUP = 6  # entries at most
ROUNDS = "heats", "divisions", "the top group"

PlayRound = Callable[[int, str, list[list[str]]], list[Outcome]]


class Standing(NamedTuple):
    """A row of the CSV. An entry that is out has only its name and its failure."""

    place: int | None
    entry: str
    games: int = 0
    win_rate: float | None = None
    low: float | None = None
    high: float | None = None
    failure: str = ""
    rating: int | None = None
    rating_low: int | None = None
    rating_high: int | None = None


def hold_rounds(names: Sequence[str], play_round: PlayRound, seed: int) -> Outcome:
    """Groups drawn by lot, then groups of entries with like ratings, then the best few.

    A class that fits in one group plays once. No game of an entry that failed is kept.
    """
    matches: list[Match] = []
    failures: dict[str, str] = {}
    titles = ROUNDS if len(names) > GROUP else ["all meet"]
    order = [names[index] for index in np.random.default_rng(seed).permutation(len(names))]
    for number, title in enumerate(titles):
        playing = order[:GROUP] if title == ROUNDS[-1] else order
        if len(playing) < 2:
            break
        parts = np.array_split(np.arange(len(playing)), -(-len(playing) // GROUP))
        groups = [sorted(playing[index] for index in part) for part in parts]
        for outcome in play_round(number, title, groups):
            matches += outcome.matches
            failures |= outcome.failures
        matches = [match for match in matches if not failures.keys() & match.names]
        order = list(_ratings([name for name in order if name not in failures], matches))
    return Outcome(matches, failures)


def rank(names: Sequence[str], outcome: Outcome) -> list[Standing]:
    """The best first, and last those that are out. Equal ratings share a place."""
    met = {name for match in outcome.matches for name in match.names}
    ratings = _ratings([name for name in names if name in met], outcome.matches)
    rows = []
    for name, (rating, margin) in ratings.items():
        place = 1 + sum(other > rating for other, _ in ratings.values())
        own = [match for match in outcome.matches if name in match.names]
        wins = np.sum([match.wins[match.names.index(name)] for match in own], axis=0)
        games = sum(match.games for match in own)
        shares = float(wins.sum() / games), *rate_interval(wins * len(wins) / games)
        rows.append(
            Standing(place, name, games, *shares, "", rating, rating - margin, rating + margin)
        )
    for name in names:
        if name not in met:
            failure = outcome.failures.get(name, "no rival is left")
            rows.append(Standing(None, name, failure=failure))
    return rows


def _ratings(names: Sequence[str], matches: Sequence[Match]) -> dict[str, tuple[int, int]]:
    """Each entry's rating and margin in whole points, the best first."""
    if not names:
        return {}
    index = {name: number for number, name in enumerate(names)}
    wins = np.zeros((len(names), len(names)))
    for match in matches:
        first, second = (index[name] for name in match.names)
        wins[first, second] += sum(match.wins[0])
        wins[second, first] += sum(match.wins[1])
    rated = [(round(rating), round(margin)) for rating, margin in zip(*rate(wins), strict=True)]
    return dict(sorted(zip(names, rated, strict=True), key=lambda item: -item[1][0]))
