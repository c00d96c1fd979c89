"""What `reset(options=...)` may say about the one game that it deals."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ers_env.cards import parse_hands
from ers_env.kernel.state import NOBODY
from ers_env.latency import AnyLatency, parse_latencies
from ers_env.options import OPTION_NAMES
from ers_env.parsing import refuse, whole


class Setup(NamedTuple):
    given: np.ndarray = np.zeros((0, 2), np.int64)  # rows of (seat, card); none: shuffle a deck
    first: int = NOBODY
    latencies: Sequence[Sequence[AnyLatency]] | None = (
        None  # one row of seats, or one for each table
    )
    sight_ticks: np.ndarray | None = None  # likewise: the table's own, in another order


ORDINARY = Setup()


def parse_setup(options: Mapping[str, Any] | None, num_players: int) -> Setup:
    if options is None:
        return ORDINARY
    if not isinstance(options, Mapping):
        raise refuse("reset's options", "a dict with any of hands, first and latency_ms", options)
    for name in options:
        if name in (*OPTION_NAMES, "observation", "reward") and name != "latency_ms":
            warnings.warn(
                f"reset ignores {name!r}: give it when you make the environment", stacklevel=3
            )
    setup = ORDINARY
    if options.get("hands") is not None:
        hands = parse_hands(options["hands"], num_players)
        given = [(seat, card) for seat, hand in enumerate(hands) for card in hand]
        setup = setup._replace(given=np.array(given, np.int64), first=0)
    if options.get("first") is not None:
        setup = setup._replace(first=whole("first", options["first"], 0, num_players - 1))
    if options.get("latency_ms") is not None:
        latencies = parse_latencies(options["latency_ms"], num_players)
        setup = setup._replace(latencies=[latencies])
    return setup
