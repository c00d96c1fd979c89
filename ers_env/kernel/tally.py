"""Counts of what each seat did, kept from the kernel's events as the games run.

For signal detection, each face-up card is a trial for every seat that may slap it. A hand answers
the slappable card at which it was sent or, if it was sent blind, the card that it meets. One
that is withdrawn from a pile that cannot be slapped answers nothing.
"""

import numpy as np

from ers_env.cards import MAX_SEATS, SEEN
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.state import (
    BURNT,
    FLIPPED,
    LANDED,
    NOBODY,
    SENT,
    WITHDRAWN,
    WON,
    Record,
    Table,
    record,
)

COUNTS = (
    "slaps",
    "slaps_won",
    "blind_slaps",
    "blind_slaps_won",
    "cards_burnt",
    "hits",
    "misses",
    "false_alarms",
    "correct_rejections",
)
SLAPS, SLAPS_WON, BLIND, BLIND_WON, CARDS_BURNT, HITS, MISSES, ALARMS, REJECTIONS = range(9)

# Bins for when hands leave and land, from the flip of the card they meet. The end bins have no end.
BIN_MS, FIRST_BIN_MS, NUM_BINS = 50, -1000, 50
NUM_AGES = 256  # a card's age is the flips since it was last seen; older ones share the last bin

TALLY = record(
    "flip_ms",
    ("card_shown", np.bool_),
    ("slappable", np.bool_),
    ("may_slap", np.uint8, MAX_SEATS),
    ("answered", np.uint8, MAX_SEATS),
    "agent",  # the seat whose timing is kept
    ("counts", np.int64, (MAX_SEATS, len(COUNTS))),
    ("timing", np.int64, (2, NUM_BINS)),
    ("last_flip", np.int64, SEEN),  # when each card last turned up, by rank and suit
    # Flips of seen cards, by whether they made a pattern, whether the agent's hand flew, and age.
    ("foresight", np.int32, (2, 2, NUM_AGES)),
)


@hot
def count_tick(table: Table, tally: Record, tick_ms: int) -> None:
    if table["event_count"]:
        count_events(table, tally, tick_ms)


@rule
def count_events(table: Table, tally: Record, tick_ms: int) -> None:
    for row in range(table["event_count"]):
        event = table["events"][row]
        if event[0] == FLIPPED:
            count_foresight(table, tally, int(np.int64(event[2])))
            end_trial(tally)
            begin_trial(table, tally, tick_ms)
        elif event[0] == BURNT:
            tally["counts"][event[1], CARDS_BURNT] += event[2]
        elif event[0] == SENT:
            count_sent(table, tally, event[1])
        elif event[0] == LANDED or event[0] == WITHDRAWN:
            count_arrival(table, tally, event[1], event[0] == LANDED, event[2] == WON)
    if table["collector"] != NOBODY:  # end the trial only once withdrawn hands are counted
        end_trial(tally)
        tally["card_shown"] = False


@rule
def count_foresight(table: Table, tally: Record, card: int) -> None:
    """Count the flip of a card that was seen before, unless it is the pile's first."""
    face = card & (SEEN - 1)
    if card & SEEN and table["pile_count"] > 1:
        age = min(table["flips"] - tally["last_flip"][face], NUM_AGES - 1)
        ahead = 1 if table["seats"][tally["agent"]]["flying"] else 0
        tally["foresight"][1 if table["matched"] else 0, ahead, age] += 1
    tally["last_flip"][face] = table["flips"]


@rule
def begin_trial(table: Table, tally: Record, tick_ms: int) -> None:
    tally["card_shown"] = True
    tally["flip_ms"] = table["tick"] * tick_ms
    tally["slappable"] = table["matched"] != 0
    for number in range(MAX_SEATS):
        seat = table["seats"][number]
        tally["may_slap"][number] = not (seat["out"] or seat["locked_out"])
        tally["answered"][number] = False


@rule
def end_trial(tally: Record) -> None:
    for number in range(MAX_SEATS):
        if tally["card_shown"] and tally["may_slap"][number]:
            if tally["slappable"]:
                verdict = HITS if tally["answered"][number] else MISSES
            else:
                verdict = ALARMS if tally["answered"][number] else REJECTIONS
            tally["counts"][number, verdict] += 1


@rule
def count_sent(table: Table, tally: Record, number: int) -> None:
    blind = table["seats"][number]["blind"]
    tally["counts"][number, SLAPS] += 1
    tally["counts"][number, BLIND] += blind
    tally["answered"][number] |= not blind


@rule
def count_arrival(table: Table, tally: Record, number: int, landed: bool, won: bool) -> None:
    seat = table["seats"][number]
    tally["counts"][number, SLAPS_WON] += landed and won
    tally["counts"][number, BLIND_WON] += landed and won and seat["blind"]
    tally["answered"][number] |= seat["blind"] and (landed or tally["slappable"])
    if tally["card_shown"] and number == tally["agent"]:
        tally["timing"][0, bin_of(seat["sent_ms"] - tally["flip_ms"])] += 1
        tally["timing"][1, bin_of(seat["due_ms"] - tally["flip_ms"])] += landed


@rule
def bin_of(ms: int) -> int:
    return min(max((ms - FIRST_BIN_MS) // BIN_MS, 0), NUM_BINS - 1)
