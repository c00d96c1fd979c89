"""The PettingZoo environments: `env` and `raw_env` (AEC), and `parallel_env`."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ers_env.actions import parse_choice, tick_by_tick
from ers_env.cards import MAX_SEATS
from ers_env.engine.lineup import Lineup
from ers_env.engine.lone_table import LoneTable
from ers_env.envs.one_table import KEYWORDS, OneTableEnv
from ers_env.options import Options
from ers_env.parsing import keyed, refuse, unknown, whole
from ers_env.render.renderer import RENDER_MODES

__all__ = ["env", "parallel_env", "raw_env"]


def by_agent(name: str, value: object, defaults: Sequence[object]) -> object:
    """A dict by agent as a list by seat, in which the others keep their `defaults`."""
    if not isinstance(value, Mapping):
        return value
    agents = {f"player_{seat}": default for seat, default in enumerate(defaults)}
    return list((agents | keyed(f"agent in {name}", value, agents)).values())


def _parse_options(given: Mapping[str, Any]) -> Options:
    named = Options.named(given, *KEYWORDS)
    seats = whole("num_players", named.get("num_players", Options.num_players), 2, MAX_SEATS)
    for name in named.keys() & {"latency_ms", "sight_ms"}:
        named[name] = by_agent(name, named[name], [getattr(Options, name)] * seats)
    return Options(**named)


def _as_array(choices: list[Any]) -> np.ndarray:
    """Where one seat has an action for each tick, the others' plans are spelt so too."""
    if len({np.size(each) for each in choices}) > 1:
        choices = [tick_by_tick(np.array(each)) if len(each) == 2 else each for each in choices]
    return np.array([choices], np.int64)


