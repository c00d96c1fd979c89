"""The pool of opponents, and how the learner fares against each."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ers_env import Policy
from ers_env.policy import name_of

MEMORY = 0.05  # the weight of the latest game in a member's score
ELO_STEP = 4
FLOOR = 0.03  # even a beaten member is met now and then, so that it is not forgotten


@dataclass
class Standing:
    rating: float = 0
    score: float = 0.5  # the learner's recent result: 0 is no cards, 0.5 a fair share, 1 all


class League:
    """The opponents of a run. With `adapts`, those that take more cards are drawn more often.

    Ratings are Elo. The first member's stays at 0. A snapshot keeps the rating that the learner had
    when it was taken.
    """

    def __init__(
        self, opponents: list[Policy], adapts: bool, weights: Sequence[float] = ()
    ) -> None:
        self.members = list(opponents)
        self.standings = [Standing() for _ in opponents]
        self.adapts = adapts
        self._shares = [each / np.mean(weights) for each in weights] or [1.0] * len(opponents)
        self.rating = 0.0
        self._unanchored = range(1, len(opponents))

    def add_snapshot(self, snapshot: Policy) -> None:
        self.members.append(snapshot)
        self.standings.append(Standing(self.rating))
        self._shares.append(1.0)

    def weights(self) -> tuple[float, ...]:
        """How often each member is drawn. A snapshot counts as an opponent of the mean weight."""
        needs = [FLOOR + self.adapts * (1 - each.score) ** 2 for each in self.standings]
        return tuple(np.multiply(needs, self._shares).tolist())

    def record(self, member: int, card_share: float, fair_share: float) -> None:
        """Count a game at whose end the learner held `card_share` of the cards."""
        score = float(np.interp(card_share, [0, fair_share, 1], [0, 0.5, 1]))
        standing = self.standings[member]
        standing.score += MEMORY * (score - standing.score)
        gain = ELO_STEP * (score - 1 / (1 + 10 ** ((standing.rating - self.rating) / 400)))
        self.rating += gain
        if member in self._unanchored:
            standing.rating -= gain

    def state(self) -> dict[str, Any]:
        standings = zip(map(name_of, self.members), map(asdict, self.standings), strict=True)
        return {"rating": self.rating, "standings": dict(standings)}

    def restore(self, state: dict[str, Any]) -> None:
        self.rating = float(state["rating"])
        for index, member in enumerate(self.members):
            stored = state["standings"].get(name_of(member), {"rating": self.rating})
            self.standings[index] = Standing(**stored)
