"""One game among policies, and perhaps a person, written down as it is played."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ers_env import WAIT
from ers_env.engine.lineup import CALLER, Lineup, seat_policies
from ers_env.policy import PolicyLike
from ers_env.replay import DRAWN, Replay

PERSON = 0  # the seat that is left when there is one policy too few


class LiveGame:
    """Plays the game that an empty `replay` sets up, and fills that in."""

    def __init__(self, replay: Replay, policies: Sequence[PolicyLike]) -> None:
        self.replay, self._tables = replay, replay.deal()
        self._has_person = len(policies) < replay.options.num_players
        distinct, seating = seat_policies(policies)
        self._lineup = Lineup(self._tables, distinct, [CALLER] * self._has_person + seating)
        self._lineup.new_games(np.zeros(1, np.int64))
        self._actions: np.ndarray | None = None
        self.snapshot = self._tables.snapshot()

    def think(self) -> np.ndarray:
        """The policies' actions for the next tick. They are asked once, and may be asked early."""
        if self._actions is None:
            self._actions = self._lineup.choose()
        return self._actions

    def step(self, action: int = WAIT, latency_ms: int = DRAWN) -> dict[str, Any]:
        """Run a tick. The action and its latency are the person's."""
        actions, self._actions = self.think(), None
        latencies = np.full(actions.shape, DRAWN)
        if self._has_person:
            actions[0, PERSON], latencies[0, PERSON] = action, latency_ms
        self._tables.step(actions, 0, latencies)
        self.replay.record(actions[0], latencies[0])
        self.snapshot = self._tables.snapshot()
        return self.snapshot

    def snapshots(self) -> Iterator[dict[str, Any]]:
        """The table now, and after each tick to the end."""
        yield self.snapshot
        while not self.snapshot["over"]:
            yield self.step()
