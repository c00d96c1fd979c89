"""A CSV with a row for each flip and each hand sent, streamed as the games run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ers_env.cards import MAX_SEATS, rank_name
from ers_env.engine.tables import Tables
from ers_env.kernel.jit import entry, rule
from ers_env.kernel.state import FLIPPED, LANDED, MAX_EVENTS, OUTCOMES, SENT, WITHDRAWN, Table
from ers_training.matches import POOL, Watcher
from ers_training.output import csv_file

HEADER = (
    *("agent", "against", "game", "game_seed", "agent_seat", "event", "seat", "time_ms", "pile"),
    *("rank", "slappable", "age_ms", "due_ms", "met_flip_ms", "blind", "outcome"),
)
FATES = (*OUTCOMES, "withdrawn", "in_flight")
TAKEN_BACK, IN_FLIGHT = len(OUTCOMES), len(OUTCOMES) + 1
FLIP_ROW, NO_CARD = -1, -1

# What a hand's row needs from earlier ticks.
PAST = np.dtype(
    [(name, np.int64) for name in ("pile", "age_ms", "flip_ms")]
    + [(name, np.int64, MAX_SEATS) for name in ("sent_pile", "sent_age_ms")]
)
ROW = np.dtype(
    [
        (name, np.int64)
        for name in "game seed fate seat time_ms pile card flag age_ms due_ms flip_ms".split()  # noqa: SIM905
    ]
)


@contextmanager
def event_log(path: Path, labels: Sequence[tuple[str, str]], deals: int) -> Iterator[Watcher]:
    """`labels` has the agent and opponent of each fixture."""
    past, rows = np.zeros(POOL, PAST), np.zeros(POOL * MAX_EVENTS, ROW)

    def watch(tables: Tables, which: np.ndarray, playing: np.ndarray) -> None:
        seats, tick_ms = tables.options.num_players, tables.options.tick_ms
        count = gather_rows(tables.records, which, playing, past, rows, tick_ms)
        for number, seed, fate, seat, ms, pile, card, flag, age, due, met in rows[:count].tolist():
            fixture, game = divmod(number, deals * seats)
            start = (*labels[fixture], game, seed, game % seats)
            if fate == FLIP_ROW:
                rank = rank_name(card)
                write((*start, "flip", seat, ms, pile, rank, flag, None, None, None, None, None))
            else:
                hand = (age, due, None if met == NO_CARD else met, flag, FATES[fate])
                write((*start, "hand", seat, ms, pile, None, None, *hand))

    with csv_file(path, HEADER) as write:
        yield watch


@entry
def gather_rows(
    tables: np.ndarray,
    which: np.ndarray,
    playing: np.ndarray,
    pasts: np.ndarray,
    rows: np.ndarray,
    tick_ms: int,
) -> int:
    """Fill `rows` from the last tick, and count them. A hand's row waits for its fate."""
    count = 0
    for place in range(len(which)):
        table, past, first = tables[which[place]], pasts[which[place]], count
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
            rows[index]["game"], rows[index]["seed"] = playing[place], table["seed"]
        past["pile"], past["age_ms"] = table["pile_count"], table["age"] * tick_ms
    return count


@rule
def describe_flip(row: Table, table: Table, past: Table, number: int, card: int) -> None:
    row["fate"], row["seat"], row["card"] = FLIP_ROW, number, card
    row["time_ms"], row["pile"], row["flag"] = past["flip_ms"], past["pile"], table["matched"] != 0


@rule
def describe_hand(row: Table, table: Table, past: Table, number: int, fate: int) -> None:
    seat = table["seats"][number]
    row["fate"], row["seat"], row["flag"] = fate, number, seat["blind"]
    row["time_ms"], row["due_ms"] = seat["sent_ms"], seat["due_ms"]
    row["pile"], row["age_ms"] = past["sent_pile"][number], past["sent_age_ms"][number]
    row["flip_ms"] = past["flip_ms"] if past["pile"] else NO_CARD
