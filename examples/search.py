"""A policy that learns nothing: it tries a few plans in imagined games, and takes the best.

ers eval examples/search.py:Search --against counter --games 200
"""

import gymnasium
import numpy as np

from ers_agents import Autopilot
from ers_env import Policy, Public

GAMES, STEPS = 16, 8  # imagined games for each plan, and the event steps played in each
LATE_ENOUGH = 0, 0.4, 0.7  # it tries the first hands that land after the flip with these chances
PLANS = 1 + len(LATE_ENOUGH)  # the first is the guide's own
# What each rank is worth, counted from 1 as state() has them: 2 to 10, J, Q, K, A and the joker.
WORTH = np.array([0, *[1] * 9, 20, 16, 12, 8, 1])
WIN = 300  # more than the whole deck
MOST_ROWS = 64  # searched at once


class Search(Policy):
    observation = "known"
    guide = "counter"  # plays its seat in the imagined games, after the first step
    rival = "counter"  # plays the other seats there

    def start(self, public: Public) -> None:
        super().start(public)
        self.envs: dict[int, tuple[gymnasium.vector.VectorEnv, Autopilot]] = {}

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        seeds = (self.random(ids) * 2**48).astype(int)
        parts = [slice(first, first + MOST_ROWS) for first in range(0, len(ids), MOST_ROWS)]
        return np.concatenate([self.search(observations[part], seeds[part]) for part in parts])

    def search(self, observations: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        # A vector's size is fixed, so rows are repeated up to a power of two.
        rows = np.resize(np.arange(len(seeds)), 2 ** (len(seeds) - 1).bit_length())
        env, pilot = self.env_for(len(rows) * PLANS * GAMES)
        # All of a row's plans meet the same luck.
        luck = np.tile(seeds[rows, None] + np.arange(GAMES), PLANS)
        seen = observations[rows].repeat(PLANS * GAMES, axis=0)
        env.reset(seed=luck.ravel(), options={"seen": seen})

        chances = self.layout.read(observations[rows])["lands_after"]
        late = [(chances < chance).sum(axis=1) + 1 for chance in LATE_ENOUGH]
        guides = pilot.act().reshape(len(seen), -1)[:: PLANS * GAMES, 0]
        plans = np.column_stack([guides, *late]) % 11  # 0 waits, if no tick is late enough
        worths = self.play_out(env, pilot, plans.repeat(GAMES))
        best = worths.reshape(-1, PLANS, GAMES).mean(axis=2).argmax(axis=1)
        return plans[np.arange(len(rows)), best][: len(seeds)]

    def play_out(
        self, env: gymnasium.vector.VectorEnv, pilot: Autopilot, plans: np.ndarray
    ) -> np.ndarray:
        """What the searcher's cards are worth after a few steps, in each imagined game."""
        winners = np.full(len(plans), -1)
        for step in range(STEPS):
            info = env.step(pilot.act() if step else plans)[-1]
            winners = np.where(winners < 0, info["winner"], winners)
        truth = env.state_layout.read(env.state())
        hand, pile, burnt = (
            WORTH[ranks.astype(int)].sum(axis=1)
            for ranks in (truth["hands"][:, 0], truth["pile"], truth["burnt"])
        )
        worths = hand + (pile + burnt) / self.options.num_players
        return np.where(winners < 0, worths, WIN * (winners == 0))

    def env_for(self, games: int) -> tuple[gymnasium.vector.VectorEnv, Autopilot]:
        if games not in self.envs:
            table = self.options.as_dict() | {"sight_ms": 0}
            env = gymnasium.make_vec(
                "ers_env:ERS-v0", games, opponents=self.rival, decide="event", **table
            )
            self.envs[games] = env, Autopilot(self.guide, env)
        return self.envs[games]


policy = Search  # the name that a tournament looks for
