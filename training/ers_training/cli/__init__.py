"""The `ers` command. Each module here has `add_arguments(parser)` and `run(args)`,
which may return an exit status.
"""

import argparse
import importlib
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

from ers_env import InputError, __version__
from ers_env.files import unencodable
from ers_env.parsing import choice, spelling, unknown
from ers_training.output.streams import forgiving_streams
from ers_training.output.terminal import say

COMMANDS = {
    "train": "train an agent with PPO, then evaluate it",
    "eval": "measure agents against opponents",
    "why": "find the situations in which one agent gains on another",
    "exploit": "train a best response to an agent, and measure what it gains",
    "bench": "score agents on a fixed suite of games",
    "report": "turn the folder of a benchmark or a sweep into one HTML page",
    "sweep": "train and evaluate a grid of seeds and settings",
    "tournament": "rank the policies that a class has handed in",
    "race": "solve the race for one card: exactly when to slap",
    "fit-latency": "fit a latency to measured reaction times",
    "watch": "watch agents play, or save their game",
    "replay": "play a saved game back",
    "play": "play against agents with the space bar",
    "web": "write the game as one page for a browser",
}
# PyTorch raises a RuntimeError, in other words for each device and system.
TORCH_OUT_OF_MEMORY = "out of memory|DefaultCPUAllocator|bad.alloc|ALLOC_FAILED"


class _Stopped(KeyboardInterrupt):
    """A signal, whose number this holds, asked the command to end."""


class _Store(argparse.Action):
    """A flag that takes a list adds to it when it is given again."""

    def __call__(self, parser: Any, args: Any, values: Any, flag: str | None = None) -> None:
        earlier = getattr(args, self.dest, None)
        adds = isinstance(earlier, list) and earlier is not self.default
        setattr(args, self.dest, earlier + values if adds else values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # None is the action of a flag that names none. argparse does not document that key, but
        # has no other way to reach the flags that are added to groups.
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        with forgiving_streams(), _signals_like_ctrl_c(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"ers: warning: {message}")
            return _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt as stop:
        say("ers: interrupted")
        return 128 + (stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT)
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        say(f"ers: {message}")
        return 2


def _explain(error: Exception) -> str | None:
    """The message for a failure that the user can mend. Any other is a bug, with a traceback."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, UnicodeEncodeError):
        return str(unencodable(error))
    from_torch = isinstance(error, RuntimeError) and re.search(TORCH_OUT_OF_MEMORY, str(error))
    if from_torch or isinstance(error, MemoryError):
        return (
            "out of memory: ask for fewer --games, --num-tables or --n-steps, or a smaller "
            "--batch-size, --layers or --lstm-units"
        )
    return None


@contextmanager
def _signals_like_ctrl_c() -> Iterator[None]:
    """`kill` and a closing terminal unwind the command, which removes drafts and ends workers."""

    def stop(number: int, frame: object) -> NoReturn:
        raise _Stopped(number)

    with ExitStack() as restore:
        may_handle = threading.current_thread() is threading.main_thread()
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)  # Windows has no SIGHUP
            if may_handle and number and signal.getsignal(number) == signal.SIG_DFL:  # not nohup
                restore.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _run(argv: list[str]) -> int:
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
        return 0
    name = choice("command", argv[0], COMMANDS)
    command = importlib.import_module(f"ers_training.cli.{spelling(name)}")
    parser = _Parser(prog=f"ers {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    args, left_over = parser.parse_known_args(list(map(_respell, argv[1:])))
    for word in left_over:
        if word.startswith("--"):
            flags = ["--help", *re.findall(r"--[a-z][a-z\d-]*", parser.format_usage())]
            raise unknown("flag", word.partition("=")[0], flags)
    if left_over:
        parser.error(f"unrecognized arguments: {' '.join(left_over)}")
    return command.run(args) or 0


def _respell(word: str) -> str:
    """A flag as the parsers spell it: in lower case, with dashes."""
    if not word.startswith("--"):
        return word
    flag, equals, value = word.partition("=")
    return spelling(flag).replace("_", "-") + equals + value
