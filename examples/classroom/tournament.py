"""A class tournament among the entries in a folder. If it is stopped, the same command goes on.

An entry is a .py file that defines `policy`, or a policy file. THE .py FILES ARE RUN AS CODE, with
your rights. The tournament survives a crash or an endless loop, but it is no sandbox.
"""

import argparse
import os
import sys
from contextlib import ExitStack, closing
from multiprocessing.pool import ThreadPool
from pathlib import Path

from contest.clock import Limits
from contest.games import Terms, Trial, play_final, try_out
from contest.page import standings_page
from contest.referee import Referee
from contest.standings import ROUNDS, Standing, hold_rounds, rank

from ers_env import InputError, Options
from ers_env.files import whole_file
from ers_env.parsing import number, parse_seed, refuse, whole
from ers_training.cli.flags import add_table_flags, table_options
from ers_training.judge.matches import MAX_GAMES
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import print_table, progress_bar, say
from ers_training.parallel.workers import cores

TRIALS_AT_ONCE = 4  # so that an entry which hangs does not hold up the others
MOST_WORKERS = 5  # by default: each runs a group's six processes


def find_entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of entries")
    files = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_"))]
    paths = [path for path in files if path.suffix.lower() in (".py", ".safetensors")]
    for path in sorted(set(files) - set(paths)):
        say(f"{path.name} is passed over: an entry is a .py or .safetensors file")
    return paths


def try_all(paths: list[Path], terms: Terms) -> dict[str, Trial]:
    trials = {}
    with ThreadPool(TRIALS_AT_ONCE) as pool, progress_bar("trying entries", len(paths)) as advance:
        for path, trial in pool.imap_unordered(lambda path: (path, try_out(path, terms)), paths):
            trials[path.name] = trial
            advance(1)
    return {path.name: trials[path.name] for path in paths}


def check(paths: list[Path], terms: Terms) -> int:
    trials = try_all(paths, terms)
    broken = {name: trial.failure for name, trial in trials.items() if trial.failure}
    for name, failure in broken.items():
        print(f"{name} is broken: {failure}")
    for name, trial in trials.items():
        if name not in broken:
            print(f"{name} works, at {trial.mean_ms:.2f} ms a call")
    print(f"{len(broken)} of {len(trials)} entries are broken.")
    return 1 if broken else 0


def hold(folder: Path, paths: list[Path], terms: Terms, workers: int) -> list[Standing]:
    trials = try_all(paths, terms)
    broken = {name: trial.failure for name, trial in trials.items() if trial.failure}
    for name, failure in broken.items():
        say(f"{name} is dropped: {failure}")
    sound = [name for name in trials if name not in broken]
    with closing(Referee(folder, terms, workers)) as referee:
        outcome = hold_rounds(sound, referee.play_round, terms.seed)
    outcome.failures.update(broken)
    if drawn := sum(match.games - sum(map(sum, match.wins)) for match in outcome.matches):
        say(f"{drawn} games ended level or were truncated, and are a win for neither entry")
    return rank(list(trials), outcome)


def print_standings(rows: list[Standing]) -> None:
    ranked = [
        (
            row.place,
            row.entry,
            f"{row.rating} [{row.rating_low}, {row.rating_high}]",
            row.games,
            f"{row.win_rate:.3f} [{row.low:.3f}, {row.high:.3f}]",
        )
        for row in rows
        if row.place
    ]
    print_table(("place", "entry", "rating [95%]", "games", "win rate [95%]"), ranked, names=2)
    for row in rows[len(ranked) :]:
        print(f"{row.entry} is out: {row.failure}")


def make_page(folder: Path, rows: list[Standing], terms: Terms) -> str:
    final, finalists = None, [folder / row.entry for row in rows[:2] if row.place]
    if finalists:
        say("Playing the final for the page.")
        try:
            final = play_final(finalists, terms._replace(seed=terms.seed + len(ROUNDS)))
        except InputError as error:
            say(f"The page has no final, as {error}")
    return standings_page(rows, final)


def parse_terms(args: argparse.Namespace) -> Terms:
    options = Options.parse(table_options(args))
    if options.num_players % 2:
        raise refuse("num_players", "even, as two entries share the seats", options.num_players)
    for name, by_seat in ("latency_ms", options.latency_ms), ("sight_ms", options.sight_ticks):
        if len(set(by_seat)) > 1:
            raise InputError(f"give one {name} for all seats, or one of each pair has an edge")
    limits = Limits(
        number("seconds", args.seconds, 0.1, 3600), number("call_ms", args.call_ms, 0.01, 60_000)
    )
    games, seed = whole("games", args.games, 1, MAX_GAMES), parse_seed(args.seed)
    return Terms(options, games, seed, limits, number("minutes", args.minutes, 0.01, 100_000))


def run(args: argparse.Namespace) -> int:
    terms, workers = parse_terms(args), whole("workers", args.workers, 1, 60)
    paths = find_entries(args.folder)
    if len(paths) < (1 if args.check else 2):
        wanted = "a .py or .safetensors file" if args.check else "at least two entries"
        raise InputError(f"{args.folder} must hold {wanted}")
    if args.check:
        return check(paths, terms)
    if args.page and args.page.suffix.lower() != ".html":
        raise refuse("--page", "a file that ends in .html", str(args.page))
    with ExitStack() as stack:  # the files open first, so that a bad path costs no games
        page = stack.enter_context(whole_file(args.page)) if args.page else None
        write = stack.enter_context(csv_file(args.out, Standing._fields)) if args.out else None
        rows = hold(args.folder, paths, terms, workers)
        print_standings(rows)
        if write:
            for row in rows:
                write(row)
        if page:
            page.write_text(make_page(args.folder, rows, terms), encoding="utf-8")
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add, workers = parser.add_argument, min(cores(), MOST_WORKERS)
    add("folder", type=Path, help="the entries")
    add("--check", action="store_true", help="only try each entry, and list the broken ones first")
    add("--out", type=Path, metavar="FILE.csv", help="also save the standings")
    add("--page", type=Path, metavar="FILE.html", help="also make a page to project, with a final")
    add("--games", default=40, help="games for each pair that meets (default: 40)")
    add("--minutes", default=10, help="of play, after which most cards wins a game (default: 10)")
    add("--seed", default=0, help="decides the deals and the heats (default: 0)")
    add("--seconds", default=20, help="the longest wait for an entry (default: 20)")
    add("--call-ms", default=2, help="the time that a call may take on average (default: 2)")
    add("--workers", default=workers, help=f"groups that play at once (default: {workers})")
    add_table_flags(parser)
    try:
        return run(parser.parse_args(argv))
    except (InputError, OSError) as error:
        say(f"tournament: {error}")
        return 2
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from the groups that were finished.")
        return 130


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # or each entry starts a thread for each core
    sys.exit(main())
