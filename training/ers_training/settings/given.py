"""Settings as users give them, in flags and files, and as runs store them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ers_env import InputError, Options
from ers_env.envs.tasks import TASKS, parse_task
from ers_env.options import OPTION_NAMES
from ers_env.parsing import keyed, plain, refuse, whole
from ers_training.cores.naming import kept_core
from ers_training.migrations.settings import VERSION, migrate
from ers_training.settings.defaults import with_defaults
from ers_training.settings.fields import MAX_ROLLOUT, TRAINING_NAMES, Training
from ers_training.settings.toml_file import read_toml


class GivenSettings(NamedTuple):
    """Only the settings that the user gave: for the run, and for each of its tables."""

    training: dict[str, Any]
    tables: list[dict[str, Any]]
    assumed: Mapping[str, Any] = {}  # defaults that take the place of `Training`'s own

    def full_tables(self) -> list[dict[str, Any]]:
        """Each table's options, with those of the task where none is given."""
        if not (task := self.training.get("task")):
            return self.tables
        return [TASKS[parse_task(task)].table(**table) for table in self.tables]

    def parse(self) -> tuple[Training, list[Options]]:
        training = Training(**with_defaults(self.training, self.tables, self.assumed))
        whole("num_tables", training.num_tables, len(self.tables), 2**16)
        tables = [Options.parse(table) for table in self.full_tables()]
        seats = 1 + training.mirror * (max(table.num_players for table in tables) - 1)
        if training.num_tables * training.n_steps * seats > MAX_ROLLOUT:
            raise InputError(
                f"num_tables times n_steps times the learner's seats is over {MAX_ROLLOUT:,}"
            )
        return training, tables


def split_settings(flat: Mapping[str, Any]) -> GivenSettings:
    """Sort settings by kind. `tables` lists further options for each of several tables."""
    known = *OPTION_NAMES, *TRAINING_NAMES, "tables", "version"
    given, assumed = migrate(keyed("setting", flat, known))
    tables = plain(given.pop("tables", [{}]))
    listed = isinstance(tables, list | tuple) and all(isinstance(each, Mapping) for each in tables)
    if not listed or not tables:
        raise refuse("tables", "a list of tables' options", tables)
    common = {name: value for name, value in given.items() if name in OPTION_NAMES}
    return GivenSettings(
        {name: value for name, value in given.items() if name in TRAINING_NAMES},
        [common | keyed("option", table, OPTION_NAMES) for table in tables],
        assumed,
    )


def read_settings(path: Path) -> GivenSettings:
    stored = read_toml(path)
    try:
        given = split_settings(stored)
        if "core" in given.training:  # the user's file may have changed since a run copied it
            given.training["core"] = kept_core(path.parent, given.training["core"])
        return given
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def join_settings(training: Training, tables: list[Options]) -> dict[str, Any]:
    """Undo `split_settings`. State every setting, so that no later default changes the run."""
    listed = [table.as_dict() for table in tables]
    if training.task:  # an option that is left out would be the task's
        for options, table in zip(listed, tables, strict=True):
            options |= {"ranks": list(table.ranks), "suits": table.suits}
    table_part = listed[0] if len(listed) == 1 else {"tables": listed}
    return {"version": VERSION, **vars(training), **table_part}
