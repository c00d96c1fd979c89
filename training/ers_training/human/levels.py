"""The table at which a person plays, and the rivals that they can choose by how hard they are."""

from dataclasses import replace
from typing import Any

from ers_env import Options
from ers_env.latency import PRESETS

LEVELS = {  # the rivals' policy and latency
    "easy": ("sloppy", "560/70/100"),
    "medium": ("reflex", "human"),
    "hard": ("counter", "330/54/66"),
}


def with_person(table: dict[str, Any]) -> Options:
    """Give seat 0 no latency and no late sight, because the person there has real ones."""
    options = Options.parse(table)
    latencies = (PRESETS["instant"], *options.latency_ms[1:])
    sights = (0, *(late * options.tick_ms for late in options.sight_ticks[1:]))
    return replace(options, latency_ms=latencies, sight_ms=sights)