class _AllSeats(OneTableEnv):
    """A table at which every seat is an agent."""

    # What every step reads. Python looks attributes up slowly once an object has thirty.
    __slots__ = "_by_tick", "_choices", "_num_seats", "_observations", "_over", "_seats", "_unread"
    _tables: LoneTable
    metadata = {"name": "ers_v0", "render_modes": RENDER_MODES, "is_parallelizable": True}  # noqa: RUF012

    def __init__(
        self,
        *,
        observation: str = "memory",
        reward: str = "cards",
        decide: str = "tick",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        tables = LoneTable(_parse_options(options), observation, reward)
        super().__init__(Lineup(tables, callers=tables.shape[1], decide=decide), render_mode)
        if isinstance(self, AECEnv):  # a recorder takes a frame at every agent's step
            self.metadata["render_fps"] *= self.options.num_players
        self.possible_agents = [f"player_{seat}" for seat in range(self.options.num_players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self.layout.space() for agent in self._seats}
        self.action_spaces = {agent: self._new_action_space() for agent in self._seats}
        self._num_seats, self._unpaid = len(self._seats), dict.fromkeys(self._seats, 0.0)
        self._unread: bool | None = None  # whether `last` can give away the step's own array
        self._by_tick = self.decide == "tick"
        self._choices: list[Any] = [0] * self._num_seats

    def observation_space(self, agent: str) -> Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space:
        return self.action_spaces[agent]

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None) -> dict[str, Any]:
        """Deal, and return each agent's info."""
        if isinstance(options, Mapping) and "latency_ms" in options:
            latencies = by_agent("latency_ms", options["latency_ms"], self.options.latency_ms)
            options = {**options, "latency_ms": latencies}
        self._observations, info = self._deal(seed, options)
        self.agents = self.possible_agents.copy()
        return {agent: info.copy() for agent in self._seats}

    def _play_choices(self) -> tuple[dict[str, float], dict[str, Any]]:
        """Each agent's reward and info."""
        if self._by_tick and not self.render_mode:
            self._observations, rewards, ended = self._tables.tick(self._choices)
            info = self._info_after(ended)
        else:
            step, info = self._step(_as_array(self._choices))
            self._observations, rewards = step.observations[0], step.rewards[0].tolist()
        paid, infos = {}, {}
        for agent, seat in self._seats.items():
            paid[agent] = rewards[seat]
            infos[agent] = info.copy()
        return paid, infos

    def _endings(self, infos: dict[str, Any]) -> tuple[dict[str, bool], dict[str, bool]]:
        won = infos["player_0"]["winner"] >= 0
        return dict.fromkeys(self._seats, won), dict.fromkeys(self._seats, self._over and not won)


class raw_env(_AllSeats, AECEnv):
    """Each agent acts once a step, in seat order. The step runs when the last has chosen.

    - Observation, action and reward: each seat's are those of `ERS-v0`'s learner.
    - Ending: all agents stay to the end. All are terminated when one holds every card, or all
      truncated after `max_cycles` ticks.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.infos = self._begin(seed, options)
        self.terminations, self.truncations = self._endings(self.infos)
        self.rewards = self._unpaid.copy()
        self._cumulative_rewards = self.rewards.copy()
        self._skip_agent_selection = None
        self._unread = True
        self.agent_selection = self.agents[0]

    def observe(self, agent: str) -> np.ndarray:
        if agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        self._tables.require_dealt()
        return self._tables.observe(np.array([self._seats[agent]]))[0]

    # These two do what PettingZoo's own do, in fewer calls.
    def agent_iter(self, max_iter: int = 2**63) -> Any:
        for _ in range(min(max_iter, sys.maxsize)):
            if not self.agents:
                return
            yield self.agent_selection

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._unread is None:
            raise self._no_game()
        agent = self.agent_selection
        if observe and self._unread:
            view, self._unread = self._observations[self._seats[agent]], False
        else:
            view = self.observe(agent) if observe else None
        return (
            view,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        self._tables.is_new_copy = False
        if self._over:
            return self._retire(action)
        agent = self.agent_selection
        seat = self._seats[agent]
        valid = self._by_tick and type(action) is int and 0 <= action <= 2
        self._choices[seat] = action if valid else parse_choice(self.decide, action)
        self._cumulative_rewards[agent] = 0.0
        self._unread = True
        if seat == 0:
            self.rewards = self._unpaid.copy()
        if seat + 1 < self._num_seats:
            self.agent_selection = self.agents[seat + 1]
            return
        self.rewards, self.infos = self._play_choices()
        self._cumulative_rewards = self.rewards.copy()  # all have acted since the last tick
        self.agent_selection = self.agents[0]
        if self._over:
            self.terminations, self.truncations = self._endings(self.infos)

    def _retire(self, action: Any) -> None:
        if not getattr(self, "agents", None):
            raise self._no_game()
        if action is not None:
            raise refuse("the action of an agent whose game is over", "None", action)
        # PettingZoo edits these in place, and the caller may still hold them.
        for name in ("rewards", "terminations", "truncations", "infos", "agents"):
            setattr(self, name, getattr(self, name).copy())
        self._was_dead_step(None)


class parallel_env(_AllSeats, ParallelEnv):
    """All agents act at once. One that is left out of the actions waits.

    Observations, actions, rewards and endings are those of `raw_env`.
    """

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        infos = self._begin(seed, options)
        return dict(zip(self._seats, self._observations, strict=True)), infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if self._over:
            raise self._no_game()
        if not isinstance(actions, Mapping):
            raise refuse("actions", "a dict from agents to their actions", actions)
        if not actions.keys() <= self._seats.keys():
            actions = keyed("agent", actions, self._seats)
        self._choices = [parse_choice(self.decide, actions.get(agent, 0)) for agent in self._seats]
        rewards, infos = self._play_choices()
        if self._over:
            self.agents = []
        observations = dict(zip(self._seats, self._observations, strict=True))
        return observations, rewards, *self._endings(infos), infos


class _OrderEnforcing(OrderEnforcingWrapper):
    """PettingZoo's checks, without its slow `__getattr__` for what every step reads."""

    agents = property(lambda self: self.env.agents)
    agent_selection = property(lambda self: self.env.agent_selection)
    np_random = property(
        lambda self: self.env.np_random, lambda self, rng: setattr(self.env, "np_random", rng)
    )
    max_cycles = property(
        lambda self: self.env.max_cycles, lambda self, ticks: setattr(self.env, "max_cycles", ticks)
    )

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        return self.env.last(observe)

    def step(self, action: Any) -> None:
        if not (self._has_reset and self.env.agents):
            return super().step(action)  # which says what is wrong
        self._has_updated = True
        self.env.step(action)

    def __str__(self) -> str:
        return str(self.env)


def env(**options: Any) -> AECEnv:
    """`raw_env`, with a clear error for calls that come out of order."""
    return _OrderEnforcing(raw_env(**options))
