"""The built-in agents' results, as `SUITE/AGENT.json`. `recipes/references.py` makes them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ers_env.files import write_whole
from ers_env.stored import read_stamped, stamp
from ers_training.bench.results import Outcome, Performance, Profile, Standing

VERSION = 1
FOLDER = Path(__file__).parent
DIGITS = 6


class Reference(NamedTuple):
    first_deal_ticks: list[list[int]]  # each scenario's first games, for the tests to play again
    profile: Profile


def only(shape: type, whole: Mapping[str, Any]) -> Any:
    """The part of `whole` that the TypedDict `shape` has."""
    return {key: value for key, value in whole.items() if key in shape.__annotations__}


def profile_of(performance: Performance) -> Profile:
    """The figures that are shown of a reference, rounded."""
    scenarios = [only(Outcome, scenario) for scenario in performance["scenarios"]]
    text = json.dumps(only(Profile, performance) | {"scenarios": scenarios})
    return json.loads(text, parse_float=lambda number: round(float(number), DIGITS))


def write_reference(suite: str, reference: Reference) -> Path:
    path = FOLDER / suite / f"{reference.profile['agent']}.json"
    content = stamp("bench-reference", VERSION) | reference._asdict()
    write_whole(path, json.dumps(content, separators=(",", ":")) + "\n")
    return path


def read_reference(path: Path) -> Reference:
    content = read_stamped(path, "bench-reference", VERSION)
    return Reference(*(content[name] for name in Reference._fields))


def references(suite: str) -> list[Profile]:
    """Best first. A suite may have none."""
    found = (read_reference(path).profile for path in sorted((FOLDER / suite).glob("*.json")))
    return sorted(found, key=lambda each: -each["score"])


def beside(results: Sequence[Standing], shipped: Sequence[Standing]) -> list[tuple[Standing, bool]]:
    """All rows, best first, each with whether it is a reference. No name comes twice."""
    entered = {result["agent"] for result in results}
    rows = [(result, False) for result in results]
    rows += [(reference, True) for reference in shipped if reference["agent"] not in entered]
    return sorted(rows, key=lambda row: -row[0]["score"])
