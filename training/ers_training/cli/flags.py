"""Flags made from dataclasses of settings, and the table that they and `--config` describe."""

import argparse
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from ers_env import TASKS, Options
from ers_env.options import OPTION_NAMES
from ers_env.parsing import items, shown
from ers_training.output.terminal import say
from ers_training.settings import TRAINING_NAMES, GivenSettings, read_settings

AGENT_HELP = "a policy's name, a run folder, a policy file or file.py:object"
MOST_KEYS = 6  # that a note lists by name


def add_setting_flags(parser: argparse.ArgumentParser, settings: type, title: str) -> None:
    """Add a flag for each field. A flag that is not given is absent from the parsed arguments."""
    group = parser.add_argument_group(title)
    for field in (each for each in fields(settings) if each.metadata["help"]):
        flag, about = field.name.replace("_", "-"), field.metadata["help"]
        shape: dict[str, Any] = {"metavar": "X"}
        if field.metadata["many"]:
            shape["nargs"] = "*"
        elif isinstance(field.default, bool):
            shape |= {"nargs": "?", "const": True, "metavar": "true|false"}
        if default := describe_default(field):
            about += f" (default: {default})"
        group.add_argument(f"--{flag}", help=about, default=argparse.SUPPRESS, **shape)
        if field.default is True:
            off: dict[str, Any] = {"action": "store_false", "default": argparse.SUPPRESS}
            group.add_argument(f"--no-{flag}", dest=field.name, help=f"--{flag} false", **off)


def describe_default(field: Field) -> str:
    default = field.default
    return "" if default is None or default is False else " ".join(map(str, items(default)))


def given_flags(args: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    given = {name: value for name, value in vars(args).items() if name in names}
    if len(given.get("latency_ms", ())) == 1:
        given["latency_ms"] = given["latency_ms"][0]
    return given


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings as TOML; flags win")
    add_setting_flags(parser, Options, "the table")


def add_encoding_flag(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--encoding", type=_encoding, metavar="NAME", help=about)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        allowed = "give a name such as utf-8, cp1252 or cp932"
        raise argparse.ArgumentTypeError(f"{shown(name)} is not an encoding: {allowed}") from None
    return name


def add_task_flag(parser: argparse.ArgumentParser) -> None:
    about = f"the table and the rival of a card-counting task: {', '.join(TASKS)}"
    parser.add_argument("--task", metavar="NAME", help=about, default=argparse.SUPPRESS)


def given_table(args: argparse.Namespace) -> GivenSettings:
    """Return the settings of `--config`, with the task of `--task`."""
    given = read_settings(args.config) if args.config else GivenSettings({}, [{}])
    given.training.update(given_flags(args, ("task",)))
    return given


def table_options(
    args: argparse.Namespace, seats_named: bool = False, used: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Return the table's options, from the flags and `--config`. Name the file's other keys, but
    for those that a flag replaces and those in `used`, which the caller reads itself."""
    given = given_table(args)
    ignored = [key for key in given.training if key not in ("task", *used)]
    if ignored := [key for key in ignored if not vars(args).get(key)]:
        more = f" and {len(ignored) - MOST_KEYS} more" * (len(ignored) > MOST_KEYS)
        listed = ", ".join(sorted(ignored, key=TRAINING_NAMES.index)[:MOST_KEYS]) + more
        say(f"note: this command takes only the table from {args.config}, and ignores {listed}")
    stored, *others = given.tables
    if others:
        say(f"{args.config} has {len(others) + 1} tables; this command plays the first")
    if seats_named:  # the number of agents named wins over the file, as a flag does
        stored.pop("num_players", None)
    return given._replace(tables=[stored | given_flags(args, OPTION_NAMES)]).full_tables()[0]
