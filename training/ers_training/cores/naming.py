"""How a core is named: `lstm`, `none`, or `file.py:Class:key=value`."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ers_agents.loading import RUN_FILE, read_run
from ers_agents.recall import BUILT_IN_CORES
from ers_env import InputError
from ers_env.parsing import as_number, parameters, refuse, spelling
from ers_env.stored import blaming

CODE_FOLDER = "core"  # in a run folder
_OWN = re.compile(r"(.+?\.py):(\w+)(?::(.*))?", re.IGNORECASE | re.DOTALL)


class CoreName(NamedTuple):
    path: Path | None  # None for one that is built in
    name: str
    parameters: dict[str, Any]

    @classmethod
    def parse(cls, text: object) -> "CoreName":
        if isinstance(text, str) and spelling(text) in BUILT_IN_CORES:
            return cls(None, spelling(text), {})
        if not isinstance(text, str) or not (found := _OWN.fullmatch(text.strip())):
            raise refuse("core", "lstm, none, file.py:Class or file.py:Class:key=value", text)
        given = sorted(parameters(text, found[3] or "").items())
        return cls(Path(found[1]), found[2], {key: _value(value) for key, value in given})

    def copy_in(self, run: Path) -> "CoreName":
        """Name the copy of this core that the folder `run` keeps."""
        return self._replace(path=self.path and run / CODE_FOLDER / self.path.name)

    def __str__(self) -> str:
        listed = ",".join(f"{key}={value}" for key, value in self.parameters.items())
        file = self.path.as_posix() if self.path else ""
        return ":".join(filter(None, [file, self.name, listed]))


def parse_core(name: str, value: object) -> str:
    return str(CoreName.parse(value))


def kept_core(folder: Path, core: object) -> object:
    """If `folder` is a run that was trained with the file of `core`, name the run's copy of it."""
    if not core or not (name := CoreName.parse(core)).path or not (folder / RUN_FILE).exists():
        return core
    record = read_run(folder)
    with blaming(folder / RUN_FILE):
        trained_with = CoreName.parse(record["settings"].get("core") or "none")
    return str(name.copy_in(folder)) if name.path == trained_with.path else core


def refuse_other_core(run: Path, stored: CoreName, given: object) -> None:
    """A run's folder may come from anyone, so resuming it runs only code that the user names."""
    if given is None or CoreName.parse(given)[1:] != stored[1:]:
        raise InputError(
            f"{run} has the core {stored}, which is code: to run it, name it again with --core. "
            f"The run's copy is {stored.copy_in(run)}"
        )


def _value(text: str) -> Any:
    number, words = as_number(text), {"true": True, "false": False, "none": None}
    return number if number == number else words.get(spelling(text), text)
