"""The fields of an observation and of the state. They yield the spaces, slices and docs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ers_env.cards import LETTERS, MAX_CARDS, MAX_SEATS, NUM_RANKS
from ers_env.frozen import FrozenDict
from ers_env.parsing import InputError, choice, unknown

# The patterns that have a flag in observations. Networks rely on it, so this list is frozen.
FLAGGED_PATTERNS = (
    "double",
    "sandwich",
    "top_bottom",
    "tens",
    "marriage",
    "divorce",
    "three_in_a_row",
    "four_in_a_row",
    "joker",
)
PATTERNS = (*FLAGGED_PATTERNS,)  # a new pattern goes at the end
PENALTIES = ("lockout", "eliminate", "free")
TOP_CARDS = 4
STEP_TICKS = 10  # an event step's length if nothing happens
LINES = (2, 4)  # see `kernel.lookahead`: without digging and with it, after 0 to 3 false slaps
LINE_ENDS = ("observer_collects", "rival_collects", "pattern", "unseen_card")
LONGEST_MS = 120_000  # a longer time is shown as this


class Unit(NamedTuple):
    """A quantity is stored times its unit's `scale`, which keeps a network's inputs near 1."""

    name: str
    scale: float
    most: float


FLAG = Unit("flag", 1, 1)
SHARE = Unit("share", 1, 1)
COUNT = Unit("count", 1, MAX_CARDS)
CARDS = Unit("cards", 0.1, MAX_CARDS)
MS = Unit("ms", 0.001, LONGEST_MS)


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    unit: Unit
    about: str


_ONE: tuple[int, ...] = ()
_SEATS = (MAX_SEATS,)

RAW = (
    Field("top_cards", (TOP_CARDS, NUM_RANKS), FLAG, "the top four face-up ranks, top first"),
    Field("first_card", (NUM_RANKS,), FLAG, "the rank of the pile's first face-up card"),
    Field("pile_count", _ONE, CARDS, "face-up cards"),
    Field("burnt_count", _ONE, CARDS, "burnt cards under the pile"),
    Field("card_counts", _SEATS, CARDS, "cards in each hand"),
    Field("flip_owner", _SEATS, FLAG, "who flips or collects when the gap ends"),
    Field("collect_next", _ONE, FLAG, "whether that move is a collection"),
    Field("challenger", _SEATS, FLAG, "who made the challenge, if there is one"),
    Field("chances_left", _ONE, COUNT, "chances left against the challenge"),
    Field("out", _SEATS, FLAG, "who has left the game"),
    Field("locked_out", _SEATS, FLAG, "who cannot slap until the next collection"),
    Field("landed", _SEATS, COUNT, "whose hand landed in the last tick: 1 first, 2 second, ..."),
    Field("collected", _SEATS, FLAG, "who collected in the last tick"),
    Field("age", _ONE, MS, "time since the gap began"),
    Field("latency_mean", _ONE, MS, "the mean of its own latency"),
    Field("latency_deviation", _ONE, MS, "the standard deviation of its own latency"),
    Field("flight", _ONE, MS, "how long its own hand has been in flight; 0 if it is free"),
    Field("last_latency", _ONE, MS, "how long its last hand took to land"),
    Field("num_players", _ONE, COUNT, "seats at the table"),
    Field("patterns", (len(FLAGGED_PATTERNS),), FLAG, "the enabled patterns, in the rules' order"),
    Field("chances", (len(LETTERS),), COUNT, "chances for J, Q, K and A; 0 for a plain card"),
    Field("burn", _ONE, CARDS, "what a false slap costs"),
    Field("tick", _ONE, MS, "the length of a tick"),
    Field("shortest_gap", _ONE, MS, "the gap's lower bound"),
    Field("longest_gap", _ONE, MS, "the gap's upper bound"),
    Field("manual_flip", _ONE, FLAG, "whether the flip owner picks the gap"),
    Field("forfeit", _ONE, FLAG, "whether a short challenge is forfeited"),
    Field("cardless_false_slap", (len(PENALTIES),), FLAG, "lockout, eliminate or free"),
    Field("slap_in", _ONE, FLAG, "whether a seat without cards stays in"),
)
# These stay the same throughout a game.
TABLE_FIELDS = (
    *("latency_mean", "latency_deviation", "num_players", "patterns", "chances", "burn", "tick"),
    *("shortest_gap", "longest_gap", "manual_flip", "forfeit", "cardless_false_slap", "slap_in"),
)
PATTERN = (Field("slappable", _ONE, FLAG, "whether the pile can be slapped now"),)
MEMORY = (
    Field("next_chance", _ONE, SHARE, "the chance that the next card makes the pile slappable"),
    Field("next_known", _ONE, FLAG, "whether the next card has lain face up in this game"),
    Field("pile_letters", (len(LETTERS),), COUNT, "seen J, Q, K and A in the pile, burnt or not"),
    Field(
        "own_letters",
        (TOP_CARDS,),
        COUNT,
        "the chances of each seen letter card among its own top four cards; 0 for any other",
    ),
)
LINE_FIELDS = (
    Field(
        "line_end",
        (*LINES, len(LINE_ENDS)),
        FLAG,
        "how each line ends: it collects, a rival collects, a pattern, an unseen card",
    ),
    Field("line_flips", LINES, CARDS, "the flips in each line"),
    Field("line_cards", LINES, CARDS, "cards on the table at each line's end, burnt or not"),
    Field("line_letters", (*LINES, len(LETTERS)), COUNT, "the seen J, Q, K and A among those"),
    Field("line_own_letters", (*LINES, len(LETTERS)), COUNT, "those that left its own hand"),
    Field("line_own_flip", LINES, CARDS, "which flip of each line is its own first; 0 if none is"),
)
LOOKAHEAD = (
    *LINE_FIELDS,
    Field(
        "lands_after",
        (STEP_TICKS,),
        SHARE,
        "for plans 1 to 10, about the chance that the hand lands after the gap ends",
    ),
    Field("top_letters", (MAX_SEATS, TOP_CARDS), COUNT, "`own_letters`, for every seat"),
)
_TURN = (
    Field("turn", _SEATS, FLAG, "the seat in turn"),
    Field("last_flipper", _SEATS, FLAG, "the seat that flipped last"),
)
KNOWN = (
    Field(
        "known_hands",
        (MAX_SEATS, MAX_CARDS),
        CARDS,
        "each hand's ranks from 1, top first; 0 for a card that was never face up, and as padding",
    ),
    Field("known_pile", (MAX_CARDS,), CARDS, "the face-up ranks from 1, first flipped first"),
    Field("known_burnt", (MAX_CARDS,), CARDS, "the burnt ranks from 1, first burnt first, or 0"),
    Field("unseen", (NUM_RANKS,), COUNT, "how many cards of each rank were never face up"),
    *_TURN,
)
HIDDEN = (
    Field("hands", (MAX_SEATS, MAX_CARDS), CARDS, "each hand's ranks from 1, top first; 0 pads"),
    Field("hands_seen", (MAX_SEATS, MAX_CARDS), FLAG, "which of those have lain face up"),
    Field("pile", (MAX_CARDS,), CARDS, "the face-up ranks from 1, first flipped first"),
    Field("burnt", (MAX_CARDS,), CARDS, "the burnt ranks from 1, first burnt first"),
    Field("burnt_seen", (MAX_CARDS,), FLAG, "which of those have lain face up"),
    *_TURN,
    Field("gap", _ONE, MS, "the drawn gap; the upper bound with manual flips"),
    Field("flights", _SEATS, MS, "how long each hand has been in flight"),
    Field("lands_in", _SEATS, MS, "time until each hand in flight lands"),
    Field("latencies", (MAX_SEATS, 3), MS, "each seat's mu, sigma and tau"),
    Field("last_latencies", _SEATS, MS, "how long each seat's last hand took to land"),
    Field("elapsed", _ONE, SHARE, "ticks run, as a share of `max_cycles`"),
)
# Each field above the "memory" level, with the fields that it gives away. To hide one of those,
# it must be hidden too.
_PILE = {"top_cards", "first_card", "pile_count", "burnt_count", "pile_letters"}
_NEXT = {"flip_owner", "collect_next", "challenger", "chances_left", "next_chance", "next_known"}
_CLOCK = {"age", "tick", "shortest_gap", "longest_gap"}
_HANDS = {"card_counts", "own_letters"}
_RULES = {"patterns", "chances", "burn", "forfeit", "slap_in"}
COMPUTED_FROM = {
    **{field.name: _PILE | _NEXT | _HANDS | _RULES for field in LINE_FIELDS},
    "lands_after": _CLOCK | {"latency_mean", "latency_deviation"},
    "top_letters": {"own_letters"},
    "known_hands": _HANDS | {"next_chance", "next_known"},
    "known_pile": _PILE | {"slappable"},
    "known_burnt": {"burnt_count", "pile_letters"},
    "turn": {"flip_owner"},
}


class Layout:
    """Where each named field lies in a flat float32 array."""

    def __init__(self, fields: Sequence[Field]) -> None:
        slices, self.width = {}, 0
        for field in fields:
            start, self.width = self.width, self.width + int(np.prod(field.shape))
            slices[field.name] = slice(start, self.width)
        self.fields: Mapping[str, Field] = FrozenDict({field.name: field for field in fields})
        self.slices: Mapping[str, slice] = FrozenDict(slices)

    def __deepcopy__(self, memo: object) -> "Layout":
        return self  # it never changes

    def space(self) -> Box:
        high = np.empty(self.width, np.float32)
        for name, field in self.fields.items():
            high[self.slices[name]] = field.unit.most * field.unit.scale
        return Box(np.zeros_like(high), high)

    def read(self, observations: np.ndarray) -> "Seen":
        """The fields of one observation, or of any batch of them, by name."""
        return Seen(self, observations)


class Seen(Mapping[str, np.ndarray]):
    """Fields in everyday units: flags as booleans, whole cards, whole milliseconds."""

    def __init__(self, layout: Layout, observations: np.ndarray) -> None:
        self._layout = layout
        self.observations = observations

    def __getitem__(self, name: str) -> np.ndarray:
        layout = self._layout
        if name not in layout.fields:
            raise KeyError(str(unknown("field at this level", name, layout.fields)))
        _, shape, unit, _ = layout.fields[name]
        where = layout.slices[name] if shape else layout.slices[name].start
        # From one observation, plain indexing gives a scalar, which is far quicker than an array.
        rows = self.observations
        values = rows[where] if rows.ndim == 1 else rows[..., where]
        if len(shape) > 1:
            values = values.reshape(values.shape[:-1] + shape)
        if unit.name == "flag":
            return values != 0
        return values.copy() if unit.scale == 1 else np.rint(values / unit.scale)

    def rows(self, which: np.ndarray) -> "Seen":
        """The same fields, for some rows of a batch."""
        return Seen(self._layout, self.observations[which])

    def __array__(self, *_: object, **__: object) -> np.ndarray:
        # NumPy would otherwise make an array of the fields' names.
        raise InputError("seen is not an array: a network takes seen.observations")

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout.fields)

    def __len__(self) -> int:
        return len(self._layout.fields)


LEVELS = {
    "raw": Layout(RAW),
    "pattern": Layout(RAW + PATTERN),
    "memory": Layout(RAW + PATTERN + MEMORY),
    "lookahead": Layout(RAW + PATTERN + MEMORY + LOOKAHEAD),
    "known": Layout(RAW + PATTERN + MEMORY + LOOKAHEAD + KNOWN),
}
STATE = Layout(RAW + PATTERN + MEMORY + HIDDEN)  # seat 0's view, then what it cannot see


def parse_level(level: object) -> str:
    return choice("observation", level, LEVELS)
