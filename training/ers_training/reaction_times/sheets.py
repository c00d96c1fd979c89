"""A table of measurements, as experiment software and spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from ers_env import InputError
from ers_env.files import MAX_FILE_BYTES, read_text

HEAD_ROWS = 200  # the delimiter and the header are judged by these

# PsychoPy lists a trial's key presses, as in "[0.41, 0.77]". The first is the reaction.
NUMBER = re.compile(
    r"'?\[?(?P<digits>[-+−]?(?:\d{1,3}(?:[ \xa0\u202f'’.,]\d{3})+(?=[.,])|\d{1,2}[\xa0\u202f'’])?"
    r"\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(?P<unit>ms|s)?(?:(?:, .*)?\])?",
    re.IGNORECASE,
)
_MISSED = re.compile(r"\W*(?:n/?a|nan|none|null|miss(?:ed)?|timeout)?\W*", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))


class Sheet(NamedTuple):
    header: list[str]  # empty if there is none
    rows: list[Row]  # all that lies below it


def is_number(cell: str) -> bool:
    return len(cell) < 200 and NUMBER.fullmatch(cell) is not None


def is_counter(cells: list[str]) -> bool:
    """Whether these number their rows, perhaps with a few left out."""
    numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)]
    steps = [after - before for before, after in pairwise(numbers)]
    return steps.count(1) > 0.7 * len(steps) and numbers[0] < 100


def read_sheet(path: Path, heading: re.Pattern[str], split_commas: bool | None = None) -> Sheet:
    """`heading` finds a name that the header is likely to hold. `split_commas` settles whether
    bare lines such as `1,412` are two cells or one, if nothing in the file does."""
    text = read_text(path, "file").rstrip("\n\x1a").replace("．", ".")
    if re.match(r"\s*\[\s*\{", text):
        return _from_json(text, path)
    found = {mark: sum(row.has_number for row in _head(text, mark)) for mark in "\t;,"}
    # A comma comes last, as it also splits decimals. The slack is for numbers in title rows.
    delimiter = next(mark for mark in found if found[mark] >= 0.6 * max(found.values()))
    sheet = _below_header(_rows(text, delimiter, path), heading)
    if any(len(row.cells) > 1 for row in sheet.rows):
        return sheet
    split = _below_header(_rows(text, ",", path), heading)
    return split if _commas_split(split, split_commas, path) else sheet


def _parse(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)  # jsPsych keeps whole pictures in a cell
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)


def _head(text: str, delimiter: str) -> Iterator[Row]:
    return islice(_parse(text, delimiter), HEAD_ROWS)


def _rows(text: str, delimiter: str, path: Path) -> list[Row]:
    *rows, last = _parse(text + "\nend", delimiter)
    if last.cells != ["end"]:
        line = rows[-1].line + 1 if rows else 1
        raise InputError(f"{path}, line {line}: a quotation mark is never closed")
    return rows


def _from_json(text: str, path: Path) -> Sheet:
    """jsPsych's other format: a list of trials."""
    try:
        trials = json.loads(text)
        header = list(dict.fromkeys(key for trial in trials for key in trial))
        cells = [[str(trial.get(key, "")) for key in header] for trial in trials]
    except (ValueError, RecursionError, TypeError, AttributeError):
        raise InputError(f"{path} starts as JSON, but is not a whole list of trials") from None
    return Sheet(header, [Row(*each) for each in enumerate(cells, 1)])


def _below_header(rows: list[Row], heading: re.Pattern[str]) -> Sheet:
    """The header is the widest row of words. Title rows above it may hold numbers too."""
    head = rows[:HEAD_ROWS]
    numeric = [index for index, row in enumerate(head) if row.has_number] or [len(head)]
    width = median_low(row.filled for row in head if row.has_number) if head[numeric[0] :] else 1
    ranked = []
    for index, row in enumerate(head[: median_low(numeric)]):
        named = any(map(heading.search, row.cells))
        missed = any(cell and _MISSED.fullmatch(cell) for cell in row.cells) and not named
        is_title = width > 1 and not any(row.cells[1:])
        on_top = index < numeric[0]
        widest = all(row.filled > above.filled for above in head[:index])
        if (
            row.filled
            and not (row.has_number or missed or is_title)
            and (named or on_top or widest)
        ):
            ranked.append((row.filled, named, on_top, index))
    if not ranked:
        return Sheet([], rows)
    header = rows[max(ranked)[-1]].cells
    first = next(index for index, row in enumerate(rows) if row.cells == header)  # it may repeat
    return Sheet(header, rows[first + 1 :])


def _commas_split(split: Sheet, wanted: bool | None, path: Path) -> bool:
    """Whether the commas in a file with no other delimiter part cells, or lie within numbers."""
    rows = [row for row in split.rows if row.has_number]
    pairs = [row for row in rows if len(row.cells) > 1]
    if len(split.header) > 1:
        return bool(pairs) and not re.fullmatch(r"(in )?m?s(ec(onds)?)?", split.header[1].lower())
    if len(pairs) < len(rows) or any(re.match(r"0\d", row.cells[1]) for row in pairs):
        return False
    before = [row.cells[0] for row in pairs]
    if wanted or is_counter(before):
        return True
    could_be_codes = len(set(before)) > 1 and all(len(cell) <= 2 for cell in before)
    if wanted is None and could_be_codes and all(len(row.cells[1]) >= 3 for row in pairs):
        raise InputError(
            f"{path}, line {pairs[0].line}: {','.join(pairs[0].cells)!r} may be one time with a "
            "decimal comma (give --unit s) or two columns (give --column 2)"
        )
    return False
