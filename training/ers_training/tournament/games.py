"""The three things that entries play: a trial, a group and the final."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ers_env import InputError, Options
from ers_env.engine.lineup import Lineup
from ers_env.engine.tables import Tables
from ers_env.policy import PolicyLike
from ers_env.replay import Replay
from ers_env.seeds import DEALS, branch
from ers_training.judge.matches import Fixture, play
from ers_training.tournament.clock import Limits
from ers_training.tournament.entry import Entry

TRIAL_GAMES, TRIAL_TICKS = 20, 400
FINAL_GAMES = 12

Group = Mapping[str, Path]  # each entry's file


class Terms(NamedTuple):
    """All that decides a result, apart from the entries."""

    options: Options
    games: int
    minutes: float  # of game time, after which the side with more cards wins
    limits: Limits
    seed: int = 0


class Trial(NamedTuple):
    failure: str
    mean_ms: float = math.nan


class Match(NamedTuple):
    entries: Sequence[str]
    wins: Sequence[list[int]]  # each side's, on each deal
    games: int


class Outcome(NamedTuple):
    matches: list[Match]
    failures: dict[str, str]


class Final(NamedTuple):
    wins: dict[str, int]
    replay: Replay  # the shortest game of the side that won more


def try_out(path: Path, terms: Terms) -> Trial:
    """Play the opening of a few games against players who slap on sight."""
    with _entered({"": path}, terms) as entries:
        entry, brief = entries[""], replace(terms.options, max_cycles=TRIAL_TICKS)
        fixture = Fixture([entry] + ["reflex"] * (brief.num_players - 1))
        play([fixture], brief, TRIAL_GAMES, terms.seed)
        mean_ms = entry.mean_ms()
    return Trial(entry.failure, mean_ms)


def play_group(group: Group, terms: Terms) -> Outcome:
    """Every two meet, all at once: a call costs about the same for one table or a hundred."""
    with _entered(group, terms) as entries:
        pairs = list(combinations(entries, 2))
        winners = play_timed([[entries[each] for each in pair] for pair in pairs], terms)
    matches = [
        Match(pair, [(sides == side).sum(axis=1).tolist() for side in (0, 1)], sides.size)
        for pair, sides in zip(pairs, winners, strict=True)
    ]
    return Outcome(matches, {name: each.failure for name, each in entries.items() if each.failure})


def play_timed(pairs: Sequence[Sequence[PolicyLike]], terms: Terms) -> np.ndarray:
    """The side that won each game, or -1, by pair, deal and seat.

    Games have a time limit, as equals can play for over an hour and a group waits for its last.
    """
    options, seats = terms.options, terms.options.num_players
    ticks = math.ceil(terms.minutes * 60_000 / options.tick_ms)
    held: dict[int, list[int]] = {}  # each seat's cards at the end, by the game's number

    def count_cards(tables: Tables, over: np.ndarray, numbers: np.ndarray) -> None:
        for table, number in zip(over, numbers, strict=True):
            held[number] = [len(hand) for hand in tables.snapshot(table)["hands"]]

    fixtures = [Fixture([pair[side] for side in _sides(np.array(0), seats)]) for pair in pairs]
    timed = replace(options, max_cycles=min(ticks, options.max_cycles))
    played = play(fixtures, timed, terms.games, terms.seed, ending=count_cards)
    games = np.array([each.games for each in played])
    cards = np.reshape([held[number] for number in range(games.size)], (*games.shape, seats))
    sides = _sides(games["seat"], seats)
    lead = np.where(sides == 0, cards, -cards).sum(axis=-1)
    on_time = games["truncated"] & (games["ticks"] == ticks) & (lead != 0)
    return np.where(on_time, lead < 0, _winning_side(sides, games["winner"]))


def play_final(pair: Group, terms: Terms) -> Final:
    """A few more games between two entries, with no time limit."""
    options, seats, names = terms.options, terms.options.num_players, list(pair)
    tables, numbers = Tables(FINAL_GAMES, options), np.arange(FINAL_GAMES)
    seeds = branch(terms.seed, 1 + numbers // seats, DEALS).tolist()
    sides, actions = _sides(numbers, seats), []
    with _entered(pair, terms) as entries:
        lineup = Lineup(tables, [entries[names[side]] for side in sides[0]])
        lineup.deal(numbers, seeds, rivals=sides)
        while not tables.over.all():
            lineup.advance(1)
            actions.append(lineup.actions.astype(np.int8))
    for name, entry in entries.items():
        if entry.failure:
            raise InputError(f"{name} failed in it: {entry.failure}")
    infos = tables.infos()
    winners = _winning_side(sides, infos["winner"])
    wins = [int((winners == side).sum()) for side in (0, 1)]
    shown = np.lexsort((infos["tick"], winners != np.argmax(wins)))[0]
    replay = Replay(options, seeds[shown], [names[side] for side in sides[shown]])
    for tick in actions[: infos["tick"][shown]]:
        replay.record(tick[shown])
    return Final(dict(zip(names, wins, strict=True)), replay)


@contextmanager
def _entered(group: Group, terms: Terms) -> Iterator[dict[str, Entry]]:
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(closing(Entry(path, terms.options, terms.limits, terms.seed)))
            for name, path in group.items()
        }


def _sides(first_seats: np.ndarray, seats: int) -> np.ndarray:
    """Which entry has each seat. Each takes half of the table: in alternate seats, moving on by
    two would repeat a game."""
    return (np.arange(seats) - first_seats[..., None]) % seats // (seats // 2)


def _winning_side(sides: np.ndarray, winners: np.ndarray) -> np.ndarray:
    return np.where(winners < 0, -1, np.take_along_axis(sides, winners[..., None], -1)[..., 0])
