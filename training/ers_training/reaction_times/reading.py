"""Reaction times from a user's files. Where a column, a unit or a row is in doubt, it asks."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ers_env import InputError
from ers_env.latency import MAX_MS
from ers_env.parsing import choice, shown
from ers_training.reaction_times import cells, kinds
from ers_training.reaction_times.columns import TIME_HEADING, flaw_of, time_column
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import Row, Sheet, read_sheet
from ers_training.reaction_times.summaries import summary_rows
from ers_training.reaction_times.where import Where


class ReactionTimes(NamedTuple):
    ms: np.ndarray
    column: str  # its heading or, without one, its number from 1
    unit: str  # like `column`, a list with commas if the files differ
    reasons: Counter[str]  # for which rows below a header gave no time

    @property
    def skipped(self) -> int:
        return self.reasons.total()


def read_reaction_times(
    *paths: Path, column: str | None = None, unit: str | None = None, where: Iterable[str] = ()
) -> ReactionTimes:
    """`column` is a heading, or a number from 1. `unit` is "ms" or "s". `where` holds conditions
    such as `task=go`."""
    unit = None if unit is None else choice("unit", unit, cells.UNITS)
    heading = cells.word(re.escape(column)) if column and not column.isdigit() else TIME_HEADING
    alike: dict[tuple[str, ...], dict[Path, Sheet]] = defaultdict(dict)
    for path in paths:
        sheet = read_sheet(path, heading, column == "2" if column or unit else None)
        alike[tuple(sheet.header)][path] = sheet
    parts = [_Study(sheets, column, list(where)).times(unit) for sheets in alike.values()]
    return ReactionTimes(
        np.concatenate([part.ms for part in parts]),
        _listed(part.column for part in parts),
        _listed(unit for part in parts for unit in part.unit.split(", ")),
        sum((part.reasons for part in parts), Counter()),
    )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


class _Study:
    """Files with the same header. Their column of times and kinds of rows are judged together."""

    def __init__(self, sheets: dict[Path, Sheet], column: str | None, where: list[str]) -> None:
        self.sheets = sheets
        first, sheet = next(iter(sheets.items()))
        self.source = f"{first}" + (f" and {len(sheets) - 1} more" if len(sheets) > 1 else "")
        rows = [row for each in sheets.values() for row in each.rows]
        width = len(sheet.header) or max(len(row.cells) for row in rows if row.has_number)
        self.names = [Row(0, sheet.header).cell(n) or str(n + 1) for n in range(width)]
        self.where = Where(where, self.names, self.source)
        wanted = list(filter(self.where.keeps, rows))
        absent = self.where.absent(rows)
        if not any(row.has_number for row in wanted):
            raise InputError(absent[0] if absent else f"--where leaves no row of {self.source}")
        for remark in absent:
            warnings.warn(remark, stacklevel=1)
        self.column = time_column(column, self.names, wanted, self.source)
        marks = kinds.trial_marks(self.names, wanted, self.column)
        self.marks = {n: mark for n, mark in marks.items() if not self.where.picks_from(n)}
        self.reasons: Counter[str] = Counter()

    def times(self, unit: str | None) -> ReactionTimes:
        read = [self._timed(self._trials(path), path, unit) for path in self.sheets]
        rows = [row for timed, _, _ in read for row in timed]
        ms = np.concatenate([times for _, times, _ in read])
        settled = {self.column, *self.where.conditions}
        kinds.refuse_several_kinds(self.names, rows, ms, settled, self.source)
        name = self.names[self.column]
        if flaw := flaw_of(ms) or _mostly_one_value(ms):
            raise InputError(
                f"a fit needs at least {MIN_TIMES} times, and column {shown(name)} of "
                f"{self.source} {flaw}. Rows skipped: {self.reasons.total()}"
            )
        return ReactionTimes(ms, name, _listed(found for *_, found in read if found), self.reasons)

    def _trials(self, path: Path) -> list[Row]:
        sheet, trials = self.sheets[path], []
        has_summaries = not kinds.is_jspsych(self.names, sheet.rows)
        summaries = summary_rows(sheet.rows, self.column) if has_summaries else set()
        for place, row in enumerate(sheet.rows):
            if reason := self._why_no_trial(row, place in summaries):
                self.reasons[reason] += 1
            else:
                trials.append(row)
        return trials

    def _why_no_trial(self, row: Row, is_summary: bool) -> str | None:
        cell = row.cell(self.column)
        if not row.filled:
            return "empty"
        if not self.where.keeps(row):
            return "left out by --where"
        if is_summary:
            return "a summary, or unlike the trials"
        if not (cells.is_number(cell) or cell[:1].isdigit()):
            return "no time"
        for index, mark in self.marks.items():
            if not mark.fullmatch(row.cell(index)):
                return f"{shown(self.names[index])} is {shown(row.cell(index))}"
        return None

    def _timed(
        self, rows: list[Row], path: Path, unit: str | None
    ) -> tuple[list[Row], np.ndarray, str | None]:
        """The rows that have a possible time, those times in ms, and the file's unit."""
        texts = [row.cell(self.column) for row in rows]
        for row, text in zip(rows, texts, strict=True):
            if not cells.is_number(text):  # a broken number may be a misread file
                raise InputError(
                    f"{path}, line {row.line}: {shown(text)} is not a time such as 412 or 0.412; "
                    "correct it, or choose another --column"
                )
        place = f"column {shown(self.names[self.column])} of {path}"
        stated = cells.stated_unit(self.names[self.column], texts, place)
        times = cells.values(texts, in_ms=(unit or stated) == "ms")
        answered = times > 0  # 0 and -1 mark missed trials
        if answered.any():
            unit = unit or cells.likely_unit(times[answered], stated, place)
            times = times * cells.UNITS[unit]
            if np.median(times[answered]) > MAX_MS:
                raise InputError(
                    f"in {unit}, {place} is over the limit of {MAX_MS:,} ms: check --unit"
                )
        self.reasons["a time of 0 or less"] += int((~answered).sum())
        self.reasons[f"a time over {MAX_MS // 1000} s"] += int((times > MAX_MS).sum())
        kept = np.flatnonzero(answered & (times <= MAX_MS))
        return [rows[n] for n in kept], times[kept], unit


def _mostly_one_value(ms: np.ndarray) -> str | None:
    [(value, count)] = Counter(ms).most_common(1)
    if count > len(ms) / 2:
        return f"repeats {value:g} ms in {count} of {len(ms)} rows: leave those out with --where"
    return None
