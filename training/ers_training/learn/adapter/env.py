"""`ERS-v0` as Stable-Baselines3's `VecEnv`, natively."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from gymnasium import Space
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ers_env import InputError, Options
from ers_env.actions import action_space, parse_step
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.lineup import Lineup, Opponents
from ers_env.engine.tables import MAX_TABLES, Tables
from ers_env.envs.copying import OwnsItsArrays
from ers_env.envs.one_table import KEYWORDS
from ers_env.parsing import parse_seed, whole
from ers_env.render.renderer import RENDER_MODES, Renderer
from ers_env.seeds import TABLES, branch, fresh_seed


def make_vec_env(
    num_envs: int,
    *,
    opponents: Opponents = "reflex",
    seed: int | None = None,
    observation: str = "memory",
    reward: str = "cards",
    decide: str = "tick",
    latency_range: Sequence[float] | None = None,
    render_mode: str | None = None,
    **options: Any,
) -> "LearnerVecEnv":
    """`num_envs` of `ERS-v0` for Stable-Baselines3, stepped in one kernel call."""
    num_envs = whole("num_envs", num_envs, 1, MAX_TABLES)
    table = Options.parse(options, *KEYWORDS, "opponents", "seed")
    tables = Tables(num_envs, table, observation, reward, 1, latency_range)
    env = LearnerVecEnv(Lineup.against(tables, opponents, decide=decide), render_mode)
    if seed is not None:
        env.seed(seed)
    return env


class NativeVecEnv(OwnsItsArrays, VecEnv):
    """A `VecEnv` whose tables share one kernel call. A finished table is dealt anew at once."""

    render_mode: str | None = None

    def __init__(self, rows: int, space: Space, kinds: list[Options], decide: str) -> None:
        self.table_options, self.decide = kinds, decide
        manual_flips = any(kind.flip == "manual" for kind in kinds)
        super().__init__(rows, space, action_space(decide, manual_flips))

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Derive each table's seed. With `seed + i`, neighbouring seeds would share games."""
        root = fresh_seed() if seed is None else parse_seed(seed)
        self._seeds = branch(root, range(self.num_envs), TABLES).tolist()
        return self._seeds

    def step_async(self, actions: np.ndarray) -> None:
        self._choices = parse_step(self.decide, actions, (self.num_envs,))

    def close(self) -> None:
        pass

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
        """Say yes only to `Monitor`, as this environment reports episodes in the same way."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


class LearnerVecEnv(NativeVecEnv):
    """A learner in seat 0 of each table, with `ERS-v0`'s observation, action, reward and ending."""

    def __init__(self, lineup: Lineup, render_mode: str | None) -> None:
        self._lineup, self._tables, self.layout = lineup, lineup.tables, lineup.tables.layout
        options = self._tables.options
        self._renderer = Renderer(render_mode, options)
        self.render_mode = self._renderer.mode
        super().__init__(self._tables.num_tables, self.layout.space(), [options], lineup.decide)
        fps = self._renderer.frames_a_second(self.decide)
        self.metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": fps}
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)

    def reset(self) -> np.ndarray:
        # Tables are dealt together if they share one dict of options, or have none.
        everywhere, alike = range(self.num_envs), [each and id(each) for each in self._options]
        groups = [list(tables) for _, tables in groupby(everywhere, alike.__getitem__)]
        table = self._tables.options
        setups = [parse_setup(self._options[each[0]], table, self.num_envs) for each in groups]
        for which, setup in zip(groups, setups, strict=True):
            self._lineup.deal(np.array(which), [self._seeds[table] for table in which], setup)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = self._infos(np.array(everywhere))
        return self.bare_observations()

    def step_wait(self) -> VecEnvStepReturn:
        step = self._lineup.step(self._choices[:, None])
        views, rewards = step.observations, step.rewards[:, 0]
        self._returns += rewards
        self._lengths += 1
        terminated, truncated = self._tables.endings(step.ended > 0)
        infos = self._infos(slice(None))
        for info, cut in zip(infos, truncated.tolist(), strict=True):
            info["TimeLimit.truncated"] = cut
        if step.ended:
            self._deal_anew(np.flatnonzero(terminated | truncated), views, infos)
        return views[:, 0], rewards.astype(np.float32), terminated | truncated, infos

    def bare_observations(self) -> np.ndarray:
        """The latest observations, as they are before any wrapper."""
        return self._lineup.observe()[:, 0]

    def render(self, mode: str | None = None) -> Any:
        """Render the first table."""
        return self._renderer.render(self._tables.snapshot())

    def get_images(self) -> list[np.ndarray | None]:
        """A picture of each table, with `render_mode="rgb_array"`."""
        if self.render_mode != "rgb_array":
            raise InputError("get_images needs make_vec_env(..., render_mode='rgb_array')")
        return [self._renderer.render(self._tables.snapshot(n)) for n in range(self.num_envs)]

    def close(self) -> None:
        self._renderer.close()

    def _deal_anew(self, over: np.ndarray, views: np.ndarray, infos: list[dict]) -> None:
        for table, last in zip(over, self._lineup.deal_anew(over, views)["final_obs"], strict=True):
            info = infos[table]
            info["terminal_observation"] = last[0]
            info["episode"] = {"r": float(self._returns[table]), "l": int(self._lengths[table])}
            info["is_success"] = info["winner"] == 0
        self._returns[over] = self._lengths[over] = 0
        for table, info in zip(over, self._infos(over), strict=True):
            self.reset_infos[table] = info

    def _infos(self, which: np.ndarray | slice) -> list[dict[str, Any]]:
        columns = {key: column.tolist() for key, column in self._lineup.infos(which).items()}
        rows = zip(columns["game_seed"], columns["tick"], columns["winner"], strict=True)
        infos = [{"game_seed": seed, "tick": tick, "winner": winner} for seed, tick, winner in rows]
        for info, opponent in zip(infos, columns.get("opponent", ()), strict=False):
            info["opponent"] = opponent
        return infos
