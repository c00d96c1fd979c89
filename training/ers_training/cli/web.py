"""`ers web`: the game as one page for a browser."""

import argparse
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ers_env import Options
from ers_env.files import write_whole
from ers_env.latency import PRESETS
from ers_env.replay import Replay
from ers_training.cli.flags import add_table_flags, table_options
from ers_training.cli.one_game import check_target, count_seats, is_free, seat_names, taken
from ers_training.cli.play import LEVELS
from ers_training.output.terminal import say
from ers_training.web import wasm
from ers_training.web.page import Rivals, make_page

CHAMPION = "net-memory-v2"
ABOUT_LEVELS = {
    "easy": "slow, and makes mistakes",
    "medium": "as fast as most people",
    "hard": "fast, and counts cards",
}
PAGE_MARK = b'<script id="content" type="application/json">{"kernel"'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE.html", help="the page to write")
    about = "more rivals, one for each or one for all: a baseline, a run folder or a policy file"
    add("--against", nargs="+", metavar="AGENT", help=about)
    add("--replay", type=Path, metavar="FILE.json", help="a saved game, on which the page opens")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    check_target("--out", args.out, [".html", ".htm"])
    if not is_free(args.out) and PAGE_MARK not in args.out.read_bytes():
        raise taken("--out", args.out, "is not a page of ers web")
    if wasm.is_stale():
        say(f"The page will play the earlier rules, as {wasm.STALE}")
    replay = Replay.load(args.replay) if args.replay else None
    if replay:
        deque(replay.snapshots(), maxlen=0)  # a damaged one is refused now, and not in a lecture
    against = args.against or []
    page = game_page(table_options(args, seats_named=len(against) > 1), against, replay)
    write_whole(args.out, page)
    say(f"Saved {args.out} ({len(page.encode()) / 1e6:.2f} MB). Open it in a browser.")


def game_page(table: dict[str, Any], against: Sequence[str], replay: Replay | None) -> str:
    """A page that offers the levels, the champion and the rivals in `against`."""
    table = table | {"num_players": count_seats(against, 1, table)}
    choices = [
        _rivals(level.title(), ABOUT_LEVELS[level], [policy], {"latency_ms": latency} | table)
        for level, (policy, latency) in LEVELS.items()
    ]
    choices.append(_rivals(CHAMPION, "a trained network", [CHAMPION], table))
    options = choices[-1].options
    if against:
        title = ", ".join(dict.fromkeys(map(_short_name, against)))
        choices.append(_rivals(title, "chosen for this page", against, table))
    return make_page(options, choices, len(choices) - 1 if against else 0, replay)


def _rivals(title: str, about: str, agents: Sequence[str], table: dict[str, Any]) -> Rivals:
    options = Options.parse(table)
    options = replace(options, latency_ms=(PRESETS["instant"], *options.latency_ms[1:]))
    seated = list(agents) * ((options.num_players - 1) // len(agents))
    return Rivals(title, about, options, seat_names(list(map(_short_name, seated)), 1), seated)


def _short_name(agent: str) -> str:
    """A file or a folder is called by its last part: a page should not tell where it lay."""
    return Path(agent).name.removesuffix(".safetensors") or agent
