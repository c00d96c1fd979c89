"""The one rule for a file that a flag names: it replaces only a file of its own kind."""

import codecs
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from ers_env import InputError
from ers_env.files import whole_file
from ers_env.parsing import command_line, refuse
from ers_training.migrations.pages import UNSIGNED_PAGES

ENDS = 2**16  # the bytes at each end of a file by which its kind is known
PICTURE_MARKS = {
    ".png": rb"\A\x89PNG",
    ".svg": rb"<svg",
    ".pdf": rb"Matplotlib pdf backend",  # any other PDF may be the user's own document
    ".gif": rb"\AGIF8",
    ".webp": rb"\ARIFF(?s:....)WEBP",
}


class Kind(NamedTuple):
    """A kind of file that a flag writes, and the test of whether it may replace an existing one."""

    suffixes: Sequence[str]  # the endings that its name may have, if that matters
    may_replace: Callable[[Path], bool]
    why_not: str  # said of a file that it may not replace


def sheet(*headers: Sequence[str]) -> Kind:
    """Replace only a CSV with exactly one of these headers, so a user's added column is safe."""
    lines = "|".join(re.escape(",".join(header)) for header in headers)
    mark = rf"\A({lines})\r?\n".encode()
    return Kind((), lambda path: _bears(path, mark), "is not a table that this flag wrote")


def page(command: str) -> Kind:
    """Replace only a page whose head has `<meta name="generator" content="COMMAND">`."""
    mark = rf'<meta name="generator" content="{command}">|{UNSIGNED_PAGES[command]}'.encode()
    why_not = f"is not a page that {command} wrote"
    return Kind((".html", ".htm"), lambda path: _bears(path, mark), why_not)


def picture(*suffixes: str) -> Kind:
    def is_one(path: Path) -> bool:
        return _bears(path, PICTURE_MARKS[path.suffix.lower()])

    return Kind(suffixes, is_one, "is not a picture in that format")


def irreplaceable(suffix: str) -> Kind:
    """Never replace this kind of file. A person's game or times cannot be made again."""
    return Kind([suffix], lambda path: False, "exists")


PLOT = picture(".png", ".svg", ".pdf")


def check_target(flag: str, path: Path | None, kind: Kind) -> None:
    """Refuse, before any work, a file that could not be written or must not be replaced."""
    if path is None:
        return
    if kind.suffixes and path.suffix.lower() not in kind.suffixes:
        raise refuse(flag, f"a file that ends in {' or '.join(kind.suffixes)}", str(path))
    with suppress(_Rehearsal), whole_file(path):
        raise _Rehearsal
    if not (is_free(path) or kind.may_replace(path)):
        instead = command_line(flag, free_name(path))
        raise InputError(
            f"{path} {kind.why_not}, so it is left alone: give another name, as in {instead}"
        )


class _Rehearsal(Exception):
    """This is raised to leave `whole_file` before it replaces anything."""


def is_free(path: Path) -> bool:
    """Whether writing there would destroy nothing."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def free_name(path: Path) -> Path:
    """`path` if it is free, and otherwise the first of `name-2`, `name-3`, ... that is."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(filter(is_free, chain([path], numbered)))


def _bears(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        start = file.read(ENDS).removeprefix(codecs.BOM_UTF8)
        file.seek(max(file.tell(), os.fstat(file.fileno()).st_size - ENDS))
        return re.search(mark, start + file.read()) is not None
