"""Who meets whom, and where that leaves them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ers_training.judge.ratings import Duels, fit_ratings, ratings
from ers_training.judge.stats import rate_interval
from ers_training.tournament.games import Match, Outcome

MEAN = 1500  # of the ratings
GROUP = 6  # entries at most
ROUNDS = "heats", "divisions", "the top group"

PlayRound = Callable[[int, str, list[list[str]]], list[Outcome]]


class Standing(NamedTuple):
    """A row of the CSV. An entry that is out has only its names and its failure."""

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
    name: str = ""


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
        matches = [match for match in matches if not failures.keys() & match.entries]
        order = [name for name in order if name not in failures]
        if matches:
            points = fit_ratings(_duels(order, matches), len(order))
            order = [order[index] for index in np.argsort(-points.round(), kind="stable")]
    return Outcome(matches, failures)


def rank(names: Mapping[str, str], outcome: Outcome) -> list[Standing]:
    """A row for each entry in `names`: the best first, and last those that are out."""
    met = sorted({entry for match in outcome.matches for entry in match.entries})
    rated = ratings(_duels(met, outcome.matches), len(met)) if met else []
    points = [[MEAN + round(each) for each in (rating, *ends)] for rating, ends in rated]
    rows = []
    for entry, (rating, low, high) in zip(met, points, strict=True):
        place = 1 + sum(other > rating for other, *_ in points)  # equal ratings share one
        own = [match for match in outcome.matches if entry in match.entries]
        wins = np.sum([match.wins[match.entries.index(entry)] for match in own], axis=0)
        games = sum(match.games for match in own)
        shares = float(wins.sum() / games), *rate_interval(wins * len(wins) / games)
        rows.append(Standing(place, entry, games, *shares, "", rating, low, high, names[entry]))
    out = [
        Standing(None, entry, failure=outcome.failures.get(entry, "no rival is left"), name=name)
        for entry, name in names.items()
        if entry not in met
    ]
    return sorted(rows) + out


def _duels(entries: Sequence[str], matches: Sequence[Match]) -> Duels:
    duels: dict[tuple[int, int], np.ndarray] = {}
    for match in matches:
        first, second = map(entries.index, match.entries)
        for pair, wins in zip([(first, second), (second, first)], match.wins, strict=True):
            duels[pair] = duels.get(pair, 0) + np.array(wins)
    return duels
