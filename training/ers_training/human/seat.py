"""A person's seat: a game in real time, in which their hand lands when the key goes down."""

import time
from collections.abc import Callable

import pygame

from ers_env import FLIP, SLAP, WAIT
from ers_env.render.picture import Picture
from ers_env.render.scene import LINGER_MS, Scene
from ers_env.render.window import FRAME_MS, Window
from ers_training.human import screens
from ers_training.human.live_game import PERSON, LiveGame
from ers_training.human.presses import Presses

POLL_S = 0.001
STALL_MS = 250  # a longer wait between polls pauses the game, so that no card passes unseen
IDLE_FRAME_MS = 250
REMARK_MS = 1500


class HumanSeat:
    """Runs a game in real time. Key events carry no time, so it polls the keyboard.

    A tick is run once its time is over. By then any press in it is known, and goes to the kernel as
    the latency of a hand that was sent at the tick's start.
    """

    def __init__(self, game: LiveGame, window: Window) -> None:
        self.game, self.window, self.presses = game, window, Presses()
        self.options = game.replay.options
        self.scene = Scene(game.snapshot)
        self.picture = Picture(game.replay.names, viewer=PERSON)
        self.now_ms = 0.0
        self.zero = 0.0  # the game's time 0, by `time.perf_counter`
        self._press_ms: int | None = None  # in the tick that is under way
        self._wants_flip = False
        self._frame_due_ms = self._remark_until_ms = 0.0

    def wait_for_start(self) -> bool:
        """Whether the person pressed the space bar, rather than leave."""
        self.picture.prepare()
        screen = screens.welcome(self.picture.draw(self.scene), self.options)
        return self._wait(screen, pygame.K_SPACE) == pygame.K_SPACE

    def play(self) -> None:
        """Play until the game is over and its end has been shown, or the person leaves."""
        self.zero = time.perf_counter()
        while self.now_ms < self.game.snapshot["time_ms"] + 2 * LINGER_MS or not self._over:
            keys = self.window.poll()
            before_ms, self.now_ms = self.now_ms, self._read_clock()
            if pygame.K_SPACE in keys:
                self._press((before_ms + self.now_ms) / 2)  # it came between the two polls
            self._wants_flip |= pygame.K_f in keys
            self._run_ticks_until(self.now_ms)
            if pygame.K_ESCAPE in keys:
                return
            if self.now_ms >= self._frame_due_ms:
                self._draw()
            elif not self._over:
                self.game.think()  # ask the rivals early, so that the next tick is not late
            time.sleep(POLL_S)

    def show_results(self, summary: dict[str, str], save_times: Callable[[], str]) -> None:
        """Show the results. On S, call `save_times`, which writes a CSV and returns a remark."""
        footer = "S saves the times as a CSV  ·  Esc closes"
        while True:
            table = self.picture.draw(self.scene, self.now_ms + LINGER_MS)
            screen = screens.results(table, self.game, self.presses, summary, footer)
            if self._wait(screen, pygame.K_s) == pygame.K_ESCAPE:
                return
            footer = f"{save_times()}  ·  Esc closes"

    @property
    def _over(self) -> bool:
        return self.game.snapshot["over"]

    def _read_clock(self) -> float:
        now_ms = 1000 * (time.perf_counter() - self.zero)
        if now_ms - self.now_ms > STALL_MS:
            self.zero += (now_ms - self.now_ms) / 1000
            return self.now_ms
        return now_ms

    def _press(self, at_ms: float) -> None:
        self._run_ticks_until(at_ms)
        if self._press_ms is None and not self._over:  # a seat has one hand a tick
            self._press_ms = round(at_ms)
            self._frame_due_ms = 0
            self.scene.expect(PERSON, self._press_ms)

    def _run_ticks_until(self, until_ms: float) -> None:
        game = self.game
        while not self._over and game.snapshot["time_ms"] + self.options.tick_ms <= until_ms:
            press_ms, self._press_ms = self._press_ms, None
            if press_ms is None:
                snapshot = game.step(FLIP if self._wants_flip else WAIT)
            else:
                snapshot = game.step(SLAP, press_ms - game.snapshot["time_ms"])
                self._frame_due_ms = 0
                self._remark_until_ms = press_ms + REMARK_MS
            self._wants_flip &= snapshot["age_ms"] > 0
            self.scene.advance(snapshot)
            self.presses.note_tick(snapshot, press_ms)
            if snapshot["over"] or any(event["kind"] != "sent" for event in snapshot["events"]):
                self._frame_due_ms = 0

    def _draw(self) -> None:
        canvas = self.picture.draw(self.scene, self.now_ms)
        remark = self.presses.remark if self.now_ms < self._remark_until_ms else ""
        self.window.show(screens.in_play(canvas, self.game, remark))
        # Drawing delays the next poll, so a still table is seldom drawn.
        pause_ms = FRAME_MS if self.scene.is_moving(self.now_ms) else IDLE_FRAME_MS
        self._frame_due_ms = self.now_ms + pause_ms

    def _wait(self, screen: pygame.Surface, wanted: int) -> int:
        """Show `screen` until the `wanted` key or Escape."""
        while True:
            self.window.show(screen)
            for key in self.window.poll():
                if key in (wanted, pygame.K_ESCAPE):
                    return key
            time.sleep(2 * FRAME_MS / 1000)
