"""`ers report`."""

import argparse
from pathlib import Path

from ers_agents.loading import RUN_FILE
from ers_env import InputError
from ers_env.files import write_whole
from ers_training.bench.folder import INDEX
from ers_training.bench.report import render_report
from ers_training.cli.flags import add_encoding_flag
from ers_training.output import targets
from ers_training.sweep.folder import SWEEP_FILE
from ers_training.sweep.outside_curves import NEEDED, read_curves
from ers_training.sweep.report import Results, read_run, read_sweep, write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, nargs="?", metavar="DIR", help="a benchmark's, sweep's or run's folder"
    )
    parser.add_argument("--out", type=Path, metavar="FILE.html", help="default: DIR/report.html")
    parser.add_argument(
        "--add",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.csv",
        help=f"also draw these curves, from the columns {', '.join(NEEDED)}; may be repeated",
    )
    add_encoding_flag(parser, "the encoding of the added files, such as cp932 (default: a guess)")
    parser.add_argument(
        "--no-references", action="store_true", help="leave out a task's reference curves"
    )


def run(args: argparse.Namespace) -> None:
    folder, out = args.folder, args.out or (args.folder or Path()) / "report.html"
    is_bench = folder and (folder / INDEX).exists()
    if is_bench and args.add:
        raise InputError(f"--add needs a sweep or a run, and {folder} is a benchmark")
    results = None if is_bench else _results(folder, args.add)
    targets.check_target("--out", out, targets.page("ers report"))
    if results:
        added = read_curves(args.add, encoding=args.encoding)
        write_report(results, added, not args.no_references, out)
    else:
        write_whole(out, render_report(folder))
    print(out)


def _results(folder: Path | None, added: list[Path]) -> Results:
    if folder is None:
        if not added:
            raise InputError("give the folder of a benchmark, a sweep or a run, or --add FILE.csv")
        return Results(", ".join(path.stem for path in added), [], [])
    if (folder / SWEEP_FILE).exists():
        return read_sweep(folder)
    if (folder / RUN_FILE).exists():
        return read_run(folder)
    raise InputError(
        f"{folder} is not a folder that ers bench wrote, nor one that ers sweep or ers train did: "
        f"it has no {INDEX}, {SWEEP_FILE} or {RUN_FILE}"
    )
