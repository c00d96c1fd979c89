"""A race's options, and what a seat sees of it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ers_env.cards import MAX_CARDS
from ers_env.ers_v0 import by_agent
from ers_env.latency import AnyLatency
from ers_env.layout import FLAG, MS, Field, Layout, Seen
from ers_env.options import Options, between, parse_settings, setting
from ers_env.parsing import keyed, number


def _as_at_the_table(name: str) -> Any:
    """A setting with the default, checks and help of the table's option of that name."""
    (field,) = (each for each in fields(Options) if each.name == name)
    return setting(field.default, **field.metadata)


@dataclass(frozen=True)
class RaceOptions:
    """The stakes and the clock of a race, checked and in one spelling."""

    pile: int = setting(4, between(1, MAX_CARDS - 1), "cards in the pile before the flip, 1 to 53")
    chance: float = setting(
        1.0, partial(number, low=0, high=1), "the chance that the card makes a pattern, 0 to 1"
    )
    burn: int = _as_at_the_table("burn")
    latency_ms: tuple[AnyLatency, ...] = _as_at_the_table("latency_ms")
    flip_ms: tuple[int, int] = _as_at_the_table("flip_ms")
    tick_ms: int = _as_at_the_table("tick_ms")

    def __post_init__(self) -> None:
        parse_settings(self)
        latencies: Any = by_agent("latency_ms", self.latency_ms, [Options.latency_ms] * 2)
        table = Options(2, latency_ms=latencies, flip_ms=self.flip_ms, tick_ms=self.tick_ms)
        object.__setattr__(self, "latency_ms", table.latency_ms)
        object.__setattr__(self, "flip_ms", table.gap_ms)

    @classmethod
    def parse(cls, given: Mapping[str, Any], *keywords: str) -> "RaceOptions":
        """Make options from keywords. An error also lists the caller's own `keywords`."""
        named = keyed("option of the race", given, (*RACE_OPTION_NAMES, *keywords))
        return cls(**named)

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values that `parse` turns into equal options."""
        plain = {"latency_ms": list(map(str, self.latency_ms)), "flip_ms": list(self.flip_ms)}
        return {name: getattr(self, name) for name in RACE_OPTION_NAMES} | plain

    @property
    def ticks(self) -> int:
        """The most ticks in which a seat may choose."""
        return self.flip_ms[1] // self.tick_ms

    @cached_property
    def layout(self) -> Layout:
        return Layout(
            [
                Field("age", (), MS, "time since the race began"),
                Field("flight", (), MS, "how long its own hand has been in flight; 0 if free"),
                Field("sent", (self.ticks,), FLAG, "the ticks in which its own hands left"),
                Field(
                    "landed", (2, self.ticks), FLAG, "the ticks in which each seat's hands landed"
                ),
            ]
        )

    def observations(
        self, age: np.ndarray, flight: ArrayLike, sent: np.ndarray, landed: np.ndarray
    ) -> np.ndarray:
        """The fields as rows of `layout`. `age` and `flight` come in ticks."""
        times = np.stack(np.broadcast_arrays(age, flight), axis=-1) * (self.tick_ms * MS.scale)
        parts = times, sent, landed[..., 0, :], landed[..., 1, :]
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def quiet_ticks(self) -> Seen:
        """What a seat sees at each tick, while it has sent no hand and none has landed."""
        none = np.zeros((self.ticks, 2, self.ticks), bool)
        return self.layout.read(self.observations(np.arange(self.ticks), 0, none[:, 0], none))


RACE_OPTION_NAMES = tuple(each.name for each in fields(RaceOptions))
