"""Quick steps for a single table, where Python's calls take far longer than the game itself."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numba
import numpy as np

from ers_env.actions import tick_by_tick
from ers_env.engine.lineup import Lineup
from ers_env.engine.tables import Tables
from ers_env.kernel import entry
from ers_env.kernel.chairs import STEP_TICKS
from ers_env.kernel.tally import TALLY

_FLOAT32 = np.dtype(np.float32)
_NO_TALLIES = np.zeros(0, TALLY)
_COMPILED: dict[tuple[Callable[..., Any], bool], Callable[..., Any]] = {}


class QuickTables(Tables):
    """Tables that skip Numba's check of a loop's arguments, which takes longer than a tick.

    So a loop must get the same types at every call, except that late sight may be on or off.
    """

    def _run(self, loop: Any, arrays: tuple[Any, ...], *settings: Any) -> Any:
        self.is_new_copy = False
        return self._call(loop, *arrays, *settings, self._quantiles.records, self._rulebook)

    def _call(self, loop: Any, *arguments: Any) -> Any:
        if (key := (loop, not self._late)) not in _COMPILED:
            types = tuple(map(numba.typeof, arguments))
            _COMPILED[key] = loop if numba.config.DISABLE_JIT else loop.compile(types)
        with self._lock:
            return _COMPILED[key](*arguments)


class LoneTable(QuickTables):
    """One table, with quick ways to run a tick and to look ahead."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(1, *arguments)
        self._actions, self._scratch = np.zeros(self.shape, np.int64), np.zeros_like(self.records)

    def tick(self, actions: list[int], rewards: np.ndarray, views: np.ndarray) -> int:
        """Fill in each seat's reward and observation, and say whether the game has ended."""
        self._actions[0] = actions
        arrays = self.records, self._actions, self._draw_all, rewards, views, self._late
        return self._run(entry.step_tables, arrays, False)

    def look_ahead(self, views: np.ndarray, in_place: bool = False) -> None:
        seats = self.records, self._ids[0, : views.shape[1]], views[0], self._late
        self._call(entry.observe_ahead, *seats, in_place, self._scratch, self._rulebook)


class LoneLineup(Lineup):
    """The lineup of one table, which takes and gives plain lists."""

    tables: LoneTable

    def __getstate__(self) -> dict[str, Any]:
        """`_fields` are views of the chairs, so a copy must make its own."""
        return {name: value for name, value in vars(self).items() if name != "_fields"}

    def step_one(
        self, choices: list[Any], watch: Callable[[], object] | None
    ) -> tuple[np.ndarray, list[float], int]:
        """`step`, for a choice from `parse_choice` for each of the caller's seats."""
        tables = self.tables
        if watch or (self.decide == "event" and max(map(len, choices)) > 2):
            views, rewards, ended = self.step(_as_array(choices), None, watch)
            return views[0], rewards[0].tolist(), ended
        views = np.empty((1, self.callers, tables.layout.width), _FLOAT32)
        rewards = np.zeros(tables.shape)
        if self._only_ticks:
            ended = tables.tick(choices, rewards, views)
        else:
            self._give(range(self.callers), self.decide, choices)
            pending = 1
            while pending:
                ended, pending = self._play((rewards, views, _NO_TALLIES), None, STEP_TICKS)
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
