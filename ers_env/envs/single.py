"""`ERS-v0`: one learner against policies, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from ers_env.actions import parse_choice
from ers_env.engine.lineup import Opponents
from ers_env.engine.lone_table import LoneLineup, LoneTable
from ers_env.envs.all_seats import no_game
from ers_env.envs.one_table import KEYWORDS, OneTableEnv
from ers_env.options import Options
from ers_env.render.renderer import RENDER_MODES


def decline_frameskip(options: dict[str, Any]) -> None:
    """Refuse `frameskip` with the error on which TorchRL tries again without it."""
    if "frameskip" in options:
        raise TypeError("got an unexpected keyword argument 'frameskip'")


class SingleEnv(OneTableEnv, gymnasium.Env):
    """A learner in seat 0, against `opponents`: one policy, or one for each other seat.

    The first flipper is random, so the seat gives no edge. Other keywords are the table's options.

    - Observation: a flat float32 array at the level `observation`; `layout` names its fields.
    - Action: 0 waits, 1 slaps and, with manual flips, 2 flips. With `decide="event"` a step lasts
      until the next public event, and the action is the tick in which to slap, 1 to 10, or 0 to
      wait. With manual flips it is then a pair: that, and the tick from which to flip.
    - Reward: the change in its share of the cards or, with `reward="win"`, the game's result.
      Either totals 1 for a win, and -1/(seats - 1) for a loss.
    - Ending: terminated when any seat holds every card, and truncated after `max_cycles` ticks.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        *,
        opponents: Opponents = "reflex",
        observation: str = "memory",
        reward: str = "cards",
        decide: str = "tick",
        latency_range: Sequence[float] | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        decline_frameskip(options)
        table = Options.parse(options, *KEYWORDS, "opponents")
        tables = LoneTable(table, observation, reward, 1, latency_range)
        super().__init__(LoneLineup.against(tables, opponents, decide=decide), render_mode)
        self.observation_space = self.layout.space()
        self.action_space = self._new_action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        observations, info = self._deal(seed, options)
        return observations[0], info

    def bare_observations(self) -> np.ndarray:
        """The latest observation, as it is before any wrapper, in an array of one row."""
        return self._lineup.observe()[0]

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise no_game()
        views, rewards, info = self._step([parse_choice(self.decide, action)])
        won = info["winner"] >= 0
        return views[0], rewards[0], won, self._over and not won, info
