"""A benchmark's `bench.json`. Its rows have never changed."""

from typing import Any


def migrate_index(index: dict[str, Any]) -> dict[str, Any]:
    """Add what version 1 did not record of each agent. Its fingerprints still name its rows."""
    if index["version"] == 1:
        unknown = {"digest": None, "stopped": False, "trained_against_held_out": ()}
        index["players"] = {name: unknown | each for name, each in index["players"].items()}
    return index
