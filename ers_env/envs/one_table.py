"""What the PettingZoo environments and `ERS-v0` have in common."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding

from ers_env.actions import action_space
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.lone_table import LoneLineup
from ers_env.engine.snapshot import Snapshot
from ers_env.envs.copying import ASSIGNED, OwnsItsGenerator
from ers_env.layout import STATE
from ers_env.options import Options
from ers_env.parsing import parse_seed
from ers_env.render.renderer import Renderer

KEYWORDS = "observation", "reward", "decide", "latency_range", "render_mode"
ONLY_TABLE = np.zeros(1, np.int64)


class OneTableEnv(OwnsItsGenerator):
    """An environment of one table, with its options, state, snapshot and picture."""

    metadata: dict[str, Any]

    def __init__(self, lineup: LoneLineup, render_mode: str | None) -> None:
        self._lineup, self._tables, self.decide = lineup, lineup.tables, lineup.decide
        self._renderer = Renderer(render_mode, self.options)
        self.render_mode = self._renderer.mode
        self.metadata = self.metadata | {"render_fps": self._renderer.frames_a_second(self.decide)}
        self.layout, self.state_layout = self._tables.layout, STATE
        self.state_space = STATE.space()
        # A window shows every tick. Pictures of events need every tick too, to follow the hands.
        films_events = self.render_mode == "rgb_array" and self.decide == "event"
        self._is_watched = self.render_mode == "human" or films_events
        self._over, self._tick = True, 0
        self._first_info: dict[str, int] = {}

    @property
    def options(self) -> Options:
        return self._tables.options

    @property
    def max_cycles(self) -> int:
        return self.options.max_cycles

    @max_cycles.setter
    def max_cycles(self, max_cycles: int) -> None:
        self._tables.set_max_cycles(max_cycles)

    def state(self) -> np.ndarray:
        """The whole truth, for a centralised critic, laid out as `state_layout`."""
        return self._tables.state()[0]

    def snapshot(self) -> Snapshot:
        """The whole truth as plain JSON values. Not for policies."""
        return self._tables.snapshot()

    def render(self) -> Any:
        return self._renderer.render(self.snapshot())

    def close(self) -> None:
        self._renderer.close()

    def _new_action_space(self) -> gymnasium.Space:
        return action_space(self.decide, self.options.flip == "manual")

    def _deal(
        self, seed: int | None, options: Mapping[str, Any] | None
    ) -> tuple[np.ndarray, dict[str, int]]:
        """Deal, and return the first observations of the caller's seats and the first info."""
        setup = parse_setup(options, self.options)
        game_seed = seed = None if seed is None else parse_seed(seed)
        self._drop_copied_generator()
        if seed is None and self._np_random_seed == ASSIGNED:
            game_seed = int(self.np_random.integers(2**48))
        self._lineup.deal(ONLY_TABLE, [game_seed], setup)
        if seed is not None:
            self._np_random, self._np_random_seed = seeding.np_random(seed)
        self._over, self._tick = False, 0
        self._first_info = {key: column.item() for key, column in self._lineup.infos().items()}
        self._follow()
        return self._lineup.observe()[0], self._first_info.copy()

    def _step(self, choices: list[Any]) -> tuple[np.ndarray, list[float], dict[str, int]]:
        """Run a step. Return the caller's observations, all seats' rewards, and the info."""
        watch = self._follow if self._is_watched else None
        views, rewards, ended = self._lineup.step_one(choices, watch)
        if self.decide == "tick":
            self._tick += 1  # counting is cheaper than asking the table
        else:
            self._tick = self._tables.records["tick"].item()
        info = self._first_info.copy()
        info["tick"] = self._tick
        if ended:
            self._over, info["winner"] = True, self._tables.records["winner"].item()
        return views, rewards, info

    def _follow(self) -> None:
        """Show the renderer each tick, because a hand can leave and land within an event step."""
        if self.render_mode == "human":
            self.render()
        elif self._is_watched:
            self._renderer.follow(self.snapshot())
