"""The PettingZoo environments: `env` and `raw_env` (AEC), and `parallel_env`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from ers_env.cards import MAX_SEATS
from ers_env.engine.lone_table import LoneLineup, LoneTable
from ers_env.envs.all_seats import AllSeats, AtOnce, Info, InTurn, OrderEnforcing
from ers_env.envs.one_table import KEYWORDS, OneTableEnv
from ers_env.options import Options
from ers_env.parsing import keyed, whole
from ers_env.render.renderer import RENDER_MODES

__all__ = ["env", "parallel_env", "raw_env"]


def by_agent(name: str, value: object, defaults: Sequence[object]) -> object:
    """Turn a dict by agent into a list by seat. A seat that is left out keeps its default."""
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


class _Game(OneTableEnv, AllSeats):
    """A table of the whole game, at which every seat is an agent."""

    metadata = {"name": "ers_v0", "render_modes": RENDER_MODES, "is_parallelizable": True}  # noqa: RUF012

    def __init__(
        self,
        *,
        observation: str = "memory",
        reward: str = "cards",
        decide: str = "tick",
        latency_range: Sequence[float] | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        tables = LoneTable(_parse_options(options), observation, reward, 1, latency_range)
        super().__init__(LoneLineup(tables, callers=tables.shape[1], decide=decide), render_mode)
        if isinstance(self, AECEnv):  # a recorder takes a frame at every agent's step
            self.metadata["render_fps"] *= self.options.num_players
        self._seat_agents(self.options.num_players, self._new_action_space)

    def _deal(self, seed: int | None, options: Mapping[str, Any] | None) -> tuple[np.ndarray, Info]:
        if isinstance(options, Mapping) and "latency_ms" in options:
            latencies = by_agent("latency_ms", options["latency_ms"], self.options.latency_ms)
            options = {**options, "latency_ms": latencies}
        return super()._deal(seed, options)

    def _observe(self, seat: int) -> np.ndarray:
        return self._tables.observe(np.array([seat]))[0]

    def _was_cut_short(self, last_info: Info) -> bool:
        return last_info["winner"] < 0


class raw_env(_Game, InTurn):
    """Each agent acts once a step, in seat order. The step runs when the last has chosen.

    - Observation, action and reward: each seat's are those of `ERS-v0`'s learner.
    - Ending: all agents stay to the end. All are terminated when one holds every card, or all
      truncated after `max_cycles` ticks.
    """


class parallel_env(_Game, AtOnce):
    """All agents act at once. One that is left out of the actions waits.

    Observations, actions, rewards and endings are those of `raw_env`.
    """


class _OrderEnforcing(OrderEnforcing):
    """A wrapper that also passes on what users assign to `np_random` and `max_cycles`."""

    np_random = property(
        lambda self: self.env.np_random, lambda self, rng: setattr(self.env, "np_random", rng)
    )
    max_cycles = property(
        lambda self: self.env.max_cycles, lambda self, ticks: setattr(self.env, "max_cycles", ticks)
    )


def env(**options: Any) -> AECEnv:
    """`raw_env`, with a clear error for calls that come out of order."""
    return _OrderEnforcing(raw_env(**options))
