"""A game in a window, with pause, single step and speed."""

import time
from collections.abc import Iterable, Sequence

import pygame

from ers_env.engine.snapshot import Snapshot
from ers_env.render.paint import GOLD, GREY, lettering
from ers_env.render.picture import Picture
from ers_env.render.scene import Playback
from ers_env.render.window import FRAME_MS, Window

SLOWEST, FASTEST = 1 / 64, 64
HOLD_MS = 3000  # how long the end stays on the screen
KEYS = "Space pause", "→ step", "↑ ↓ speed", "Esc quit"


class Viewer:
    def __init__(
        self, snapshots: Iterable[Snapshot], names: Sequence[str], start_ms: float, speed: float
    ) -> None:
        self.playback, self.picture = Playback(snapshots), Picture(names)
        self.now_ms, self.speed, self.paused = start_ms, speed, False
        self.playback.seek(start_ms)

    def run(self, window: Window) -> None:
        """Show the game until it ends, or the watcher closes the window."""
        last = time.perf_counter()
        while pygame.K_ESCAPE not in (keys := window.poll()) and not self.finished:
            for key in keys:
                self.press(key)
            now = time.perf_counter()
            self.pass_time(min(1000 * (now - last), 100))  # a slow machine slows the game
            last = now
            window.show(self.draw())
            time.sleep(max(0, now + FRAME_MS / 1000 - time.perf_counter()))

    @property
    def finished(self) -> bool:
        since_ms = self.now_ms - self.playback.scene.snapshot["time_ms"]
        return self.playback.next_ms is None and since_ms >= HOLD_MS

    def press(self, key: int) -> None:
        if key == pygame.K_SPACE:
            self.paused = not self.paused
        elif key == pygame.K_RIGHT:
            self.paused = True
            self.now_ms = self.playback.next_ms or self.now_ms
        elif key == pygame.K_UP:
            self.speed = min(FASTEST, self.speed * 2)
        elif key == pygame.K_DOWN:
            self.speed = max(SLOWEST, self.speed / 2)
        self.playback.seek(self.now_ms)

    def pass_time(self, real_ms: float) -> None:
        if not self.paused:
            self.now_ms += real_ms * (1 if self.playback.next_ms is None else self.speed)
            self.playback.seek(self.now_ms)

    def draw(self) -> pygame.Surface:
        scene = self.playback.scene
        canvas = self.picture.draw(scene, self.now_ms)
        for line, words in enumerate(KEYS):
            canvas.blit(lettering(words, 12, GREY), (10, 8 + 15 * line))
        state = f"paused at tick {scene.tick}" if self.paused else f"× {self.speed:.3g}"
        words_drawn = lettering(state, 13, GOLD)
        canvas.blit(words_drawn, (canvas.width - 10 - words_drawn.width, 6))
        return canvas
