"""The records that hold a table, its seats and its rules."""

from typing import Any, TypeAlias

import numpy as np

from ers_env.cards import LETTERS, MAX_CARDS, MAX_SEATS, NUM_RANKS
from ers_env.kernel.jit import hot
from ers_env.layout import LEVELS, PENALTIES, TOP_CARDS

# One item of a NumPy array of records. Type checkers know nothing of its fields.
Record: TypeAlias = Any
Table: TypeAlias = Record
Seat: TypeAlias = Record
Rules: TypeAlias = Record
Chair: TypeAlias = Record

WAIT, SLAP, FLIP = range(3)
LOCKOUT, ELIMINATE, FREE = range(len(PENALTIES))
NOBODY = -1
RING = 64  # a seat's cards lie in a circular buffer of this size

# An event is (kind, seat, detail).
EVENTS = ("sent", "landed", "withdrawn", "burnt", "locked_out", "out", "flipped", "collected")
SENT, LANDED, WITHDRAWN, BURNT, LOCKED_OUT, OUT, FLIPPED, COLLECTED = range(len(EVENTS))
OUTCOMES = ("empty", "won", "false")  # the detail of LANDED
EMPTY, WON, FALSE = range(len(OUTCOMES))
MAX_EVENTS = 4 * MAX_SEATS + 2  # each seat sends, lands, pays and leaves; a flip; a collection

DEAL_STREAM, GAP_STREAM, LOT_STREAM, LATENCY_STREAMS = range(4)

MU, SIGMA, TAU, MEASURED = range(4)  # a latency's parts; MEASURED numbers its QUANTILES, or is 0
MAX_QUANTILES = 257
MAX_SHAPES = 8


def record(*fields: Any) -> np.dtype:
    """Make a record type from fields. A field that is only a name is an int64."""
    return np.dtype([(f, np.int64) if isinstance(f, str) else f for f in fields], align=True)


SEAT = record(
    "count",
    "sent_ms",  # when its latest hand left
    "due_ms",  # when that hand lands, or landed
    "last_latency_ms",
    "landed",  # its place among the hands that landed in the last tick, from 1
    ("mean_seconds", np.float32),  # its latency's mean, as observations show it
    ("deviation_seconds", np.float32),
    ("letters", np.uint8, TOP_CARDS),
    ("flying", np.bool_),
    ("blind", np.bool_),  # its latest hand left while the pile could not be slapped
    ("locked_out", np.bool_),
    ("out", np.bool_),
    ("echo", np.int32),  # which late copy of the table it sees, from 1; 0 is the table itself
    ("paid", np.int32),  # the worth that rewards have paid so far
    "top",  # where its top card is in "cards"
    ("latency", np.float64, 4),
    ("cards", np.uint8, RING),
)

TABLE = record(  # the fields that every step reads come first, to share a few cache lines
    "seed",
    "tick",
    "last_tick",
    "winner",
    "age",  # ticks since the gap began
    "gap",
    "event_count",
    "pile_count",
    "burnt_count",
    "challenger",
    "chances_left",
    "collector",  # the seat that collected in the last tick, or NOBODY
    "matched",  # a bit for each pattern that the pile ends in
    # `clock.update_outlook` works out the next four whenever the cards or the seats change.
    "owner",  # the seat that flips or collects when the gap ends
    ("next_chance", np.float64),
    ("collect_next", np.bool_),
    ("next_known", np.bool_),
    ("pile_letters", np.uint8, len(LETTERS)),
    ("answered", np.bool_),  # the seat in turn has flipped against the challenge
    ("over", np.bool_),
    ("news", np.bool_),  # the last tick had a public event, or no tick has run yet
    ("old_news", np.bool_),  # the tick before it had one
    ("pile", np.uint8, MAX_CARDS),
    ("seats", SEAT, MAX_SEATS),
    "turn",
    "last_flipper",
    "deck_size",
    "flips",
    "collections",
    ("streams", np.uint64, LATENCY_STREAMS + MAX_SEATS),
    ("burnt", np.uint8, MAX_CARDS),
    ("deck", np.uint8, NUM_RANKS),  # cards of each rank in this game
    ("unseen", np.uint8, NUM_RANKS),  # cards of each rank that were never flipped
    ("events", np.uint8, (MAX_EVENTS, 3)),
    # The latest collection, kept for pictures.
    ("taken_top", np.uint8, TOP_CARDS),
    "taken_by",
    "taken_tick",
    "taken_count",
    "taken_with",
    "taken_margin_ms",
)

RULES = record(
    "num_players",
    "patterns",  # a bit for each enabled pattern
    "num_patterns",  # how many are enabled, counting the shapes
    "num_shapes",
    "deck_size",
    "burn",
    "penalty",
    "tick_ms",
    "shortest_gap",  # in ticks
    "longest_gap",
    "shortest_ms",
    "longest_ms",
    "max_cycles",
    ("chances", np.int64, NUM_RANKS),
    ("delays", np.int64, MAX_SEATS),  # how many ticks each echo is behind
    ("deck", np.uint8, MAX_CARDS),
    # Each shape's length, then its cards, top first: a rank or, from NUM_RANKS up, a letter.
    ("shapes", np.uint8, (MAX_SHAPES, 1 + TOP_CARDS)),
    ("forfeit", np.bool_),
    ("slap_in", np.bool_),
    ("manual", np.bool_),
    ("pay_for_cards", np.bool_),
    ("blank_view", np.float32, LEVELS["memory"].width),  # only the table's options are set
)

QUANTILES = record("count", ("mean", np.float64), ("ms", np.float64, MAX_QUANTILES))


@hot
def note(table: Table, kind: int, number: int, detail: int) -> None:
    """Add an event to the list of what this tick did."""
    event = table["events"][table["event_count"]]
    event[0], event[1], event[2] = kind, number, detail
    table["event_count"] += 1


@hot
def card_at(seat: Seat, depth: int) -> int:
    return int(np.int64(seat["cards"][(seat["top"] + depth) % RING]))


@hot
def take_top_card(seat: Seat) -> int:
    card = card_at(seat, 0)
    seat["top"] = (seat["top"] + 1) % RING
    seat["count"] -= 1
    return card


@hot
def put_under_hand(seat: Seat, card: int) -> None:
    seat["cards"][(seat["top"] + seat["count"]) % RING] = card
    seat["count"] += 1


@hot
def next_seat(number: int, rules: Rules) -> int:
    return number + 1 if number + 1 < rules["num_players"] else 0
