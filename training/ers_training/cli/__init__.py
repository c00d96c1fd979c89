"""The `ers` command. Each module here has `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from ers_env import InputError, __version__
from ers_env.parsing import choice, spelling, unknown
from ers_training.output import say

COMMANDS = {
    "train": "train an agent with PPO, then evaluate it",
    "eval": "measure agents against opponents",
    "bench": "score agents on the slap-v1 suite",
    "report": "turn a benchmark's folder into one HTML page",
    "sweep": "train and evaluate a grid of seeds and settings",
    "fit-latency": "fit a latency to measured reaction times",
    "watch": "watch agents play, or save their game",
    "replay": "play a saved game back",
    "play": "play against agents with the space bar",
}


class _Store(argparse.Action):
    """A flag that takes a list adds to it when it is given again."""

    def __call__(self, parser: Any, args: Any, values: Any, flag: str | None = None) -> None:
        earlier = getattr(args, self.dest, None)
        adds = isinstance(earlier, list) and earlier is not self.default
        setattr(args, self.dest, earlier + values if adds else values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"ers: warning: {message}")
            _run(argv)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        say(f"ers: {error}")
        return 2
    except OSError as error:
        say(f"ers: {error.filename}: {error.strerror}" if error.filename else f"ers: {error}")
        return 2
    except MemoryError:
        say("ers: out of memory: ask for fewer --games, --num-tables or --n-steps")
        return 2
    except KeyboardInterrupt:
        say("ers: interrupted")
        return 130
    return 0


def _run(argv: list[str]) -> None:
    if not argv or argv[0].startswith("-"):
        listing = "\n".join(f"  {name:12} {about}" for name, about in COMMANDS.items())
        parser = _Parser(
            prog="ers",
            usage="ers COMMAND ...",
            description=f"Egyptian Rat Screw for reinforcement learning.\n\ncommands:\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"ers-env {__version__}")
        parser.parse_args(argv or ["--help"])
        return
    name = choice("command", argv[0], COMMANDS)
    command = importlib.import_module(f"ers_training.cli.{spelling(name)}")
    parser = _Parser(prog=f"ers {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    command.run(parser.parse_args([_respell(word, parser) for word in argv[1:]]))


def _respell(word: str, parser: argparse.ArgumentParser) -> str:
    """A flag in the parser's spelling, whatever its letter case, dashes or underscores."""
    if not word.startswith("--") or word == "--":
        return word
    flag, equals, value = word.partition("=")
    flags = {spelling(known): known for known in parser._option_string_actions}
    if spelling(flag) not in flags:
        raise unknown("flag", flag, flags.values())
    return flags[spelling(flag)] + equals + value
