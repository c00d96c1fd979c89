"""Settings of older versions. What a file left out had the defaults of its day."""

from typing import Any

from ers_env import InputError
from ers_env.parsing import flag, spelling, whole

VERSION = 4
# The defaults that have changed since. A task, a recurrent run and ticks have kept their own.
DEFAULTS_OF_3: dict[str, Any] = {
    "steps": 12_000_000,
    "observation": "memory",
    "ent_coef": 0.035,
    "varied_spread": False,
    "muon": False,
}
DEFAULTS_OF_2 = DEFAULTS_OF_3 | {
    "steps": 8_000_000,
    "num_tables": 256,
    "batch_size": 2048,
    "learning_rate": 0.003,
    "ent_coef": 0.02,
    "last_ent_coef": 0.002,
    "varied_hands": 0,
    "fewer_fields": True,
}
DEFAULTS_OF_1 = DEFAULTS_OF_2 | {"decide": "tick"}


def migrate(stored: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings without their version, and the defaults that they were written for."""
    given = dict(stored)
    version = whole("version", given.pop("version", VERSION), 1, 10**9)
    if version > VERSION:
        raise InputError("these settings are from a newer version of ers-env: upgrade it")
    if version == VERSION:
        return given, {}
    if version == 3:
        return given, DEFAULTS_OF_3
    by_event = version == 2 or given.get("task") or flag("predict", given.get("predict", False))
    defaults = DEFAULTS_OF_2 if by_event else DEFAULTS_OF_1
    by_tick = spelling((defaults | given).get("decide", "event")) == "tick"
    if by_tick and flag("self_play", given.get("self_play", False)) and not given.get("task"):
        given.setdefault("against", ["reflex", "gambler", "counter"])
    return given, defaults
