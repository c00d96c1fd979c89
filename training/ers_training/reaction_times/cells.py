"""Numbers as measuring programs and spreadsheets write them, and the unit that they are in."""

import re
from itertools import pairwise

import numpy as np

from ers_env import InputError

UNITS = {"ms": 1, "s": 1000}
SURELY_SECONDS, SURELY_MS = 5, 100  # a median below 5 is in seconds, and from 100 in milliseconds

_SPELT = {"ms": "ms|msecs?|millis(?:econds?)?", "s": "(?<!')s|secs?|seconds?"}
# PsychoPy lists a trial's key presses, as in "[0.41, 0.77]". The first is the reaction.
_FIRST_PRESS = re.compile(r"'?\[\s*([^,\]]*)(?:,[^\]]*)?\]")
_NUMBER = re.compile(
    r"'?(?P<digits>[-+−]?(?:\d{1,3}(?:[ \xa0\u202f'’.,]\d{3})+(?=[.,])|\d{1,2}[\xa0\u202f'’])?"
    rf"\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(?:(?P<ms>{_SPELT['ms']})|(?P<s>{_SPELT['s']}))?",
    re.IGNORECASE,
)


def word(pattern: str) -> re.Pattern[str]:
    """Make a pattern that finds a word of a heading, in `key_resp.rt` as in `RT (ms)`."""
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


def _match(cell: str) -> re.Match[str] | None:
    if presses := _FIRST_PRESS.fullmatch(cell):
        cell = presses[1]
    return _NUMBER.fullmatch(cell) if len(cell) < 200 else None


def is_number(cell: str) -> bool:
    return _match(cell) is not None


def is_timed(cell: str) -> bool:
    """Tell whether a cell holds a number, even a mistyped one, and not a word such as NA."""
    return cell[:1].isdigit() or is_number(cell)


def is_counter(cells: list[str]) -> bool:
    """Tell whether the cells count the rows, perhaps with a few left out."""
    numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)]
    steps = [after - before for before, after in pairwise(numbers)]
    return steps.count(1) > 0.7 * len(steps) and numbers[0] < 100


def values(cells: list[str], in_ms: bool = False) -> np.ndarray:
    """Read numbers with either decimal mark, and give NaN for other cells. `1,234` is 1234 if the
    times are in milliseconds, and otherwise 1.234."""
    texts = [found["digits"] if found else "nan" for found in map(_match, cells)]
    for mark in ",.":
        grouped = re.compile(rf"[1-5]?[1-9][{mark}]\d{{3}}|[1-5]0[{mark}]\d{{3}}")
        among_ms = in_ms or any(re.match(r"[1-9]\d\d", text) for text in texts)
        decimals = [text for text in texts if re.search(rf"[{mark}]\d+(e.*)?$", text, re.I)]
        if among_ms and all(map(grouped.fullmatch, decimals)):
            texts = [text.replace(mark, "") for text in texts]
    plain = (re.sub(r"[\s'’]|[.,](?=.*[.,])", "", text) for text in texts)
    found = np.array([float(text.replace(",", ".").replace("−", "-")) for text in plain])
    return found.clip(-1e100, 1e100)


def stated_unit(heading: str, cells: list[str], place: str) -> str | None:
    """Find the unit after the numbers, or else in the heading. `place` is for messages."""
    written = {unit for found in map(_match, cells) if found for unit in UNITS if found[unit]}
    if len(written) > 1:
        raise InputError(f"{place} mixes ms and s: write all in one unit")
    headed = [unit for unit in UNITS if word(_SPELT[unit]).search(heading)]
    return next(iter([*written, *headed]), None)


def likely_unit(times: np.ndarray, stated: str | None, place: str) -> str:
    middle = float(np.median(times))
    if min(np.mean(times < SURELY_SECONDS), np.mean(times >= SURELY_MS)) > 0.1:
        raise InputError(
            f"{place} seems to mix seconds and milliseconds: write all in one unit, or give "
            "--unit ms or --unit s"
        )
    by_size = "s" if middle < SURELY_SECONDS else "ms" if middle >= SURELY_MS else None
    possible = {stated, by_size} - {None}
    if len(possible) != 1:
        label = f" is labelled {stated}, but" if stated else ""
        raise InputError(f"{place}{label} has a median of {middle:g}: give --unit ms or --unit s")
    return str(possible.pop())
