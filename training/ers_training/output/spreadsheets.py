"""CSV files in which users' text stays text."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ers_env.files import whole_file


def as_cell(value: object) -> object:
    """Prepare a value for a CSV. Escape text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and (
        value.lstrip()[:1] in tuple("=+-@") or value[:1] in tuple("\t\r'")
    ):
        return "'" + value
    return int(value) if isinstance(value, bool) else value


@contextmanager
def csv_file(
    path: Path, header: Sequence[str], encoding: str = "utf-8"
) -> Iterator[Callable[[Iterable[Any]], object]]:
    """Yield a function that writes one row. The file appears when the block ends.

    Excel needs `utf-8-sig` to show accents, but a program may take its mark for text.
    """
    with (
        whole_file(path) as draft,
        draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(header)
        yield lambda row: writer.writerow(map(as_cell, row))
