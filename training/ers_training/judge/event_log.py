"""A CSV with a row for each flip and each hand sent, streamed as the games run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ers_env.cards import rank_name
from ers_env.engine.tables import Tables
from ers_env.kernel.event_rows import FATES, FLIP_ROW, NO_CARD, PAST, ROW
from ers_env.kernel.state import MAX_EVENTS
from ers_training.judge.matches import POOL, Watcher
from ers_training.output.spreadsheets import csv_file
from ers_training.output.targets import sheet

HEADER = (
    *("agent", "against", "game", "game_seed", "agent_seat", "event", "seat", "time_ms", "pile"),
    *("rank", "slappable", "age_ms", "due_ms", "met_flip_ms", "blind", "outcome"),
)
EVENTS_SHEET = sheet(HEADER)


@contextmanager
def event_log(path: Path, labels: Sequence[tuple[str, str]], deals: int) -> Iterator[Watcher]:
    """`labels` has the agent and opponent of each fixture."""
    pasts, room = np.zeros(POOL, PAST), np.zeros(POOL * MAX_EVENTS, ROW)

    def watch(tables: Tables, which: np.ndarray, playing: np.ndarray) -> None:
        rows, seats = tables.log_events(which, pasts, room), tables.options.num_players
        numbers = playing[np.searchsorted(which, rows["table"])].tolist()
        for number, values in zip(numbers, rows.tolist(), strict=True):
            fixture, game = divmod(number, deals * seats)
            (agent, against), row = labels[fixture], dict(zip(ROW.names or (), values, strict=True))
            cells = {"agent": agent, "against": against, "game": game, "agent_seat": game % seats}
            write(map((cells | _describe(row)).get, HEADER))

    with csv_file(path, HEADER) as write:
        yield watch


def _describe(row: dict[str, int]) -> dict[str, Any]:
    cells = {"game_seed": row["seed"]} | {name: row[name] for name in ("seat", "time_ms", "pile")}
    if row["fate"] == FLIP_ROW:
        return {
            **cells,
            "event": "flip",
            "rank": rank_name(row["card"]),
            "slappable": row["slappable"],
        }
    return {
        **cells,
        "event": "hand",
        "age_ms": row["age_ms"],
        "due_ms": row["due_ms"],
        "met_flip_ms": None if row["met_flip_ms"] == NO_CARD else row["met_flip_ms"],
        "blind": row["blind"],
        "outcome": FATES[row["fate"]],
    }
