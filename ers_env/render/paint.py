"""Colours, lettering and smooth shapes. None of it needs a display."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import pygame
from pygame import Surface, Vector2
from pygame.typing import Point

from ers_env.render.captions import printable

NIGHT, PANEL, RIM = "#10161f", "#1a2330", "#35435a"
WHITE, GREY, GOLD, ALARM = "#f6f3ea", "#9fadc0", "#f5c451", "#d8402f"
SEAT_COLOURS = (
    *("#56b4e9", "#ff9457", "#c79bff", "#ff86b3"),
    *("#b5dd5a", "#5fe0cf", "#e0c9a6", "#8f9fff"),
)

SANS, BOLD, SERIF = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif-Bold"
# DejaVu has no Chinese, Japanese or Korean. Such names take one of these, where installed.
EAST_ASIAN_FONTS = "notosanscjksc,arialunicodems,hiraginosansgb,microsoftyahei,droidsansfallback"

FINE = 4  # shapes are drawn this many times too large, then shrunk, for smooth edges
KEPT = 2  # sprites stay this many times too large, so that they turn well


class Sketch:
    """A transparent sheet for smooth shapes, measured in the picture's pixels."""

    def __init__(self, width: int, height: int, fine: int = FINE) -> None:
        self.size, self.fine = Vector2(width, height), fine
        self.sheet = Surface(self.size * fine, pygame.SRCALPHA)

    def box(self, colour: str, box: Sequence[float], radius: float = 0, line: float = 0) -> None:
        scaled = [each * self.fine for each in box]
        pygame.draw.rect(self.sheet, colour, scaled, self._px(line), self._px(radius))

    def disc(self, colour: str, centre: Point, radius: float) -> None:
        pygame.draw.circle(self.sheet, colour, Vector2(centre) * self.fine, radius * self.fine)

    def shape(self, colour: str, *corners: Point) -> None:
        pygame.draw.polygon(self.sheet, colour, [Vector2(each) * self.fine for each in corners])

    def stroke(self, colour: str, start: Point, end: Point, radius: float) -> None:
        """A line with round ends."""
        start, end = Vector2(start), Vector2(end)
        side = (end - start).normalize().rotate(90) * radius
        self.shape(colour, start + side, end + side, end - side, start - side)
        self.disc(colour, start, radius)
        self.disc(colour, end, radius)

    def sign(self, colour: str, text: str, centre: Point, size: int, face: str = SANS) -> None:
        """Letters or a suit, centred on their ink."""
        drawn = lettering(text, size * self.fine, colour, face)
        put(self.sheet, drawn.subsurface(drawn.get_bounding_rect()), Vector2(centre) * self.fine)

    def mirror(self) -> None:
        """Draw a copy of the whole sheet on top of it, upside down."""
        self.sheet.blit(pygame.transform.flip(self.sheet, True, True))

    def done(self, scale: int = 1) -> Surface:
        return pygame.transform.smoothscale(self.sheet, self.size * scale)

    def _px(self, length: float) -> int:
        return round(length * self.fine)


def blend(colour: str, other: str, share: float) -> str:
    return "#{:02x}{:02x}{:02x}".format(*pygame.Color(colour).lerp(other, share))


def put(canvas: Surface, sprite: Surface, centre: Point) -> None:
    canvas.blit(sprite, sprite.get_rect(center=(round(centre[0]), round(centre[1]))))


@lru_cache(256)
def turned(sprite: Surface, degrees: float, scale: float = 1) -> Surface:
    """An oversized sprite, shrunk to its size in the picture and turned anticlockwise."""
    large = pygame.transform.rotozoom(sprite, degrees, 1)
    return pygame.transform.smoothscale_by(large, scale / KEPT)


@lru_cache(128)
def panel(width: int, height: int, colour: str, edge: str, radius: int) -> Surface:
    sketch = Sketch(width, height, KEPT)
    sketch.box(edge, (0, 0, width, height), radius)
    sketch.box(colour, (2, 2, width - 4, height - 4), radius - 2)
    return sketch.done()


@lru_cache(128)
def tag(text: str, ink: str = WHITE, colour: str = PANEL, size: int = 13) -> Surface:
    """A few words on a rounded label."""
    words = lettering(text, size, ink, BOLD)
    height = size + 9
    pill = panel(words.width + height - 4, height, colour, colour, height // 2).copy()
    put(pill, words, pill.get_rect().center)
    return pill


def row(*sprites: Surface, gap: int = 6) -> Surface:
    """Sprites side by side."""
    width = sum(sprite.width + gap for sprite in sprites) - gap
    joined = Surface((width, max(sprite.height for sprite in sprites)), pygame.SRCALPHA)
    left = 0
    for sprite in sprites:
        joined.blit(sprite, (left, (joined.height - sprite.height) // 2))
        left += sprite.width + gap
    return joined


@lru_cache(512)
def lettering(
    text: str, size: int, colour: str = WHITE, face: str = SANS, width: int = 10_000
) -> Surface:
    """One line of any text. If it is wider than `width`, its middle is cut out."""
    text = printable(text) or " "
    kept = min(len(text), width)  # no letter is narrower than a pixel
    while (drawn := _line(_shortened(text, kept), size, colour, face)).width > width:
        kept = min(kept - 1, kept * width // drawn.width)
    return drawn


def _shortened(text: str, kept: int) -> str:
    """Shorten `text` to `kept` letters by cutting out its middle."""
    if kept == len(text):
        return text
    head = kept // 2
    return f"{text[:head]}…{text[len(text) - (kept - head) :]}"


def _line(text: str, size: int, colour: str, face: str) -> Surface:
    # Fonts are never kept: any other environment's close() may shut pygame down under them.
    pygame.font.init()
    parts = []
    for east_asian, letters in groupby(text, _is_east_asian):
        run = "".join(letters)
        borrowed = pygame.font.match_font(EAST_ASIAN_FONTS) if east_asian else None
        font = pygame.Font(borrowed or _font_folder() / f"{face}.ttf", size)
        directions = set(map(unicodedata.bidirectional, run))
        if directions & {"R", "AL"} and not directions & {"L", "EN"}:
            font.set_direction(pygame.DIRECTION_RTL)
            font.set_script("Arab" if "AL" in directions else "Hebr")
        parts.append(font.render(run if font.size(run)[0] else " ", True, colour))
    return row(*parts, gap=0)


def _is_east_asian(letter: str) -> bool:
    return letter.isalpha() and unicodedata.east_asian_width(letter) in "WFH"


@cache
def _font_folder() -> Path:
    """Find the DejaVu font that comes with Matplotlib, without importing Matplotlib."""
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
