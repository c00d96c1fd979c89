"""Do what a tutorial says, and put the picture that it ends in into the manual.

A block that begins with a file's name, as in `# mine.py`, is saved under that name. Any other
block of Python is run, and so is each `ers` command.
"""

import argparse
import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ers_training.cli import main as ers


def follow(page: Path, folder: Path, changes: Mapping[str, str]) -> None:
    """Work through `page` in `folder`, with `changes` to its code."""
    text = page.read_text(encoding="utf-8")
    for old, new in changes.items():
        if old not in text:
            raise ValueError(f"{page} does not hold {old!r}")
        text = text.replace(old, new)
    names: dict[str, Any] = {}
    with chdir(folder):
        for language, code in re.findall(r"^```(bash|python|toml)\n(.*?)^```", text, re.M | re.S):
            if file := re.match(r"# (\w+\.(?:py|toml))\n", code):
                Path(file[1]).write_text(code, encoding="utf-8")
            elif language == "python":
                exec(compile(code, page, "exec"), names)
            else:
                for line in code.replace("\\\n", "").splitlines():
                    _run(line)


def picture_of(page: Path) -> Path:
    return page.parent / re.findall(r"!\[.*\]\((.*)\)", page.read_text(encoding="utf-8"))[-1]


def _run(line: str) -> None:
    command, _, target = line.partition(" > ")
    with ExitStack() as stack:
        if target:
            file = stack.enter_context(Path(target).open("w", encoding="utf-8"))
            stack.enter_context(redirect_stdout(file))
        if ers(shlex.split(command, comments=True)[1:]):
            raise RuntimeError(f"this failed: {line}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this folder")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (folder := args.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        follow(args.page, folder, {})
        shown = picture_of(args.page)
        shutil.copy(next(folder.rglob(shown.name)), shown)
