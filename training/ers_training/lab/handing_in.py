"""Turn a notebook's `policy` into a file for the class tournament, and try that file."""

import ast
import re
import runpy
import subprocess
import symtable
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ers_env.files import write_whole
from ers_training.lab.feedback import check, stop_unless
from ers_training.lab.watching import watch

HEADER = "# Written by the notebook's hand_in, which replaces this file each time.\n"


class Statement(NamedTuple):
    """One top-level statement of a cell, with the notebook's names that it touches."""

    code: str
    defines: set[str]
    changes: set[str]  # as in `name.part = …` or `name[key] = …`
    uses: set[str]


def hand_in(name: str, notebook: Mapping[str, Any]) -> None:
    """Write `policy`, with all the code that it uses, to `name.py`. Then check the file as the
    tournament will. `notebook` is the notebook's `globals()`."""
    path = Path(re.sub(r"\W+", "_", name).strip("_") + ".py")
    claim = f"{path.absolute()} is ready to hand in"
    stop_unless("policy" in notebook, claim, "run the cell that defines `policy` first.")
    is_ours = not path.exists() or path.read_bytes().startswith(HEADER.encode().strip())
    stop_unless(is_ours and path.name != ".py", claim, "that name is taken or empty. Give another.")
    actions = watch(notebook["policy"]).replay.actions
    write_whole(path, HEADER + "\n" + "\n\n".join(_code_of("policy", notebook["In"])) + "\n")

    command = [sys.executable, "-m", "ers_training.cli", "tournament", "--check", "--trust"]
    trial = subprocess.run([*command, path], capture_output=True, text=True, errors="replace")
    stop_unless(trial.returncode == 0, claim, (trial.stdout or trial.stderr).strip())
    is_same = watch(runpy.run_path(str(path))["policy"]).replay.actions == actions
    is_random = watch(notebook["policy"]).replay.actions != actions
    hint = "it plays unlike your `policy`. Make each value that it uses in one statement."
    check(is_same or is_random, claim, hint)


def _code_of(wanted: str, cells: Sequence[str]) -> list[str]:
    """The latest definition of a name, and of each name that it needs, in the order they ran."""
    statements, kept, names = list(_statements(cells)), set(), [wanted]
    for name in names:  # The list grows as the loop finds more names.
        for place, statement in reversed(list(enumerate(statements))):
            if name in statement.defines | statement.changes:
                kept.add(place)
                names += statement.uses - set(names)
            if name in statement.defines:
                break
    return [statements[place].code for place in sorted(kept)]


def _statements(cells: Sequence[str]) -> Iterator[Statement]:
    for cell in cells:
        with suppress(SyntaxError):  # Such a cell never ran.
            for node in ast.parse(cell).body:
                first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
                code = "\n".join(cell.split("\n")[first - 1 : node.end_lineno])
                scope = symtable.symtable(ast.unparse(node), "cell", "exec")
                defines = {each.get_name() for each in scope.get_symbols() if each.is_local()}
                yield Statement(code, defines, set(_changed(node)), set(_globals_read(scope)))


def _changed(statement: ast.AST) -> Iterator[str]:
    for node in () if isinstance(statement, ast.FunctionDef) else ast.walk(statement):
        match node:
            case ast.Attribute(ast.Name(name), ctx=ast.Store()):
                yield name
            case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                yield name


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _globals_read(inner)
