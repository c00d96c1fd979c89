"""The render modes that every environment offers."""

import time
import warnings
from typing import TYPE_CHECKING, Any

from ers_env.engine.snapshot import Snapshot
from ers_env.extras import require_extra
from ers_env.kernel.chairs import STEP_TICKS
from ers_env.options import Options
from ers_env.parsing import choice
from ers_env.render.scene import Scene
from ers_env.render.text import render_text

if TYPE_CHECKING:  # pygame is imported only for the modes that draw
    from ers_env.render.picture import Picture
    from ers_env.render.window import Window

RENDER_MODES = ["ansi", "rgb_array", "human"]


class Renderer:
    def __init__(self, mode: str | None, options: Options) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)
        if self.mode in ("rgb_array", "human"):
            require_extra("render")
        self.fps = 1000 / options.tick_ms
        self._gap_ms = sum(options.gap_ms) / 2
        self._names = [f"player_{seat}" for seat in range(options.num_players)]
        self._scene: Scene | None = None
        self._picture: Picture | None = None
        self._window: Window | None = None
        self._unwatched = False  # there is no display, or the window was closed by hand
        self._due = self._shown = 0.0

    def frames_a_second(self, decide: str) -> float:
        """The rate of a real-time video with a frame a step. An event step lasts about one gap."""
        return self.fps if decide == "tick" else max(self.fps / STEP_TICKS, 1000 / self._gap_ms)

    def follow(self, snapshot: Snapshot) -> Scene:
        """Take in a tick without drawing it."""
        self._scene = self._scene or Scene(snapshot)
        self._scene.advance(snapshot)
        return self._scene

    def render(self, snapshot: Snapshot) -> Any:
        if self.mode is None:
            warnings.warn(f"render() needs a render_mode: {', '.join(RENDER_MODES)}", stacklevel=3)
            return None
        if self.mode == "ansi":
            return render_text(snapshot)
        from ers_env.render.picture import Picture

        self._picture = self._picture or Picture(self._names)
        new_tick = self._scene is not None and snapshot["tick"] > self._scene.tick
        scene = self.follow(snapshot)
        if self.mode == "rgb_array":
            return self._picture.pixels(scene)
        if not self._unwatched:
            self._show(self._picture, scene, new_tick)
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves pygame's objects behind, and opens a window of its own."""
        return vars(self) | {"_picture": None, "_window": None, "_due": 0.0, "_shown": 0.0}

    def _show(self, picture: "Picture", scene: Scene, new_tick: bool) -> None:
        """Show the scene in a window, in real time. Very short ticks share a frame."""
        from pygame import K_ESCAPE

        from ers_env.render.window import FRAME_MS, NoDisplay, Window

        try:
            if not (self._window and self._window.is_open):
                self._window = Window("render_mode='rgb_array' works without one")
        except NoDisplay as error:
            warnings.warn(str(error), stacklevel=4)
            self._unwatched = True
            return
        now = time.perf_counter()
        self._due = max(self._due + new_tick / self.fps, now - FRAME_MS / 1000)
        time.sleep(max(0, self._due - now))
        if not new_tick or scene.snapshot["over"] or self._due - self._shown >= FRAME_MS / 1000:
            self._shown = self._due
            self._window.show(picture.draw(scene))
        if K_ESCAPE in self._window.poll():
            self._unwatched = True
            self.close()
