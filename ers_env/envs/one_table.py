"""What the PettingZoo and Gymnasium environments have in common."""

from typing import Any

import numpy as np

from ers_env.engine.tables import Tables
from ers_env.layout import STATE
from ers_env.options import Options
from ers_env.parsing import InputError, parse_seed
from ers_env.render.renderer import Renderer

KEYWORDS = "observation", "reward", "render_mode"
ONLY_TABLE = np.zeros(1, np.int64)


class OneTableEnv:
    """An environment's hold on a single table: its options, state, snapshot and picture."""

    metadata: dict[str, Any]
    _keywords: tuple[str, ...] = KEYWORDS

    def __init__(
        self, observation: str, reward: str, render_mode: str | None, options: dict[str, Any]
    ) -> None:
        self._tables = Tables(1, Options.parse(options, *self._keywords), observation, reward)
        self._renderer = Renderer(render_mode, self.options)
        self.render_mode = self._renderer.mode
        self.metadata = self.metadata | {"render_fps": self._renderer.fps}
        self.layout, self.state_layout = self._tables.layout, STATE
        self.state_space = STATE.space()
        self._over = True
        self._seed = self._tick = 0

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

    def snapshot(self) -> dict[str, Any]:
        """The whole truth as plain JSON values. Not for policies."""
        return self._tables.snapshot()

    def render(self) -> Any:
        return self._renderer.render(self.snapshot())

    def close(self) -> None:
        self._renderer.close()

    def _seeds(self, seed: int | None) -> list[int | None]:
        return [None if seed is None else parse_seed(seed)]

    def _after_deal(self) -> dict[str, int]:
        """The first info of a game."""
        self._seed, self._tick = int(self._tables.records["seed"][0]), -1
        return self._after_tick(0)

    def _after_tick(self, ended: int) -> dict[str, int]:
        """The info of this tick: as `Tables.infos`, without reading the record each time."""
        self._over = bool(ended)
        self._tick += 1
        if self.render_mode == "human":
            self.render()
        winner = int(self._tables.records["winner"][0]) if ended else -1
        return {"game_seed": self._seed, "tick": self._tick, "winner": winner}

    def _no_game(self) -> InputError:
        return InputError("no game is being played: call reset() first")
