"""Reaction times from a user's file. Where the column or the unit is in doubt, it asks."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ers_env import InputError
from ers_env.latency import MAX_MS
from ers_env.parsing import choice, shown, spelling, unknown
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import NUMBER, Row, Sheet, is_counter, is_number, read_sheet

UNITS = {"ms": 1, "s": 1000}
SURELY_SECONDS, SURELY_MS = 5, 100  # a median below the first, or from the second up


def _word(pattern: str) -> re.Pattern[str]:
    """Finds a word of a heading, in `key_resp.rt` as in `RT (ms)`."""
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_TIME_HEADING = _word(r"rts?(?:ms)?|(?:reaction|response)[ _.-]?times?(?:ms)?|latenc(?:y|ies)")
_UNIT_HEADINGS = {"ms": _word("ms|msecs?|millis(?:econds)?"), "s": _word("(?<!')s|secs?|seconds")}
_SUMMARY = re.compile(r"(mean|average|avg|median|total|sum|sd|std(ev)?|min|max|count)\W*", re.I)


class ReactionTimes(NamedTuple):
    ms: np.ndarray
    column: str  # its heading or, without one, its number from 1
    unit: str
    skipped: int  # rows below the header that gave no time


def read_reaction_times(
    path: Path, column: str | None = None, unit: str | None = None
) -> ReactionTimes:
    """`column` is a heading, or a number from 1. `unit` is "ms" or "s"."""
    unit = None if unit is None else choice("unit", unit, UNITS)
    heading = _word(re.escape(column)) if column and not column.isdigit() else _TIME_HEADING
    sheet = read_sheet(path, heading, column == "2" if column or unit else None)
    trials = [row for row in sheet.rows if not any(map(_SUMMARY.fullmatch, row.cells[:1]))]
    width = max((len(row.cells) for row in trials), default=0)
    names = [Row(0, sheet.header).cell(n) or str(n + 1) for n in range(width)]
    if not any(row.has_number for row in trials):
        raise InputError(f"{path} holds no numbers: give a CSV with one reaction time in each row")
    if column is None:
        index = _likely_column(Sheet(names, trials), path)
    else:
        index = _given_column(column, names, path)

    cells = _number_cells(trials, index, path)
    stated = _stated_unit(names[index], cells, path)
    times = _values(cells, in_ms=(unit or stated) == "ms")
    times = times[times > 0]  # 0 and -1 mark missed trials
    where = f"column {shown(names[index])} of {path}"
    if len(times) < MIN_TIMES:
        raise InputError(f"a fit needs at least {MIN_TIMES} times, and {where} has {len(times)}")
    unit = unit or _likely_unit(times, stated, where)
    if np.median(times) > MAX_MS / UNITS[unit]:
        raise InputError(f"in {unit}, {where} is over the limit of {MAX_MS:,} ms: check --unit")
    times = times[times <= MAX_MS / UNITS[unit]] * UNITS[unit]
    return ReactionTimes(times, names[index], unit, len(sheet.rows) - len(times))


def _given_column(column: str, names: list[str], path: Path) -> int:
    exact = [index for index, name in enumerate(names) if name == column]
    spelt = [index for index, name in enumerate(names) if spelling(name) == spelling(column)]
    found = exact or spelt or [index for index in range(len(names)) if str(index + 1) == column]
    if not found:
        raise unknown(f"column of {path}", column, names)
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found)
        raise InputError(f"{path} has more than one column {column!r}: give --column {numbers}")
    return found[0]


def _likely_column(sheet: Sheet, path: Path) -> int:
    """The one column headed like a reaction time or, failing that, filled like one."""
    numbers: dict[int, list[str]] = {}
    for row in sheet.rows:
        for index, cell in enumerate(row.cells):
            if is_number(cell):
                numbers.setdefault(index, []).append(cell)
    named = [index for index, name in enumerate(sheet.header) if _TIME_HEADING.search(name)]
    found = named or [index for index in sorted(numbers) if not is_counter(numbers[index])]
    if not found:
        raise InputError(f"the numbers in {path} only count its rows: it has no reaction times")
    # PsychoPy also has a time for the key that ends the instructions.
    found = [index for index in found if len(numbers.get(index, ())) >= MIN_TIMES] or found
    if not named:
        found = [index for index in found if _could_be_times(numbers[index])] or found
    if len(found) > 1:
        choices = ", ".join(shown(sheet.header[index]) for index in found[:30])
        raise InputError(f"{path} has several columns of numbers: give --column, one of {choices}")
    return found[0]


def _could_be_times(cells: list[str]) -> bool:
    values = _values(cells, in_ms=False)
    are_codes = (values == np.rint(values)).all() and np.median(values) < SURELY_MS
    return len(set(values)) > 2 and not are_codes


def _number_cells(rows: list[Row], index: int, path: Path) -> list[str]:
    """Words mark missed trials, but a broken number may be a misread file."""
    for row in rows:
        if re.match(r"\d", row.cell(index)) and not is_number(row.cell(index)):
            raise InputError(
                f"{path}, line {row.line}: {shown(row.cell(index))} is not a time such as 412 or "
                "0.412; correct it, or choose another --column"
            )
    return [row.cell(index) for row in rows if is_number(row.cell(index))]


def _values(cells: list[str], in_ms: bool) -> np.ndarray:
    """Numbers with either decimal mark. `1,234` is a thousand and more only among milliseconds."""
    texts = [found["digits"] for found in map(NUMBER.fullmatch, cells) if found]
    for mark in ",.":
        grouped = re.compile(rf"[1-5]?[1-9][{mark}]\d{{3}}|[1-5]0[{mark}]\d{{3}}")
        among_ms = in_ms or any(re.match(r"[1-9]\d\d", text) for text in texts)
        decimals = [text for text in texts if re.search(rf"[{mark}]\d+(e.*)?$", text, re.I)]
        if among_ms and all(map(grouped.fullmatch, decimals)):
            texts = [text.replace(mark, "") for text in texts]
    plain = (re.sub(r"[\s'’]|[.,](?=.*[.,])", "", text) for text in texts)
    values = np.array([float(text.replace(",", ".").replace("−", "-")) for text in plain])
    return values.clip(-1e300, 1e300)


def _stated_unit(heading: str, cells: list[str], path: Path) -> str | None:
    """The unit written after the numbers, or else in the heading."""
    written = {(found["unit"] or "").lower() for found in map(NUMBER.fullmatch, cells) if found}
    if written >= UNITS.keys():
        raise InputError(f"column {shown(heading)} of {path} mixes ms and s: write all in one unit")
    headed = [unit for unit, word in _UNIT_HEADINGS.items() if word.search(heading)]
    return next(iter([*(written - {""}), *headed]), None)


def _likely_unit(times: np.ndarray, stated: str | None, where: str) -> str:
    middle = float(np.median(times))
    if min(np.mean(times < SURELY_SECONDS), np.mean(times >= SURELY_MS)) > 0.1:
        raise InputError(
            f"{where} seems to mix seconds and milliseconds: write all in one unit, or give "
            "--unit ms or --unit s"
        )
    by_size = "s" if middle < SURELY_SECONDS else "ms" if middle >= SURELY_MS else None
    possible = {stated, by_size} - {None}
    if len(possible) != 1:
        label = f" is labelled {stated}, but" if stated else ""
        raise InputError(f"{where}{label} has a median of {middle:g}: give --unit ms or --unit s")
    return str(possible.pop())
