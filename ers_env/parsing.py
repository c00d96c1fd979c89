"""Values as people write them, and the one error that a bad value raises."""

import difflib
import math
import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


class InputError(ValueError):
    """A user's mistake. The message names the cause and what is allowed."""


def refuse(name: str, allowed: str, value: object) -> InputError:
    return InputError(f"{name} must be {allowed}, not {shown(value)}")


def shown(value: object) -> str:
    try:
        text = repr(plain(value))
    except ValueError:  # an integer too long to print
        text = "a huge number"
    except RecursionError:
        text = "a deeply nested value"
    return text if len(text) <= 80 else text[:77] + "..."


def plain(value: Any) -> Any:
    """Any array or sequence, such as Hydra's, as a list, and NumPy's scalars as Python's.

    Texts and tuples are left as they are.
    """
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | list | tuple):
        return list(map(plain, value))
    return value


def spelling(name: object) -> str:
    """The form in which names are compared: letter case and dashes do not count."""
    return str(name).strip().lower().replace("-", "_")


def choice(name: str, value: object, allowed: Iterable[str]) -> str:
    """The allowed name that `value` spells, or a refusal that offers the nearest."""
    names = {spelling(known): known for known in allowed}
    if spelling(plain(value)) not in names:
        raise unknown(name, value, names.values())
    return names[spelling(plain(value))]


def unknown(name: str, value: object, allowed: Iterable[str]) -> InputError:
    names = {spelling(known): known for known in allowed}
    nearest = difflib.get_close_matches(spelling(value)[:100], names, n=1)
    hint = f" (did you mean {names[nearest[0]]!r}?)" if nearest else ""
    listed = ", ".join(names.values()) or "none"
    return InputError(f"unknown {name} {shown(value)}{hint}; allowed: {listed}")


def keyed(name: str, values: Mapping[Any, Any], allowed: Iterable[str]) -> dict[str, Any]:
    """`values` with each key in its allowed spelling. An unknown key is refused."""
    allowed = list(allowed)
    found: dict[str, Any] = {}
    for key, value in values.items():
        known = choice(name, key, allowed)
        if known in found:
            raise InputError(f"{name} {known!r} is given twice; give it once")
        found[known] = value
    return found


def parameters(name: str, listed: str) -> dict[str, str]:
    """The parameters that follow a name, as in `sloppy:miss=0.1,fooled=0`."""
    pairs = [each.split("=") for each in re.split("[:,]", listed) if each.strip()]
    given = {pair[0].strip(): pair[1].strip() for pair in pairs if len(pair) == 2}
    if len(given) < len(pairs):
        raise InputError(
            f"parameters in {name!r} must be key=value, each once, separated by commas"
        )
    return given


def as_number(value: object) -> float:
    """A number or its text (`5e6`, `5_000`) as a number, and NaN for anything else."""
    value = plain(value)
    if isinstance(value, str):
        for kind in (int, float):
            try:
                return kind(value)
            except ValueError:
                continue
    return value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan


def number(name: str, value: object, low: float, high: float) -> float:
    found = as_number(value)
    if not low <= found <= high:
        raise refuse(name, f"a number from {low:,} to {high:,}", value)
    return float(found)


def whole(name: str, value: object, low: int, high: int) -> int:
    grouped = isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value)
    found = as_number(str(value).replace(",", "") if grouped else value)
    if not low <= found <= high or found != int(found):
        raise refuse(name, f"a whole number from {low:,} to {high:,}", value)
    return int(found)


def flag(name: str, value: object) -> bool:
    spelt = spelling(plain(value))
    if spelt not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise refuse(name, "true or false", value)
    return spelt in ("true", "yes", "on", "1")


def items(value: object) -> list[Any]:
    """A collection's items, a text's words (split at spaces or commas), or a lone value."""
    value = plain(value)
    if isinstance(value, str):
        return re.findall(r"[^\s,]+", value)
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def words(value: object) -> list[str]:
    """The names in a text, or in a list of texts."""
    return [str(word) for item in items(value) for word in items(item)]


def parse_seed(value: object, name: str = "seed") -> int:
    # Libraries hand out unsigned 64-bit seeds; infos and files hold signed ones.
    return whole(name, value, 0, 2**64 - 1) % 2**63


def command_line(*words: object) -> str:
    """A command to show to the user, quoted so that their shell reads back these words."""
    quoted = _quoted_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quoted(str(word)) for word in words)


def _quoted_for_windows(word: str) -> str:
    # `subprocess.list2cmdline` is not for shells: it leaves & | < > ( ) ; and commas bare.
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # Backslashes are doubled only before a quote, the closing one included.
    word = re.sub(r'(\\+)("|\Z)', r"\1\1\2", word)
    return '"' + word.replace('"', '""') + '"'
