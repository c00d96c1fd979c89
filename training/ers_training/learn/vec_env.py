"""The native Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ers_env import InputError, Options
from ers_env.actions import parse_actions
from ers_env.engine.contest import Contest
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.tables import MAX_TABLES, Tables
from ers_env.envs.one_table import KEYWORDS
from ers_env.parsing import parse_seed, whole
from ers_env.policy import PolicyLike
from ers_env.render.renderer import RENDER_MODES, Renderer
from ers_env.seeds import TABLES, branch, fresh_seed


def make_vec_env(
    num_envs: int,
    *,
    opponents: PolicyLike | Sequence[PolicyLike] = "reflex",
    seed: int | None = None,
    observation: str = "memory",
    reward: str = "cards",
    render_mode: str | None = None,
    **options: Any,
) -> "ContestVecEnv":
    """`num_envs` learners, each in seat 0 of a table, stepped in one kernel call."""
    num_envs = whole("num_envs", num_envs, 1, MAX_TABLES)
    tables = Tables(
        num_envs, Options.parse(options, *KEYWORDS, "opponents", "seed"), observation, reward
    )
    env = ContestVecEnv([Contest(tables, opponents)], render_mode)
    if seed is not None:
        env.seed(seed)
    return env


class ContestVecEnv(VecEnv):
    """Contests side by side, each with its own options. A finished table is dealt anew at once."""

    def __init__(self, contests: Sequence[Contest], render_mode: str | None = None) -> None:
        self.contests = contests
        self.table_options = [contest.tables.options for contest in contests]
        self.layout = contests[0].tables.layout
        self._renderer = Renderer(render_mode, self.table_options[0])
        self.render_mode = self._renderer.mode
        self._edges = np.cumsum([0, *(contest.tables.num_tables for contest in contests)]).tolist()
        actions = Discrete(max(options.num_actions for options in self.table_options))
        super().__init__(self._edges[-1], self.layout.space(), actions)
        self.metadata = {"render_modes": RENDER_MODES}
        self._returns = np.zeros(self.num_envs)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Unlike `seed + i`, these seeds give runs with neighbouring seeds no game in common."""
        root = fresh_seed() if seed is None else parse_seed(seed)
        self._seeds = branch(root, range(self.num_envs), TABLES).tolist()
        return self._seeds

    def reset(self) -> np.ndarray:
        observations = []
        for contest, start in zip(self.contests, self._edges, strict=False):
            num_tables, num_players = contest.tables.shape
            options = self._options[start : start + num_tables]
            for _, alike in groupby(range(num_tables), list(map(repr, options)).__getitem__):
                which = list(alike)
                seeds = [self._seeds[start + table] for table in which]
                setup = parse_setup(options[which[0]], num_players)
                observations.append(contest.deal(np.array(which), seeds, setup))
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = 0
        return np.concatenate(observations)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = parse_actions(actions, (self.num_envs,))

    def step_wait(self) -> VecEnvStepReturn:
        parts = [self._step(*each) for each in zip(self.contests, self._edges, strict=False)]
        observations, rewards, dones, infos = zip(*parts, strict=True)
        return (
            np.concatenate(observations),
            np.concatenate(rewards, dtype=np.float32),
            np.concatenate(dones),
            [info for part in infos for info in part],
        )

    def _step(self, contest: Contest, start: int) -> VecEnvStepReturn:
        tables = contest.tables
        own = slice(start, start + tables.num_tables)
        observations, rewards, ended = contest.step(self._actions[own])
        self._returns[own] += rewards
        terminated, truncated = tables.endings(ended > 0)
        columns = (*(column.tolist() for column in tables.infos().values()), truncated.tolist())
        infos: list[dict[str, Any]] = [
            {"game_seed": seed, "tick": tick, "winner": winner, "TimeLimit.truncated": cut}
            for seed, tick, winner, cut in zip(*columns, strict=True)
        ]
        over = np.flatnonzero(terminated | truncated)
        for table in over:
            info = infos[table]
            info["terminal_observation"] = observations[table].copy()
            info["episode"] = {"r": float(self._returns[start + table]), "l": info["tick"]}
            info["is_success"] = info["winner"] == 0
        if ended:
            self._returns[start + over] = 0
            observations[over] = contest.deal(over)
        return observations, rewards, terminated | truncated, infos

    def render(self, mode: str | None = None) -> Any:
        """The first table."""
        return self._renderer.render(self.contests[0].tables.snapshot())

    def close(self) -> None:
        self._renderer.close()

    # There are no separate environments, so their attributes and methods are this object's.
    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"cannot set {attr_name}: give options to make_vec_env instead")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """It reports episodes as `Monitor` does, which is what Stable-Baselines3 asks about."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]
