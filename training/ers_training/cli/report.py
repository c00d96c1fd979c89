"""`ers report`."""

import argparse
from pathlib import Path

from ers_env.files import write_whole
from ers_env.parsing import InputError, refuse
from ers_training.bench.folder import INDEX
from ers_training.bench.report import render_report
from ers_training.sweep.report import write_report
from ers_training.sweep.results import SWEEP_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="the folder of a benchmark or a sweep"
    )
    parser.add_argument("--out", type=Path, metavar="FILE.html", help="default: DIR/report.html")


def run(args: argparse.Namespace) -> None:
    out = args.out or args.folder / "report.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise refuse("--out", "a file whose name ends in .html", str(out))
    if (args.folder / SWEEP_FILE).exists():
        write_report(args.folder, out)
    elif (args.folder / INDEX).exists():
        write_whole(out, render_report(args.folder))
    else:
        raise InputError(
            f"{args.folder} is not a folder that ers bench wrote, nor one that ers sweep did: "
            f"it has no {INDEX} and no {SWEEP_FILE}"
        )
    print(out)
