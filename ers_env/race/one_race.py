"""The race as PettingZoo's environments."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import AECEnv

from ers_env.envs.all_seats import AllSeats, AtOnce, Info, InTurn, OrderEnforcing
from ers_env.envs.copying import OwnsItsArrays
from ers_env.envs.one_table import ONLY_TABLE
from ers_env.parsing import choice, parse_seed
from ers_env.race.batches import RaceTables
from ers_env.race.options import RACE_OPTION_NAMES, RaceOptions

RENDER_MODES = ["ansi", "human"]


class _Race(OwnsItsArrays, AllSeats):
    _tables: RaceTables
    decide = "tick"
    metadata = {"name": "ers_race_v0", "render_modes": RENDER_MODES, "is_parallelizable": True}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self.options = RaceOptions.parse(options, "render_mode")
        self.render_mode = render_mode and choice("render_mode", render_mode, RENDER_MODES)
        self._tables, self.layout = RaceTables(1, self.options), self.options.layout
        self._seat_agents(2, lambda: Discrete(2))
        self._seed = self._tick = 0

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        seen = self.layout.read(self._tables.views[0])
        marks = np.where(seen["landed"][:, 0], "x", np.where(seen["sent"], ">", "."))
        lines = zip(self.possible_agents, marks[:, : self._tick], strict=True)
        text = "\n".join(f"{agent} {''.join(line)}" for agent, line in lines)
        return print(text) if self.render_mode == "human" else text

    def close(self) -> None:
        """The race holds nothing that must be released."""

    def _deal(self, seed: int | None, options: Mapping[str, Any] | None) -> tuple[np.ndarray, Info]:
        for name in RACE_OPTION_NAMES:
            if options and name in options:
                message = f"reset ignores {name!r}: give it when you make the environment"
                warnings.warn(message, stacklevel=4)
        tables = self._tables
        tables.start(ONLY_TABLE, None if seed is None else [parse_seed(seed)])
        self._over, self._seed, self._tick = False, tables.records["seed"].item(), 0
        return tables.views[0].copy(), {"game_seed": self._seed, "tick": 0, "winner": -1}

    def _step(self, choices: list[Any]) -> tuple[np.ndarray, list[float], Info]:
        tables = self._tables
        rewards, ended = tables.choose(choices)
        self._over, self._tick = bool(ended), self._tick + 1
        winner = tables.records["winner"].item() if ended else -1
        if ended and self.render_mode == "human":
            self.render()
        info = {"game_seed": self._seed, "tick": self._tick, "winner": winner}
        return tables.views[0].copy(), rewards.tolist()[0], info

    def _observe(self, seat: int) -> np.ndarray:
        return self._tables.views[0, seat].copy()

    def _was_cut_short(self, last_info: Info) -> bool:
        return False


class parallel_env(_Race, AtOnce):
    """Both agents act at once. One that is left out of the actions waits.

    Observations, actions, rewards and endings are those of `batch`. `render_mode="ansi"` draws
    each seat's ticks so far as a line: `>` where a hand left, and `x` where one burnt. `"human"`
    prints those lines when a race ends.
    """


class _InTurn(_Race, InTurn):
    pass


def env(**options: Any) -> AECEnv:
    """`parallel_env`, with the agents choosing in turn. The tick runs when both have chosen."""
    return OrderEnforcing(_InTurn(**options))
