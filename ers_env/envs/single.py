"""`ERS-v0`: one learner against policies, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from ers_env.actions import parse_action
from ers_env.engine.contest import Contest
from ers_env.engine.game_setup import parse_setup
from ers_env.envs.one_table import KEYWORDS, ONLY_TABLE, OneTableEnv
from ers_env.policy import PolicyLike
from ers_env.render.renderer import RENDER_MODES


def decline_frameskip(options: dict[str, Any]) -> None:
    """TorchRL offers every Gymnasium environment this option, and withdraws it on this error."""
    if "frameskip" in options:
        raise TypeError("got an unexpected keyword argument 'frameskip'")


class SingleEnv(OneTableEnv, gymnasium.Env):
    """The learner is seat 0. The first flipper is random, so the seat gives no edge."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012
    _keywords = (*KEYWORDS, "opponents")

    def __init__(
        self,
        *,
        opponents: PolicyLike | Sequence[PolicyLike] = "reflex",
        observation: str = "memory",
        reward: str = "cards",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        decline_frameskip(options)
        super().__init__(observation, reward, render_mode, options)
        self._contest = Contest(self._tables, opponents)
        self.observation_space = self.layout.space()
        self.action_space = gymnasium.spaces.Discrete(self.options.num_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        seeds, setup = self._seeds(seed), parse_setup(options, self.options.num_players)
        super().reset(seed=seeds[0])
        return self._contest.deal(ONLY_TABLE, seeds, setup)[0], self._after_deal()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise self._no_game()
        observations, rewards, ended = self._contest.step(parse_action(action))
        info = self._after_tick(ended)
        won = info["winner"] >= 0
        return observations[0], rewards.item(), won, self._over and not won, info
