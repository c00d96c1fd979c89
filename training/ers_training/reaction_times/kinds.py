"""Finds rows that are no trials, such as screens and time-outs, by their labels and their times."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np

from ers_env.parsing import command_line, shown
from ers_training.reaction_times.cells import is_number
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import Row
from ers_training.reaction_times.where import column_name

MOST_KINDS = 8  # a column with more numbers, or more common labels, is a measure or names people
MOST_COLUMNS, MOST_CHOICES, MOST_CONDITIONS = 3, 7, 4  # these keep a question short

Labels = dict[str, list[int]]  # the places of each label's rows, with the likeliest trials first
Choice = tuple[list[str], list[int]]  # conditions for `--where`, and the places of their rows


class Split(NamedTuple):
    """A column in which the `odd` labels have times that lie apart from the trials'."""

    name: str
    labels: Labels
    odd: list[str]

    def trials(self) -> Choice:
        """Choose the rows whose labels are not odd."""
        usual = [label for label in self.labels if label not in self.odd]
        signed = [f"={usual[0]}"] if len(usual) == 1 else [f"!={label}" for label in self.odd]
        places = sorted(chain(*(self.labels[label] for label in usual)))
        return [self.name + each for each in signed], places


class Timed(NamedTuple):
    """The rows that have a time, with those times."""

    names: list[str]
    rows: list[Row]
    ms: np.ndarray

    def question(self, columns: Collection[int], only_timers: bool, *flags: str) -> str:
        """Offer the best ways to choose rows by one of `columns`, each on a line that begins with
        `flags`. If no rows stand apart and there are no flags, return nothing."""
        if not (splits := self._splits(columns, only_timers)):
            return self._line([], [*range(len(self.ms))], *flags) if flags else ""
        name, labels, _ = splits[0]
        choices = [self._without_timers(split.trials(), columns) for split in splits]
        choices += [([f"{name}={label}"], places) for label, places in labels.items()]
        lines = list(dict.fromkeys(self._line(*choice, *flags) for choice in choices))
        everything = self._line([f"{name}=*"], [*range(len(self.ms))], *flags)
        return "".join(lines[: MOST_CHOICES - 1]) + everything

    def remarks(self, columns: Collection[int]) -> list[str]:
        """Say which rows stand apart, and how to leave them out."""
        choices = (split.trials() for split in self._splits(columns, only_timers=False))
        return [
            f"{len(odd := np.delete(self.ms, places))} times stand apart, with a median of "
            f"{np.median(odd):,.0f} ms. To leave them out, add {_flags(conditions)}"
            for conditions, places in choices
        ]

    def _splits(self, columns: Collection[int], only_timers: bool) -> list[Split]:
        """Find the few columns that set rows apart best."""
        splits = []
        for column in columns:
            labels = _labels(self.rows, column, self.ms)
            odd = _odd_labels(labels, self.ms, only_timers)
            splits += [Split(column_name(self.names, column), labels, odd)] if odd else []
        splits = [s for s in splits if len(s.trials()[0]) <= MOST_CONDITIONS] or splits
        return sorted(splits, key=lambda s: (-self._explained(s), len(s.labels)))[:MOST_COLUMNS]

    def _explained(self, split: Split) -> float:
        """Measure how much of the variance of the times' logarithms the odd labels explain."""
        logs = np.log(self.ms) - np.log(self.ms).mean()
        groups = split.trials()[1], *(split.labels[label] for label in split.odd)
        return round(sum(len(places) * logs[places].mean() ** 2 for places in groups), 6)

    def _without_timers(self, choice: Choice, columns: Collection[int]) -> Choice:
        """Add conditions until no timer's rows are left, so that no second question follows."""
        conditions, places = choice
        chosen = Timed(self.names, [self.rows[n] for n in places], self.ms[places])
        if not (timers := chosen._splits(columns, only_timers=True)):
            return choice
        more, kept = timers[0].trials()
        return self._without_timers((conditions + more, [places[n] for n in kept]), columns)

    def _line(self, conditions: list[str], places: list[int], *flags: str) -> str:
        median = f"with a median of {np.median(self.ms[places]):6,.0f} ms"
        return f"\n{len(places):6} {median}:  {_flags(conditions, *flags)}"


def _flags(conditions: list[str], *first: str) -> str:
    words = *first, *chain(*(("--where", each) for each in conditions))
    flags = command_line(*words)
    return flags if flags.isprintable() and len(flags) < 300 else f"those with {shown(words)}"


def _labels(rows: list[Row], column: int, times: np.ndarray) -> Labels:
    places = defaultdict(list)
    for place, row in enumerate(rows):
        places[row.cell(column)].append(place)
    return dict(sorted(places.items(), key=lambda label: -len(set(times[label[1]].tolist()))))


def _odd_labels(labels: Labels, times: np.ndarray, only_timers: bool) -> list[str]:
    """List the labels whose times lie apart from those of the likeliest trials."""
    common = sum(len(places) >= MIN_TIMES for places in labels.values())
    others = dict(labels)
    usual: list[int] = []
    for label in [*labels][: 1 + (len(labels) <= MOST_KINDS)]:  # add a second if one is rare
        usual += others.pop(label) if len(usual) < MIN_TIMES else []
    too_many = max(common, sum(map(is_number, labels)), len(times) / (1 + len(usual))) > MOST_KINDS
    if too_many or len(usual) < MIN_TIMES:
        return []
    return [
        label
        for label, places in others.items()
        if _is_steady(times[places])
        or (not only_timers and _lie_apart(places, times, times[usual]))
    ]


def _is_steady(times: np.ndarray) -> bool:
    """Tell whether times are as steady as a timer's, as no person's are."""
    return len(times) >= 5 and bool(np.quantile(times, 0.9) < 1.05 * np.quantile(times, 0.1))


def _lie_apart(places: list[int], times: np.ndarray, usual: np.ndarray) -> bool:
    """Other conditions and people give times that mingle with the `usual` ones. But time-outs are
    the slowest of all, and screens and practice come in regular turns or in a short block."""
    from scipy.stats import ks_2samp

    own, are_few = times[places], len(places) <= len(usual) / 2
    middle, (fast, slow) = np.median(own), np.quantile(usual, [0.25, 0.75])
    spread, steps = slow / fast, np.bincount(np.diff(places), minlength=3) / len(own)
    have_a_place = steps[1] > 0.5 if are_few else steps[2:].max() > 0.75  # a block, or turns
    return bool(
        (own.min() > usual.max() and (len(own) > 1 or middle > slow * spread))
        or middle > slow * spread**2
        or (middle < fast / spread**2 and not are_few)  # a few hasty answers are trials too
        or (have_a_place and (test := ks_2samp(own, usual)).statistic > 0.3 and test.pvalue < 0.01)
    )
