"""Every seat of many tables, as arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ers_env.actions import action_space, parse_hand_latencies, parse_step
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.lineup import Lineup
from ers_env.engine.snapshot import Snapshot
from ers_env.engine.tables import Tables
from ers_env.envs.copying import OwnsItsArrays
from ers_env.layout import STATE
from ers_env.options import Options
from ers_env.parsing import flag


class BatchEnv(OwnsItsArrays):
    """Steps every seat of `num_tables` tables in one call. Other keywords are the tables' options.

    - Observations: (tables, seats, width) float32; `layout` names the fields. Without `copy` they
      are one read-only array, which the next `step` or `reset` overwrites.
    - Actions: (tables, seats), each as in `ERS-v0`. With `decide="event"`, each table runs to its
      own next event. The spaces are those of one seat.
    - Rewards: (tables, seats), as in `ERS-v0`. They sum to zero at each table.
    - Endings: one for each table. With `autoreset`, a finished one is dealt anew in the same step.
    """

    def __init__(
        self,
        num_tables: int,
        *,
        observation: str = "memory",
        reward: str = "cards",
        decide: str = "tick",
        latency_range: Sequence[float] | None = None,
        autoreset: bool = True,
        copy: bool = True,
        num_threads: int = 1,
        **options: Any,
    ) -> None:
        keywords = "observation", "reward", "decide", "latency_range", "autoreset", "copy"
        self.options = Options.parse(options, *keywords, "num_threads")
        self._tables = Tables(
            num_tables, self.options, observation, reward, num_threads, latency_range
        )
        self.num_tables, self.num_players = self._tables.shape
        self._lineup = Lineup(self._tables, callers=self.num_players, decide=decide, copy=copy)
        self.autoreset, self.decide = flag("autoreset", autoreset), self._lineup.decide
        self.layout, self.state_layout = self._tables.layout, STATE
        self.observation_space = self.layout.space()
        self.action_space = action_space(self.decide, self.options.flip == "manual")
        self.state_space = STATE.space()
        no_views = np.zeros((0, self.num_players, self.layout.width), np.float32)
        self._none_ended = self._lineup.finished(np.zeros(0, np.int64), no_views)

    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> np.ndarray:
        """Deal on every table. A list of seeds gives each table the game with that seed."""
        setup = parse_setup(options, self.options, self.num_tables)
        self._lineup.deal(np.arange(self.num_tables), self._tables.parse_seeds(seed), setup)
        return self._lineup.hand_over(self._lineup.observe())[0]

    def step(
        self, actions: ArrayLike, latency_ms: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Return observations, rewards, terminated, truncated, and the finished games.

        The last has a row for each finished game under `table`, `game_seed`, `winner` (-1 if
        truncated), `tick` and `final_obs`. `latency_ms`, of shape (tables, seats), gives hands sent
        in this step their latency; -1 or NaN leaves one to be drawn. It is for a person's presses:
        observations go on showing the mean and deviation of the table's own latency.
        """
        tables, lineup = self._tables, self._lineup
        choices = parse_step(self.decide, actions, tables.shape)
        given = None if latency_ms is None else parse_hand_latencies(latency_ms, tables.shape)
        observations, rewards, ended = lineup.step(choices, given)
        any_over = ended > 0 or not self.autoreset
        terminated, truncated = tables.endings(any_over)
        finished = dict(self._none_ended)
        if any_over:
            finish = lineup.deal_anew if self.autoreset else lineup.finished
            finished = finish((terminated | truncated).nonzero()[0], observations)
        return *lineup.hand_over(observations, rewards, terminated, truncated), finished  # type: ignore[return-value]

    @property
    def game_seeds(self) -> np.ndarray:
        """The seed of each table's game. `reset(seed=...)` on any environment deals it again."""
        self._tables.require_dealt()
        return self._tables.infos()["game_seed"]

    def set_latency(self, latency_ms: object, tables: ArrayLike | None = None) -> None:
        """Set the `latency_ms` option of some tables, or all, from their next deal on."""
        self._tables.set_latency(latency_ms, tables)

    def state(self) -> np.ndarray:
        """The whole truth of each table, laid out as `state_layout`."""
        return self._tables.state()

    def snapshot(self, table: int = 0) -> Snapshot:
        """The whole truth of one table as plain JSON values. Not for policies."""
        return self._tables.snapshot(table)
