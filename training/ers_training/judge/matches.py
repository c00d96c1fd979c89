"""Plays games between policies, and records a row of figures for each game."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ers_env import Options
from ers_env.engine.game_setup import Setup
from ers_env.engine.lineup import Lineup
from ers_env.engine.tables import Tables
from ers_env.kernel.tally import COUNTS, NUM_AGES, NUM_BINS, SLAPS_WON, TALLY
from ers_env.latency import AnyLatency
from ers_env.parsing import parse_seed, whole
from ers_env.policy import PolicyLike
from ers_env.seeds import DEALS, branch

MAX_GAMES = 10_000_000
POOL = 1024  # This many tables play at once, and each takes the next game when its own ends.
TICKS_A_CALL = 4000  # Ctrl-C waits for the kernel, so a call runs at most this many ticks a table.

GAME = np.dtype(
    [(name, np.int64) for name in ("deal", "game_seed", "seat", "winner", "ticks", "flips")]
    + [("won", bool), ("truncated", bool), ("slapped_piles", np.int64)]
    + [(name, np.int64) for name in COUNTS]
)


class Fixture(NamedTuple):
    """The players of one table, with the agent first.

    Each deal is played with the agent in every seat, and the others in the same order after it.
    Each player keeps its latency and its sight. `latencies` default to the table's.
    """

    policies: Sequence[PolicyLike]
    latencies: Sequence[AnyLatency] | None = None


class Played(NamedTuple):
    games: np.ndarray  # GAME rows of shape (deals, seats); the counts are the agent's
    timing: np.ndarray  # the agent's hands that left and that landed, in the bins of `tally`
    # A benchmark's saved rows lack these:
    shares: np.ndarray = np.zeros(0)  # the agent's share of the cards at each game's end
    foresight: np.ndarray = np.zeros(0)  # flips of seen cards, as `tally` counts them


Watcher = Callable[[Tables, np.ndarray, np.ndarray], None]


def play(
    fixtures: Sequence[Fixture],
    options: Options,
    games: int,
    seed: int,
    advance: Callable[[int], None] | None = None,
    watch: Watcher | None = None,
    first_deal: int = 0,
    ending: Watcher | None = None,
) -> list[Played]:
    """Play `games` of each fixture, rounded up to whole rounds. All get the same deals, from the
    one numbered `first_deal` on.

    `advance` is told how many games have just finished. `watch` is called after each tick with
    the tables, those in play, and the number of the game on each. `ending` is called likewise,
    with the tables whose games have just ended.
    """
    deals = -(-whole("games", games, 1, MAX_GAMES) // options.num_players)
    schedule = Schedule(fixtures, options, range(first_deal, first_deal + deals), parse_seed(seed))
    schedule.queue(range(len(fixtures)))
    schedule.play(advance, watch, ending)
    return list(map(Played, schedule.rows, schedule.timing, schedule.shares, schedule.foresight))


class Schedule:
    """Hands out games to free tables, and writes down those that finish.

    A game's number is its place in `rows`, whose axes are the fixture, the deal and the seat.
    """

    def __init__(
        self, fixtures: Sequence[Fixture], options: Options, deals: range, seed: int
    ) -> None:
        num_players = options.num_players
        self.seed, self.first_deal = seed, deals.start
        self.rows = np.zeros((len(fixtures), len(deals), num_players), GAME)
        self.timing = np.zeros((len(fixtures), 2, NUM_BINS), np.int64)
        self.shares = np.zeros(self.rows.shape)
        self.foresight = np.zeros((len(fixtures), 2, 2, NUM_AGES), np.int64)
        self.tables = Tables(min(POOL, self.rows.size), options)
        self.lineup = Lineup(self.tables, [each for f in fixtures for each in f.policies])
        self.players = np.reshape(self.lineup.numbers, (len(fixtures), num_players))
        self.latencies = [fixture.latencies or options.latency_ms for fixture in fixtures]
        self.sights = np.array(options.sight_ticks)
        self.tallies = np.zeros(self.tables.num_tables, TALLY)
        self.playing = np.zeros(self.tables.num_tables, np.int64)  # each table's game, by number
        self._waiting = np.zeros(0, np.int64)

    def queue(self, fixtures: Iterable[int]) -> None:
        """Add the games of these fixtures to those that will be played. `ending` may add more."""
        games = self.rows[0].size
        added = (number * games + np.arange(games) for number in fixtures)
        self._waiting = np.concatenate([self._waiting, *added])

    def play(
        self, advance: Callable[[int], None] | None, watch: Watcher | None, ending: Watcher | None
    ) -> None:
        live = self._fill()
        while len(live):
            ended = self.lineup.advance(1 if watch else TICKS_A_CALL, self.tallies)
            if watch:
                watch(self.tables, live, self.playing[live])
            if ended:
                over = live[self.tables.over[live]]
                self._record(over)
                if ending:
                    ending(self.tables, over, self.playing[over])
                live = self._fill()
                if advance:
                    advance(ended)

    def _fill(self) -> np.ndarray:
        """Deal the next games on the free tables, and return all the tables now in play."""
        free = np.flatnonzero(self.tables.over)[: len(self._waiting)]
        if len(free):
            self.playing[free], self._waiting = np.split(self._waiting, [len(free)])
            fixture, deal, seat = np.unravel_index(self.playing[free], self.rows.shape)
            num_players = self.tables.options.num_players
            turned = (np.arange(num_players) - seat[:, None]) % num_players
            seated = zip(fixture.tolist(), turned.tolist(), strict=True)
            latencies = [[self.latencies[row][place] for place in order] for row, order in seated]
            self.tallies[free] = 0
            self.tallies["agent"][free] = seat
            seeds = branch(self.seed, self.first_deal + deal + 1, DEALS).tolist()
            setup = Setup(latencies=latencies, sight_ticks=self.sights[turned])
            self.lineup.deal(free, seeds, setup, self.players[fixture[:, None], turned])
        return np.flatnonzero(~self.tables.over)

    def _record(self, over: np.ndarray) -> None:
        fixture, deal, seat = where = np.unravel_index(self.playing[over], self.rows.shape)
        infos, counts = self.tables.infos(over), self.tallies["counts"][over]
        columns = {
            "deal": self.first_deal + deal,
            "game_seed": infos["game_seed"],
            "seat": seat,
            "winner": infos["winner"],
            "ticks": infos["tick"],
            "flips": self.tables.flips(over),
            "won": infos["winner"] == seat,
            "truncated": infos["winner"] < 0,
            "slapped_piles": counts[:, :, SLAPS_WON].sum(axis=1),
            **dict(zip(COUNTS, counts[np.arange(len(over)), seat].T, strict=True)),
        }
        for name, column in columns.items():
            self.rows[name][where] = column
        shares = columns["won"].astype(float)
        for row in np.flatnonzero(columns["truncated"]):
            shares[row] = self.tables.card_share(over[row], seat[row])
        self.shares[where] = shares
        for number in set(fixture.tolist()):
            tables = over[fixture == number]
            self.timing[number] += self.tallies["timing"][tables].sum(axis=0)
            self.foresight[number] += self.tallies["foresight"][tables].sum(axis=0)
