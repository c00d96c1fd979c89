"""A benchmark's `bench.json`. Its rows have never changed."""

from typing import Any


def migrate_index(index: dict[str, Any]) -> dict[str, Any]:
    """Version 1's fingerprints still name their rows, but do not say what an agent was."""
    if index["version"] == 1:
        unknown = {"digest": None, "stopped": False, "trained_against_held_out": ()}
        index["players"] = {name: unknown | each for name, each in index["players"].items()}
    return index
