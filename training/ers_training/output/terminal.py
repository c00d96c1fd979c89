"""Results, remarks and progress, for a person at a terminal."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.status import Status
from rich.table import Table

from ers_env import InputError
from ers_training.output.streams import ForgivingStream

_unwritten: set[Path] = set()  # optional files whose latest write failed


def _console(stderr: bool = False) -> Console:
    # Rich would answer a closed pipe by ending the program.
    file: Any = ForgivingStream(sys.stderr) if stderr and sys.stderr else None
    return Console(file=file, stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    """Print a remark on standard error."""
    _console(stderr=True).print(message, soft_wrap=True)


@contextmanager
def optional_file(path: Path) -> Iterator[None]:
    """Turn a failure to write `path` into a warning, given once until a write succeeds.

    This is for a file that the work does not need, such as a CSV that may be open in Excel.
    """
    try:
        yield
    except (OSError, InputError) as error:
        if path not in _unwritten:
            reason = getattr(error, "strerror", None) or error
            locked = isinstance(error, PermissionError)
            advice = " If another program has it open, close it there." if locked else ""
            say(f"ers: warning: cannot write {path} ({reason}); going on without it.{advice}")
        _unwritten.add(path)
    else:
        _unwritten.discard(path)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_text(lines: Sequence[str]) -> None:
    """Print a paragraph. It is wrapped only for a terminal, and never inside a name."""
    if sys.stdout and sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        lines = [
            fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines
        ]
    print(*lines, sep="\n", end="\n\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> None:
    """Print a table. The first `names` columns are text, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for column, title in enumerate(header):
        table.add_column(title, justify="left" if column < names else "right", overflow="fold")
    for row in rows:
        table.add_row(*("-" if cell is None else str(cell) for cell in row))
    console = _console()
    if not console.is_terminal:
        console.width = 1000
    with console.capture() as captured:
        console.print(table)
    print(captured.get())


def fixed(value: float | None, digits: int = 3) -> str | None:
    return None if value is None else f"{value:z.{digits}f}"


def with_interval(value: float, interval: Sequence[float], style: str = ".3f") -> str:
    return f"{value:{style}} [{interval[0]:{style}}, {interval[1]:{style}}]"


def spinner(label: str) -> Status:
    """A sign of life on a terminal's standard error, for work whose length is unknown."""
    return _console(stderr=True).status(label)


@contextmanager
def progress_bar(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, and the function that advances it."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(
        *columns, TimeElapsedColumn(), console=_console(stderr=True), redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda steps: bar.advance(task, steps)
