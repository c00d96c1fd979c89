"""Rows of several kinds, such as trials, screens and time-outs. Their times tell them apart."""

from collections import defaultdict
from collections.abc import Container
from itertools import chain

import numpy as np

from ers_env.parsing import command_line, shown
from ers_training.reaction_times.cells import is_number
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import Row
from ers_training.reaction_times.where import column_name

MOST_KINDS = 8  # a column with more numbers, or more common labels, is a measure or names people

Labels = dict[str, list[int]]  # the places of the rows that have each, the likeliest trials first


def ask_about_kinds(
    names: list[str], rows: list[Row], ms: np.ndarray, settled: Container[int], *flags: str
) -> str:
    """A line for each kind of row, with `flags` and the `--where` that picks it, or nothing if all
    are alike. Of the columns not `settled`, it takes the one whose labels set most rows apart."""
    columns = {n: _labels(rows, n, ms) for n in range(len(names)) if n not in settled}
    odd = {n: found for n, labels in columns.items() if (found := _odd_labels(labels, ms))}
    if not odd:
        return _line(ms, *flags) if flags else ""
    column = max(odd, key=lambda n: sum(len(columns[n][label]) for label in odd[n]))
    labels, name = columns[column], column_name(names, column)
    choices: dict[tuple[str, ...], list[int]]
    choices = {(f"={label}",): places for label, places in [*labels.items()][: 3 * MOST_KINDS]}
    if len(alike := [places for label, places in labels.items() if label not in odd[column]]) > 1:
        choices = {tuple(f"!={label}" for label in odd[column]): [*chain(*alike)]} | choices
    return "".join(
        _line(ms[places], *flags, *chain(*(("--where", name + each) for each in conditions)))
        for conditions, places in (choices | {("=*",): [*range(len(ms))]}).items()
    )


def _line(ms: np.ndarray, *words: str) -> str:
    flags = command_line(*words)
    flags = flags if flags.isprintable() and len(flags) < 300 else f"those with {shown(words)}"
    return f"\n{len(ms):6} with a median of {np.median(ms):6,.0f} ms:  {flags}"


def _labels(rows: list[Row], column: int, times: np.ndarray) -> Labels:
    places = defaultdict(list)
    for place, row in enumerate(rows):
        places[row.cell(column)].append(place)
    return dict(sorted(places.items(), key=lambda label: -len(set(times[label[1]].tolist()))))


def _odd_labels(labels: Labels, times: np.ndarray) -> list[str]:
    """Those whose times lie apart from the times of the likeliest trials."""
    common = sum(len(places) >= MIN_TIMES for places in labels.values())
    others = dict(labels)
    usual: list[int] = []
    for label in [*labels][: 1 + (len(labels) <= MOST_KINDS)]:  # few trials may share two keys
        usual += others.pop(label) if len(usual) < MIN_TIMES else []
    too_many = max(common, sum(map(is_number, labels)), len(times) / (1 + len(usual))) > MOST_KINDS
    if too_many or len(usual) < MIN_TIMES:
        return []
    return [label for label, places in others.items() if _lie_apart(places, times, times[usual])]


def _lie_apart(places: list[int], times: np.ndarray, usual: np.ndarray) -> bool:
    """A task's conditions and people give times that mingle with the `usual` ones. A timer's are
    steady, a time-out's are the slowest, and screens and practice have their own places."""
    from scipy.stats import ks_2samp

    own, are_few = times[places], len(places) <= len(usual) / 2
    low, middle, high = np.quantile(own, [0.1, 0.5, 0.9])
    fast, slow = np.quantile(usual, [0.25, 0.75])
    spread, steps = slow / fast, np.bincount(np.diff(places), minlength=3) / len(own)
    have_a_place = steps[1] > 0.5 if are_few else steps[2:].max() > 0.75  # a block, or turns
    return bool(
        (len(own) >= 5 and high < 1.05 * low)
        or (own.min() > usual.max() and (len(own) > 1 or middle > slow * spread))
        or middle > slow * spread**2
        or (middle < fast / spread**2 and not are_few)  # a few hasty answers are trials too
        or (have_a_place and (test := ks_2samp(own, usual)).statistic > 0.3 and test.pvalue < 0.01)
    )
