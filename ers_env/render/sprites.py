"""Cards and hands, each drawn once and kept."""

from functools import cache

from pygame import Surface

from ers_env.cards import SUIT_SIGNS, SUITS
from ers_env.render.paint import GOLD, KEPT, SERIF, WHITE, Sketch

WIDTH, HEIGHT = 108, 148  # of a card, with a margin for its shadow
MIDDLE = WIDTH // 2, HEIGHT // 2
PAPER, BLACK, SKIN = "#fffdf7", "#1c2029", "#f7dcb9"
RED, BLUE, WINE = "#cc2936", "#27508f", "#9e2b35"

# Pips as (column, row) from the card's middle. Each of _PAIRED comes again upside down.
_CORNERS, _INNER = [(-1, -3), (1, -3)], [(-1, -1), (1, -1)]
_PAIRED = {
    **dict.fromkeys(("2", "3"), ((0, -3),)),
    **dict.fromkeys(("4", "5", "6", "7"), _CORNERS),
    "8": [*_CORNERS, (0, -1.5)],
    "9": [*_CORNERS, *_INNER],
    "10": [*_CORNERS, *_INNER, (0, -2)],
}
_SINGLE = {
    **dict.fromkeys(("3", "5", "9"), ((0, 0),)),
    **dict.fromkeys(("6", "8"), ((-1, 0), (1, 0))),
    "7": [(-1, 0), (1, 0), (0, -1.5)],
}


@cache
def card_face(rank: str, suit: str) -> Surface:
    ink, sign = RED if suit in "hd" else BLACK, SUIT_SIGNS[SUITS.index(suit)]
    face = Sketch(WIDTH, HEIGHT)
    if rank == "*":
        face.sign(ink, "★", (18, 21), 22)
    else:
        face.sign(ink, rank, (18, 21), 17 if rank == "10" else 21, SERIF)
        face.sign(ink, sign, (18, 41), 17)
    if rank in ("J", "Q", "K", "*"):
        _figure(face, rank, sign, ink)

    def pip(column: float, row: float) -> None:
        face.sign(ink, sign, (MIDDLE[0] + 15 * column, MIDDLE[1] + 13 * row), 23)

    for place in _PAIRED.get(rank, ()):
        pip(*place)
    face.mirror()
    for place in _SINGLE.get(rank, ()):
        pip(*place)
    if rank == "A":
        face.sign(ink, sign, MIDDLE, 62)
    card = _blank_card()
    card.sheet.blit(face.sheet)
    return card.done(KEPT)


@cache
def card_back() -> Surface:
    card = _blank_card()
    card.box(WINE, (11, 11, WIDTH - 22, HEIGHT - 22), 4)
    for x in range(24, WIDTH - 20, 15):
        for y in range(26, HEIGHT - 20, 16):
            card.shape("#dba68e", (x - 4, y), (x, y - 5), (x + 4, y), (x, y + 5))
    card.disc(WINE, MIDDLE, 26)
    card.disc(PAPER, MIDDLE, 20)
    card.sign(WINE, "♠", MIDDLE, 30)
    return card.done(KEPT)


@cache
def glove(cuff: str) -> Surface:
    """A hand that points up, with the middle of its palm in the middle of the sprite."""
    hand = Sketch(92, 100)
    fingers = [(34, 46, 27, 19), (43, 42, 41, 10), (52, 42, 55, 13), (59, 48, 68, 25)]
    for colour, rim in (BLACK, 1.6), (WHITE, 0):
        for x, y, tip_x, tip_y in [*fingers, (36, 62, 16, 47)]:
            hand.stroke(colour, (x, y), (tip_x, tip_y), 5.4 + rim)
        hand.stroke(colour, (46, 52), (46, 60), 18 + rim)
    for x in 39, 46, 53:
        hand.stroke("#c3c2bd", (x, 48), (46 + (x - 46) * 0.7, 61), 0.8)
    hand.box(BLACK, (27.5, 72.5, 37, 15), 6)
    hand.box(cuff, (29, 74, 34, 12), 5)
    return hand.done(KEPT)


def _blank_card() -> Sketch:
    card = Sketch(WIDTH, HEIGHT)
    for spread, shade in (3, "#00000018"), (2, "#00000030"), (1, "#00000070"):
        inset = 4 - spread
        card.box(shade, (inset, inset, WIDTH - 2 * inset, HEIGHT - 2 * inset), 8 + spread)
    card.box(PAPER, (4, 4, WIDTH - 8, HEIGHT - 8), 8)
    return card


def _figure(face: Sketch, rank: str, sign: str, ink: str) -> None:
    """The upper half of a court card or a joker."""
    robe, trim = (RED, BLUE) if ink == RED else (BLUE, RED)
    hair = {"K": "#b4b9c4", "Q": "#8a4b24"}.get(rank, "#d9a03a")
    face.box(robe, (30, 14, 48, 60))
    face.box("#fcf1d2", (31, 15, 46, 59))
    face.stroke(hair, (54, 39), (54, 50 if rank == "Q" else 43), 12)
    face.shape(robe, (31, 74), (31, 63), (46, 54), (62, 54), (76.8, 63), (76.8, 74))
    face.shape(GOLD, (41, 57), (46, 54), (62, 54), (67, 57), (58, 74), (50, 74))
    face.shape(trim, (46, 54), (62, 54), (54, 71))
    face.stroke(SKIN, (54, 39), (54, 45), 8.5)
    if rank == "K":
        face.shape(hair, (45, 45), (54, 46), (63, 45), (61, 55), (54, 62), (47, 55))
    for x in 50.5, 57.5:
        face.disc(BLACK, (x, 41), 1.1)
    face.stroke(RED, (52.3, 49), (55.7, 49), 0.8)
    if rank == "J":
        face.stroke(GOLD, (60, 28), (70, 20), 2.2)
        face.stroke(trim, (46, 30), (61, 30), 5.5)
        face.box(GOLD, (43, 33, 22, 3), 1)
    else:
        top = 24 if rank == "Q" else 21
        peaks = [(39, 25), (54, 19), (69, 25)] if rank == "*" else [(42, top), (54, 20), (66, top)]
        outline = (44, 35), peaks[0], (49, 29), peaks[1], (59, 29), peaks[2], (64, 35)
        face.shape(trim if rank == "*" else "#e2a52b", *outline)
        for peak in peaks:
            face.disc("#e2a52b" if rank == "*" else trim, peak, 2.2)
    face.sign(PAPER, "★" if rank == "*" else sign, (38.5, 68), 10)
