"""The three things that entries play: a trial, a group and the final."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contest.clock import Limits
from contest.entry import Entry
from ers_env import InputError, Options, Policy, Public
from ers_env.engine.tables import Tables
from ers_env.policy import PolicyLike
from ers_env.replay import Replay
from ers_training.judge.matches import Fixture, play

TRIAL_GAMES, TRIAL_TICKS = 20, 400
FINAL_GAMES = 12


class Terms(NamedTuple):
    """All that decides a result, apart from the entries."""

    options: Options
    games: int
    seed: int
    limits: Limits
    minutes: float  # of game time, after which the side with more cards wins


class Trial(NamedTuple):
    failure: str
    mean_ms: float


class Match(NamedTuple):
    names: tuple[str, str]
    wins: tuple[list[int], list[int]]  # each side's, on each deal
    games: int


class Outcome(NamedTuple):
    matches: list[Match]
    failures: dict[str, str]


class Final(NamedTuple):
    match: Match
    replay: Replay  # the shortest game of the side that won more


def try_out(path: Path, terms: Terms) -> Trial:
    """Play the opening of a few games against players who slap on sight."""
    with closing(Entry(path, terms.limits, terms.seed)) as entry:
        if not entry.failure:
            fixture = Fixture([entry] + ["reflex"] * (terms.options.num_players - 1))
            play([fixture], replace(terms.options, max_cycles=TRIAL_TICKS), TRIAL_GAMES, terms.seed)
        mean_ms = entry.mean_ms()
    return Trial(entry.failure, mean_ms)


def play_group(paths: Sequence[Path], terms: Terms) -> Outcome:
    """Every two meet, all at once: a call costs about the same for one table or a hundred."""
    with ExitStack() as stack:
        entries = [stack.enter_context(closing(Entry(p, terms.limits, terms.seed))) for p in paths]
        pairs = list(combinations([entry for entry in entries if not entry.failure], 2))
        winners = play_timed(pairs, terms) if pairs else []
    matches = [_match(pair, each) for pair, each in zip(pairs, winners, strict=True)]
    return Outcome(matches, {entry.name: entry.failure for entry in entries if entry.failure})


def play_timed(pairs: Sequence[Sequence[PolicyLike]], terms: Terms) -> list[np.ndarray]:
    """For each pair, the side that won each game, or -1, with a row for each deal.

    Games have a time limit, as equals can play for over an hour and a group waits for its last.
    """
    options, seats = terms.options, terms.options.num_players
    ticks = math.ceil(terms.minutes * 60_000 / options.tick_ms)
    held: dict[int, list[int]] = {}  # each seat's cards at the end, by the game's number

    def count_cards(tables: Tables, live: np.ndarray, numbers: np.ndarray) -> None:
        over = tables.over[live]
        for table, number in zip(live[over], numbers[over], strict=True):
            held[number] = [len(hand) for hand in tables.snapshot(table)["hands"]]

    fixtures = [_share_table(pair, options) for pair in pairs]
    timed = replace(options, max_cycles=min(ticks, options.max_cycles))
    played = play(fixtures, timed, terms.games, terms.seed, watch=count_cards)
    games = np.array([each.games for each in played])
    cards = np.reshape([held[number] for number in range(games.size)], (*games.shape, seats))
    is_first = _side(np.arange(seats) - games["seat"][..., None], seats) == 0
    lead = np.where(is_first, cards, -cards).sum(axis=-1)
    on_time = games["truncated"] & (games["ticks"] == ticks) & (lead != 0)
    return list(np.where(on_time, lead < 0, _winning_side(games, seats)))


def play_final(paths: Sequence[Path], terms: Terms) -> Final:
    """A few more games between two entries, with no time limit."""
    options, seats = terms.options, terms.options.num_players
    with ExitStack() as stack:
        pair = [stack.enter_context(closing(Entry(p, terms.limits, terms.seed))) for p in paths]
        scribes = [_Scribe(entry) for entry in pair]
        games = play([_share_table(scribes, options)], options, FINAL_GAMES, terms.seed)[0].games
    for entry in pair:
        if entry.failure:
            raise InputError(f"{entry.name} failed in it: {entry.failure}")
    match, games = _match(pair, _winning_side(games, seats)), games.ravel()
    leader = int(sum(match.wins[1]) > sum(match.wins[0]))
    table = int(np.lexsort((games["ticks"], _winning_side(games, seats) != leader))[0])
    game = games[table]
    names = [paths[_side(seat - game["seat"], seats)].stem for seat in range(seats)]
    actions = np.zeros((game["ticks"], seats), np.int64)
    for scribe in scribes:
        scribe.write_into(actions, table)
    replay = Replay(options, int(game["game_seed"]), names)
    for tick in actions:
        replay.record(tick)
    return Final(match, replay)


class _Scribe(Policy):
    """Plays as an entry does, and writes down the actions. Each table must hold one game only."""

    def __init__(self, entry: Entry) -> None:
        self.entry, self.observation = entry, entry.observation
        self._chosen: list[np.ndarray] = []  # rows of (id, tick, action); copies share the list

    def start(self, public: Public) -> None:
        self._ticks = np.zeros(public.num_ids, np.int64)
        self.entry.start(public)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self.entry.new_game(ids, seeds, decks)

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        actions = self.entry.act(observations, ids)
        if actions.any():
            self._chosen.append(np.column_stack([ids, self._ticks[ids], actions])[actions > 0])
        self._ticks[ids] += 1
        return actions

    def write_into(self, actions: np.ndarray, table: int) -> None:
        """Fill in its seats of one table's actions, which have a row for each tick."""
        ids, ticks, chosen = np.vstack([np.zeros((0, 3), np.int64), *self._chosen]).T
        tables, seats = np.divmod(ids, actions.shape[1])
        here = tables == table
        actions[ticks[here], seats[here]] = chosen[here]


def _side(place: np.ndarray | int, seats: int) -> np.ndarray | int:
    """Which of two entries sits `place` seats after the first one's first seat."""
    return place % seats // (seats // 2)


def _share_table(pair: Sequence[PolicyLike], options: Options) -> Fixture:
    """Each takes half of the table. In alternate seats, moving on by two would repeat a game."""
    seats = options.num_players
    return Fixture([pair[_side(place, seats)] for place in range(seats)])


def _winning_side(games: np.ndarray, seats: int) -> np.ndarray:
    return np.where(games["truncated"], -1, _side(games["winner"] - games["seat"], seats))


def _match(pair: Sequence[Entry], winners: np.ndarray) -> Match:
    first, second = ((winners == side).sum(axis=1).tolist() for side in (0, 1))
    return Match((pair[0].name, pair[1].name), (first, second), winners.size)
