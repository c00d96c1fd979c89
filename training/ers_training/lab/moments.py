"""Real moments of play, on which a check can try a policy."""

from functools import cache

import numpy as np

from ers_env import BatchEnv
from ers_env.layout import LEVELS

LAYOUT = LEVELS["memory"]
TABLES, TICKS, KEPT = 32, 1500, 10_000


@cache
def _sample() -> np.ndarray:
    tables, rng = BatchEnv(TABLES), np.random.default_rng(0)
    views, moments = tables.reset(seed=0), []
    for _ in range(TICKS):
        seen = LAYOUT.read(views)
        able = (seen["flight"][:, 0] == 0) & (seen["card_counts"][:, 0, 0] > 0)
        moments.append(views[able, 0])
        # Players hesitate at random, so that the sample has old patterns seen with a free hand.
        views = tables.step(seen["slappable"] & (rng.random(views.shape[:2]) < 0.6))[0]
    return rng.choice(np.concatenate(moments), KEPT, replace=False)


def sample_moments() -> np.ndarray:
    """Observations of a seat that has cards and a free hand, among players who slap on sight."""
    return _sample().copy()
