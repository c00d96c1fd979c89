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
CHANCE = 0.001  # that ordinary trials crowd together as a label's times do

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
    """The times of one task's conditions, and of its people, mingle. A timer's, a time-out's or a
    practice block's crowd into a corner of the `usual` ones, or lie far outside them."""
    own = times[places]
    low, middle, high = np.quantile(own, [0.1, 0.5, 0.9])
    fast, slow = np.quantile(usual, [0.25, 0.75])
    are_steady, are_few = high < 1.05 * low, len(own) <= len(usual) / 2
    are_a_block = are_few and len(own) > 2 * np.sum(np.diff(places) > 1)
    if are_few and middle < fast and not (are_a_block or are_steady):
        return False  # hasty answers among the trials are trials too
    met = (1 + np.sum((low <= usual) & (usual <= high))) / (1 + len(usual))
    are_crowded = are_steady or met <= (0.4 if are_a_block else 0.1)
    spread = slow / fast
    return bool(
        (are_crowded and len(own) * met ** (len(own) - 1) < CHANCE)
        or (are_few and not fast / spread**2 <= middle <= slow * spread**2)
        or (own.min() > usual.max() and (len(own) > 1 or middle > slow * spread))
    )
