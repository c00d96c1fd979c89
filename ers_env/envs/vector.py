"""`ERS-v0` as a native Gymnasium vector environment: many learners, one kernel call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ers_env.actions import parse_actions
from ers_env.engine.contest import Contest
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.tables import MAX_TABLES, Tables
from ers_env.envs.one_table import KEYWORDS
from ers_env.options import Options
from ers_env.parsing import InputError, choice, parse_seed, plain, refuse, whole
from ers_env.policy import PolicyLike
from ers_env.render.renderer import RENDER_MODES, Renderer

_MODES = {name: mode for mode in AutoresetMode for name in (mode.name.lower(), mode.value)}


class NativeVectorEnv(VectorEnv):
    """Plays the games that Gymnasium's own vector of `ERS-v0` would, seed for seed."""

    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponents: PolicyLike | Sequence[PolicyLike] = "reflex",
        observation: str = "memory",
        reward: str = "cards",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.num_envs = whole("num_envs", num_envs, 1, MAX_TABLES)
        if "max_episode_steps" in options:  # Gymnasium's name for the same limit
            options["max_cycles"] = options.pop("max_episode_steps") or options.get("max_cycles")
        self.options = Options.parse(options, *KEYWORDS, "opponents", "autoreset_mode")
        self._tables = Tables(self.num_envs, self.options, observation, reward)
        self._contest = Contest(self._tables, opponents)
        self._renderer = Renderer(render_mode, self.options)
        self.render_mode = self._renderer.mode
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[choice("autoreset_mode", mode, _MODES)]
        self.metadata = self.metadata | {
            "autoreset_mode": self.autoreset_mode,
            "render_fps": self._renderer.fps,
        }
        self.layout = self._tables.layout
        self.single_observation_space = self.layout.space()
        self.single_action_space = Discrete(self.options.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._waiting = np.zeros(0, np.int64)  # finished tables that are not yet dealt anew

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """As everywhere in Gymnasium, one seed gives table `i` the seed `seed + i`."""
        setup = parse_setup(options, self.options.num_players)
        mask = self._parse_mask((options or {}).get("reset_mask"))
        if seed is not None and not isinstance(plain(seed), list | tuple):
            first = parse_seed(seed)
            super().reset(seed=first)
            seed = [first + table for table in range(self.num_envs)]
        seeds, which = self._tables.parse_seeds(seed), np.flatnonzero(mask)
        self._contest.deal(which, [seeds[table] for table in which], setup)
        self._waiting = np.flatnonzero(self._tables.records["over"])
        return self._contest.observe(np.arange(self.num_envs)), self._infos(mask)

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        actions = parse_actions(actions, (self.num_envs,))
        waiting = self._waiting
        if len(waiting) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise InputError(
                f"the game at table {waiting[0]} is over: with autoreset disabled, call "
                "reset(options={'reset_mask': terminated | truncated}) first"
            )
        observations, rewards, ended = self._contest.step(actions)
        if len(waiting):
            observations[waiting] = self._contest.deal(waiting)
            self._waiting = waiting[:0]
        terminated, truncated = self._tables.endings(ended > 0)
        finals: dict[str, Any] = {}
        if ended and self.autoreset_mode == AutoresetMode.SAME_STEP:
            finals = self._deal_anew(terminated | truncated, observations)
        elif ended:
            self._waiting = np.flatnonzero(terminated | truncated)
        infos = self._infos(np.ones(self.num_envs, bool)) | finals
        return observations, rewards, terminated, truncated, infos

    def set_latency(self, latency_ms: object, tables: ArrayLike | None = None) -> None:
        """Set the `latency_ms` option of some tables, or all, from their next deal on."""
        self._tables.set_latency(latency_ms, tables)

    def snapshot(self, table: int = 0) -> dict[str, Any]:
        """The whole truth of one table as plain JSON values. Not for policies."""
        return self._tables.snapshot(table)

    def render(self) -> Any:
        """A frame for each table. A window shows table 0."""
        if self.render_mode in (None, "human"):
            return self._renderer.render(self.snapshot())
        return tuple(self._renderer.render(self.snapshot(n)) for n in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _deal_anew(self, over: np.ndarray, observations: np.ndarray) -> dict[str, Any]:
        """Put new games' first observations in place of the last, and return those as infos."""
        which = np.flatnonzero(over)
        last = np.full(self.num_envs, None)
        for table in which:
            last[table] = observations[table].copy()
        finals = {"final_obs": last, "final_info": self._masked_infos(over)}
        observations[which] = self._contest.deal(which)
        return finals | {"_final_obs": over.copy(), "_final_info": over.copy()}

    def _infos(self, mask: np.ndarray) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return self._masked_infos(mask)

    def _masked_infos(self, mask: np.ndarray) -> dict[str, Any]:
        infos = self._tables.infos()
        return infos | {f"_{key}": mask.copy() for key in infos}

    def _parse_mask(self, mask: object) -> np.ndarray:
        if mask is None:
            return np.ones(self.num_envs, bool)
        self._tables.require_dealt()
        array = np.asarray(mask)
        if array.shape != (self.num_envs,) or array.dtype != bool:
            raise refuse("reset_mask", f"{self.num_envs} booleans, one for each table", mask)
        return array
