"""Reaction times from a user's files. Where a column, a unit or a row is in doubt, it asks."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ers_env import InputError
from ers_env.latency import MAX_MS
from ers_env.parsing import choice, shown
from ers_training.reaction_times import cells
from ers_training.reaction_times.columns import TIME_HEADING, flaw_of, time_column
from ers_training.reaction_times.drill import tally_slaps
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.kinds import Timed
from ers_training.reaction_times.sheets import Row, Sheet, parse_sheet, read_table
from ers_training.reaction_times.summaries import summary_rows
from ers_training.reaction_times.where import choose_rows, column_name, find_column

# In the files of `ers play` and the page, this column sets slow reactions apart. They are trials.
OUTCOME = "won"


class ReactionTimes(NamedTuple):
    ms: np.ndarray
    column: str  # its heading or, without one, its number from 1
    unit: str  # like `column`, a list with commas if the files differ
    reasons: Counter[str]  # how many rows were skipped, for each reason
    slaps: Counter[tuple[str, bool]]  # the drill's cards, by their kind and whether slapped
    remarks: list[str]  # about rows that stand apart, but were used


def read_reaction_times(
    *paths: Path,
    column: str | None = None,
    unit: str | None = None,
    where: Sequence[str] = (),
    encoding: str | None = None,
) -> ReactionTimes:
    """`column` is a heading, or a number from 1. `unit` is "ms" or "s". `where` holds conditions
    such as `task=go`."""
    unit = None if unit is None else choice("unit", unit, cells.UNITS)
    heading = cells.word(re.escape(column)) if column and not column.isdigit() else TIME_HEADING
    alike: dict[tuple[str, ...], dict[Path, Sheet]] = defaultdict(dict)
    for path in paths:
        text = read_table(path, encoding)
        sheet = parse_sheet(text, path, heading, column == "2" if column or unit else None)
        alike[tuple(sheet.header)][path] = sheet
    studies = [_read_study(sheets, column, unit, where) for sheets in alike.values()]
    ms, columns, units, reasons, slaps, remarks = zip(*studies, strict=True)
    return ReactionTimes(
        np.concatenate(ms),
        ", ".join(dict.fromkeys(columns)),
        ", ".join(sorted({unit for each in units for unit in each.split()})),
        sum(reasons, Counter()),
        sum(slaps, Counter()),
        [remark for each in remarks for remark in each],
    )


def _read_study(
    sheets: dict[Path, Sheet], column: str | None, unit: str | None, where: Sequence[str]
) -> ReactionTimes:
    """Read files with the same header as one, to find their column of times and kinds of rows."""
    first, (header, _) = next(iter(sheets.items()))
    source = f"{first}" + (f" and {len(sheets) - 1} more" if len(sheets) > 1 else "")
    rows = [row for sheet in sheets.values() for row in sheet.rows]
    width = len(header) or max(len(row.cells) for row in rows if row.has_number)
    names = [Row(0, header).cell(n) or str(n + 1) for n in range(width)]
    chosen, settled = choose_rows(where, names, rows, source)
    wanted = [row for row, keep in zip(rows, chosen, strict=True) if keep]
    if column is None:
        index, doubt = time_column(names, wanted, source)
    else:
        index, doubt = find_column(column, names, source), ""

    skips = np.where(chosen, "", "left out by --where").astype(object)
    skips[[not row.filled for row in rows]] = "empty"
    ms, units, start = np.full(len(rows), np.nan), [], 0
    for path, sheet in sheets.items():
        summaries = summary_rows(sheet.rows, index)
        timed = []
        for place, row in enumerate(sheet.rows, start):
            if place - start in summaries:
                skips[place] = skips[place] or "a summary, or unlike the trials"
            elif not skips[place] and cells.is_timed(row.cell(index)):
                timed.append(place)
        ms[timed], found = _in_ms([rows[n] for n in timed], index, names[index], path, unit)
        units.append(found)
        start += len(sheet.rows)
    skips[np.isnan(ms) & (skips == "")] = "no time"
    skips[ms <= 0] = "a time of 0 or less"  # 0 and -1 mark missed trials
    skips[ms > MAX_MS] = f"a time over {MAX_MS // 1000} s"

    trials, ms = [rows[n] for n in np.flatnonzero(skips == "")], ms[skips == ""]
    flags = ["--column", column_name(names, index)] if doubt and trials else []
    timed_rows = Timed(names, trials, ms)
    labels = [n for n, name in enumerate(names) if n != index and name != OUTCOME]
    # A `--where` is the user's answer. After one, only a timer's rows are worth another question.
    if kinds := timed_rows.question([n for n in labels if n not in settled], bool(where), *flags):
        how = "are as steady as a timer's" if where else "stand apart, as screens and time-outs do"
        doubt = doubt or f"some rows of {source} {how}"
        raise InputError(f"{doubt}. Add the flags of the line that holds your trials:{kinds}")
    if flaw := flaw_of(ms, are_trials=True):
        raise InputError(
            f"a fit needs at least {MIN_TIMES} times, and column {shown(names[index])} of "
            f"{source} {flaw}. Rows skipped: {len(rows) - len(ms)}"
        )
    reasons, slaps = Counter(filter(None, skips)), tally_slaps(names, wanted)
    remarks = timed_rows.remarks(labels) if where else []
    return ReactionTimes(ms, names[index], " ".join(units), reasons, slaps, remarks)


def _in_ms(
    rows: list[Row], column: int, name: str, path: Path, unit: str | None
) -> tuple[np.ndarray, str]:
    """Return one file's times in milliseconds, and the unit that it wrote them in."""
    texts = [row.cell(column) for row in rows]
    for row, text in zip(rows, texts, strict=True):
        if not cells.is_number(text):  # a broken number may be a misread file
            raise InputError(
                f"{path}, line {row.line}: {shown(text)} is not a time such as 412 or 0.412; "
                "correct it, or choose another --column"
            )
    place = f"column {shown(name)} of {path}"
    stated = cells.stated_unit(name, texts, place)
    times = cells.values(texts, in_ms=(unit or stated) == "ms")
    if not (times > 0).any():
        return times, ""
    unit = unit or cells.likely_unit(times[times > 0], stated, place)
    if np.median(times[times > 0]) * cells.UNITS[unit] > MAX_MS:
        raise InputError(f"in {unit}, {place} is over the limit of {MAX_MS:,} ms: check --unit")
    return times * cells.UNITS[unit], unit
