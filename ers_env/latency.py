"""Latencies: the time from choosing to slap to touching the pile."""

import warnings
from typing import NamedTuple

import numpy as np

from ers_env.parsing import InputError, as_number, choice, plain, refuse

MAX_MS = 60_000


class Latency(NamedTuple):
    """An ex-Gaussian, in milliseconds: a normal draw plus an exponential one of mean `tau`."""

    mu: float
    sigma: float = 0
    tau: float = 0

    def __str__(self) -> str:
        return "/".join(np.format_float_positional(float(part), trim="-") for part in self)


PRESETS = {"human": Latency(380, 54, 66), "quick": Latency(261, 26, 45), "instant": Latency(0)}
_FORMS = f"a number from 0 to {MAX_MS:,}, three such as 'mu/sigma/tau', or {', '.join(PRESETS)}"


def parse_latency(value: object, name: str = "latency_ms") -> Latency:
    """One seat's latency."""
    value = str(value) if isinstance(value, Latency) else plain(value)
    if isinstance(value, str) and value.strip().isalpha():
        try:
            return PRESETS[choice(name, value, PRESETS)]
        except InputError as error:
            raise InputError(f"{error}, a number, or 'mu/sigma/tau'") from None
    parts = [as_number(part) for part in (value.split("/") if isinstance(value, str) else [value])]
    if len(parts) not in (1, 3) or not all(0 <= part <= MAX_MS for part in parts):
        raise refuse(name, _FORMS, value)
    if 0 < parts[0] < 1:
        warnings.warn(f"{name} is in milliseconds, so {value} is almost no delay", stacklevel=1)
    return Latency(*map(float, parts))


def parse_latencies(value: object, num_players: int) -> tuple[Latency, ...]:
    """A latency for each seat, from one for all or a list."""
    value = plain(value)
    if isinstance(value, Latency) or not isinstance(value, list | tuple):
        return (parse_latency(value),) * num_players
    if len(value) != num_players:
        raise refuse("latency_ms", f"one latency, or one for each of {num_players} seats", value)
    return tuple(parse_latency(each) for each in value)
