"""A class tournament: every entry in a folder plays every other.

An entry is a .py file that defines `policy`, or a policy file. THE .py FILES ARE RUN AS CODE, with
your rights. Each has a process of its own, which contains accidents but not malice.
"""

import argparse
import multiprocessing
import os
import sys
import time
from contextlib import ExitStack, closing
from itertools import combinations
from multiprocessing.connection import Connection
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np

from ers_agents import load_agent
from ers_env import InputError, Options, Policy, Public
from ers_env.actions import parse_actions
from ers_env.layout import parse_level
from ers_env.parsing import number, parse_seed, refuse, whole
from ers_training.cli.flags import add_table_flags, table_options
from ers_training.matches import MAX_GAMES, Fixture, play
from ers_training.output import csv_file, print_table, progress_bar, say, with_interval
from ers_training.stats import rate_interval

SECONDS_A_CALL = 0.02
MAX_BYTES = 4 * 2**30  # an entry's memory, on Linux
COLUMNS = ("place", "entry", "games", "win_rate", "low", "high", "failure")


def serve(path: Path, pipe: Connection) -> None:
    """In the entry's own process: answer each call with (its result, what went wrong)."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    if sys.platform == "linux":  # an endless loop may fill a list faster than the clock runs out
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    pipe.send("ready")
    while True:
        method, args = pipe.recv()
        try:
            result: Any = None
            if method == "load":
                policy = load_agent(f"{path}:policy" if path.suffix.lower() == ".py" else path)
                result = parse_level(getattr(policy, "observation", "memory"))
            elif method == "act":
                result = parse_actions(policy.act(*args), args[1].shape)
            elif hasattr(policy, method):
                getattr(policy, method)(*args)
            pipe.send((result, ""))
        except BaseException as error:
            pipe.send((None, describe(error, path)))


def describe(error: BaseException, path: Path) -> str:
    frames = extract_tb((error.__cause__ or error).__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == path.name]
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    printable = "".join(letter if letter.isprintable() else " " for letter in cause[:400])
    return printable + (f" (line {lines[-1]})" if lines else "")


class Entry(Policy):
    """Stands in for a policy that runs in another process. Once that has failed, it only waits.

    It plays against a clock that holds `seconds` and regains SECONDS_A_CALL with each call, so
    neither one endless call nor many slow ones can hold up the class.
    """

    def __init__(self, path: Path, seconds: float) -> None:
        self.name, self.failure = path.name, ""
        self._seconds = self._clock = seconds
        context: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
        context.set_forkserver_preload(["ers_agents"])
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(path, far_end), daemon=True)
        self._process.start()
        far_end.close()
        self._pipe.recv()  # Python's own start is not on the entry's clock
        self.observation = self._call("load")
        self._clock = seconds

    def __copy__(self) -> "Entry":
        return self  # there is one process, and one record of its failure

    def start(self, public: Public) -> None:
        self._call("start", public)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self._call("new_game", ids, seeds, decks)

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        actions = self._call("act", observations, ids)
        return np.zeros_like(ids) if self.failure else actions

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _call(self, method: str, *args: object) -> Any:
        if self.failure:
            return None
        result = None
        try:
            self._pipe.send((method, args))
            sent = time.monotonic()
            if self._pipe.poll(self._clock):
                result, self.failure = self._pipe.recv()
            spent = time.monotonic() - sent
            if spent >= self._clock:
                self.failure = "out of time: an endless loop, or too slow"
            self._clock = min(self._clock - spent + SECONDS_A_CALL, self._seconds)
        except (EOFError, OSError):
            self.failure = "its process died"
        if self.failure:
            self.close()
        return result


def find_entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of entries")
    files = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_"))]
    paths = [path for path in files if path.suffix.lower() in (".py", ".safetensors")]
    for path in sorted(set(files) - set(paths)):
        say(f"{path.name} is passed over: an entry is a .py or .safetensors file")
    if len(paths) < 2:
        raise InputError(f"{folder} must hold at least two .py or .safetensors files")
    return paths


def round_robin(
    entries: list[Entry], options: Options, games: int, seed: int
) -> dict[Entry, np.ndarray]:
    """Each entry's wins by rival, deal and seat. No game of an entry that failed is counted."""
    pairs = list(combinations([entry for entry in entries if not entry.failure], 2))
    if not pairs:
        return {}
    seats = options.num_players
    fixtures = [Fixture(pair * (seats // 2)) for pair in pairs]  # the two sit in turn
    with progress_bar("games", len(pairs) * -(-games // seats) * seats) as advance:
        played = play(fixtures, options, games, seed, advance)
    if truncated := sum(int(rows["truncated"].sum()) for rows, _ in played):
        say(f"{truncated} games were truncated, and are a win for neither entry")
    wins: dict[Entry, list[np.ndarray]] = {}
    for pair, (rows, _) in zip(pairs, played, strict=True):
        if not any(entry.failure for entry in pair):
            side = (rows["winner"] - rows["seat"]) % 2
            for index, entry in enumerate(pair):
                wins.setdefault(entry, []).append((side == index) & ~rows["truncated"])
    return {entry: np.array(each) for entry, each in wins.items()}


def standings(entries: list[Entry], wins: dict[Entry, np.ndarray]) -> list[tuple[Any, ...]]:
    """Rows of COLUMNS, best first. Equal entries share a place."""
    rows: list[tuple[Any, ...]] = []
    rates = {entry: float(won.mean()) for entry, won in wins.items()}
    for entry in sorted(rates, key=lambda entry: -rates[entry]):
        place = 1 + sum(rate > rates[entry] for rate in rates.values())
        interval = rate_interval(wins[entry].mean(axis=(0, 2)))
        rows.append((place, entry.name, wins[entry].size, rates[entry], *interval, ""))
    for entry in entries:
        if entry not in wins:
            rows.append(
                (None, entry.name, 0, None, None, None, entry.failure or "no rival is left")
            )
    return rows


def run(args: argparse.Namespace) -> None:
    options = Options.parse(table_options(args))
    if options.num_players % 2:
        raise refuse("num_players", "even, as two entries share the seats", options.num_players)
    games, seed = whole("games", args.games, 1, MAX_GAMES), parse_seed(args.seed)
    seconds, paths = number("seconds", args.seconds, 0.1, 3600), find_entries(args.folder)
    with ExitStack() as stack:
        write = stack.enter_context(csv_file(args.out, COLUMNS)) if args.out else None
        entries = [stack.enter_context(closing(Entry(path, seconds))) for path in paths]
        rows = standings(entries, round_robin(entries, options, games, seed))
        if write:
            for row in rows:
                write(row)
    ranked = [(*row[:3], with_interval(row[3], row[4:6])) for row in rows if row[0]]
    print_table(("place", "entry", "games", "win rate [95%]"), ranked, names=2)
    for row in rows[len(ranked) :]:
        print(f"{row[1]} is out: {row[-1]}")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the entries")
    parser.add_argument("--games", default=40, help="games for each pair (default: 40)")
    parser.add_argument("--seed", default=0, help="decides the deals (default: 0)")
    parser.add_argument("--seconds", default=20, help="the longest wait for an entry (default: 20)")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="also save the standings")
    add_table_flags(parser)
    try:
        run(parser.parse_args(argv))
    except (InputError, OSError) as error:
        say(f"tournament: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the entries take turns, and each has a pool
    sys.exit(main())
