"""Rows from which a game begins in its middle: their checks, and why one is refused."""

from functools import cache

import numpy as np

from ers_env.layout import LEVELS, LOOKAHEAD, STATE, TABLE_FIELDS, Layout, Seen
from ers_env.parsing import InputError, refuse

LAYOUTS = {"seen": LEVELS["known"], "state": STATE}
SOURCES = {"seen": 'an observation at the "known" level', "state": "what state() gives"}
# The environment works these out from its own latencies, shapes and clock, so a row may differ.
OWN_FIELDS = {
    *("latency_mean", "latency_deviation", "latencies", "slappable", "next_chance", "elapsed"),
    *(field.name for field in LOOKAHEAD),
}
ROUNDING = 1e-4  # a tenth of a millisecond


def parse_rows(name: str, given: object, num_tables: int) -> np.ndarray:
    """Check the shape of `seen` or `state`: one row for all tables, or a row for each."""
    width = LAYOUTS[name].width
    allowed = (
        f"{SOURCES[name]}: one row of {width:,} numbers, or one for each of {num_tables:,} tables"
    )
    try:
        with np.errstate(over="ignore"):
            rows = np.asarray(given.observations if isinstance(given, Seen) else given, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise refuse(name, allowed, given) from None
    if rows.shape not in ((width,), (1, width), (num_tables, width)):
        raise InputError(f"{name} must be {allowed}, not an array of shape {rows.shape}")
    return np.require(rows.reshape(-1, width), requirements=["C", "W", "A"])


@cache
def leeway(width: int) -> np.ndarray:
    """Return how far each column of a row may differ from the table that is made from it."""
    layout = _layout(width)
    allowed, highest = np.full(width, ROUNDING, np.float32), layout.space().high
    for name in OWN_FIELDS & layout.slices.keys():
        allowed[layout.slices[name]] = highest[layout.slices[name]]
    return allowed


def refusal(row: np.ndarray, number: int, column: int, blank_view: np.ndarray) -> InputError:
    """Make the error for a refused row. Name a rule that differs, or the field at `column`."""
    layout = _layout(len(row))
    which = f"row {number} of {'state' if layout is STATE else 'seen'}"
    for name in (name for name in TABLE_FIELDS if name not in OWN_FIELDS):
        at = layout.slices[name]
        if not (np.abs(row[at] - blank_view[at]) <= ROUNDING).all():
            with np.errstate(over="ignore"):
                theirs, ours = (layout.read(view)[name].tolist() for view in (row, blank_view))
            return InputError(
                f"{which} is from a table with other rules: its {name} is {theirs}, and here it "
                f"is {ours}. Make the environment with that table's options"
            )
    seen = layout.read(row)
    if seen["collected"].any() and np.count_nonzero(row[layout.slices["card_counts"]]) == 1:
        return InputError(f"{which} is from a game that is over: give one that is being played")
    name = next(name for name, at in layout.slices.items() if column < at.stop)
    return InputError(f"no game could give {which}: its field {name} does not fit the others")


def _layout(width: int) -> Layout:
    return next(layout for layout in LAYOUTS.values() if layout.width == width)
