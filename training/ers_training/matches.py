"""Fixtures in, one row for each game out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ers_env import Options
from ers_env.engine.game_setup import Setup
from ers_env.engine.lineup import CALLER, Lineup, seat_policies
from ers_env.engine.tables import Tables
from ers_env.kernel.tally import COUNTS, NUM_BINS, TALLY, count_tick
from ers_env.latency import Latency
from ers_env.parsing import parse_seed, whole
from ers_env.policy import PolicyLike
from ers_env.seeds import DEALS, branch

MAX_GAMES = 10_000_000
POOL = 1024  # tables in play at once; a finished one takes the next game

GAME = np.dtype(
    [(name, np.int64) for name in ("deal", "game_seed", "seat", "winner", "ticks", "flips")]
    + [("won", bool), ("truncated", bool), ("slapped_piles", np.int64)]
    + [(name, np.int64) for name in COUNTS]
)


class Fixture(NamedTuple):
    """Who plays, the agent first. Each deal is played with the agent in every seat, the others
    following it round. `latencies` go round with their policies, and default to the table's."""

    policies: Sequence[PolicyLike]
    latencies: Sequence[Latency] | None = None


class Played(NamedTuple):
    games: np.ndarray  # GAME rows of shape (deals, seats); the counts are the agent's
    timing: np.ndarray  # the agent's hands that left and that landed, in the bins of `tally`


Watcher = Callable[[Tables, np.ndarray, np.ndarray], None]


def play(
    fixtures: Sequence[Fixture],
    options: Options,
    games: int,
    seed: int,
    advance: Callable[[int], None] | None = None,
    watch: Watcher | None = None,
) -> list[Played]:
    """Play `games` of each fixture, rounded up to whole rounds. All get the same deals.

    `advance` is told how many games have just finished. `watch` is called after each tick with
    the tables, those in play, and the number of the game on each.
    """
    deals = -(-whole("games", games, 1, MAX_GAMES) // options.num_players)
    schedule = _Schedule(fixtures, options, deals, parse_seed(seed))
    tables = schedule.tables
    live = schedule.fill(np.arange(tables.num_tables))
    while len(live):
        ended = tables.step(schedule.lineup.choose(), observers=0)[2]
        count_tick(tables.records, live, schedule.tallies, options.tick_ms)
        if watch:
            watch(tables, live, schedule.playing[live])
        if ended:
            over = live[tables.records["over"][live]]
            schedule.record(over)
            live = schedule.fill(over)
            if advance:
                advance(ended)
    return [Played(*each) for each in zip(schedule.rows, schedule.timing, strict=True)]


class _Schedule:
    """Hands out games to free tables, and writes down those that finish."""

    def __init__(self, fixtures: Sequence[Fixture], options: Options, deals: int, seed: int):
        num_players = options.num_players
        self.seed = seed
        self.rows = np.zeros((len(fixtures), deals, num_players), GAME)
        self.timing = np.zeros((len(fixtures), 2, NUM_BINS), np.int64)
        self.tables = Tables(min(POOL, self.rows.size), options)
        policies, seating = seat_policies([p for fixture in fixtures for p in fixture.policies])
        self.seating = np.reshape(seating, (len(fixtures), num_players))
        self.latencies = np.array([f.latencies or options.latency_ms for f in fixtures], float)
        self.lineup = Lineup(self.tables, policies, CALLER)
        self.tallies = np.zeros(self.tables.num_tables, TALLY)
        self.playing = np.zeros(self.tables.num_tables, np.int64)
        self.started = 0

    def fill(self, free: np.ndarray) -> np.ndarray:
        """Deal the next games on `free` tables, and return all the tables now in play."""
        free = free[: self.rows.size - self.started]
        if len(free):
            self.playing[free] = self.started + np.arange(len(free))
            self.started += len(free)
            fixture, deal, seat = np.unravel_index(self.playing[free], self.rows.shape)
            num_players = self.tables.options.num_players
            who = fixture[:, None], (np.arange(num_players) - seat[:, None]) % num_players
            self.lineup.seating[free] = self.seating[who]
            self.tallies[free] = 0
            self.tallies["agent"][free] = seat
            seeds = branch(self.seed, deal + 1, DEALS).tolist()
            self.tables.deal(free, seeds, Setup(latencies=self.latencies[who]))
        self.lineup.new_games(free)
        return np.flatnonzero(~self.tables.records["over"])

    def record(self, over: np.ndarray) -> None:
        for index in over:
            table, tally = self.tables.records[index], self.tallies[index]
            fixture, deal, seat = np.unravel_index(self.playing[index], self.rows.shape)
            winner, counts = table["winner"], tally["counts"]
            self.timing[fixture] += tally["timing"]
            self.rows[fixture, deal, seat] = (
                *(deal, table["seed"], seat, winner, table["tick"], table["flips"]),
                *(winner == seat, winner < 0, counts[:, COUNTS.index("slaps_won")].sum()),
                *counts[seat],
            )
