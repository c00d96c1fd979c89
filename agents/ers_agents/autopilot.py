"""Any agent in the seats that a user's own loop plays."""

import copy
import os
from typing import Any

import numpy as np
from pettingzoo import AECEnv, ParallelEnv

from ers_agents.loading import load_agent
from ers_env import FLIP, SLAP, BatchEnv, InputError
from ers_env.engine.lineup import Lineup
from ers_env.engine.player import Player
from ers_env.envs.single import SingleEnv
from ers_env.kernel.chairs import STEP_TICKS
from ers_env.layout import LEVELS, LONGEST_MS, MS
from ers_env.policy import PolicyLike
from ers_env.seeds import policy_seed


class Autopilot:
    """Says what `agent` would do now in the seats that you play in `env`.

    `agent` is a name, a run folder, a policy file, `file.py:object`, a `Policy` or a function.
    `env` is any environment of the whole game, with or without wrappers, on ticks or events.

    It reads what those seats see from the environment itself, at the agent's own level, and
    notices each new deal. Ask it at every step, so that an agent with a memory misses nothing.
    """

    def __init__(self, agent: PolicyLike | os.PathLike[str], env: Any) -> None:
        self._env = getattr(env, "unwrapped", env)
        lineup = getattr(self._env, "_lineup", None)
        if not isinstance(lineup, Lineup):
            raise InputError(
                "env must be from gymnasium.make, gymnasium.make_vec in its default mode, ers_v0, "
                f"BatchEnv or make_vec_env, and play the whole game, not {type(self._env).__name__}"
            )
        self._tables, self._decide = lineup.tables, lineup.decide
        self._ids = np.arange(np.prod(self._tables.shape)).reshape(self._tables.shape)
        self._player = Player(load_agent(agent), self._tables.options, self._ids.size)
        self._ids = self._ids[:, : lineup.callers]
        self._choices = np.zeros((*self._ids.shape, 2), np.int64)
        self._seeds, self._ticks = np.full((2, self._tables.num_tables), -1)
        self._imagines = (self._player.decide, self._decide) == ("tick", "event")
        width = LEVELS[self._player.level].width
        self._views = np.zeros((*self._ids.shape, width), np.float32)  # when it was last asked

    def act(self) -> Any:
        """What `env.step` takes. Asked twice between two steps, it gives the same answer."""
        self._tables.require_dealt()
        infos, live = self._tables.infos(), ~self._tables.over
        seeds, ticks = infos["game_seed"], infos["tick"]
        is_new = (seeds != self._seeds) | (ticks < self._ticks) | (ticks == 0)
        is_due = live & (is_new | (ticks != self._ticks))
        for table in np.flatnonzero(is_new).tolist():
            ids = self._ids[table]
            own_seeds = np.array([policy_seed(seeds[table], seat) for seat in range(len(ids))])
            self._player.new_game(ids, own_seeds, self._tables.unseen(table))
        if self._imagines:
            self._catch_up(np.where(is_due & ~is_new, ticks - self._ticks, 0))
        if is_due.any():
            self._choose(is_due)
        self._choices[~live] = 0
        self._seeds, self._ticks = seeds, ticks
        return self._for_env()

    def _choose(self, which: np.ndarray) -> None:
        ids, player = self._ids[which].ravel(), self._player
        views = self._tables.observe(ids, player.level)
        if self._imagines:
            self._views[which] = views.reshape(-1, *self._views.shape[1:])
            choices = self._plan_by_ticks(views, ids)
        else:
            choices = player.choose(views, ids, self._decide)
        pairs = choices if choices.ndim > 1 else np.column_stack([choices, 0 * choices])
        self._choices[which] = pairs.reshape(-1, *self._choices.shape[1:])

    def _for_env(self) -> Any:
        choices = self._choices.copy()
        is_manual = self._tables.options.flip == "manual"
        if self._decide == "tick" or not is_manual:
            choices = choices[..., 0]
        if self._decide == "tick" and not is_manual:
            choices[choices == FLIP] = 0
        if isinstance(self._env, BatchEnv):
            return choices
        if not isinstance(self._env, SingleEnv | AECEnv | ParallelEnv):
            return choices[:, 0]
        seats = [each if each.ndim else int(each) for each in choices[0]]
        if isinstance(self._env, SingleEnv):
            return seats[0]
        by_agent = dict(zip(self._env.possible_agents, seats, strict=True))
        if isinstance(self._env, ParallelEnv):
            return by_agent
        return None if self._tables.over[0] else by_agent[self._env.agent_selection]

    # Between two events only a seat's clocks run. So a policy of ticks gives a plan if it is shown
    # the coming ticks. A copy sees them all, and the policy itself, later, those that did run.

    def _plan_by_ticks(self, views: np.ndarray, ids: np.ndarray) -> np.ndarray:
        options, layout = self._tables.options, LEVELS[self._player.level]
        shared = {id(each): each for each in (options, layout)}
        player, plans = copy.deepcopy(self._player, shared), np.zeros((len(ids), 2), np.int64)
        for tick in range(1, STEP_TICKS + 1):
            actions = player.choose(views, ids, "tick")
            views = self._a_tick_later(views, actions)
            may_flip = layout.read(views)["age"] >= options.gap_ms[0]
            chosen = np.column_stack([actions == SLAP, (actions == FLIP) & may_flip])
            plans[chosen & (plans == 0)] = tick
        return plans

    def _catch_up(self, ticks_run: np.ndarray) -> None:
        for tick in range(min(ticks_run.max(), STEP_TICKS)):
            which = ticks_run > tick
            ids = self._ids[which].ravel()
            views = self._views[which].reshape(len(ids), -1)
            views = self._a_tick_later(views, self._player.choose(views, ids, "tick"))
            self._views[which] = views.reshape(-1, *self._views.shape[1:])

    def _a_tick_later(self, views: np.ndarray, actions: np.ndarray) -> np.ndarray:
        layout, tick_ms = LEVELS[self._player.level], self._tables.options.tick_ms
        seen, later, at = layout.read(views), views.copy(), layout.slices
        sent = (actions == SLAP) & ~seen["locked_out"][:, 0] & ~seen["out"][:, 0]
        flight = np.minimum(seen["flight"] + tick_ms, LONGEST_MS) * (sent | (seen["flight"] > 0))
        later[:, at["flight"].start] = flight * MS.scale
        later[:, at["age"].start] = (seen["age"] + tick_ms) * MS.scale
        later[:, at["landed"]] = later[:, at["collected"]] = 0
        return later
