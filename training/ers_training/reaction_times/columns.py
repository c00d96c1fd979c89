"""Which column holds the reaction times. Where that is in doubt, it asks."""

from collections import Counter
from itertools import groupby

import numpy as np

from ers_env import InputError
from ers_env.parsing import shown
from ers_training.reaction_times.cells import SURELY_MS, is_counter, values, word
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import Row

TIME_HEADING = word(r"rts?(?:ms)?|(?:reaction|response)[ _.-]?times?(?:ms)?|latenc(?:y|ies)")


def time_column(names: list[str], rows: list[Row], source: str) -> tuple[int, str]:
    """Find the one column that could be times. If another is headed so, also say why that fails."""
    headed = [index for index, name in enumerate(names) if TIME_HEADING.search(name)]
    found, doubt = _sound(headed, rows), ""
    if not found:
        numeric = [index for index in range(len(names)) if (_values(rows, index) > 0).any()]
        others = [n for n in numeric if not is_counter([row.cell(n) for row in rows])]
        if numeric and not others:
            raise InputError(f"the numbers in {source} only count its rows: it has no times")
        flawed = (headed or others or [0])[:10]
        flaws = "; ".join(f"{shown(names[n])} {flaw_of(_values(rows, n))}" for n in flawed)
        doubt = f"a fit needs at least {MIN_TIMES} times. In {source}, column {flaws}"
        if not (found := _sound(others, rows)):
            raise InputError(doubt)
    if len(found) > 1:
        choices = ", ".join(shown(names[index]) for index in found[:30])
        raise InputError(
            f"{source} has several columns of numbers: give --column, one of {choices}"
        )
    return found[0], doubt if headed else ""


def _sound(columns: list[int], rows: list[Row]) -> list[int]:
    """Keep the columns that can be fitted. Drop copies, and prefer those that look like trials."""
    times = {n: found[found > 0] for n in columns if not flaw_of(found := _values(rows, n))}
    likely = [index for index in times if _could_be_trials(times[index])] or list(times)
    return sorted({times[index].tobytes(): index for index in reversed(likely)}.values())


def flaw_of(times: np.ndarray, are_trials: bool = False) -> str | None:
    """Say why the times cannot be fitted, as the end of a sentence about their column."""
    if len(times := times[times > 0]) < MIN_TIMES:
        return f"has {len(times)}"
    distinct, [(commonest, count)] = len(set(times)), Counter(times).most_common(1)
    repeats = np.array([len(list(run)) for _, run in groupby(times)])
    copied_down = repeats.mean() >= 3 and np.mean(repeats == 1) < 0.1
    if copied_down or distinct <= min(5, len(times) / 4):
        few = "one value" if distinct == 1 else f"{distinct} values"
        return f"only repeats {few} in {len(times)} rows, as no person does"
    if are_trials and count > len(times) / 2:
        return f"repeats {commonest:g} ms in {count} of {len(times)} rows: choose with --where"
    return None


def _values(rows: list[Row], index: int) -> np.ndarray:
    return values([row.cell(index) for row in rows])


def _could_be_trials(times: np.ndarray) -> bool:
    """Rule out codes, a clock or total that only rises, and an average that barely moves."""
    low, middle, high = np.quantile(times, [0.25, 0.5, 0.75])
    steps = np.diff(times)
    are_codes = (times == np.rint(times)).all() and middle < SURELY_MS
    if (steps >= 0).all() or (steps <= 0).all():  # sorted trials span less than a clock does
        return not are_codes and high < 2 * low
    return not are_codes and np.median(abs(steps)) > 0.02 * middle
