"""The tables' records, and the one place that hands them to the kernel or reads them."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ers_env import seeds
from ers_env.cards import LETTERS
from ers_env.engine import late_sight, positions
from ers_env.engine.game_setup import ORDINARY, Setup
from ers_env.engine.latencies import HandDraw, QuantileStore, parse_range
from ers_env.engine.rulebook import make_rulebook
from ers_env.engine.snapshot import Snapshot, take_snapshot
from ers_env.kernel import entry
from ers_env.kernel.event_rows import gather_rows
from ers_env.kernel.observe import MEMORY_WIDTH
from ers_env.kernel.restore import FITS
from ers_env.kernel.rewards import worth
from ers_env.kernel.state import NOBODY, TABLE
from ers_env.latency import AnyLatency, parse_latencies
from ers_env.layout import LEVELS, STATE, parse_level
from ers_env.options import Options
from ers_env.parsing import InputError, choice, items, parse_seed, plain, refuse, whole

MAX_TABLES = 2**20
FEWEST_FOR_A_THREAD = 1024  # waking a thread takes about as long as stepping this many tables
REWARDS = ("cards", "win")
_WHOLE_TABLE = np.dtype((np.void, TABLE.itemsize))  # this view copies a table in one piece
_ALIVE: weakref.WeakSet["Tables"] = weakref.WeakSet()


class Step(NamedTuple):
    observations: np.ndarray  # (tables, observers, width), of each table's first few seats
    rewards: np.ndarray  # (tables, seats)
    ended: int  # how many games ended in this step


class Tables:
    """Many tables under one set of options. Arrays that come in must be checked already.

    The kernel runs without Python's global lock, so a lock of our own keeps threads apart.

    A copy that is first stepped goes on with the original's games. A copy that is first reset gets
    fresh seeds, so that the copies in a vector do not all play the same games.
    """

    def __init__(
        self,
        num_tables: int,
        options: Options,
        observation: str = "memory",
        reward: str = "cards",
        num_threads: int = 1,
        latency_range: object = None,
    ) -> None:
        self.num_tables = whole("num_tables", num_tables, 1, MAX_TABLES)
        self.num_threads = whole("num_threads", num_threads, 1, 256)
        self.options = options
        self.level = parse_level(observation)
        self.layout = LEVELS[self.level]
        self.looks_ahead = self.layout.width > MEMORY_WIDTH
        self.shape = (self.num_tables, options.num_players)
        self._late = late_sight.make_room(self.num_tables, options)
        self.records = np.zeros(self.num_tables, TABLE)
        self.records["over"] = True
        self._quantiles = QuantileStore()
        # The latencies of each table's next games. A change of mu shifts a measured latency too.
        self.latencies = self._quantiles.encode([options.latency_ms]).repeat(self.num_tables, 0)
        self.hand_draw = HandDraw(parse_range("latency_range", latency_range))
        self._rulebook = make_rulebook(options, choice("reward", reward, REWARDS))
        self._draw_all = np.full(self.shape, -1, np.int64)  # -1 has the kernel draw a latency
        self._roots = np.zeros(self.num_tables, np.int64)  # each table's root seed
        self._games = np.zeros(self.num_tables, np.int64)
        self._ids = np.arange(self.num_tables * options.num_players).reshape(self.shape)
        self._dealt = False
        self._lock, self.is_new_copy = threading.Lock(), False
        _ALIVE.add(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock(), is_new_copy=True)
        _ALIVE.add(self)

    # Playing

    def parse_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """Return a seed for each table, from a list or from one seed, which table 0 gets as is."""
        given = plain(seed)
        if given is None:
            return [None] * self.num_tables
        if not isinstance(given, list | tuple):
            return seeds.branch(parse_seed(given), range(self.num_tables), seeds.TABLES).tolist()
        if len(given) != self.num_tables:
            raise refuse("seed", f"one seed, or one for each of {self.num_tables} tables", given)
        return [None if each is None else parse_seed(each) for each in given]

    def deal(
        self,
        which: np.ndarray,
        game_seeds: Sequence[int | None] | None = None,
        setup: Setup = ORDINARY,
        announce: Callable[[np.ndarray, np.ndarray], None] | None = None,
    ) -> None:
        """Deal on the tables `which`. A table without a seed plays its next game.

        `announce` is told the games' seeds and decks before they are put on the tables. If it
        fails, or a position is refused, nothing has changed.
        """
        if self.is_new_copy or not self._dealt:
            self._roots, self.is_new_copy = seeds.fresh_seeds(self.num_tables), False
        roots, games = self._roots[which], self._games[which]
        if game_seeds:
            given = [row for row, seed in enumerate(game_seeds) if seed is not None]
            roots[given], games[given] = [game_seeds[row] for row in given], 0
        chosen = np.empty_like(roots)
        entry.branch_seeds(roots, games, seeds.GAMES, chosen)
        with self._lock:
            fresh = self._new_games(which, chosen, setup)
        if announce:
            announce(chosen, fresh["deck"].astype(np.int64))
        with self._lock:
            self._roots[which], self._games[which] = roots, games + 1
            self.records.view(_WHOLE_TABLE)[which] = fresh.view(_WHOLE_TABLE)
            if self._late:
                late_sight.deal_echoes(self._late, self.records, which, self.options, setup)
            self._dealt = True

    def _new_games(self, which: np.ndarray, game_seeds: np.ndarray, setup: Setup) -> np.ndarray:
        fresh, latencies = np.zeros(len(which), TABLE), self.latencies[which]
        if setup.latencies is not None and len(which):
            latencies[:] = self._encode(setup.latencies)
        else:
            self.hand_draw.vary(latencies, game_seeds)
        if (rows := setup.positions) is None:
            places = np.arange(len(which))
            entry.deal_tables(
                fresh, places, game_seeds, setup.given, setup.first, latencies, self._rulebook
            )
            return fresh
        checks = positions.leeway(rows.shape[1]), np.empty_like(rows[0])
        game = latencies, self._quantiles.records, self._rulebook
        row, column = entry.restore_tables(
            fresh, game_seeds, rows, which % len(rows), *checks, *game
        )
        if column != FITS:
            raise positions.refusal(rows[row], row, column, self._rulebook[0]["blank_view"])
        return fresh

    def step(
        self,
        actions: np.ndarray,
        observers: int,
        latencies: np.ndarray | None = None,
        kept: np.ndarray | None = None,
    ) -> Step:
        """Run a tick. `kept` holds the observations before it, and is updated in place."""
        views, rewards = self.room_for_a_step(observers, kept)
        latencies = self._draw_all if latencies is None else latencies
        arrays = (self.records, actions, latencies, rewards, views, self._late)
        ended = self._run(entry.step_tables, arrays, kept is not None)
        if self.looks_ahead:
            self.look_ahead(views, kept is not None)
        return Step(views, rewards, ended)

    def play(
        self,
        seats: tuple[np.ndarray, np.ndarray, np.ndarray],
        results: tuple[np.ndarray, np.ndarray, np.ndarray],
        latencies: np.ndarray | None,
        in_place: bool,
        most_ticks: int,
    ) -> tuple[int, int]:
        """Call `entry.play_tables` for a `Lineup`.

        `seats` holds its chairs, rivals' views and actions, and `results` its rewards, views and
        tallies.
        """
        latencies = self._draw_all if latencies is None else latencies
        arrays = (self.records, *seats, latencies, *results, self._late)
        return self._run(entry.play_tables, arrays, in_place, most_ticks)

    def room_for_a_step(
        self, observers: int, kept: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Make the arrays that a step fills: observations (unless `kept`) and rewards."""
        if not self._dealt:
            self.require_dealt()
        shape = (self.num_tables, observers, self.layout.width)
        return np.empty(shape, np.float32) if kept is None else kept, np.zeros(self.shape)

    def set_latency(self, latency_ms: object, tables: object = None) -> None:
        last = self.num_tables - 1
        which = (
            slice(None) if tables is None else [whole("table", t, 0, last) for t in items(tables)]
        )
        latencies = parse_latencies(latency_ms, self.options.num_players)
        with self._lock:
            self.latencies[which] = self._encode([latencies])

    def set_max_cycles(self, max_cycles: int) -> None:
        self.options = replace(self.options, max_cycles=max_cycles)
        self._rulebook["max_cycles"] = self.records["last_tick"] = self.options.max_cycles

    def truncate_at(self, which: np.ndarray, ticks: np.ndarray) -> None:
        """End these tables' present games after so many ticks, or now if those have run."""
        self.records["last_tick"][which] = np.minimum(ticks, self.options.max_cycles)
        self.records["over"][which] |= self.records["tick"][which] >= ticks

    def _encode(self, latencies: Sequence[Sequence[AnyLatency]]) -> np.ndarray:
        return self._quantiles.encode(latencies, self.latencies, self.records["seats"]["latency"])

    def _run(self, loop: Callable[..., Any], arrays: tuple[Any, ...], *settings: Any) -> Any:
        """Call one of the kernel's loops. `arrays` have a row for each table, or none at all."""
        with self._lock:
            self.is_new_copy = False
            settings = *settings, self._quantiles.records, self._rulebook
            if self.num_threads == 1 or self.num_tables < 2 * FEWEST_FOR_A_THREAD:
                return loop(*arrays, *settings)
            parts = self._share(lambda part: loop(*_rows(arrays, part), *settings), self.num_tables)
            return np.sum(parts, axis=0).tolist()

    def _share(self, work: Callable[[slice], Any], rows: int) -> list[Any]:
        """Split `rows` among the threads, run `work` on each part, and list the results."""
        threads = min(self.num_threads, rows // FEWEST_FOR_A_THREAD)
        if threads < 2:
            return [work(slice(None))]
        edges = [rows * thread // threads for thread in range(threads + 1)]
        own, *others = (slice(*ends) for ends in pairwise(edges))
        jobs = [_thread_pool(os.getpid(), len(others)).submit(work, part) for part in others]
        return [work(own), *(job.result() for job in jobs)]

    # What seats see

    def observe(self, ids: np.ndarray, level: str | None = None) -> np.ndarray:
        """A row for each seat, by its id: its table times the number of seats, plus its number."""
        views = np.empty((len(ids), LEVELS[level or self.level].width), np.float32)
        with self._lock:
            entry.observe_seats(self.records, ids, views, self._late, self._rulebook)
        if views.shape[1] > MEMORY_WIDTH:
            self._look_ahead(ids, views, False)
        return views

    def look_ahead(self, views: np.ndarray, in_place: bool = False) -> None:
        """Add the levels above `"memory"` to a step's `views`. `play` leaves them out."""
        ids = self._ids[:, : views.shape[1]].ravel()
        self._look_ahead(ids, views.reshape(len(ids), self.layout.width), in_place)

    def _look_ahead(self, ids: np.ndarray, views: np.ndarray, in_place: bool) -> None:
        def look(part: slice) -> None:
            seats, scratch = (self.records, ids[part], views[part], self._late), np.empty(1, TABLE)
            entry.observe_ahead(*seats, in_place, scratch, self._rulebook)

        with self._lock:
            self._share(look, len(ids))

    def observe_first(self, which: np.ndarray, observers: int) -> np.ndarray:
        """The observations of the first few seats of the tables `which`."""
        ids = self._ids[which, :observers]
        return self.observe(ids.ravel()).reshape(*ids.shape, self.layout.width)

    def pass_ticks(self, views: np.ndarray, actions: np.ndarray) -> None:
        """Move each view on by a tick in which its seat chooses an action, and nothing happens."""
        entry.pass_ticks(views, actions, self._rulebook)

    def plan_rivals(self, *arrays: Any) -> None:
        """Call `entry.plan_rivals`, which describes the arrays."""
        with self._lock:
            entry.plan_rivals(self.records, *(*arrays, self._rulebook))

    def unseen_actions(self, which: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """Return the actions of late-seeing `seats` in the ticks that they have not yet seen."""
        if not self._late:
            return np.zeros((len(which), len(seats), 0), np.int64)
        ring, delay = self._late[1], self.options.sight_ticks[seats[0]]
        ticks = self.records["tick"][which, None, None] + np.arange(1 - delay, 1)
        return ring[which[:, None, None], ticks % ring.shape[1], 0, seats[:, None]]

    # The whole truth, which is never late

    @property
    def over(self) -> np.ndarray:
        return self.records["over"].copy()

    def endings(self, any_over: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Which tables are terminated, and which truncated."""
        if not any_over:
            return np.zeros(self.num_tables, bool), np.zeros(self.num_tables, bool)
        won = self.records["winner"] != NOBODY
        return won, self.records["over"] & ~won

    def infos(self, which: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """What every environment's infos hold. `winner` is -1 until there is one."""
        records = self.records
        return {
            "game_seed": records["seed"][which].copy(),
            "tick": records["tick"][which].copy(),
            "winner": records["winner"][which].copy(),
        }

    def flips(self, which: np.ndarray) -> np.ndarray:
        return self.records["flips"][which]

    def decks(self, which: np.ndarray) -> np.ndarray:
        """How many cards of each rank these tables' games have."""
        return self.records["deck"][which].astype(np.int64)

    def patterns(self) -> np.ndarray:
        """The patterns that each pile ends in, as a bit for each of `layout.PATTERNS`."""
        return self.records["matched"].copy()

    def card_share(self, table: int, seat: int) -> float:
        """A seat's share of the deck, as the `"cards"` reward counts it."""
        record, fair = self.records[table], 1 / self.options.num_players
        return fair * (1 + worth(record, seat, self._rulebook[0]) / record["deck_size"])

    def letters(self, which: np.ndarray, observers: int) -> np.ndarray:
        """Count J, Q, K and A for each of the first few seats: in its hand, then on the table."""
        letters = np.zeros((len(which), observers, 2, len(LETTERS)), np.float32)
        with self._lock:
            entry.observe_letters(self.records, which, letters)
        return letters

    def log_events(self, which: np.ndarray, pasts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Fill `rows` with the last tick's flips and hands, and return the part filled."""
        return rows[: gather_rows(self.records, which, pasts, rows, self.options.tick_ms)]

    def state(self) -> np.ndarray:
        self.require_dealt()
        states = np.zeros((self.num_tables, STATE.width), np.float32)
        with self._lock:
            entry.observe_states(self.records, states, self._rulebook)
        return states

    def snapshot(self, table: int = 0) -> Snapshot:
        self.require_dealt()
        record = self.records[whole("table", table, 0, self.num_tables - 1)]
        with self._lock:
            return take_snapshot(record, self.options)

    def require_dealt(self) -> None:
        if not self._dealt:
            raise InputError("no game has been dealt: call reset() first")


def _mark_forked_copies() -> None:
    for tables in _ALIVE:
        tables.is_new_copy = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mark_forked_copies)


def _rows(arrays: Any, part: slice) -> Any:
    if isinstance(arrays, tuple):
        return tuple(_rows(each, part) for each in arrays)
    return None if arrays is None else arrays[part]


@cache
def _thread_pool(process: int, threads: int) -> ThreadPoolExecutor:
    """Keep a pool for each process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(threads)
