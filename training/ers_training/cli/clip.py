"""The stretch of a game that `watch` and `replay` show in a window or save."""

import argparse
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ers_env import InputError
from ers_env.engine.snapshot import Snapshot
from ers_env.extras import require_extra
from ers_env.parsing import number
from ers_env.replay import Replay
from ers_training.cli.one_game import MAX_SECONDS
from ers_training.output.terminal import progress_bar, say

MOVIES = (".gif", ".webp")
MOVIE_SECONDS, MAX_MOVIE_SECONDS = 60, 3600  # by default, and at most


def add_clip_flags(parser: argparse.ArgumentParser, save_help: str) -> None:
    add = parser.add_argument
    add("--save", type=Path, metavar="FILE", help=f"write {save_help}, with no window")
    add("--start", default=0, metavar="T", help="skip this many seconds of game time")
    add(
        "--seconds",
        metavar="T",
        help=f"game time to show (default: all, or a movie of {MOVIE_SECONDS} s)",
    )
    add("--speed", default=1, metavar="X", help="0.5 is half speed (default: 1)")


@dataclass
class Clip:
    """The stretch of a game that is shown, and how fast."""

    start_ms: float
    end_ms: float
    speed: float
    capped: bool  # the end was not asked for: it keeps a movie small

    @classmethod
    def parse(cls, args: argparse.Namespace) -> "Clip":
        start = number("--start", args.start, 0, MAX_SECONDS)
        speed = number("--speed", args.speed, 1 / 64, 64)
        is_movie = args.save is not None and args.save.suffix.lower() in MOVIES
        if is_movie or args.save is None:
            require_extra("render")
        if args.seconds is None:
            seconds = MOVIE_SECONDS * speed if is_movie else math.inf
        else:
            longest = int(MAX_MOVIE_SECONDS * speed) if is_movie else MAX_SECONDS
            seconds = number("--seconds", args.seconds, 0.001, longest)
        start_ms, end_ms = round(1000 * start, 3), round(1000 * (start + seconds), 3)
        return cls(start_ms, end_ms, speed, capped=is_movie and args.seconds is None)

    def play(self, snapshots: Iterable[Snapshot], replay: Replay, path: Path | None) -> Snapshot:
        """Show it in a window or write it to `path`, and return the last snapshot reached."""
        return self._save(snapshots, replay, path) if path else self._show(snapshots, replay.names)

    def _cut(self, snapshots: Iterable[Snapshot]) -> Iterator[Snapshot]:
        """The snapshots up to the first at or after the end."""
        for snapshot in snapshots:
            yield snapshot
            if snapshot["time_ms"] >= self.end_ms:
                return
        if snapshot["time_ms"] < self.start_ms:
            raise InputError(
                f"--start must be at most {snapshot['time_ms'] / 1000:g}, the game's length"
            )

    def _show(self, snapshots: Iterable[Snapshot], names: Sequence[str]) -> Snapshot:
        from ers_env.render.viewer import Viewer
        from ers_env.render.window import Window

        with closing(Window("--save FILE.gif works without one")) as window:
            viewer = Viewer(self._cut(snapshots), names, self.start_ms, self.speed)
            viewer.run(window)
        return viewer.playback.scene.snapshot

    def _save(self, snapshots: Iterable[Snapshot], replay: Replay, path: Path) -> Snapshot:
        [last] = deque(self._cut(snapshots), maxlen=1)
        if path.suffix.lower() not in MOVIES:
            replay.save(path)
            return last
        from ers_env.render.movie import Movie

        if self.capped and not last["over"] and last["time_ms"] >= self.end_ms:
            say(f"The movie stops after {MOVIE_SECONDS} s; --seconds makes it longer.")
        end_ms = math.inf if last["over"] else self.end_ms
        movie = Movie(replay, self.start_ms, end_ms, self.speed)
        with progress_bar("frames", movie.num_frames) as advance:
            movie.save(path, advance)
        return last
