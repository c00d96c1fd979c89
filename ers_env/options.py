"""A table's options. One parser for each serves keywords, flags and settings files."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from ers_env.cards import LETTERS, MAX_CARDS, MAX_SEATS
from ers_env.latency import MAX_MS, PRESETS, Latency, parse_latencies
from ers_env.layout import PATTERNS, PENALTIES
from ers_env.parsing import (
    InputError,
    choice,
    flag,
    items,
    keyed,
    refuse,
    spelling,
    unknown,
    whole,
    words,
)

TEN_HOURS_MS = 36_000_000
MAX_TICKS = 10**15


def setting(default: Any, parse: Callable[[str, Any], Any], help: str, many: bool = False) -> Any:
    """A dataclass field with its parser and its help. With `many`, its flag takes a list."""
    return field(default=default, metadata={"parse": parse, "help": help, "many": many})


def between(low: int, high: int) -> Callable[[str, Any], int]:
    return partial(whole, low=low, high=high)


def one_of(*allowed: str) -> Callable[[str, Any], str]:
    return partial(choice, allowed=allowed)


def parse_settings(settings: Any) -> None:
    """Replace each field of a frozen dataclass of `setting`s with its parsed value."""
    for each in fields(settings):
        value = getattr(settings, each.name)
        if value is not None or each.default is not None:
            object.__setattr__(settings, each.name, each.metadata["parse"](each.name, value))


def _patterns(name: str, value: object) -> tuple[str, ...]:
    chosen = {choice(f"name in {name}", each, PATTERNS) for each in words(value)}
    return tuple(pattern for pattern in PATTERNS if pattern in chosen)


def _chances(name: str, value: object) -> dict[str, int]:
    if not isinstance(value, Mapping):
        pairs = [each.split("=") for each in words(value)]
        if any(len(pair) != 2 for pair in pairs) or len(dict(pairs)) < len(pairs):
            raise refuse(name, "letter cards, each once, with their chances (J=1 Q=2)", value)
        value = dict(pairs)
    given = keyed(f"letter card in {name}", value, LETTERS)
    return {
        card: whole(f"{name} of {card}", given[card], 1, 9) for card in LETTERS if card in given
    }


def _gap(name: str, value: object) -> tuple[int, int]:
    listed = value.replace(", ", " ").split() if isinstance(value, str) else items(value)
    bounds = [whole(name, each, 1, MAX_MS) for each in listed]  # "1,200" is one number
    if len(bounds) not in (1, 2) or bounds[0] > bounds[-1]:
        raise refuse(name, "one gap, or the shortest and then the longest", value)
    return bounds[0], bounds[-1]


@dataclass(frozen=True)
class Options:
    """The rules and the clock of a table, checked and in one spelling."""

    num_players: int = setting(4, between(2, MAX_SEATS), "seats, 2 to 8")
    patterns: tuple[str, ...] = setting(
        ("double", "sandwich"), _patterns, f"what can be slapped: {', '.join(PATTERNS)}", many=True
    )
    chances: Mapping[str, int] = setting(
        "J=1 Q=2 K=3 A=4", _chances, "the letter cards, each with 1 to 9 chances", many=True
    )
    jokers: int = setting(0, between(0, 2), "jokers in the deck, 0 to 2")
    burn: int = setting(1, between(0, MAX_CARDS), "cards that a false slap costs, 0 to 54")
    short_challenge: str = setting(
        "pass_on",
        one_of("pass_on", "forfeit"),
        "when a challenged seat runs out of cards: pass_on or forfeit",
    )
    cardless_false_slap: str = setting(
        "lockout",
        one_of(*PENALTIES),
        "what a false slap costs a seat without cards: lockout, eliminate or free",
    )
    slap_in: bool = setting(True, flag, "whether a seat without cards stays in the game")
    tick_ms: int = setting(100, between(1, 1000), "length of a tick, 1 to 1,000")
    flip_ms: tuple[int, int] = setting(
        (600, 900), _gap, "shortest and longest gap between flips, 1 to 60,000", many=True
    )
    flip: str = setting(
        "auto", one_of("auto", "manual"), "auto, or manual: the flip owner picks the gap"
    )
    latency_ms: tuple[Latency, ...] = setting(
        "human",
        lambda _, value: value,  # parsed below, once the seats are counted
        f"a number, mu/sigma/tau, or {', '.join(PRESETS)}: one for all, or one for each seat",
        many=True,
    )
    max_cycles: int = setting(
        None, between(1, MAX_TICKS), "ticks until a game is truncated (default: ten hours' worth)"
    )

    def __post_init__(self) -> None:
        parse_settings(self)
        object.__setattr__(self, "latency_ms", parse_latencies(self.latency_ms, self.num_players))
        object.__setattr__(self, "max_cycles", self.max_cycles or self._ticks(TEN_HOURS_MS))
        if self.gap_ms != self.flip_ms:
            warnings.warn(
                f"flip_ms {self.flip_ms} is rounded up to whole ticks of {self.tick_ms} ms: "
                f"{self.gap_ms}",
                stacklevel=1,
            )

    @classmethod
    def parse(cls, given: Mapping[str, Any], *keywords: str) -> "Options":
        """Options from keywords or settings, refusing an unknown name."""
        return cls(**cls.named(given, *keywords))

    @staticmethod
    def named(given: Mapping[str, Any], *keywords: str) -> dict[str, Any]:
        """`given` in the options' spelling. A refusal also offers the caller's own `keywords`."""
        if not isinstance(given, Mapping):
            raise InputError("a table's options must be names with values")
        for name in given:
            if spelling(name) not in OPTION_NAMES:
                raise unknown("option", name, (*OPTION_NAMES, *keywords))
        return keyed("option", given, OPTION_NAMES)

    @property
    def gap_ms(self) -> tuple[int, int]:
        """The shortest and the longest gap as played: `flip_ms` in whole ticks."""
        shortest, longest = (self._ticks(bound) * self.tick_ms for bound in self.flip_ms)
        return shortest, longest

    @property
    def num_actions(self) -> int:
        return 3 if self.flip == "manual" else 2

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON or TOML values that `parse` turns into equal options."""
        latencies = [str(latency) for latency in self.latency_ms]
        return vars(self) | {
            "patterns": list(self.patterns),
            "chances": dict(self.chances),
            "flip_ms": list(self.flip_ms),
            "latency_ms": latencies[0] if len(set(latencies)) == 1 else latencies,
        }

    def _ticks(self, ms: int) -> int:
        return -(-ms // self.tick_ms)


OPTION_NAMES = tuple(each.name for each in fields(Options))
