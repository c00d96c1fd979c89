"""A row for each flip and each hand sent, gathered from the kernel's events tick by tick."""

import numpy as np

from ers_env.cards import MAX_SEATS
from ers_env.kernel.jit import entry, rule
from ers_env.kernel.state import FLIPPED, LANDED, OUTCOMES, SENT, WITHDRAWN, Record, Table, record

FATES = (*OUTCOMES, "withdrawn", "in_flight")
TAKEN_BACK, IN_FLIGHT = len(OUTCOMES), len(OUTCOMES) + 1
FLIP_ROW, NO_CARD = -1, -1

# What a hand's row needs from earlier ticks.
PAST = record(
    "pile",
    "age_ms",
    "flip_ms",
    ("sent_pile", np.int64, MAX_SEATS),
    ("sent_age_ms", np.int64, MAX_SEATS),
)
ROW = record(
    "table",
    "seed",
    "fate",  # a hand's place in FATES, or FLIP_ROW
    "seat",
    "time_ms",
    "pile",
    # Only a flip's row has these.
    "card",
    "slappable",
    # Only a hand's row has these.
    "blind",
    "age_ms",
    "due_ms",
    "met_flip_ms",  # when the card that the hand met was flipped, or NO_CARD
)


@entry
def gather_rows(
    tables: np.ndarray, which: np.ndarray, pasts: np.ndarray, rows: np.ndarray, tick_ms: int
) -> int:
    """Fill `rows` from the last tick, and count them. A hand gets a row when its flight ends."""
    count = 0
    for place in which:
        table, past, first = tables[place], pasts[place], count
        if table["tick"] == 1:
            past["pile"] = past["age_ms"] = 0
        for index in range(table["event_count"]):
            kind, number = table["events"][index, 0], table["events"][index, 1]
            detail = table["events"][index, 2]
            if kind == SENT:
                past["sent_pile"][number] = past["pile"]
                past["sent_age_ms"][number] = past["age_ms"]
            elif kind == FLIPPED:
                past["flip_ms"], past["pile"] = table["tick"] * tick_ms, table["pile_count"]
                describe_flip(rows[count], table, past, number, detail)
                count += 1
            elif kind in (LANDED, WITHDRAWN):
                fate = int(np.int64(detail)) if kind == LANDED else TAKEN_BACK
                describe_hand(rows[count], table, past, number, fate)
                count += 1
        for other in range(MAX_SEATS if table["over"] else 0):
            if table["seats"][other]["flying"]:
                describe_hand(rows[count], table, past, other, IN_FLIGHT)
                count += 1
        for index in range(first, count):
            rows[index]["table"], rows[index]["seed"] = place, table["seed"]
        past["pile"], past["age_ms"] = table["pile_count"], table["age"] * tick_ms
    return count


@rule
def describe_flip(row: Record, table: Table, past: Record, number: int, card: int) -> None:
    row["fate"], row["seat"], row["card"] = FLIP_ROW, number, card
    row["time_ms"], row["pile"] = past["flip_ms"], past["pile"]
    row["slappable"] = table["matched"] != 0


@rule
def describe_hand(row: Record, table: Table, past: Record, number: int, fate: int) -> None:
    seat = table["seats"][number]
    row["fate"], row["seat"], row["blind"] = fate, number, seat["blind"]
    row["time_ms"], row["due_ms"] = seat["sent_ms"], seat["due_ms"]
    row["pile"], row["age_ms"] = past["sent_pile"][number], past["sent_age_ms"][number]
    row["met_flip_ms"] = past["flip_ms"] if past["pile"] else NO_CARD
