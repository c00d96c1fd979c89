"""Which column holds the reaction times. Where that is in doubt, it asks."""

from itertools import groupby

import numpy as np

from ers_env import InputError
from ers_env.parsing import shown, spelling, unknown
from ers_training.reaction_times.cells import SURELY_MS, is_counter, values, word
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import Row

TIME_HEADING = word(r"rts?(?:ms)?|(?:reaction|response)[ _.-]?times?(?:ms)?|latenc(?:y|ies)")


def find_column(column: str, names: list[str], source: str) -> int:
    """By its heading, or its number from 1. `source` names the files in messages."""
    exact = [index for index, name in enumerate(names) if name == column]
    spelt = [index for index, name in enumerate(names) if spelling(name) == spelling(column)]
    found = exact or spelt or [index for index in range(len(names)) if str(index + 1) == column]
    if not found:
        raise unknown(f"column of {source}", column, names)
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found)
        raise InputError(f"{source} has more than one column {column!r}: give {numbers} instead")
    return found[0]


def time_column(column: str | None, names: list[str], rows: list[Row], source: str) -> int:
    """The column given or, of those that could be times, the only one."""
    if column is None:
        candidates = _candidates(names, rows, source)
    else:
        candidates = [find_column(column, names, source)]
    times = {index: _times(rows, index) for index in candidates}
    flaws = {index: flaw for index in candidates if (flaw := flaw_of(times[index]))}
    found = [index for index in candidates if index not in flaws]
    if not found:
        listed = "; ".join(f"{shown(names[index])} {flaws[index]}" for index in candidates[:10])
        raise InputError(f"a fit needs at least {MIN_TIMES} times. In {source}, column {listed}")
    found = [index for index in found if _could_be_trials(times[index])] or found
    copies = {times[index].tobytes(): index for index in reversed(found)}
    if len(copies) > 1:
        choices = ", ".join(shown(names[index]) for index in found[:30])
        raise InputError(
            f"{source} has several columns of numbers: give --column, one of {choices}"
        )
    return found[0]


def flaw_of(times: np.ndarray) -> str | None:
    """Why these cannot be fitted, as the end of a sentence about their column."""
    if len(times) < MIN_TIMES:
        return f"has {len(times)}"
    distinct = len(set(times))
    repeats = np.array([len(list(run)) for _, run in groupby(times)])
    copied_down = repeats.mean() >= 3 and np.mean(repeats == 1) < 0.1
    if copied_down or distinct <= min(5, len(times) / 4):
        few = "one value" if distinct == 1 else f"{distinct} values"
        return f"only repeats {few} in {len(times)} rows, as no person does"
    return None


def _candidates(names: list[str], rows: list[Row], source: str) -> list[int]:
    """Those headed like a reaction time or, failing that, those that do not count the rows."""
    if named := [index for index, name in enumerate(names) if TIME_HEADING.search(name)]:
        return named
    numeric = [index for index in range(len(names)) if len(_times(rows, index))]
    found = [index for index in numeric if not is_counter([row.cell(index) for row in rows])]
    if numeric and not found:
        raise InputError(f"the numbers in {source} only count its rows: it has no reaction times")
    return found or [0]


def _times(rows: list[Row], index: int) -> np.ndarray:
    found = values([row.cell(index) for row in rows])
    return found[found > 0]


def _could_be_trials(times: np.ndarray) -> bool:
    """Not codes, nor a clock or total that only rises, nor an average that barely moves."""
    low, middle, high = np.quantile(times, [0.25, 0.5, 0.75])
    steps = np.diff(times)
    are_codes = (times == np.rint(times)).all() and middle < SURELY_MS
    if (steps >= 0).all() or (steps <= 0).all():  # sorted times lie closer than a clock's
        return not are_codes and high < 2 * low
    return not are_codes and np.median(abs(steps)) > 0.02 * middle
