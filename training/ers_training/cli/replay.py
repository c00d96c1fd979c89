"""`ers replay`: a saved game, in a window or into a movie."""

import argparse
from pathlib import Path

from ers_env.replay import Replay
from ers_training.cli.clip import MOVIES, Clip, add_clip_flags
from ers_training.cli.one_game import report
from ers_training.output.targets import check_target, picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.json", help="from watch or play --save")
    add_clip_flags(parser, "a .gif or a .webp")


def run(args: argparse.Namespace) -> None:
    clip = Clip.parse(args)
    replay = Replay.load(args.file)
    check_target("--save", args.save, picture(*MOVIES))
    report(replay, clip.play(replay.snapshots(), replay, args.save))
