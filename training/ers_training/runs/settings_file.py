"""Settings as TOML."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ers_env import InputError
from ers_env.files import read_text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, "settings file"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = (
            "; write text in quotes, and true or false in lower case"
            if "Invalid value" in str(error)
            else ""
        )
        raise InputError(f"{path} is not valid TOML: {error}{hint}") from None


def as_toml(settings: Mapping[str, Any]) -> str:
    """Flat `key = value` lines. TOML has no null, so None is left out."""
    return "".join(f"{key} = {_value(v)}\n" for key, v in settings.items() if v is not None)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_value(v)}" for key, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
