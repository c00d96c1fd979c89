"""One game among policies, and perhaps a person, written down as it is played."""

from collections.abc import Iterator, Sequence

import numpy as np

from ers_env import WAIT
from ers_env.engine.lineup import Lineup
from ers_env.engine.snapshot import Snapshot
from ers_env.engine.tables import Tables
from ers_env.policy import PolicyLike
from ers_env.replay import DRAWN, Replay

PERSON = 0  # the person's seat, if the game has one


class LiveGame:
    """Plays the game that an empty `replay` sets up, and records its actions there."""

    def __init__(self, replay: Replay, policies: Sequence[PolicyLike]) -> None:
        self.replay, self._tables = replay, Tables(1, replay.options)
        people = replay.options.num_players - len(policies)
        self._lineup = Lineup(self._tables, policies, callers=people)
        self._lineup.deal(np.zeros(1, np.int64), [replay.seed], replay.setup)
        self.snapshot = self._tables.snapshot()

    def think(self) -> None:
        """Ask the policies about the next tick now, so that it need not wait for them."""
        self._lineup.ask_policies()

    def step(self, action: int = WAIT, latency_ms: int = DRAWN) -> Snapshot:
        """Run a tick. The action and its latency are the person's."""
        latencies = np.full(self._tables.shape, DRAWN)
        if self._lineup.callers:
            latencies[0, PERSON] = latency_ms
            self._lineup.step(np.array([[action]]), latencies)
        else:
            self._lineup.advance(most_ticks=1)
        self.replay.record(self._lineup.actions[0], latencies[0])
        self.snapshot = self._tables.snapshot()
        return self.snapshot

    def snapshots(self) -> Iterator[Snapshot]:
        """The table now, and after each tick to the end."""
        yield self.snapshot
        while not self.snapshot["over"]:
            yield self.step()
