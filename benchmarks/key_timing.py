"""The timing error of `ers play`, with a real window under Xvfb.

A second process presses the space bar through the X server at random moments and notes when. The
key's error is when the kernel had the hand land, less that moment. A card's lag is from its time
in the game until the window has been handed the frame that shows it.

    python benchmarks/key_timing.py [PRESSES]
"""

import ctypes
import multiprocessing
import os
import subprocess
import sys
import time
from multiprocessing.connection import Connection

import numpy as np
import pygame

from ers_env import Options
from ers_env.render.window import Window
from ers_env.replay import Replay
from ers_training.human.live_game import PERSON, LiveGame
from ers_training.human.seat import HumanSeat
from ers_training.output.terminal import print_table

SPACE, ESCAPE = 0x20, 0xFF1B  # X's names for the keys


def press_keys(pipe: Connection, presses: int) -> None:
    """xdotool would add its own start-up to each press, so this calls the library under it."""
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))

    def tap(key: int) -> float:
        code = x11.XKeysymToKeycode(display, ctypes.c_ulong(key)) & 0xFF
        for down in 1, 0:
            xtest.XTestFakeKeyEvent(display, code, down, ctypes.c_ulong(0))
        moment = time.perf_counter()  # one clock for all processes
        x11.XFlush(display)
        return moment

    tap(SPACE)  # starts the game
    moments = []
    for pause in np.random.default_rng(0).uniform(0.15, 0.45, presses):
        time.sleep(pause)
        moments.append(tap(SPACE))
    time.sleep(0.3)
    tap(ESCAPE)
    pipe.send(moments)


class TimedWindow(Window):
    seat: HumanSeat

    def __init__(self) -> None:
        super().__init__("this needs Xvfb", must_be_seen=True)
        self.lags_ms: dict[float, float] = {}

    def show(self, picture: pygame.Surface) -> None:
        super().show(picture)
        if (card_ms := self.seat.scene.flipped_ms) > 0:
            now_ms = 1000 * (time.perf_counter() - self.seat.zero)
            self.lags_ms.setdefault(card_ms, now_ms - card_ms)


def measure(presses: int) -> dict[str, np.ndarray]:
    # Free false slaps keep the game going, and every one of them is drawn.
    options = Options.parse({"burn": 0, "cardless_false_slap": "free"})
    game = LiveGame(Replay(options, 0, ["You", "1", "2", "3"]), ["counter"] * 3)
    window = TimedWindow()
    window.seat = seat = HumanSeat(game, window)
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    presser = spawn.Process(target=press_keys, args=(theirs, presses), daemon=True)
    presser.start()
    seat.wait_for_start()
    seat.play()
    pressed_ms = 1000 * (np.array(ours.recv()) - seat.zero)
    window.close()
    landed_ms = [
        event["due_ms"]
        for snapshot in game.replay.snapshots()
        for event in snapshot["events"]
        if event["kind"] == "sent" and event["seat"] == PERSON
    ]
    if len(landed_ms) != presses:
        sys.exit(f"{len(landed_ms)} of {presses} presses were taken: is the machine busy?")
    return {"key": landed_ms - pressed_ms, "card": np.array(list(window.lags_ms.values()))}


def main() -> None:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            os.environ.update(DISPLAY=f":{int(server.stdout.readline())}", SDL_VIDEODRIVER="x11")
            errors = measure(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
        finally:
            pygame.quit()
            server.terminate()
    rows = [
        (name, len(ms), *(f"{each:+.1f}" for each in np.percentile(ms, [50, 5, 95, 0, 100])))
        for name, ms in errors.items()
    ]
    print_table(("late by (ms)", "count", "median", "5%", "95%", "least", "most"), rows)


if __name__ == "__main__":
    main()
