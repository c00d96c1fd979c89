"""`--where`: the rows that the user asks for."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ers_env.parsing import as_number, refuse, shown
from ers_training.reaction_times.columns import find_column
from ers_training.reaction_times.sheets import Row


class Condition(NamedTuple):
    equal: bool
    value: str

    def names(self, cell: str) -> bool:
        return cell.casefold() == self.value.casefold() or as_number(cell) == as_number(self.value)


class Where:
    """Conditions such as `task=go` and `block!=1`, by the index of their column."""

    def __init__(self, texts: Iterable[str], names: list[str], source: str) -> None:
        self._names, self._source = names, source
        self.conditions: dict[int, list[Condition]] = defaultdict(list)
        for text in texts:
            found = re.fullmatch(r"(.+?)(!=|==?)(.*)", text, re.DOTALL)
            if not found:
                raise refuse("--where", "COLUMN=VALUE or COLUMN!=VALUE", text)
            column, sign, value = (part.strip() for part in found.groups())
            index = find_column(column, names, source)
            self.conditions[index].append(Condition(sign != "!=", value))

    def picks_from(self, index: int) -> bool:
        """Whether the user has named values that this column must have."""
        return any(condition.equal for condition in self.conditions.get(index, ()))

    def keeps(self, row: Row) -> bool:
        """In each column, the row has one of the values named, if any are, and none ruled out."""
        for index, conditions in self.conditions.items():
            met = [each.equal for each in conditions if each.names(row.cell(index))]
            if not all(met) or (self.picks_from(index) and not met):
                return False
        return True

    def absent(self, rows: list[Row]) -> list[str]:
        """A sentence for each value that no row has, as it may be mistyped."""
        remarks = []
        for index, conditions in self.conditions.items():
            labels = list(dict.fromkeys(row.cell(index) for row in rows))
            listed = ", ".join(map(shown, labels[:10])) + ", ..." * (len(labels) > 10)
            remarks += [
                f"no row of {self._source} has {shown(each.value)} in column "
                f"{shown(self._names[index])}, which holds {listed}"
                for each in conditions
                if not any(map(each.names, labels))
            ]
        return remarks
