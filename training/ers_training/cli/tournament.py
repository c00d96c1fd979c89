"""`ers tournament` ranks the policies that a class has handed in."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ers_env import InputError, Options
from ers_env.files import write_whole
from ers_env.parsing import number, parse_seed, refuse, whole
from ers_env.render.captions import printable
from ers_training.cli.flags import add_encoding_flag, add_table_flags, table_options
from ers_training.judge.matches import MAX_GAMES
from ers_training.migrations.standings import EARLIER_STANDINGS
from ers_training.output import targets
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import print_table, say
from ers_training.parallel.workers import cores
from ers_training.tournament.clock import Limits
from ers_training.tournament.confinement import can_confine
from ers_training.tournament.export import unpack
from ers_training.tournament.games import NEITHER, Final, Terms, Trial, play_final
from ers_training.tournament.hand_ins import Export, HandIn, is_code, read_export
from ers_training.tournament.keeping import Records
from ers_training.tournament.page import standings_page
from ers_training.tournament.referee import Referee, try_all
from ers_training.tournament.standings import Standing, hold_rounds, rank

MOST_WORKERS = 5  # by default, as each worker runs a group's six processes
SHEET = targets.sheet(Standing._fields, *EARLIER_STANDINGS)
PAGE = targets.page("ers tournament")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "entries", type=Path, metavar="ENTRIES", help="a folder or zip of hand-ins, or one to check"
    )
    add("--check", action="store_true", help="only try each entry, and say what each file is for")
    add("--trust", action="store_true", help="run students' code even where it cannot be confined")
    add("--out", type=Path, metavar="FILE.csv", help="also save the standings")
    add("--page", type=Path, metavar="FILE.html", help="also make a page to project, with a final")
    add("--games", default=40, help="games for each pair that meets (default: 40)")
    add("--minutes", default=10, help="of play, after which most cards wins a game (default: 10)")
    add("--seed", help="decides the deals and the heats (default: a secret one)")
    add("--seconds", default=20, help="the longest wait for an entry (default: 20)")
    add("--call-ms", default=2, help="the time that a call may take on average (default: 2)")
    add("--workers", help=f"groups that play at once (default: the cores, up to {MOST_WORKERS})")
    add_encoding_flag(parser, "the encoding of the names in a zip, such as cp932 (default: utf-8)")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> int:
    terms, seed = _terms(args), None if args.seed is None else parse_seed(args.seed)
    workers = whole("workers", args.workers or min(cores(), MOST_WORKERS), 1, 60)
    targets.check_target("--out", args.out, SHEET)
    targets.check_target("--page", args.page, PAGE)
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        export = _read_entries(args, scratch)
        if args.check:
            return _report_check(export, try_all(export.hand_ins, terms, scratch))
        records = Records(args.entries, export)
        seed = records.secret_seed() if seed is None else seed
        trials = try_all(export.hand_ins, terms, scratch, records)
        terms = terms._replace(seed=seed)
        sound = {each.name: each for each in export.hand_ins if not trials[each.name].failure}
        with closing(Referee(export.hand_ins, terms, scratch, records, workers)) as referee:
            outcome = hold_rounds(list(sound), referee.play_round, seed)
        outcome.failures.update({name: trials[name].failure for name in trials.keys() - sound})
        if drawn := sum(match.winners.count(NEITHER) for match in outcome.matches):
            say(f"{drawn} games ended level or were truncated, and are a win for neither entry")
        rows = rank(export.hand_ins, outcome)
        _print_standings(rows, sound)
        if args.out:
            with csv_file(args.out, Standing._fields, "utf-8-sig") as write:
                for row in rows:
                    write(row)
        if args.page:
            finalists = [sound[row.name] for row in rows[:2] if row.place]
            write_whole(args.page, standings_page(rows, _final(finalists, terms, scratch)))
    print(f"The seed was {seed}.")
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


def _read_entries(args: argparse.Namespace, scratch: Path) -> Export:
    folder = unpack(args.entries, scratch, args.encoding)
    export = read_export(folder, _is_our_output)
    if len(export.hand_ins) < (1 if args.check else 2):
        wanted = "an entry" if args.check else "at least two students' entries"
        raise InputError(f"{args.entries} must hold {wanted}, as .py or .safetensors files")
    if any(is_code(each.policy) for each in export.hand_ins) and not (args.trust or can_confine()):
        raise InputError(
            "the .py entries would run with all your rights, as only Linux 6.2 or later with "
            "Landlock can confine them. If you wrote or have read them, add --trust"
        )
    return export


def _is_our_output(path: Path) -> bool:
    return path.is_file() and (SHEET.may_replace(path) or PAGE.may_replace(path))


def _report_check(export: Export, trials: Mapping[str, Trial]) -> int:
    for each in sorted(export.hand_ins, key=lambda each: not trials[each.name].failure):
        failure, mean_ms = trials[each.name]
        verdict = f"is broken: {failure}" if failure else f"works, at {mean_ms:.2f} ms a call"
        print(each.name, verdict)
        for file, role in each.roles.items():
            print(" ", printable(file), role)
    for file, role in export.others.items():
        print(printable(file), role)
    broken = sum(bool(trial.failure) for trial in trials.values())
    print(f"{broken} of {len(trials)} entries are broken.")
    return 1 if broken else 0


def _print_standings(rows: Sequence[Standing], hand_ins: Mapping[str, HandIn]) -> None:
    ranked = [
        (
            row.place,
            row.name,
            printable(hand_ins[row.name].policy),
            f"{row.rating} [{row.rating_low}, {row.rating_high}]",
            row.games,
            f"{row.win_rate:.3f} [{row.low:.3f}, {row.high:.3f}]",
        )
        for row in rows
        if row.place
    ]
    header = "place", "student", "file", "rating [95%]", "games", "win rate [95%]"
    print_table(header, ranked, names=3)
    for row in rows:
        if row.note:
            print(f"{row.name}: {row.note}")
        if row.failure:
            print(f"{row.name} is out: {row.failure}")


def _final(finalists: Sequence[HandIn], terms: Terms, scratch: Path) -> Final | None:
    try:
        if finalists:
            say("Playing the final for the page.")
            return play_final(finalists, terms, scratch)
    except InputError as error:
        say(f"The page has no final, as {error}")
    return None
