"""Settings as TOML."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from ers_env import InputError
from ers_env.files import decode, read_bytes


def read_toml(path: Path) -> dict[str, Any]:
    text = decode(read_bytes(path, "settings file"), path, "save it as UTF-8")
    try:
        repr(settings := tomllib.loads(text))  # a value that cannot be printed would break messages
        return settings
    except tomllib.TOMLDecodeError as error:
        hint = "; write text in quotes, and true or false in lower case"
        fault = f"{error}{hint if 'Invalid value' in str(error) else ''}"
    except (RecursionError, ValueError):
        fault = "it is nested too deeply, or a number has too many digits"
    raise InputError(f"{path} is not valid TOML: {fault}")


def as_toml(settings: Mapping[str, Any]) -> str:
    return tomli_w.dumps(_writable(settings))


def _writable(value: Any) -> Any:
    """Leave out None, as TOML has no null, and escape undecodable bytes from file names."""
    if isinstance(value, Mapping):
        return {key: _writable(part) for key, part in value.items() if part is not None}
    if isinstance(value, list | tuple):
        return [_writable(part) for part in value]
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
