"""A replay as an animated GIF or WebP. Frames stream through, so memory stays flat."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from ers_env.files import whole_file
from ers_env.render.picture import SIZE, Picture
from ers_env.render.scene import LINGER_MS, Playback
from ers_env.replay import Replay

FRAME_MS = 40
EXACT = 80  # palette entries that hold a frame's commonest colours
CLEAR = 255  # the transparent palette entry, which lets the previous frame show


class Movie:
    """The game from `start_ms` to `end_ms`, or to a moment after the replay's last tick."""

    def __init__(self, replay: Replay, start_ms: float, end_ms: float, speed: float) -> None:
        self.replay, self.start_ms, self.step_ms = replay, start_ms, FRAME_MS * speed
        end_ms = min(end_ms, replay.duration_ms + 2 * LINGER_MS)
        self.num_frames = max(1, math.ceil((end_ms - start_ms) / self.step_ms))

    def frames(self, advance: Callable[[int], object] = int) -> Iterator[np.ndarray]:
        playback, picture = Playback(self.replay.snapshots()), Picture(self.replay.names)
        for index in range(self.num_frames):
            now_ms = self.start_ms + index * self.step_ms
            advance(1)
            yield picture.pixels(playback.seek(now_ms), now_ms)

    def save(self, path: Path, advance: Callable[[int], object] = int) -> None:
        """Write a GIF if the name ends in `.gif`, else a WebP. `advance` counts each frame."""
        with whole_file(path) as draft, draft.open("wb") as file:
            if path.suffix.lower() == ".gif":
                _write_gif(file, self.frames(advance))
            else:
                reel = _reel(self.frames(advance), self.num_frames)
                reel.save(file, "webp", save_all=True, duration=FRAME_MS, quality=85, method=2)


def _write_gif(file: BinaryIO, frames: Iterator[np.ndarray]) -> None:
    """Write each frame's changed pixels as they come. Pillow's `save` would keep all in memory.

    `getheader` and `getdata` are Pillow's one way to write a GIF a frame at a time.
    """
    header, _ = GifImagePlugin.getheader(Image.new("P", SIZE), info={"loop": 0})
    file.writelines(header)
    shown = next(frames)
    changed, duration_ms = np.ones(shown.shape[:2], bool), FRAME_MS
    for frame in frames:
        if np.array_equal(frame, shown) and duration_ms < 60_000:
            duration_ms += FRAME_MS
            continue
        file.writelines(_gif_frame(shown, changed, duration_ms))
        differs = frame != shown
        changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
        shown, duration_ms = frame, FRAME_MS
    file.writelines([*_gif_frame(shown, changed, duration_ms), b";"])


def _gif_frame(frame: np.ndarray, changed: np.ndarray, duration_ms: int) -> list[bytes]:
    changed[0, 0] |= not changed.any()
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    entries = np.full(changed[box].shape, CLEAR, np.uint8)
    entries[changed[box]], palette = _index_colours(frame[box][changed[box]])
    patch = Image.fromarray(entries)
    patch.putpalette(palette)
    corner = int(columns[0]), int(rows[0])
    return GifImagePlugin.getdata(
        patch,
        corner,
        duration=duration_ms,
        transparency=CLEAR,
        disposal=1,
        include_color_table=True,
    )


def _index_colours(pixels: np.ndarray) -> tuple[np.ndarray, bytes]:
    """Return each pixel's palette entry, and the palette.

    The commonest colours stay exact, or the felt would show bands and trails. The rest, mostly
    edges, share the other entries.
    """
    packed = pixels @ np.array([1 << 16, 1 << 8, 1])
    _, first, which, counts = np.unique(
        packed, return_index=True, return_inverse=True, return_counts=True
    )
    commonest_first = np.argsort(-counts, kind="stable")
    exact, rest = commonest_first[:EXACT], commonest_first[EXACT:]
    entries = np.zeros(len(counts), np.uint8)
    entries[exact] = np.arange(len(exact))
    palette = pixels[first[exact]].tobytes()
    if len(rest):
        edges = Image.fromarray(pixels[first[rest]][None])
        shared = edges.quantize(CLEAR - EXACT, Image.Quantize.MAXCOVERAGE)
        entries[rest] = EXACT + np.asarray(shared)[0]
        palette += bytes(shared.getpalette() or [])
    return entries[which], palette.ljust(3 * 256, b"\0")


def _reel(frames: Iterator[np.ndarray], count: int) -> Image.Image:
    """An image with `n_frames` and `seek`, which Pillow takes for an animation. Each frame is drawn
    when the encoder moves on to it; `append_images` would hold them all."""
    reel: Any = Image.fromarray(next(frames))
    shown = 0

    def seek(frame: int) -> None:
        nonlocal shown
        if frame > shown:
            reel.paste(Image.fromarray(next(frames)))
            shown = frame

    reel.n_frames, reel.seek = count, seek
    return reel
