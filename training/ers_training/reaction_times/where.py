"""`--column` and `--where`: the column and the rows that the user asks for."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np

from ers_env import InputError
from ers_env.parsing import as_number, refuse, shown, spelling, unknown
from ers_training.reaction_times.sheets import Row


def find_column(column: str, names: list[str], source: str) -> int:
    """Find a column by its heading, or its number from 1. `source` names the files in messages."""
    exact = [index for index, name in enumerate(names) if name == column]
    spelt = [index for index, name in enumerate(names) if spelling(name) == spelling(column)]
    found = exact or spelt or [index for index in range(len(names)) if str(index + 1) == column]
    if not found:
        raise unknown(f"column of {source}", column, names)
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found)
        raise InputError(f"{source} has more than one column {column!r}: give {numbers} instead")
    return found[0]


def column_name(names: list[str], column: int) -> str:
    """Name a column as a flag can: by its heading if that is plain, or else by its number."""
    name = names[column]
    return name if names.count(name) == 1 and re.fullmatch(r"\w[^=!]*", name) else str(column + 1)


def choose_rows(
    conditions: Iterable[str], names: list[str], rows: list[Row], source: str
) -> tuple[np.ndarray, set[int]]:
    """Tell which rows meet conditions such as `task=go` and `block!=1`, and which columns have `=`.

    In each column, a row must have one of the values named, if any are, and none ruled out.
    """
    named: dict[int, list[np.ndarray]] = defaultdict(list)
    kept, remarks = np.ones(len(rows), bool), []
    for text in conditions:
        if not (found := re.fullmatch(r"(.+?)(!=|==?)(.*)", text, re.DOTALL)):
            raise refuse("--where", "COLUMN=VALUE or COLUMN!=VALUE", text)
        name, sign, value = (part.strip() for part in found.groups())
        column = find_column(name, names, source)
        labels = [row.cell(column) for row in rows]
        has_it = np.array([_is_same(label, value) for label in labels])
        if sign == "!=":
            kept &= ~has_it
        else:
            named[column].append(has_it)
        if not has_it.any():  # it may be mistyped
            held = shown(tuple(dict.fromkeys(labels))).strip("(,)")
            remarks.append(
                f"no row of {source} has {shown(value)} in column {shown(names[column])}, "
                f"which holds {held}"
            )
    for alternatives in named.values():
        kept &= np.any(alternatives, axis=0)
    if not any(row.has_number for row, keep in zip(rows, kept, strict=True) if keep):
        raise InputError(remarks[0] if remarks else f"--where leaves no row of {source}")
    for remark in remarks:
        warnings.warn(remark, stacklevel=1)
    return kept, set(named)


def _is_same(label: str, value: str) -> bool:
    label, value = (normalize("NFKC", text).casefold() for text in (label, value))
    return value in ("*", label) or as_number(label) == as_number(value)
