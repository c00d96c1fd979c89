"""`ERS-v0` as a native Gymnasium vector environment: many learners, one kernel call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ers_env.actions import action_space, parse_step
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.lineup import Lineup, Opponents
from ers_env.engine.snapshot import Snapshot
from ers_env.engine.tables import MAX_TABLES, Tables
from ers_env.envs.copying import ASSIGNED, OwnsItsGenerator
from ers_env.envs.one_table import KEYWORDS
from ers_env.layout import STATE
from ers_env.options import MAX_TICKS, Options
from ers_env.parsing import InputError, choice, parse_seed, plain, refuse, whole
from ers_env.render.renderer import RENDER_MODES, Renderer

_MODES = {name: mode for mode in AutoresetMode for name in (mode.name.lower(), mode.value)}


class NativeVectorEnv(OwnsItsGenerator, VectorEnv):
    """`num_envs` of `ERS-v0`, with its observation, action, reward and ending for each.

    It plays the games that Gymnasium's own vector would, seed for seed. Without `copy`, what
    comes back is read-only, and the next `step` or `reset` overwrites the observations.
    """

    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponents: Opponents = "reflex",
        observation: str = "memory",
        reward: str = "cards",
        decide: str = "tick",
        latency_range: Sequence[float] | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # Gymnasium passes it on; a vector has no checker
        **options: Any,
    ) -> None:
        self.num_envs = whole("num_envs", num_envs, 1, MAX_TABLES)
        keywords = "opponents", "autoreset_mode", "copy", "max_episode_steps"
        self.options = Options.parse(options, *KEYWORDS, *keywords)
        self._tables = Tables(self.num_envs, self.options, observation, reward, 1, latency_range)
        self._lineup = Lineup.against(self._tables, opponents, decide=decide, copy=copy)
        self.decide = self._lineup.decide
        self._most_steps = 0  # no limit
        if max_episode_steps not in (None, 0, -1):
            self._most_steps = whole("max_episode_steps", max_episode_steps, 1, MAX_TICKS)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._renderer = Renderer(render_mode, self.options)
        self.render_mode = self._renderer.mode
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[choice("autoreset_mode", mode, _MODES)]
        self.metadata = self.metadata | {
            "autoreset_mode": self.autoreset_mode,
            "render_fps": self._renderer.frames_a_second(self.decide),
        }
        self.layout, self.state_layout = self._tables.layout, STATE
        self.single_state_space = STATE.space()
        self.single_observation_space = self.layout.space()
        self.single_action_space = action_space(self.decide, self.options.flip == "manual")
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everywhere = np.ones(self.num_envs, bool)
        self._waiting = np.zeros(0, np.int64)  # finished tables that are not yet dealt anew

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """As everywhere in Gymnasium, one seed gives table `i` the seed `seed + i`."""
        setup = parse_setup(options, self.options, self.num_envs)
        mask = self._parse_mask((options or {}).get("reset_mask"))
        first = None if seed is None or isinstance(plain(seed), list | tuple) else parse_seed(seed)
        self._drop_copied_generator()
        if first is not None:
            seed = [first + table for table in range(self.num_envs)]
        elif seed is None and self._np_random_seed == ASSIGNED:
            seed = self.np_random.integers(2**48, size=self.num_envs).tolist()
        seeds, which = self._tables.parse_seeds(seed), np.flatnonzero(mask)
        self._lineup.deal(which, [seeds[table] for table in which], setup)
        super().reset(seed=first)
        self._steps[which] = 0
        self._waiting = np.flatnonzero(self._tables.over)
        return *self._lineup.hand_over(self._lineup.observe()[:, 0]), self._infos(mask)  # type: ignore[return-value]

    def step(self, actions: ArrayLike) -> tuple[Any, ...]:
        choices = parse_step(self.decide, actions, (self.num_envs,))
        waiting = self._waiting
        if len(waiting) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise InputError(
                f"the game at table {waiting[0]} is over: with autoreset disabled, call "
                "reset(options={'reset_mask': terminated | truncated}) first"
            )
        watch = self.render if self.render_mode == "human" and self.decide == "event" else None
        views, rewards, ended = self._lineup.step(choices[:, None], None, watch)
        if self._most_steps:
            self._steps += 1
        if len(waiting):
            self._deal_anew(waiting, views)
            self._waiting = waiting[:0]
        terminated, truncated = self._tables.endings(ended > 0)
        if self._most_steps and (spent := np.flatnonzero(self._steps >= self._most_steps)).size:
            self._tables.truncate_at(spent, np.zeros_like(spent))
            truncated[spent] = ended = True
        finals = {}
        if ended and self.autoreset_mode == AutoresetMode.SAME_STEP:
            finals = self._final_infos(terminated | truncated, views)
        elif ended:
            self._waiting = np.flatnonzero(terminated | truncated)
        arrays = self._lineup.hand_over(views[:, 0], rewards[:, 0].copy(), terminated, truncated)
        return *arrays, self._infos(self._everywhere) | finals

    def state(self) -> np.ndarray:
        """The whole truth of each table, for a centralised critic, laid out as `state_layout`."""
        return self._tables.state()

    def set_latency(self, latency_ms: object, tables: ArrayLike | None = None) -> None:
        """Set the `latency_ms` option of some tables, or all, from their next deal on."""
        self._tables.set_latency(latency_ms, tables)

    def snapshot(self, table: int = 0) -> Snapshot:
        """The whole truth of one table as plain JSON values. Not for policies."""
        return self._tables.snapshot(table)

    def render(self) -> Any:
        """A frame for each table. A window shows table 0."""
        if self.render_mode in (None, "human"):
            return self._renderer.render(self.snapshot())
        return tuple(self._renderer.render(self.snapshot(n)) for n in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _deal_anew(self, over: np.ndarray, views: np.ndarray) -> dict[str, np.ndarray]:
        self._steps[over] = 0
        return self._lineup.deal_anew(over, views)

    def _final_infos(self, over: np.ndarray, views: np.ndarray) -> dict[str, Any]:
        """Deal anew in the same step, and tell how the games ended."""
        infos, last = self._masked_infos(over), np.full(self.num_envs, None)
        finished = self._deal_anew(np.flatnonzero(over), views)
        for table, seats in zip(finished["table"], finished["final_obs"], strict=True):
            last[table] = seats[0]
        masks = {"_final_obs": over.copy(), "_final_info": over.copy()}
        return {"final_obs": last, "final_info": infos} | masks

    def _infos(self, mask: np.ndarray) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return self._masked_infos(mask)

    def _masked_infos(self, mask: np.ndarray) -> dict[str, Any]:
        infos = self._lineup.infos()
        return infos | {f"_{key}": mask.copy() for key in infos}

    def _parse_mask(self, mask: object) -> np.ndarray:
        if mask is None:
            return self._everywhere
        self._tables.require_dealt()
        array = np.asarray(mask)
        if array.shape != (self.num_envs,) or array.dtype != bool:
            raise refuse("reset_mask", f"{self.num_envs} booleans, one for each table", mask)
        return array
