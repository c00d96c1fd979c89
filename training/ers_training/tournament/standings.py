"""Decides who meets whom in each round, and turns the results into places."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ers_training.judge.ratings import Duels, fit_ratings, ratings
from ers_training.judge.stats import wilson
from ers_training.tournament.games import Match, Outcome
from ers_training.tournament.hand_ins import HandIn

MEAN = 1500  # of the ratings
GROUP = 6  # entries at most
ROUNDS = "heats", "divisions", "the top group"

PlayRound = Callable[[int, str, list[list[str]]], list[Outcome]]


class Standing(NamedTuple):
    """A row of the CSV. A student who is out has no place and no figures."""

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
    file: str = ""
    note: str = ""


def hold_rounds(names: Sequence[str], play_round: PlayRound, seed: int) -> Outcome:
    """Play groups drawn by lot, then groups of entries with like ratings, then the best few.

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


def rank(hand_ins: Sequence[HandIn], outcome: Outcome) -> list[Standing]:
    """Make a row for each student: the best first, and last those who are out."""
    rows = {
        each.name: Standing(None, each.entry, name=each.name, file=each.file, note=each.note)
        for each in hand_ins
    }
    met = sorted({name for match in outcome.matches for name in match.entries})
    rated = ratings(_duels(met, outcome.matches), len(met)) if met else []
    points = [[MEAN + round(each) for each in (rating, *ends)] for rating, ends in rated]
    ranked = []
    for name, (rating, rating_low, rating_high) in zip(met, points, strict=True):
        place = 1 + sum(other > rating for other, *_ in points)  # equal ratings share a place
        own = [match for match in outcome.matches if name in match.entries]
        games = sum(len(match.winners) for match in own)
        win_rate = sum(match.winners.count(match.entries.index(name)) for match in own) / games
        low, high = wilson(win_rate, games)  # each game has its own deal, so they are independent
        row = rows.pop(name)._replace(
            place=place, games=games, win_rate=win_rate, low=low, high=high
        )
        ranked.append(row._replace(rating=rating, rating_low=rating_low, rating_high=rating_high))
    out = [
        row._replace(failure=outcome.failures.get(name, "no rival is left"))
        for name, row in rows.items()
    ]
    return sorted(ranked, key=lambda row: row.place or 0) + out


def _duels(names: Sequence[str], matches: Sequence[Match]) -> Duels:
    duels: dict[tuple[int, int], np.ndarray] = {}
    for match in matches:
        first, second = map(names.index, match.entries)
        for side, pair in enumerate([(first, second), (second, first)]):
            duels[pair] = duels.get(pair, 0) + (np.array(match.winners) == side)
    return duels
