"""The three things that entries play: a trial, a group and the final.

No deal is played twice, as an entry in two games of one deal could learn the hidden cards of each.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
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
from ers_training.judge.matches import POOL, TICKS_A_CALL, Fixture, play
from ers_training.tournament.clock import Limits
from ers_training.tournament.entry import Entry
from ers_training.tournament.hand_ins import HandIn

TRIAL_GAMES, TRIAL_TICKS = 20, 400
FINAL_GAMES = 12
NEITHER = -1  # stands for the winning side of a game that has none


class Terms(NamedTuple):
    """All that decides a result, apart from the entries."""

    options: Options
    games: int  # for each pair that meets
    minutes: float  # of game time, after which the side with more cards wins
    limits: Limits
    seed: int = 0


class Trial(NamedTuple):
    failure: str
    mean_ms: float = 0


class Match(NamedTuple):
    entries: Sequence[str]  # the names of side 0 and side 1
    winners: list[int]  # the side that won each game, or NEITHER


class Outcome(NamedTuple):
    matches: list[Match]
    failures: dict[str, str]


class Final(NamedTuple):
    wins: dict[str, int]
    replay: Replay  # the shortest game of the side that won more


def seed_for(seed: int, *purpose: object) -> int:
    """Derive a seed by a one-way hash, so that it tells nothing about any other."""
    return int.from_bytes(hashlib.blake2b(repr((seed, purpose)).encode(), digest_size=6).digest())


def try_out(hand_in: HandIn, terms: Terms, scratch: Path) -> Trial:
    """Play the opening of a few games against players who slap on sight."""
    with _entered([hand_in], terms, scratch) as (entry,):
        brief = replace(terms.options, max_cycles=TRIAL_TICKS)
        fixture = Fixture([entry] + ["reflex"] * (brief.num_players - 1))
        play([fixture], brief, TRIAL_GAMES, terms.seed)
        mean_ms = entry.mean_ms()
    return Trial(entry.failure) if entry.failure else Trial("", mean_ms)


def play_group(group: Sequence[HandIn], terms: Terms, scratch: Path) -> Outcome:
    """Play every two against each other, all at once, as one call can serve a hundred tables."""
    names = [each.name for each in group]
    with _entered(group, terms, scratch) as entries:
        matches = play_timed(dict(zip(names, entries, strict=True)), terms)
    failures = {name: e.failure for name, e in zip(names, entries, strict=True) if e.failure}
    return Outcome(matches, failures)


def play_timed(policies: dict[str, PolicyLike], terms: Terms) -> list[Match]:
    """Play every two. Games have a time limit, as equals can play for over an hour."""
    options, seats, names = terms.options, terms.options.num_players, list(policies)
    ticks = math.ceil(terms.minutes * 60_000 / options.tick_ms)
    games = -(-terms.games // seats) * seats  # each side starts from each seat equally often
    pairs = np.array(list(combinations(range(len(names)), 2)))
    winners = np.full((len(pairs), games), NEITHER)
    timed = replace(options, max_cycles=min(ticks, options.max_cycles))
    tables = Tables(min(POOL, winners.size), timed)
    lineup = Lineup(tables, list(policies.values()) * seats)  # it needs one for each seat
    for first in range(0, winners.size, POOL):
        pair, game = np.divmod(np.arange(first, min(first + POOL, winners.size)), games)
        used, sides = np.arange(len(game)), _sides(game, seats)
        seeds = [
            seed_for(terms.seed, names[one], names[other], number)
            for (one, other), number in zip(pairs[pair], game.tolist(), strict=True)
        ]
        lineup.deal(used, seeds, rivals=np.take(lineup.numbers, pairs[pair[:, None], sides]))
        while not tables.over.all():
            lineup.advance(TICKS_A_CALL)
        infos = tables.infos(used)
        cards = np.array([list(map(len, tables.snapshot(n)["hands"])) for n in used.tolist()])
        lead = np.where(sides == 0, cards, -cards).sum(axis=1)
        on_time = (infos["winner"] < 0) & (infos["tick"] == ticks) & (lead != 0)
        winners[pair, game] = np.where(on_time, lead < 0, _winning_side(sides, infos["winner"]))
    return list(map(Match, combinations(names, 2), winners.tolist()))


def play_final(pair: Sequence[HandIn], terms: Terms, scratch: Path) -> Final:
    """Play a few more games between two entries, with no time limit."""
    options, seats, names = terms.options, terms.options.num_players, [each.name for each in pair]
    tables, numbers = Tables(FINAL_GAMES, options), np.arange(FINAL_GAMES)
    seeds = [seed_for(terms.seed, "final", number) for number in range(FINAL_GAMES)]
    sides, actions = _sides(numbers, seats), []
    with _entered(pair, terms, scratch) as entries:
        lineup = Lineup(tables, [entries[side] for side in sides[0]])
        lineup.deal(numbers, seeds, rivals=sides)
        while not tables.over.all():
            lineup.advance(1)
            actions.append(lineup.actions.astype(np.int8))
    for name, entry in zip(names, entries, strict=True):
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
def _entered(group: Sequence[HandIn], terms: Terms, scratch: Path) -> Iterator[list[Entry]]:
    settings = terms.options, terms.limits, seed_for(terms.seed, "entries"), scratch
    with ExitStack() as stack:
        yield [stack.enter_context(closing(Entry(each, *settings))) for each in group]


def _sides(games: np.ndarray, seats: int) -> np.ndarray:
    """Say which side has each seat. Each takes half of the table, and moves on a seat each game."""
    return (np.arange(seats) - games[:, None]) % seats // (seats // 2)


def _winning_side(sides: np.ndarray, winners: np.ndarray) -> np.ndarray:
    return np.where(winners < 0, NEITHER, sides[np.arange(len(sides)), winners])
