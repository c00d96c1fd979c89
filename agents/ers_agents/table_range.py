"""The range of tables that a network is said to play, beyond those that it was trained on."""

from collections.abc import Mapping
from typing import Any

from ers_env import Options
from ers_env.frozen import FrozenDict
from ers_env.options import OPTION_NAMES
from ers_env.parsing import items, keyed, number, refuse, spelling

ANY = "any"
NUMERIC = "num_players", "jokers", "burn", "tick_ms", "flip_ms", "latency_ms", "suits", "sight_ms"


def parse_table_range(name: str, value: object) -> Mapping[str, Any]:
    """Parse a range of tables: for some options, `"any"` or the lowest and highest value."""
    if not isinstance(value, Mapping):
        raise refuse(name, 'options, each with "any" or its lowest and highest value', value)
    parsed: dict[str, Any] = {}
    for option, bounds in keyed(f"option in {name}", value, OPTION_NAMES).items():
        if spelling(bounds) == ANY:
            parsed[option] = ANY
        elif option in NUMERIC and len(items(bounds)) == 2:
            parsed[option] = [number(f"{option} in {name}", end, 0, 10**6) for end in items(bounds)]
        else:
            allowed = '"any"' + " or its lowest and highest value" * (option in NUMERIC)
            raise refuse(f"{option} in {name}", allowed, bounds)
    return FrozenDict(parsed)


def outside(stated: Mapping[str, Any], table: Options) -> list[str]:
    """List each option in which `table` lies outside the range, with what the range allows.

    An option that the range leaves out must be at its default. Latencies count by their means, and
    must be equal.
    """
    played, usual, faults = table.as_dict(), Options().as_dict(), []
    for option in (name for name in OPTION_NAMES if name != "max_cycles"):
        if option not in stated:
            if played.get(option) != usual.get(option):
                faults.append(f"{option} at its default")
        elif stated[option] != ANY:
            low, high = stated[option]
            values, kind = items(getattr(table, option)), ""
            if option == "latency_ms":
                values, kind = [each.mean for each in values], ", as a mean that all seats share"
            if not low <= min(values) <= max(values) <= high or (kind and len(set(values)) > 1):
                faults.append(f"{option} from {low:g} to {high:g}{kind}")
    return faults
