"""Every seat of many tables, as arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike

from ers_env.actions import parse_actions, parse_hand_latencies
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.tables import Tables
from ers_env.layout import STATE
from ers_env.options import Options
from ers_env.parsing import flag


class BatchEnv:
    """Steps `num_tables` tables in one call. The spaces are those of one seat."""

    def __init__(
        self,
        num_tables: int,
        *,
        observation: str = "memory",
        reward: str = "cards",
        autoreset: bool = True,
        num_threads: int = 1,
        **options: Any,
    ) -> None:
        self.options = Options.parse(options, "observation", "reward", "autoreset", "num_threads")
        self._tables = Tables(num_tables, self.options, observation, reward, num_threads)
        self.autoreset = flag("autoreset", autoreset)
        self.num_tables, self.num_players = self._tables.shape
        self.layout, self.state_layout = self._tables.layout, STATE
        self.observation_space = self.layout.space()
        self.action_space = Discrete(self.options.num_actions)
        self.state_space = STATE.space()
        self._none_ended = self._results(np.zeros(0, np.int64), np.zeros(0, np.float32))

    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> np.ndarray:
        """Deal on every table. A list of seeds gives each table the game with that seed."""
        everywhere = np.arange(self.num_tables)
        setup = parse_setup(options, self.num_players)
        self._tables.deal(everywhere, self._tables.parse_seeds(seed), setup)
        return self._tables.observe_all(everywhere)

    def step(
        self, actions: ArrayLike, latency_ms: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Run a tick: observations, rewards, terminated, truncated, and the finished games.

        The last has a row for each finished game under `table`, `game_seed`, `winner` (-1 if
        truncated), `tick` and `final_obs`. `latency_ms`, shaped like `actions`, gives hands sent
        in this tick their latency; -1 or NaN leaves one to be drawn.
        """
        tables = self._tables
        actions = parse_actions(actions, tables.shape)
        given = None if latency_ms is None else parse_hand_latencies(latency_ms, tables.shape)
        observations, rewards, ended = tables.step(actions, self.num_players, given)
        if not ended and self.autoreset:
            return observations, rewards, *tables.endings(False), dict(self._none_ended)
        terminated, truncated = tables.endings()
        over = np.flatnonzero(terminated | truncated)
        results = self._results(over, observations[over])
        if self.autoreset:
            tables.deal(over)
            observations[over] = tables.observe_all(over)
        return observations, rewards, terminated, truncated, results

    @property
    def game_seeds(self) -> np.ndarray:
        """The seed of each table's game. `reset(seed=...)` on any environment deals it again."""
        self._tables.require_dealt()
        return self._tables.records["seed"].copy()

    def set_latency(self, latency_ms: object, tables: ArrayLike | None = None) -> None:
        """Set the `latency_ms` option of some tables, or all, from their next deal on."""
        self._tables.set_latency(latency_ms, tables)

    def state(self) -> np.ndarray:
        """The whole truth of each table, laid out as `state_layout`."""
        return self._tables.state()

    def snapshot(self, table: int = 0) -> dict[str, Any]:
        """The whole truth of one table as plain JSON values. Not for policies."""
        return self._tables.snapshot(table)

    def _results(self, over: np.ndarray, observations: np.ndarray) -> dict[str, np.ndarray]:
        shape = (len(over), self.num_players, self.layout.width)
        return {"table": over, **self._tables.infos(over), "final_obs": observations.reshape(shape)}
