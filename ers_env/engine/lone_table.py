"""The ticks of a single table, whose time goes on calls and not on the game."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from ers_env.engine.tables import Tables
from ers_env.kernel import entry

_FLOAT32 = np.dtype(np.float32)


class LoneTable(Tables):
    """One table, with a quick way to run a tick for all its seats."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(1, *arguments)
        self._actions, self._rewards = np.zeros(self.shape, np.int64), np.zeros(self.shape)
        self._views_shape = (*self.shape, self.layout.width)
        self._loop: Callable[..., int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_loop": None}

    def tick(self, actions: list[int]) -> tuple[np.ndarray, list[float], int]:
        """Each seat's observation and reward, and whether the game has ended."""
        views = np.empty(self._views_shape, _FLOAT32)
        with self._lock:
            self._actions[0], self.is_new_copy = actions, False
            ended = (self._loop or self._first_tick)(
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

    def _first_tick(self, *arguments: Any) -> int:
        """The arguments' types never change, and Numba's check of them takes longer than a tick."""
        loop: Any = entry.step_tables
        types = tuple(map(numba.typeof, arguments))
        self._loop = loop = loop if numba.config.DISABLE_JIT else loop.compile(types)
        return loop(*arguments)
