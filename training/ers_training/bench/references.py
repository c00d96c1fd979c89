"""Shipped results of the built-in agents: `references/SUITE/AGENT.json`.

`recipes/references.py` makes them.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ers_env.files import parse_stamped, read_text, stamp, write_whole
from ers_training.bench.results import Performance, Standing

VERSION = 1
FOLDER = Path(__file__).with_name("references")

Row = TypeVar("Row", bound=Standing)


class Reference(NamedTuple):
    fingerprint: str
    performance: Performance


def write_reference(suite: str, reference: Reference) -> Path:
    path = FOLDER / suite / f"{reference.performance['agent']}.json"
    content = stamp("bench-reference", VERSION) | reference._asdict()
    write_whole(path, json.dumps(content, separators=(",", ":")) + "\n")
    return path


def read_reference(path: Path) -> Reference:
    content = parse_stamped(read_text(path, "file"), path, "bench-reference", VERSION)
    return Reference(content["fingerprint"], content["performance"])


def references(suite: str) -> list[Performance]:
    """Best first. A suite may have none."""
    found = (read_reference(path).performance for path in sorted((FOLDER / suite).glob("*.json")))
    return sorted(found, key=lambda each: -each["score"])


def beside(results: Sequence[Row], shipped: Sequence[Row]) -> list[tuple[Row, bool]]:
    """All rows, best first, each with whether it is a reference. No name comes twice."""
    entered = {result["agent"] for result in results}
    rows = [(result, False) for result in results]
    rows += [(reference, True) for reference in shipped if reference["agent"] not in entered]
    return sorted(rows, key=lambda row: -row[0]["score"])
