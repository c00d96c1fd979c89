"""The kernel's one caller. Every environment is an adapter over `Tables`."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ers_env import seeds
from ers_env.engine.game_setup import ORDINARY, Setup
from ers_env.engine.rulebook import make_rulebook
from ers_env.engine.snapshot import take_snapshot
from ers_env.kernel import entry
from ers_env.kernel.state import NOBODY, TABLE
from ers_env.latency import parse_latencies
from ers_env.layout import LEVELS, STATE, parse_level
from ers_env.options import Options
from ers_env.parsing import InputError, choice, items, parse_seed, plain, refuse, whole

MAX_TABLES = 2**20
REWARDS = ("cards", "win")


class Tables:
    """Many tables under one set of options. Arrays that come in must be checked already."""

    def __init__(
        self,
        num_tables: int,
        options: Options,
        observation: str = "memory",
        reward: str = "cards",
        num_threads: int = 1,
    ) -> None:
        self.num_tables = whole("num_tables", num_tables, 1, MAX_TABLES)
        self.num_threads = whole("num_threads", num_threads, 1, 256)
        self.options = options
        self.level = parse_level(observation)
        self.layout = LEVELS[self.level]
        self.shape = (self.num_tables, options.num_players)
        self.records = np.zeros(self.num_tables, TABLE)
        self.records["over"] = True
        # What each table's next deals take: (mu, sigma, tau) for each seat.
        self.latencies = np.tile(np.array(options.latency_ms, np.float64), (self.num_tables, 1, 1))
        self._rulebook = make_rulebook(options, choice("reward", reward, REWARDS))
        self._draw_all = np.full(self.shape, -1, np.int64)
        self._roots = np.full(self.num_tables, NOBODY, np.int64)  # drawn at the first deal
        self._games = np.zeros(self.num_tables, np.int64)
        self._dealt = False

    def parse_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """Each table's seed, from a list or one for all. Table 0 gets that one itself."""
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
    ) -> None:
        """Deal on the tables `which`. A table without a seed plays its next game."""
        for table, seed in zip(which.tolist(), game_seeds or [None] * len(which), strict=True):
            if seed is not None or self._roots[table] == NOBODY:
                self._roots[table] = seeds.fresh_seed() if seed is None else seed
                self._games[table] = 0
        chosen = seeds.branch(self._roots[which], self._games[which], seeds.GAMES)
        self._games[which] += 1
        latencies = self.latencies[which]
        if setup.latencies is not None:
            latencies[:] = setup.latencies
        self.records.view(np.uint8).reshape(self.num_tables, -1)[which] = 0
        entry.deal_tables(
            self.records, which, chosen, setup.given, setup.first, latencies, self._rulebook
        )
        self._dealt = True

    def step(
        self, actions: np.ndarray, observers: int, latencies: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, int]:
        """Run a tick: the views of the first `observers` seats, rewards, how many games ended."""
        if not self._dealt:
            self.require_dealt()
        views = np.empty((self.num_tables, observers, self.layout.width), np.float32)
        rewards = np.zeros(self.shape)
        if latencies is None:
            latencies = self._draw_all
        arrays = (self.records, actions, latencies, rewards, views)
        if self.num_threads == 1:
            return views, rewards, entry.step_tables(*arrays, self._rulebook)
        return views, rewards, self._step_in_threads(arrays)

    def _step_in_threads(self, arrays: tuple[np.ndarray, ...]) -> int:
        edges = [self.num_tables * n // self.num_threads for n in range(self.num_threads + 1)]
        own, *others = (
            [*(array[low:high] for array in arrays), self._rulebook]
            for low, high in pairwise(edges)
        )
        pool = _thread_pool(os.getpid(), len(others))
        jobs = [pool.submit(entry.step_tables, *part) for part in others]
        return entry.step_tables(*own) + sum(job.result() for job in jobs)

    def endings(self, any_over: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Which tables are terminated, and which truncated."""
        if not any_over:
            return np.zeros(self.num_tables, bool), np.zeros(self.num_tables, bool)
        won = self.records["winner"] != NOBODY
        return won, self.records["over"] & ~won

    def infos(self, which: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """What every environment's infos hold. `winner` is -1 until there is one."""
        names = {"game_seed": "seed", "tick": "tick", "winner": "winner"}
        return {key: self.records[name][which].copy() for key, name in names.items()}

    def observe(self, which: np.ndarray, seats: np.ndarray, level: str | None = None) -> np.ndarray:
        """A row for each pair of table and seat."""
        views = np.empty((len(which), LEVELS[level or self.level].width), np.float32)
        entry.observe_seats(self.records, which, seats, views, self._rulebook)
        return views

    def observe_all(self, which: np.ndarray) -> np.ndarray:
        """Every seat's view of the tables `which`."""
        num_players = self.options.num_players
        rows = self.observe(
            which.repeat(num_players), np.arange(len(which) * num_players) % num_players
        )
        return rows.reshape(len(which), num_players, self.layout.width)

    def state(self) -> np.ndarray:
        self.require_dealt()
        states = np.zeros((self.num_tables, STATE.width), np.float32)
        entry.observe_states(self.records, states, self._rulebook)
        return states

    def snapshot(self, table: int = 0) -> dict[str, Any]:
        self.require_dealt()
        record = self.records[whole("table", table, 0, self.num_tables - 1)]
        return take_snapshot(record, self.options)

    def set_latency(self, latency_ms: object, tables: object = None) -> None:
        last = self.num_tables - 1
        which = (
            slice(None) if tables is None else [whole("table", t, 0, last) for t in items(tables)]
        )
        self.latencies[which] = parse_latencies(latency_ms, self.options.num_players)

    def set_max_cycles(self, max_cycles: int) -> None:
        self.options = replace(self.options, max_cycles=max_cycles)
        self._rulebook["max_cycles"] = self.records["last_tick"] = self.options.max_cycles

    def require_dealt(self) -> None:
        if not self._dealt:
            raise InputError("no game has been dealt: call reset() first")


@cache
def _thread_pool(process: int, threads: int) -> ThreadPoolExecutor:
    """One pool for each process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(threads)
