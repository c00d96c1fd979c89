"""A table's options. One parser for each serves keywords, flags and settings files."""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import Field, dataclass, field, fields
from functools import partial
from typing import Any

from ers_env import shapes
from ers_env.cards import JOKER, LETTERS, MAX_CARDS, MAX_SEATS, RANKS, SUITS
from ers_env.frozen import FrozenDict
from ers_env.latency import MAX_MS, PRESETS, AnyLatency, parse_latencies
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
MAX_SIGHT_TICKS = 100
# The options of the first release. Stored files and their names always hold these.
FIRST_OPTIONS = (
    *("num_players", "patterns", "chances", "jokers", "burn", "short_challenge"),
    *("cardless_false_slap", "slap_in", "tick_ms", "flip_ms", "flip", "latency_ms", "max_cycles"),
)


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


def stored_settings(settings: Any, always: Collection[str]) -> dict[str, Any]:
    """Return the settings to store: those in `always`, and any that is not at its default.

    Adding a setting therefore changes no stored file or hash that does not use it.
    """

    def is_default(each: Field) -> bool:
        parse, value = each.metadata["parse"], getattr(settings, each.name)
        return value == (None if each.default is None else parse(each.name, each.default))

    kept = [each.name for each in fields(settings) if each.name in always or not is_default(each)]
    return {name: getattr(settings, name) for name in kept}


def _chances(name: str, value: object) -> dict[str, int]:
    if not isinstance(value, Mapping):
        pairs = [each.split("=") for each in words(value)]
        if any(len(pair) != 2 for pair in pairs) or len(dict(pairs)) < len(pairs):
            raise refuse(name, "letter cards, each once, with their chances (J=1 Q=2)", value)
        value = dict(pairs)
    given = keyed(f"letter card in {name}", value, LETTERS)
    return FrozenDict(
        {card: whole(f"{name} of {card}", given[card], 1, 9) for card in LETTERS if card in given}
    )


def _ranks(name: str, value: object) -> tuple[str, ...]:
    spelt = ["10" if word.upper() == "T" else word for word in words(value)]
    chosen = [choice(f"rank in {name}", word, RANKS[:JOKER]) for word in spelt]
    if not chosen or len(set(chosen)) < len(chosen):
        raise refuse(name, "one or more ranks, each once (suits sets the copies)", value)
    return tuple(rank for rank in RANKS if rank in chosen)


