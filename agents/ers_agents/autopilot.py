"""`Autopilot` lets any agent play the seats that a user's own loop controls."""

import copy
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from pettingzoo import AECEnv, ParallelEnv

from ers_agents.loading import load_agent
from ers_env import FLIP, SLAP, BatchEnv, InputError, Options
from ers_env.actions import tick_by_tick
from ers_env.engine.lineup import Lineup
from ers_env.engine.player import Player
from ers_env.engine.tables import Tables
from ers_env.envs.single import SingleEnv
from ers_env.kernel.chairs import CHAIR, STEP_TICKS
from ers_env.layout import LEVELS
from ers_env.parsing import keyed, plain
from ers_env.policy import PolicyLike
from ers_env.seeds import policy_seed

Agent: TypeAlias = PolicyLike | os.PathLike[str]


class Autopilot:
    """Says what `agent` would do now in the seats that you play in `env`.

    `agent` is a name, a run folder, a policy file, `file.py:object`, a `Policy` or a function. For
    a different agent in each of your seats, give a list, or a dict keyed by PettingZoo's agents.
    `env` is any environment of the whole game, with or without wrappers, on ticks or events.

    It reads what those seats see from the environment itself, at the agent's own level, and
    notices each new deal. Ask it at every step, so that an agent with a memory misses nothing.
    """

    def __init__(self, agent: Agent | Sequence[Agent] | Mapping[str, Agent], env: Any) -> None:
        self._env = getattr(env, "unwrapped", env)
        if not isinstance(lineup := self._lineup, Lineup):
            raise InputError(
                "env must be from gymnasium.make, gymnasium.make_vec in its default mode, ers_v0, "
                f"BatchEnv or make_vec_env, and play the whole game, not {type(self._env).__name__}"
            )
        tables, self._decide, self._options = lineup.tables, lineup.decide, lineup.tables.options
        agents = _by_seat(agent, lineup.callers)
        keys = [each if isinstance(each, str) else id(each) for each in agents]
        self._pilots: list[_Pilot] = []
        ids = np.arange(np.prod(tables.shape)).reshape(tables.shape)
        for key, each in dict(zip(keys, agents, strict=True)).items():
            player = Player(load_agent(each), self._options, ids.size)
            kind: type[_Pilot] = _Pilot
            if (player.decide, self._decide) == ("tick", "event"):
                in_kernel = player.is_compiled and not any(self._options.sight_ticks)
                kind = _CompiledPilot if in_kernel else _TickPilot
            seats = np.flatnonzero([other == key for other in keys])
            self._pilots.append(kind(player, ids, seats, self._options, self._decide))
        # A seat that sees late does not see its hand land, and may send another in the same step.
        by_tick = any(isinstance(pilot, _TickPilot) for pilot in self._pilots)
        self._plans_suffice = not (by_tick and self._options.sight_ticks[0])
        self._choices = np.zeros((tables.num_tables, lineup.callers, 2), np.int64)
        self._seeds, self._ticks = np.full((2, tables.num_tables), -1)

    @property
    def _lineup(self) -> Lineup:
        """Look the lineup up each time, because a copied environment has a new one."""
        return getattr(self._env, "_lineup", self._env)

    def act(self) -> Any:
        """Return the action for `env.step`. Asking again before the step gives the same answer."""
        if self._plans_suffice:
            return self.label()
        self._think()
        actions = tick_by_tick(self._choices)
        for pilot in self._pilots:
            if isinstance(pilot, _TickPilot):
                actions[:, pilot.seats] = pilot.coming
        return self._for_env(actions)

    def label(self) -> Any:
        """Return the nearest choice in `env`'s action space, for a learner to imitate."""
        self._think()
        choices = self._choices.copy()
        if isinstance(self._env, Lineup):
            return choices
        is_manual = self._options.flip == "manual"
        if self._decide == "tick" and not is_manual:
            choices[choices == FLIP] = 0
        return self._for_env(choices if self._decide == "event" and is_manual else choices[..., 0])

    def _think(self) -> None:
        tables = self._lineup.tables
        tables.require_dealt()
        infos, live = tables.infos(), ~tables.over
        seeds, ticks = infos["game_seed"], infos["tick"]
        is_new = (seeds != self._seeds) | (ticks < self._ticks) | (ticks == 0)
        due = np.flatnonzero(live & (is_new | (ticks != self._ticks)))
        dealt, ticks_run = np.flatnonzero(is_new), np.where(is_new, 0, ticks - self._ticks)[due]
        for pilot in self._pilots:
            if len(dealt):
                pilot.new_games(dealt, seeds[dealt].tolist(), tables.decks(dealt))
            if len(due):
                pilot.choose(tables, due, ticks_run, self._choices)
        self._choices[~live] = 0
        self._seeds, self._ticks = seeds, ticks

    def _for_env(self, choices: np.ndarray) -> Any:
        if isinstance(self._env, BatchEnv | Lineup):
            return choices
        if not isinstance(self._env, SingleEnv | AECEnv | ParallelEnv):
            return choices[:, 0]
        seats = [each if each.ndim else int(each) for each in choices[0]]
        if isinstance(self._env, SingleEnv):
            return seats[0]
        by_agent = dict(zip(self._env.possible_agents, seats, strict=True))
        if isinstance(self._env, ParallelEnv):
            return by_agent
        return None if self._lineup.tables.over[0] else by_agent[self._env.agent_selection]


