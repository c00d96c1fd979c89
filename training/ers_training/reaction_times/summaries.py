"""Finds summary rows, such as a mean below the trials, by place and shape, in any language."""

from collections import Counter
from itertools import groupby
from statistics import median_low

import numpy as np

from ers_training.reaction_times.cells import is_counter, is_number, is_timed, values
from ers_training.reaction_times.sheets import Row

MOST_ROWS = 10  # the most that one summary has
FEWEST_TRIALS = 5  # the fewest that a summary sums up


def summary_rows(rows: list[Row], column: int) -> set[int]:
    """Find the places in `rows` of summaries with a figure in the `column` of times."""
    places = [n for n, row in enumerate(rows) if is_timed(row.cell(column))]
    if len(places) <= FEWEST_TRIALS:
        return set()
    timed = [rows[n] for n in places]
    times = values([row.cell(column) for row in timed])
    filled = np.array([row.filled for row in timed])
    sparse = filled < median_low(filled)

    found: list[int] = []
    set_off = np.array([not rows[n - 1].has_number for n in places])  # by a gap or a caption
    for index in {*range(max(len(row.cells) for row in timed))} - {column}:
        labels = [row.cell(index) for row in timed]
        words = np.array([bool(label) and not is_number(label) for label in labels])
        gaps = sparse & [not label for label in labels]
        if is_counter(labels) and (words | gaps).mean() < 0.5:  # a long gap is another block
            found += [n for run in _runs(gaps) if len(run) <= MOST_ROWS for n in run]
            found += np.flatnonzero(words).tolist()
        odd = gaps | (words & _are_rare(labels))
        found += _interruptions(odd, times, is_first=index == 0)
        set_off |= odd
    groups = np.array([row.cells[0] if column else "" for row in timed], object)
    return {places[n] for n in [*found, *_figures_at_the_foot(times, groups, set_off)]}


def _are_rare(labels: list[str]) -> list[bool]:
    counts, padded = Counter(labels), [None, *labels, None]
    return [
        counts[label] <= max(1, len(labels) / 10) and label not in (padded[n], padded[n + 2])
        for n, label in enumerate(labels)
    ]


def _runs(marked: np.ndarray) -> list[list[int]]:
    return [list(run) for mark, run in groupby(range(len(marked)), marked.__getitem__) if mark]


def _interruptions(odd: np.ndarray, times: np.ndarray, is_first: bool) -> list[int]:
    """Return a column's odd rows if each run of them sums up the trials beside it. In the first
    column, where a summary has its label, it is enough that the run ends the file."""
    start = 0
    for run in _runs(odd):
        end = run[-1] + 1
        trials = times[start : run[0]] if run[0] else times[end:]
        sums_up = (is_first and end == len(odd)) or _matches(times[run], trials)[:, :2].any()
        if not sums_up or len(run) > min(MOST_ROWS, len(odd) / 2):
            return []
        start = end
    return np.flatnonzero(odd).tolist()


def _figures_at_the_foot(times: np.ndarray, groups: np.ndarray, set_off: np.ndarray) -> range:
    """Find last rows that each hold a statistic of all trials, or the mean of their own group."""
    for start in range(max(FEWEST_TRIALS, len(times) - MOST_ROWS), len(times)):
        foot, above = range(start, len(times)), times[:start]
        of_all = _matches(times[foot], above)
        own = [_matches(times[[n]], above[groups[:start] == groups[n]])[0, :2].any() for n in foot]
        are_figures = all(own) or (of_all[:, :2].any() and of_all.any(axis=1).all())
        if are_figures and (set_off[start] or len(foot) > 1):  # one bare row is as likely a trial
            return foot
    return range(0)


def _matches(cells: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Tell for each cell whether it is the times' mean, their sum, and so on, to a millisecond."""
    if len(times := times[times > 0]) < FEWEST_TRIALS:
        return np.zeros((len(cells), 2), bool)
    spreads = times.std(), times.std(ddof=1), times.std(ddof=1) / np.sqrt(len(times))
    figures = [times.mean(), times.sum(), len(times), *spreads, *np.quantile(times, [0, 0.5, 1])]
    return abs(cells[:, None] - figures) <= (0.5 if times.mean() > 10 else 0.0005)
