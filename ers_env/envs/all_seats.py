"""PettingZoo's two interfaces, for any game in which every seat is an agent.

The whole game and the race both use them. A game is a subclass of `AllSeats`.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ers_env.actions import parse_choice
from ers_env.engine.tables import Tables
from ers_env.layout import Layout
from ers_env.parsing import InputError, keyed, refuse, unknown

Info = dict[str, int]


def no_game() -> InputError:
    return InputError("no game is being played: call reset() first")


class AllSeats:
    """A game's agents and their spaces. Its subclass supplies the four methods at the end."""

    # Every step reads these. Python looks other attributes up slowly once an object has thirty.
    __slots__ = "__dict__", "_by_tick", "_choices", "_observations", "_over", "_seats", "_unread"
    _tables: Tables
    layout: Layout
    decide: str

    def _seat_agents(self, num_seats: int, new_action_space: Callable[[], Space]) -> None:
        self.possible_agents = [f"player_{seat}" for seat in range(num_seats)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self.layout.space() for agent in self._seats}
        self.action_spaces = {agent: new_action_space() for agent in self._seats}
        self._num_seats, self._unpaid = num_seats, dict.fromkeys(self._seats, 0.0)
        self._unread: bool | None = None  # whether `last` can hand out the step's array uncopied
        self._by_tick, self._over = self.decide == "tick", True
        self._choices: list[Any] = [0] * num_seats

    def observation_space(self, agent: str) -> Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space:
        return self.action_spaces[agent]

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None) -> dict[str, Info]:
        """Deal, and return each agent's info."""
        self._observations, info = self._deal(seed, options)
        self.agents = self.possible_agents.copy()
        return {agent: info.copy() for agent in self._seats}

    def _play_choices(self) -> tuple[dict[str, float], dict[str, Info]]:
        """Run a step, and return each agent's reward and info."""
        self._observations, rewards, info = self._step(self._choices)
        paid, infos = {}, {}
        for agent, seat in self._seats.items():
            paid[agent] = rewards[seat]
            infos[agent] = info.copy()
        return paid, infos

    def _endings(self, infos: dict[str, Info]) -> tuple[dict[str, bool], dict[str, bool]]:
        """Each agent's termination and truncation."""
        cut = self._over and self._was_cut_short(infos["player_0"])
        return dict.fromkeys(self._seats, self._over and not cut), dict.fromkeys(self._seats, cut)

    def _deal(self, seed: int | None, options: Mapping[str, Any] | None) -> tuple[np.ndarray, Info]:
        """Begin a game, clear `_over`, and return each seat's observation and the info."""
        raise NotImplementedError

    def _step(self, choices: list[Any]) -> tuple[np.ndarray, list[float], Info]:
        """Run a step, set `_over`, and return each seat's observation and reward, and the info."""
        raise NotImplementedError

    def _observe(self, seat: int) -> np.ndarray:
        raise NotImplementedError

    def _was_cut_short(self, last_info: Info) -> bool:
        raise NotImplementedError


class InTurn(AllSeats, AECEnv):
    """Each agent acts once a step, in seat order. The step runs when the last has chosen."""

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
        return self._observe(self._seats[agent])

    # `agent_iter` and `last` do what PettingZoo's own do, in fewer calls.
    def agent_iter(self, max_iter: int = 2**63) -> Any:
        for _ in range(min(max_iter, sys.maxsize)):
            if not self.agents:
                return
            yield self.agent_selection

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._unread is None:
            raise no_game()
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
        if seat + 1 < self._num_seats:
            self.agent_selection = self.agents[seat + 1]
            if seat == 0:
                self.rewards = self._unpaid.copy()
            return
        self.rewards, self.infos = self._play_choices()
        self._cumulative_rewards = self.rewards.copy()  # all have acted since the last tick
        self.agent_selection = self.agents[0]
        if self._over:
            self.terminations, self.truncations = self._endings(self.infos)

    def _retire(self, action: Any) -> None:
        if not getattr(self, "agents", None):
            raise no_game()
        if action is not None:
            raise refuse("the action of an agent whose game is over", "None", action)
        # PettingZoo edits these in place, and the caller may still hold them.
        for name in ("rewards", "terminations", "truncations", "infos", "agents"):
            setattr(self, name, getattr(self, name).copy())
        self._was_dead_step(None)


class AtOnce(AllSeats, ParallelEnv):
    """All agents act at once. One that is left out of the actions waits."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        infos = self._begin(seed, options)
        return dict(zip(self._seats, self._observations, strict=True)), infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if self._over:
            raise no_game()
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


class OrderEnforcing(OrderEnforcingWrapper):
    """PettingZoo's checks of the order of calls, with quicker access to what steps use."""

    agents = property(lambda self: self.env.agents)
    agent_selection = property(lambda self: self.env.agent_selection)
    layout = property(lambda self: self.env.layout)
    _awaits_step = False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._awaits_step = False
        super().reset(seed, options)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        super().agent_iter(max_iter)  # it refuses a call before the first reset
        return self._in_order(max_iter)

    def _in_order(self, max_iter: int) -> Iterator[str]:
        for agent in self.env.agent_iter(max_iter):
            assert not self._awaits_step, "call step() or reset() in a loop over `agent_iter`"
            self._awaits_step = True
            yield agent

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        return self.env.last(observe)

    def step(self, action: Any) -> None:
        self._awaits_step = False
        if not getattr(self.env, "agents", None):
            return super().step(action)  # PettingZoo's wrapper says what is wrong
        self.env.step(action)

    def __str__(self) -> str:
        return str(self.env)
