"""A game as its options, its seed and its actions, from which the kernel plays it again."""

import json
import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ers_env.actions import parse_actions, parse_hand_latencies
from ers_env.engine.game_setup import parse_setup
from ers_env.engine.snapshot import Snapshot
from ers_env.engine.tables import Tables
from ers_env.files import write_whole
from ers_env.kernel.state import FLIP, SLAP
from ers_env.latency import MAX_MS
from ers_env.options import Options
from ers_env.parsing import InputError, keyed, parse_seed, plain, refuse, shown, whole
from ers_env.stored import read_stamped, stamp

__all__ = ["Replay"]

VERSION = 2  # only a replay with a `state` needs it; the others are written as version 1
ENVIRONMENT = "ers_v0"
DRAWN = -1  # in place of a latency, this has the table draw one
_KEYS = ("options", "seed", "names", "hands", "first", "ticks", "actions")


@dataclass
class Replay:
    """One game, ready to be played again.

    `hands`, `first` and `state` are those of `reset`. For an imagined game, give as `state` what
    `state()` returns just after the reset. `actions` has a row for each slap and flip:
    `[tick, seat, action]`, and then the hand's latency if it was given rather than drawn.
    """

    options: Options
    seed: int
    names: Sequence[str]
    hands: Sequence[Any] | None = None
    first: int | None = None
    ticks: int = 0
    actions: list[list[int]] = field(default_factory=list)
    state: ArrayLike | None = None

    def __post_init__(self) -> None:
        seats, names = self.options.num_players, self.names
        self.seed = parse_seed(self.seed)
        listed = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
        if not listed or len(names) != seats:
            raise refuse("names", f"{seats} names, one for each seat", names)
        start = {"hands": self.hands, "first": self.first, "state": self.state}
        self.setup = parse_setup(start, self.options)
        if self.setup.positions is not None:
            self.state = self.setup.positions[0].tolist()
            self.deal()  # refuses a state that no game could give
        self.first = None if self.first is None else self.setup.first
        self.ticks = whole("ticks", self.ticks, 0, self.options.max_cycles)
        if not isinstance(self.actions, list):
            raise refuse("actions", "a list", self.actions)
        self.actions = [self._parse_row(row) for row in self.actions]
        if any(this[:2] >= then[:2] for this, then in pairwise(self.actions)):
            raise InputError("actions must be in order of tick and seat, one for each at most")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Replay":
        """Read a replay file. No code in it is run."""
        path = Path(path)
        stored = read_stamped(path, "replay", VERSION)
        try:
            stored = keyed("key", stored, ("format", "version", "environment", *_KEYS, "state"))
            if missing := [key for key in ("environment", *_KEYS) if key not in stored]:
                raise InputError(f"it has no {missing[0]!r}")
            if stored["environment"] != ENVIRONMENT:
                raise InputError(f"it is of {shown(stored['environment'])}, not {ENVIRONMENT!r}")
            stored["options"] = Options.parse(stored["options"])
            return cls(**{key: stored.get(key) for key in (*_KEYS, "state")})  # type: ignore[arg-type]
        except InputError as error:
            raise InputError(f"cannot play the replay {path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, which `ers replay` plays."""
        content = stamp("replay", 1 if self.state is None else VERSION)
        content["environment"] = ENVIRONMENT
        content |= {key: getattr(self, key) for key in _KEYS} | {"options": self.options.as_dict()}
        if self.state is not None:
            content["state"] = np.array(self.state).round(4).tolist()
        lines = [f'  "{key}": {json.dumps(value, default=plain)}' for key, value in content.items()]
        write_whole(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")

    @property
    def duration_ms(self) -> int:
        return self.ticks * self.options.tick_ms

    def record(self, actions: ArrayLike, latency_ms: ArrayLike | None = None) -> None:
        """Add a tick: each seat's action and, as in `BatchEnv.step`, any given latencies."""
        shape = (self.options.num_players,)
        chosen = parse_actions(actions, shape)
        given = None if latency_ms is None else parse_hand_latencies(latency_ms, shape)
        for seat in np.flatnonzero(chosen).tolist():
            latency = [] if given is None or given[seat] == DRAWN else [int(given[seat])]
            self.actions.append([self.ticks, seat, int(chosen[seat]), *latency])
        self.ticks += 1

    def deal(self) -> Tables:
        """The table before the first tick."""
        tables = Tables(1, self.options)
        tables.deal(np.zeros(1, np.int64), [self.seed], self.setup)
        return tables

    def snapshots(self) -> Iterator[Snapshot]:
        """The table at the deal, and after each tick."""
        tables, rows = self.deal(), deque(self.actions)
        yield tables.snapshot()
        for tick in range(self.ticks):
            if tables.over[0]:
                raise InputError(
                    f"the replay is damaged: it has {self.ticks:,} ticks, but its game ends "
                    f"after {tick:,}"
                )
            actions, latencies = np.zeros(tables.shape, np.int64), np.full(tables.shape, DRAWN)
            while rows and rows[0][0] == tick:
                _, seat, action, *given = rows.popleft()
                actions[0, seat], latencies[0, seat] = action, given[0] if given else DRAWN
            tables.step(actions, 0, latencies)
            yield tables.snapshot()

    def _parse_row(self, row: object) -> list[int]:
        if not isinstance(row, list) or len(row) not in (3, 4):
            raise refuse("a row of actions", "[tick, seat, action], and perhaps a latency", row)
        bounds = {
            "an action's tick": (0, self.ticks - 1),
            "an action's seat": (0, self.options.num_players - 1),
            "a stored action": (SLAP, FLIP),
            "an action's latency": (0, MAX_MS),
        }
        return [whole(name, value, *bounds[name]) for name, value in zip(bounds, row, strict=False)]
