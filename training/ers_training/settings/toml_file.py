"""Settings as TOML."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from ers_env import InputError
from ers_env.files import read_text

# Far more than any setting needs, and far less than Python can print or compare.
MAX_DEPTH, MAX_DIGITS = 20, 100
TOO_DEEP = f"keys or lists are nested more than {MAX_DEPTH} deep"
TOO_LONG = f"a number has more than {MAX_DIGITS} digits"


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, "settings file")
    try:
        settings = tomllib.loads(text)
        fault = _excess(settings)
    except tomllib.TOMLDecodeError as error:
        fault = str(error)
        if "Invalid value" in fault:
            fault += "; write text in quotes, and true or false in lower case"
    except RecursionError:
        fault = TOO_DEEP
    except ValueError:  # from `int`
        fault = TOO_LONG
    if fault:
        raise InputError(f"{path} is not valid TOML: {fault}")
    return settings


def _excess(value: object, depth: int = 0) -> str | None:
    """What is too deep or too long in `value`, if anything."""
    if depth > MAX_DEPTH:
        return TOO_DEEP
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return next(filter(None, (_excess(part, depth + 1) for part in parts)), None)
    return TOO_LONG if isinstance(value, int) and abs(value) >= 10**MAX_DIGITS else None


def as_toml(settings: Mapping[str, Any]) -> str:
    return tomli_w.dumps(_writable(settings))


def _writable(value: Any) -> Any:
    """TOML has no null, so None is left out. Nor can it hold bytes of a name that are no text."""
    if isinstance(value, Mapping):
        return {key: _writable(part) for key, part in value.items() if part is not None}
    if isinstance(value, list | tuple):
        return [_writable(part) for part in value]
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
