"""`ers tournament`: rank what a class has handed in."""

import argparse
from contextlib import closing
from multiprocessing.pool import ThreadPool
from pathlib import Path

from ers_env import InputError, Options
from ers_env.files import write_whole
from ers_env.parsing import number, parse_seed, refuse, whole
from ers_training.cli.flags import add_table_flags, table_options
from ers_training.judge.matches import MAX_GAMES
from ers_training.migrations.standings import EARLIER_STANDINGS
from ers_training.output import targets
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import print_table, progress_bar, say
from ers_training.parallel.workers import cores
from ers_training.tournament.clock import Limits
from ers_training.tournament.games import Final, Group, Terms, Trial, play_final, try_out
from ers_training.tournament.hand_ins import HandIn, digest, find_hand_ins, is_code, unpacked
from ers_training.tournament.page import standings_page
from ers_training.tournament.referee import Referee, forget_code, secret_seed, state_folder
from ers_training.tournament.standings import ROUNDS, Standing, hold_rounds, rank

TRIALS_AT_ONCE = 4  # so that an entry which hangs does not hold up the others
MOST_WORKERS = 5  # by default: each runs a group's six processes
SHEET = targets.sheet(Standing._fields, *EARLIER_STANDINGS)
PAGE = targets.page("ers tournament")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "a folder or a zip of hand-ins. Their .py files are RUN AS CODE, with your rights"
    add("entries", type=Path, metavar="ENTRIES", help=about)
    add("--check", action="store_true", help="only try each entry, and list the broken ones first")
    add("--out", type=Path, metavar="FILE.csv", help="also save the standings")
    add("--page", type=Path, metavar="FILE.html", help="also make a page to project, with a final")
    add("--games", default=40, help="games for each pair that meets (default: 40)")
    add("--minutes", default=10, help="of play, after which most cards wins a game (default: 10)")
    add("--seed", help="decides the deals and the heats (default: a secret one)")
    add("--seconds", default=20, help="the longest wait for an entry (default: 20)")
    add("--call-ms", default=2, help="the time that a call may take on average (default: 2)")
    add("--workers", help=f"groups that play at once (default: the cores, up to {MOST_WORKERS})")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> int:
    terms, seed = _terms(args), None if args.seed is None else parse_seed(args.seed)
    workers = whole("workers", args.workers or min(cores(), MOST_WORKERS), 1, 60)
    targets.check_target("--out", args.out, SHEET)
    targets.check_target("--page", args.page, PAGE)
    with unpacked(args.entries) as folder:
        hand_ins = find_hand_ins(folder, lambda at: SHEET.may_replace(at) or PAGE.may_replace(at))
        if len(hand_ins) < (1 if args.check else 2):
            wanted = "an entry" if args.check else "at least two entries"
            raise InputError(f"{args.entries} must hold {wanted}, as .py or .safetensors files")
        trials = _try_all(hand_ins, terms)
        if args.check:
            return _report_check(hand_ins, trials)
        state = state_folder(args.entries)
        digests = {each.entry: digest(folder / each.entry) for each in hand_ins if not each.failure}
        terms = terms._replace(seed=secret_seed(state, digests) if seed is None else seed)
        files = {each.entry: each.path for each in hand_ins if not trials[each.entry].failure}
        everything = digest(folder)  # code may read any of it
        digests |= {entry: everything for entry, path in files.items() if is_code(path)}
        with closing(Referee(files, digests, state, terms, workers)) as referee:
            outcome = hold_rounds(list(files), referee.play_round, terms.seed)
        outcome.failures.update({e: trial.failure for e, trial in trials.items() if trial.failure})
        if drawn := sum(match.games - sum(map(sum, match.wins)) for match in outcome.matches):
            say(f"{drawn} games ended level or were truncated, and are a win for neither entry")
        rows = rank({each.entry: each.name for each in hand_ins}, outcome)
        _print_standings(rows)
        if args.out:
            with csv_file(args.out, Standing._fields, "utf-8-sig") as write:
                for row in rows:
                    write(row)
        if args.page:
            finalists = {row.name: files[row.entry] for row in rows[:2] if row.place}
            write_whole(args.page, standings_page(rows, _final(finalists, terms)))
    forget_code(state)
    print(f"The seed was {terms.seed}.")
    return 0


def _terms(args: argparse.Namespace) -> Terms:
    options = Options.parse(table_options(args))
    if options.num_players % 2:
        raise refuse("num_players", "even, as two entries share the seats", options.num_players)
    for name, by_seat in ("latency_ms", options.latency_ms), ("sight_ms", options.sight_ticks):
        if len(set(by_seat)) > 1:
            raise InputError(f"give one {name} for all seats, or one of each pair has an edge")
    limits = Limits(
        number("seconds", args.seconds, 0.1, 3600), number("call_ms", args.call_ms, 0.01, 60_000)
    )
    games = whole("games", args.games, 1, MAX_GAMES)
    return Terms(options, games, number("minutes", args.minutes, 0.01, 100_000), limits)


def _try_all(hand_ins: list[HandIn], terms: Terms) -> dict[str, Trial]:
    def try_one(hand_in: HandIn) -> Trial:
        trial = Trial(hand_in.failure) if hand_in.failure else try_out(hand_in.path, terms)
        advance(1)
        return trial

    with (
        ThreadPool(TRIALS_AT_ONCE) as pool,
        progress_bar("trying entries", len(hand_ins)) as advance,
    ):
        trials = pool.map(try_one, hand_ins, chunksize=1)
    return {hand_in.entry: trial for hand_in, trial in zip(hand_ins, trials, strict=True)}


def _report_check(hand_ins: list[HandIn], trials: dict[str, Trial]) -> int:
    for entry, name, *_ in sorted(hand_ins, key=lambda each: not trials[each.entry].failure):
        failure, mean_ms = trials[entry]
        print(name, f"is broken: {failure}" if failure else f"works, at {mean_ms:.2f} ms a call")
    broken = sum(bool(trial.failure) for trial in trials.values())
    print(f"{broken} of {len(trials)} entries are broken.")
    return 1 if broken else 0


def _print_standings(rows: list[Standing]) -> None:
    ranked = [
        (
            row.place,
            row.name,
            f"{row.rating} [{row.rating_low}, {row.rating_high}]",
            row.games,
            f"{row.win_rate:.3f} [{row.low:.3f}, {row.high:.3f}]",
        )
        for row in rows
        if row.place
    ]
    print_table(("place", "entry", "rating [95%]", "games", "win rate [95%]"), ranked, names=2)
    for row in rows[len(ranked) :]:
        print(f"{row.name} is out: {row.failure}")


def _final(finalists: Group, terms: Terms) -> Final | None:
    try:
        if finalists:
            say("Playing the final for the page.")
            return play_final(finalists, terms._replace(seed=terms.seed + len(ROUNDS)))
    except InputError as error:
        say(f"The page has no final, as {error}")
    return None
