"""The race as PettingZoo's environments."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, Space
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ers_env.actions import parse_action
from ers_env.envs.copying import OwnsItsArrays
from ers_env.envs.one_table import ONLY_TABLE
from ers_env.kernel.state import SLAP, WAIT
from ers_env.parsing import InputError, choice, keyed, refuse
from ers_env.race.batches import RaceTables
from ers_env.race.options import RACE_OPTION_NAMES, RaceOptions

AGENTS = "player_0", "player_1"


class parallel_env(OwnsItsArrays, ParallelEnv):
    """Both agents act at once. One that is left out of the actions waits.

    Observations, actions, rewards and endings are those of `batch`. `render_mode="ansi"` draws
    each seat's ticks so far as a line: `>` where a hand left, and `x` where one burnt.
    """

    metadata = {"name": "ers_race_v0", "render_modes": ["ansi"], "is_parallelizable": True}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self.options = RaceOptions.parse(options, "render_mode")
        self.render_mode = render_mode and choice("render_mode", render_mode, ["ansi"])
        self._tables, self.layout = RaceTables(1, self.options), self.options.layout
        self.possible_agents: list[str] = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self.layout.space() for agent in AGENTS}
        self.action_spaces = {agent: Discrete(2) for agent in AGENTS}

    def observation_space(self, agent: str) -> Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        for name in RACE_OPTION_NAMES:
            if options and name in options:
                message = f"reset ignores {name!r}: give it when you make the environment"
                warnings.warn(message, stacklevel=2)
        self._tables.start(ONLY_TABLE, self._tables.parse_seeds(seed))
        self.agents = list(AGENTS)
        return _each(self._tables.views()[0]), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            raise InputError("no race is being played: call reset() first")
        if not isinstance(actions, Mapping):
            raise refuse("actions", "a dict from agents to their actions", actions)
        chosen = dict.fromkeys(AGENTS, WAIT) | keyed("agent", actions, AGENTS)
        slaps = [parse_action(action) == SLAP for action in chosen.values()]
        rewards = self._tables.choose(np.array([slaps]))[0].tolist()
        over = self._tables.over.item()
        self.agents = [] if over else self.agents
        endings = dict.fromkeys(AGENTS, over), dict.fromkeys(AGENTS, False)
        return _each(self._tables.views()[0]), _each(rewards), *endings, self._infos()

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        seen = self.layout.read(self._tables.views()[0])
        marks = np.where(seen["landed"][:, 0], "x", np.where(seen["sent"], ">", "."))
        lines = _each(marks[:, : self._infos()[AGENTS[0]]["tick"]])
        return "\n".join(f"{agent} {''.join(line)}" for agent, line in lines.items())

    def _infos(self) -> dict[str, Any]:
        info = {key: column.item() for key, column in self._tables.results(ONLY_TABLE).items()}
        return {agent: info.copy() for agent in AGENTS}


class _InTurn(parallel_to_aec_wrapper):
    layout = property(lambda self: self.env.layout)
    options = property(lambda self: self.env.options)

    def step(self, action: Any) -> None:
        if self.env.agents:  # refuse a bad action now, and not in the other agent's turn
            parse_action(action)
        super().step(action)


def env(**options: Any) -> AECEnv:
    """`parallel_env`, with the agents choosing in turn. The tick runs when both have chosen."""
    return OrderEnforcingWrapper(_InTurn(parallel_env(**options)))


def _each(values: Any) -> dict[str, Any]:
    return dict(zip(AGENTS, values, strict=True))
