"""What `reset(options=...)` may say about the one game that it deals."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ers_env.cards import parse_hands
from ers_env.engine.positions import LAYOUTS, parse_rows
from ers_env.engine.snapshot import Snapshot
from ers_env.kernel.state import NOBODY
from ers_env.latency import AnyLatency, parse_latencies
from ers_env.options import OPTION_NAMES, Options
from ers_env.parsing import InputError, refuse, spelling, whole

ALLOWED = "hands", "first", "latency_ms", "seen", "state"
_KEYWORDS = (
    *("observation", "reward", "decide", "render_mode", "opponents", "latency_range", "task"),
    *("num_tables", "num_envs", "num_threads", "copy", "autoreset", "autoreset_mode"),
    *("max_episode_steps", *OPTION_NAMES),
)
# What to do in place of a key that `reset` cannot honour. Keys that mean nothing here are ignored.
_INSTEAD = {
    **dict.fromkeys(Snapshot.__annotations__, 'to start from a position, give {"state": row}'),
    **dict.fromkeys(_KEYWORDS, "give it when you make the environment"),
    "seed": "call reset(seed=...)",
}


class Setup(NamedTuple):
    """How a game begins. The last three fields hold one row for all tables, or a row for each."""

    given: np.ndarray = np.zeros((0, 2), np.int64)  # rows of (seat, card); none: shuffle a deck
    first: int = NOBODY
    latencies: Sequence[Sequence[AnyLatency]] | None = None
    sight_ticks: np.ndarray | None = None  # the table's sights, given out to other seats
    positions: np.ndarray | None = None  # states, or observations to imagine games from


ORDINARY = Setup()


def parse_setup(options: Mapping[str, Any] | None, table: Options, num_tables: int = 1) -> Setup:
    if options is None:
        return ORDINARY
    if not isinstance(options, Mapping):
        raise refuse("reset's options", f"a dict with any of {', '.join(ALLOWED)}", options)
    named = {spelling(key): value for key, value in options.items()}
    for name in named:
        if name in _INSTEAD and name not in ALLOWED:
            raise InputError(f"reset's options cannot set {name}: {_INSTEAD[name]}")
    given = {name: named[name] for name in ALLOWED if named.get(name) is not None}
    setup, seats = ORDINARY, table.num_players
    for name in given.keys() & LAYOUTS.keys():
        if others := given.keys() - {name, "latency_ms"}:
            raise InputError(f"{name} sets the whole table, so it cannot go with {min(others)}")
        if any(table.sight_ticks):
            raise InputError(f"{name} needs a table without sight_ms: a row holds only one moment")
        setup = setup._replace(positions=parse_rows(name, given[name], num_tables))
    if "hands" in given:
        hands = parse_hands(given["hands"], seats)
        cards = [(seat, card) for seat, hand in enumerate(hands) for card in hand]
        setup = setup._replace(given=np.array(cards, np.int64), first=0)
    if "first" in given:
        setup = setup._replace(first=whole("first", given["first"], 0, seats - 1))
    if "latency_ms" in given:
        setup = setup._replace(latencies=[parse_latencies(given["latency_ms"], seats)])
    return setup
