"""Quick steps for a single table, where Python's calls take far longer than the game itself."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numba
import numpy as np

from ers_env.actions import tick_by_tick
from ers_env.engine.lineup import NO_TALLIES, Lineup
from ers_env.engine.tables import Tables
from ers_env.kernel import entry
from ers_env.kernel.chairs import STEP_TICKS
from ers_env.kernel.state import TABLE

_FLOAT32 = np.dtype(np.float32)


class _Unchecked(dict):
    """Each of the kernel's loops, compiled for the types that it got in its first call."""

    def __missing__(self, loop: Any) -> Callable[..., Any]:
        def first_call(*arguments: Any) -> Any:
            types = tuple(map(numba.typeof, arguments))
            self[loop] = loop if numba.config.DISABLE_JIT else loop.compile(types)
            return self[loop](*arguments)

        return first_call


_LOOPS = _Unchecked(), _Unchecked()  # with late sight and without, which differ in one type


class QuickTables(Tables):
    """Tables that skip Numba's check of a loop's arguments, which takes longer than a tick.

    Each loop must therefore get the same types at every call.
    """

    def _run(self, loop: Any, arrays: tuple[Any, ...], *settings: Any) -> Any:
        with self._lock:
            self.is_new_copy, unchecked = False, _LOOPS[not self._late][loop]
            return unchecked(*arrays, *settings, self._quantiles.records, self._rulebook)


class LoneTable(QuickTables):
    """One table, with quick ways to run a tick and to look ahead."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(1, *arguments)
        self._actions, self._rewards = np.zeros(self.shape, np.int64), np.zeros(self.shape)
        self._views_shape, self._scratch = (*self.shape, self.layout.width), np.zeros(1, TABLE)

    def tick(self, actions: list[int]) -> tuple[np.ndarray, list[float], int]:
        """Each seat's observation and reward, and whether the game has ended."""
        views = np.empty(self._views_shape, _FLOAT32)
        with self._lock:
            self._actions[0], self.is_new_copy = actions, False
            ended = _LOOPS[not self._late][entry.step_tables](
                self.records,
                self._actions,
                self._draw_all,
                self._rewards,
                views,
                self._late,
                False,
                self._quantiles.records,
                self._rulebook,
            )
            (rewards,) = self._rewards.tolist()
            if any(rewards):
                self._rewards.fill(0)
        if self.looks_ahead:
            self.look_ahead(views)
        return views[0], rewards, ended

    def look_ahead(self, views: np.ndarray, in_place: bool = False) -> None:
        seats = self.records, self._ids[0, : views.shape[1]], views[0], self._late
        with self._lock:
            unchecked = _LOOPS[not self._late][entry.observe_ahead]
            unchecked(*seats, in_place, self._scratch, self._rulebook)


class LoneLineup(Lineup):
    """The lineup of one table, which takes and gives plain lists."""

    tables: LoneTable

    def __getstate__(self) -> dict[str, Any]:
        """Leave out `_fields`: in a copy, they would no longer be views of its chairs."""
        return {name: value for name, value in vars(self).items() if name != "_fields"}

    def step_one(
        self, choices: list[Any], watch: Callable[[], object] | None
    ) -> tuple[np.ndarray, list[float], int]:
        """Do as `step` does, given a choice from `parse_choice` for each of the caller's seats."""
        tables = self.tables
        if self._only_ticks and not watch:
            return tables.tick(choices)
        if watch or (self.decide == "event" and max(map(len, choices)) > 2):
            views, rewards, ended = self.step(_as_array(choices), None, watch)
            return views[0], rewards[0].tolist(), ended
        views = np.empty((1, self.callers, tables.layout.width), _FLOAT32)
        rewards, pending = np.zeros(tables.shape), 1
        self._give(range(self.callers), self.decide, choices)
        while pending:
            ended, pending = self._play((rewards, views, NO_TALLIES), None, STEP_TICKS)
        if tables.looks_ahead:
            tables.look_ahead(views)
        return views[0], rewards.tolist()[0], ended

    def ask_policies(self) -> None:
        if not self._asked or self.tables.records["over"].item():
            return
        due, seating = self._fields[-1].tolist(), self.seating.tolist()[0]
        for place, player in self._asked.items():
            if seats := [seat for seat, each in enumerate(seating) if each == place and due[seat]]:
                (ids := np.array(seats)).setflags(write=False)
                choices = player.choose(self.tables.observe(ids, player.level), ids, player.decide)
                self._give(seats, player.decide, choices.tolist())

    def _give(self, seats: Sequence[int], decide: str, choices: list[Any]) -> None:
        action, slap_at, flip_from, due = self._fields
        for seat, choice in zip(seats, choices, strict=True):
            if decide == "tick":
                action[seat] = choice
            else:
                slap_at[seat], flip_from[seat] = choice if type(choice) is list else (choice, 0)
            due[seat] = False

    @cached_property
    def _fields(self) -> list[np.ndarray]:
        return [self._chairs[0][name] for name in ("action", "slap_at", "flip_from", "due")]


def _as_array(choices: list[Any]) -> np.ndarray:
    """If one seat has an action for each tick, the other seats' plans are put in that form too."""
    if len({np.size(each) for each in choices}) > 1:
        choices = [tick_by_tick(np.array(each)) if len(each) == 2 else each for each in choices]
    return np.array([choices], np.int64)