def _sight(name: str, value: object) -> int | tuple[int, ...]:
    if isinstance(value, Mapping):
        raise refuse(name, "one time, or a list with one for each seat", value)
    listed = [value] if isinstance(value, str) else items(value)  # keep "1,200" as one number
    sights = tuple(whole(name, each, 0, MAX_SIGHT_TICKS * 1000) for each in listed)
    return sights[0] if len(sights) == 1 else sights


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
        ("double", "sandwich"),
        shapes.parse_patterns,
        f"what can be slapped: {', '.join(PATTERNS)}, or shapes such as 6-9 and x-y-z-x",
        many=True,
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
    latency_ms: tuple[AnyLatency, ...] = setting(
        "human",
        lambda _, value: value,  # parsed below, once the seats are counted
        f"a number, mu/sigma/tau, measured quantiles as q:250/340/900, or {', '.join(PRESETS)}: "
        "one for all, or one for each seat",
        many=True,
    )
    max_cycles: int = setting(
        None, between(1, MAX_TICKS), "ticks until a game is truncated (default: ten hours' worth)"
    )
    ranks: tuple[str, ...] = setting(
        " ".join(RANKS[:JOKER]), _ranks, "the ranks in the deck", many=True
    )
    suits: int = setting(4, between(1, len(SUITS)), "copies of each rank, 1 to 4")
    sight_ms: int | tuple[int, ...] = setting(
        0, _sight, "how late a seat sees: one for all, or one for each seat", many=True
    )

    def __deepcopy__(self, memo: object) -> "Options":
        return self  # it never changes

    def __post_init__(self) -> None:
        parse_settings(self)
        object.__setattr__(self, "latency_ms", parse_latencies(self.latency_ms, self.num_players))
        object.__setattr__(self, "max_cycles", self.max_cycles or self._ticks(TEN_HOURS_MS))
        self._warn_of_rounding("flip_ms", self.flip_ms)
        self._check_sight()
        if (cards := sum(self.deck.values())) < self.num_players:
            raise InputError(
                f"ranks, suits and jokers make a deck of {cards}: it needs a card for each of "
                f"{self.num_players} seats"
            )
        for shape in self.shapes:
            self._check_shape(shape)

    @classmethod
    def parse(cls, given: Mapping[str, Any], *keywords: str) -> "Options":
        """Options from keywords or settings, refusing an unknown name."""
        return cls(**cls.named(given, *keywords))

    @staticmethod
    def named(given: Mapping[str, Any], *keywords: str) -> dict[str, Any]:
        """Respell `given` as the options are spelt. An error also lists the caller's `keywords`."""
        if not isinstance(given, Mapping):
            raise InputError("a table's options must be names with values")
        for name in given:
            if spelling(name) not in OPTION_NAMES:
                raise unknown("option", name, (*OPTION_NAMES, *keywords))
        return keyed("option", given, OPTION_NAMES)

    @property
    def deck(self) -> dict[str, int]:
        """How many copies there are of each rank in play."""
        return dict.fromkeys(self.ranks, self.suits) | ({"*": self.jokers} if self.jokers else {})

    @property
    def shapes(self) -> tuple[str, ...]:
        """Those of `patterns` that are shapes, and not names."""
        return tuple(pattern for pattern in self.patterns if pattern not in PATTERNS)

    @property
    def gap_ms(self) -> tuple[int, int]:
        """The shortest and the longest gap as played: `flip_ms` in whole ticks."""
        shortest, longest = (self._ticks(bound) * self.tick_ms for bound in self.flip_ms)
        return shortest, longest

    @property
    def sight_ticks(self) -> tuple[int, ...]:
        """How late each seat sees, in whole ticks."""
        ticks = tuple(map(self._ticks, items(self.sight_ms)))
        return ticks * (self.num_players // len(ticks))

    @property
    def num_actions(self) -> int:
        return 3 if self.flip == "manual" else 2

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON or TOML values that `parse` turns into equal options.

        An option that came after the first release is left out while it is at its default.
        """
        latencies = [str(latency) for latency in self.latency_ms]
        stored = stored_settings(self, FIRST_OPTIONS)
        return {name: list(v) if isinstance(v, tuple) else v for name, v in stored.items()} | {
            "chances": dict(self.chances),
            "latency_ms": latencies[0] if len(set(latencies)) == 1 else latencies,
        }

    def _check_shape(self, shape: str) -> None:
        shapes.check_deck_makes(shape, self.deck)
        piles = shapes.piles(shape, self.deck)
        if not any(shapes.outlasts_challenges(pile, self.chances) for pile in piles):
            warnings.warn(
                f"the shape {shape} will never show: a failed challenge takes the pile before "
                "its last card. Give its letter card more chances",
                stacklevel=1,
            )

    def _check_sight(self) -> None:
        sights = items(self.sight_ms)
        if len(sights) not in (1, self.num_players):
            raise refuse(
                "sight_ms", f"one time, or one for each of {self.num_players} seats", sights
            )
        if max(self.sight_ticks) > MAX_SIGHT_TICKS:
            allowed = f"at most {MAX_SIGHT_TICKS} ticks, {MAX_SIGHT_TICKS * self.tick_ms:,} ms"
            raise refuse("sight_ms", allowed, max(sights))
        self._warn_of_rounding("sight_ms", tuple(sights))
        if len(set(sights)) == 1:
            object.__setattr__(self, "sight_ms", sights[0])

    def _warn_of_rounding(self, name: str, times: tuple[int, ...]) -> None:
        played = tuple(self._ticks(ms) * self.tick_ms for ms in times)
        if played != times:
            asked, got = (each if len(each) > 1 else each[0] for each in (times, played))
            warnings.warn(
                f"{name} {asked} is rounded up to whole ticks of {self.tick_ms} ms: {got}",
                stacklevel=1,
            )

    def _ticks(self, ms: int) -> int:
        return -(-ms // self.tick_ms)


OPTION_NAMES = tuple(each.name for each in fields(Options))
