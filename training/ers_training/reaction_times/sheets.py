"""A table of measurements, as experiment software and spreadsheets save it."""

import csv
import io
import json
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ers_env import InputError
from ers_env.files import MAX_FILE_BYTES, decode, read_bytes
from ers_training.reaction_times.cells import is_counter, is_number

HEAD_ROWS = 200  # the delimiter and the header are found among this many first rows
WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
is_missing = re.compile(r"(?i)\W*(?:n/?a|nan|none|null|miss(?:ed)?|timeout)?\W*").fullmatch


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
    rows: list[Row]  # the rows below the header


def read_table(path: Path, encoding: str | None = None) -> str:
    """Return the text of a table. A workbook's cells are joined by tabs."""
    data = read_bytes(path, "file")
    # Some programs give the ending .xls to text. A true workbook is a zip or an OLE archive.
    if path.suffix.lower() not in WORKBOOKS or not data.startswith((b"PK", b"\xd0\xcf")):
        return decode(data, path, "save it as CSV in UTF-8, or give --encoding", encoding)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        tabs = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except CalamineError as error:
        raise InputError(f"cannot read the workbook {path} ({error}): save it as CSV") from None
    filled = sorted((tab for tab in tabs if tab.height), key=lambda tab: -tab.height)
    if len(filled) > 1:
        note = f"of the sheets in {path}, only the longest, {filled[0].name!r}, was read"
        warnings.warn(f"{note}. To use another, save it as CSV", stacklevel=1)
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(
        [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row]  # as Excel rounds
        for tab in filled[:1]
        for row in tab.to_python(skip_empty_area=False)
    )
    return text.getvalue()


def parse_sheet(
    text: str, path: Path, heading: re.Pattern[str], split_commas: bool | None = None
) -> Sheet:
    """Split a table into its header and rows. `heading` matches a name that the header is likely
    to hold. `split_commas` settles whether lines such as `1,412` are two cells or one."""
    text = text.rstrip("\n\x1a").replace("．", ".")
    if not re.search(r"\d", text):
        raise InputError(f"{path} holds no numbers: give a CSV with one reaction time in each row")
    if "*** LogFrame Start ***" in text:
        raise InputError(f"{path} is an E-Prime log: export it as a table with E-DataAid first")
    if re.match(r"\s*(\[\s*)?\{", text):
        return _from_json(text, path)
    sheet = _below_header(_rows(text, _delimiter(text), path), heading)
    if all(len(row.cells) <= 1 for row in sheet.rows):
        split = _below_header(_rows(text, ",", path), heading)
        sheet = split if _commas_split(split, split_commas, path) else sheet
    if not any(row.has_number for row in sheet.rows):
        raise InputError(
            f"no cell of {path} is a number by itself, such as 412 or 0.412: separate its columns "
            "with commas, semicolons, tabs or spaces"
        )
    sheet = _with_row_names(sheet, text)
    _refuse_wide_rows(sheet, path)
    return sheet


def _delimiter(text: str) -> str:
    heads = {mark: islice(_parse(text, mark), HEAD_ROWS) for mark in "\t;,| "}
    numeric = {mark: [row for row in head if row.has_number] for mark, head in heads.items()}
    if numeric["\t"] and all(re.fullmatch(r"\d+ \d+\.\d+", row.cells[0]) for row in numeric["\t"]):
        return " "  # `1 414.5` alone could be one number, but not in every row
    # Commas and spaces also occur in numbers, so they come late. Title rows may add a few numbers.
    most = max(map(len, numeric.values()))
    return next(mark for mark, rows in numeric.items() if len(rows) >= 0.6 * most)


def _with_row_names(sheet: Sheet, text: str) -> Sheet:
    """R starts each row with its name in quotation marks, and gives those no heading."""
    header, rows = sheet.header, [row for row in sheet.rows if row.filled]
    all_wider = header and all(len(row.cells) == len(header) + 1 for row in rows)
    names = [row.cells[0] for row in rows]
    if all_wider and len(set(names)) == len(names) and f'\n"{names[0]}"' in text:
        return Sheet(["", *header], sheet.rows)
    return sheet


def _refuse_wide_rows(sheet: Sheet, path: Path) -> None:
    """A cell too many moves the later ones, as when `1,203` is written without quotation marks."""
    rows = [row for row in sheet.rows if row.has_number]
    usual = median_low(len(row.cells) for row in rows)
    width = len(sheet.header) or usual
    for row in rows:
        if any(row.cells[width:]) or len(row.cells) > max(width, usual):
            than = "the header" if sheet.header else "most rows"
            raise InputError(
                f"{path}, line {row.line} is wider than {than}, with {len(row.cells)} cells for "
                f'{width}: give each column a heading, and write 1,203 as 1203 or "1,203"'
            )


def _parse(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)  # jsPsych keeps whole pictures in a cell
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)


def _rows(text: str, delimiter: str, path: Path) -> list[Row]:
    *rows, last = _parse(text + "\nend", delimiter)
    if last.cells != ["end"]:
        line = rows[-1].line + 1 if rows else 1
        raise InputError(f"{path}, line {line}: a quotation mark is never closed")
    return rows


def _from_json(text: str, path: Path) -> Sheet:
    """Read a JSON list of trials, as jsPsych saves."""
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
    longest = max((len(row.cells) for row in head if row.has_number), default=1)
    ranked = []
    for index, row in enumerate(head[: median_low(numeric)]):
        named = any(map(heading.search, row.cells))
        missed = any(cell and is_missing(cell) for cell in row.cells) and not named
        is_title = width > 1 and not any(row.cells[1:])
        on_top = index < numeric[0]
        widest = all(row.filled > above.filled for above in head[:index])
        set_off = width > 1 and not head[index - 1].filled
        if (
            row.filled
            and not (row.has_number or missed or is_title)
            and (named or on_top or widest or set_off)
        ):
            ranked.append((min(row.filled, longest), named, on_top, index))
    if not ranked:
        return Sheet([], rows)
    header = rows[max(ranked)[-1]].cells
    first = next(index for index, row in enumerate(rows) if row.cells == header)  # it may repeat
    return Sheet(header, rows[first + 1 :])


def _commas_split(split: Sheet, wanted: bool | None, path: Path) -> bool:
    """Tell whether commas separate the cells, or are decimal marks within numbers."""
    rows = [row for row in split.rows if row.has_number]
    pairs = [row for row in rows if len(row.cells) > 1]
    before = [row.cells[0] for row in pairs]
    if len(split.header) > 1:
        # `Time, s` is one heading, but `trial,ms` is two.
        unit = re.fullmatch(r"(?:in )?(m?)s(ec(onds)?)?", split.header[1].lower())
        are_codes = unit and unit[1] and sum(len(cell) < 3 for cell in before) > len(rows) / 2
        return bool(pairs) and bool(not unit or are_codes or is_counter(before))
    if len(pairs) < len(rows) or any(re.match(r"0\d", row.cells[1]) for row in pairs):
        return False
    if wanted or is_counter(before):
        return True
    could_be_codes = len(set(before)) > 1 and all(len(cell) <= 2 for cell in before)
    if wanted is None and could_be_codes and all(len(row.cells[1]) >= 3 for row in pairs):
        raise InputError(
            f"{path}, line {pairs[0].line}: {','.join(pairs[0].cells)!r} may be one time with a "
            "decimal comma (give --unit s) or two columns (give --column 2)"
        )
    return False
