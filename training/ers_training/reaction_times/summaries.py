"""Summary rows, such as a mean below the trials. Their place and shape tell, not their words."""

from collections import Counter
from itertools import groupby
from statistics import median_low

import numpy as np

from ers_training.reaction_times.cells import is_counter, is_number, values
from ers_training.reaction_times.sheets import Row

MOST_ROWS = 10  # of one summary
FEWEST_TRIALS = 5  # that are summed up


def summary_rows(rows: list[Row], column: int) -> set[int]:
    """The places in `rows` of summaries with a figure in the `column` of times."""
    cells = [row.cell(column) for row in rows]
    places = [n for n, cell in enumerate(cells) if is_number(cell) or cell[:1].isdigit()]
    if len(places) <= FEWEST_TRIALS:
        return set()
    timed, times = [rows[n] for n in places], values([cells[n] for n in places])
    others = [index for index in range(max(len(row.cells) for row in timed)) if index != column]
    usual = median_low(row.filled for row in timed)
    sparse = [row.filled < usual for row in timed]

    found: set[int] = set()
    set_off = np.diff(places, prepend=0) > 1  # by an empty row or a caption
    for index in others:
        labels = [row.cell(index) for row in timed]
        odd = _odd_labels(labels, sparse)
        found |= _unnumbered(labels, sparse) | _interruptions(odd, times, is_first=index == 0)
        set_off |= odd
    groups = np.array([row.cells[0] if column else "" for row in timed], object)
    return {places[n] for n in found | _figures_at_the_foot(times, groups, set_off)}


def _odd_labels(labels: list[str], sparse: list[bool]) -> list[bool]:
    """A gap in a row, or a rare word that is not the one before or after it."""
    counts, padded = Counter(labels), [None, *labels, None]
    return [
        counts[label] <= max(1, len(labels) / 10)
        and label not in (padded[n], padded[n + 2])
        and not is_number(label)
        if label
        else sparse[n]
        for n, label in enumerate(labels)
    ]


def _unnumbered(labels: list[str], sparse: list[bool]) -> set[int]:
    """The breaks in a column of trial numbers. A long gap is another loop's trials."""
    if not is_counter(labels) or sum(map(is_number, labels)) <= len(labels) / 2:
        return set()
    gaps = _runs([not label and short for label, short in zip(labels, sparse, strict=True)])
    words = {n for n, label in enumerate(labels) if label and not is_number(label)}
    return words.union(*(gap for gap in gaps if len(gap) <= MOST_ROWS))


def _interruptions(odd: list[bool], times: np.ndarray, is_first: bool) -> set[int]:
    """The odd rows of a column, if each few of them sum up the trials beside them. In the first
    column, where a summary has its label, it is enough that they close the file."""
    runs, start = _runs(odd), 0
    for run in runs:
        end = run[-1] + 1
        trials = times[start : run[0]] if run[0] else times[end:]
        closes = is_first and end == len(odd)
        few = len(run) <= min(MOST_ROWS, len(odd) / 2)
        if not (few and (closes or _sums_up(times[run], trials))):
            return set()
        start = end
    return {n for run in runs for n in run}


def _runs(marked: list[bool]) -> list[list[int]]:
    return [list(run) for mark, run in groupby(range(len(marked)), marked.__getitem__) if mark]


def _figures_at_the_foot(times: np.ndarray, groups: np.ndarray, set_off: np.ndarray) -> set[int]:
    """Last rows that each hold a figure of all the trials, or of their own group's."""
    for start in range(max(FEWEST_TRIALS, len(times) - MOST_ROWS), len(times)):
        foot, above = range(start, len(times)), times[:start]
        of_all = _sums_up(times[start:], above) and all(_is_figure(times[n], above) for n in foot)
        of_groups = all(_sums_up(times[[n]], above[groups[:start] == groups[n]]) for n in foot)
        # One bare row at the mean is as likely a trial.
        if (of_all or of_groups) and (set_off[start] or len(foot) > 1):
            return set(foot)
    return set()


def _sums_up(summary: np.ndarray, times: np.ndarray) -> bool:
    times = times[times > 0]
    return len(times) >= FEWEST_TRIALS and any(
        _rounds_from(value, (times.mean(), times.sum())) for value in summary
    )


def _is_figure(value: float, times: np.ndarray) -> bool:
    times = times[times > 0]
    spreads = times.std(), times.std(ddof=1), times.std(ddof=1) / np.sqrt(len(times))
    ranks = np.quantile(times, [0, 0.5, 1])
    return _rounds_from(value, (times.mean(), times.sum(), len(times), *spreads, *ranks))


def _rounds_from(value: float, figures: tuple[float, ...]) -> bool:
    """To a whole millisecond or finer, in the unit of the first figure, which is the mean."""
    half_a_digit = 0.5 if figures[0] > 10 else 0.0005
    return any(abs(value - figure) <= half_a_digit for figure in figures)
