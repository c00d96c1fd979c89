"""A sweep's summary of older versions."""

from typing import Any

VERSION = 2


def migrate(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["version"] == 1:  # it knew only of the trials that had finished
        trials = {row["agent"]: row["settings"] for row in stored.get("results", [])}
        return stored | {"trials": trials}
    return stored