def _by_seat(agent: Any, seats: int) -> Sequence[Agent]:
    if isinstance(agent, Mapping):
        named = keyed("agent", agent, [f"player_{seat}" for seat in range(seats)])
        agent = [named[name] for name in sorted(named)]
    agents = plain(agent) if isinstance(plain(agent), list | tuple) else [agent] * seats
    if len(agents) != seats:
        raise InputError(
            f"an Autopilot takes one agent, or one for each seat that you play ({seats} here), not "
            f"{len(agents)}"
        )
    return agents


class _Pilot:
    """One agent in some `seats` of every table. `ids` are those of all seats."""

    def __init__(
        self, player: Player, ids: np.ndarray, seats: np.ndarray, options: Options, decide: str
    ) -> None:
        self.player, self.options, self.decide = player, options, decide
        self.ids, self.seats = ids[:, seats], seats

    def new_games(self, which: np.ndarray, game_seeds: list[int], decks: np.ndarray) -> None:
        decks = decks.repeat(len(self.seats), axis=0)
        self.player.new_game(self.ids[which].ravel(), self._seeds(game_seeds).ravel(), decks)

    def choose(
        self, tables: Tables, which: np.ndarray, ticks_run: np.ndarray, choices: np.ndarray
    ) -> None:
        """Put a pair in `choices` for each of its seats at the tables `which`.

        The pair is an action and 0 or, on event steps, when to slap and when to flip.
        """
        ids = self.ids[which].ravel()
        chosen = self.player.choose(tables.observe(ids, self.player.level), ids, self.decide)
        pairs = chosen if chosen.ndim > 1 else np.column_stack([chosen, 0 * chosen])
        choices[np.ix_(which, self.seats)] = pairs.reshape(len(which), -1, 2)

    def _seeds(self, game_seeds: list[int]) -> np.ndarray:
        seats = self.seats.tolist()
        return np.array([[policy_seed(seed, seat) for seat in seats] for seed in game_seeds])


class _CompiledPilot(_Pilot):
    """A baseline on event steps. The kernel does for it what `_TickPilot` does for other agents."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.chairs = np.zeros((*self.ids.shape, 1 + STEP_TICKS), CHAIR)

    def new_games(self, which: np.ndarray, game_seeds: list[int], decks: np.ndarray) -> None:
        self.chairs[which, :, 0] = self.player.chair
        self.chairs["stream"][which, :, 0, 0] = self._seeds(game_seeds)

    def choose(
        self, tables: Tables, which: np.ndarray, ticks_run: np.ndarray, choices: np.ndarray
    ) -> None:
        view = np.empty(LEVELS["memory"].width, np.float32)
        tables.plan_rivals(which, self.seats, ticks_run, self.chairs, view, choices)


class _TickPilot(_Pilot):
    """An agent that chooses at each tick, in an environment of event steps.

    Between two events only a seat's clocks run, so the coming ticks can be shown in advance. A
    copy of the agent sees them all. The agent itself later sees only those that did run.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.layout, self.delay = LEVELS[self.player.level], self.options.sight_ticks[0]
        self.views = np.zeros((*self.ids.shape, self.layout.width), np.float32)  # its last views
        # Its actions since those views: `delay` ticks that it has not yet seen, then the step's.
        self.actions = np.zeros((*self.ids.shape, self.delay + STEP_TICKS), np.int64)

    @property
    def coming(self) -> np.ndarray:
        return self.actions[..., self.delay :]

    def choose(
        self, tables: Tables, which: np.ndarray, ticks_run: np.ndarray, choices: np.ndarray
    ) -> None:
        for tick in range(min(ticks_run.max(), STEP_TICKS)):
            self._show(self.player, tables, self.views, which[ticks_run > tick], tick)
        ids, options = self.ids[which], self.options
        self.views[which] = tables.observe(ids.ravel(), self.player.level).reshape(*ids.shape, -1)
        self.actions[which, :, : self.delay] = tables.unseen_actions(which, self.seats)
        shared = {id(each): each for each in (options, self.layout)}
        twin, views = copy.deepcopy(self.player, shared), self.views.copy()
        for tick in range(STEP_TICKS):
            self._show(twin, tables, views, which, tick)
        ticks = self.delay + np.arange(1, STEP_TICKS + 1)
        ages = self.layout.read(self.views[which])["age"][..., None] + options.tick_ms * ticks
        slaps, flips = self.coming[which] == SLAP, self.coming[which] == FLIP
        chosen = np.stack([slaps, flips & (ages >= options.gap_ms[0])], axis=2)
        choices[np.ix_(which, self.seats)] = (chosen.argmax(axis=-1) + 1) * chosen.any(axis=-1)

    def _show(
        self, player: Player, tables: Tables, views: np.ndarray, which: np.ndarray, tick: int
    ) -> None:
        """Ask `player` for its action in a tick of the step, and move `views` on by that tick."""
        ids = self.ids[which]
        rows = views[which].reshape(ids.size, -1)
        actions = player.choose(rows.copy(), ids.ravel(), "tick")
        self.coming[which, :, tick] = actions.reshape(ids.shape)
        tables.pass_ticks(rows, self.actions[which, :, tick].ravel())
        views[which] = rows.reshape(*ids.shape, -1)
