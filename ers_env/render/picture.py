"""A scene as pixels."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Surface, Vector2

from ers_env.cards import RANKS, SUITS
from ers_env.layout import PATTERNS
from ers_env.render import captions
from ers_env.render.paint import (
    ALARM,
    BOLD,
    GOLD,
    GREY,
    KEPT,
    NIGHT,
    PANEL,
    RIM,
    SEAT_COLOURS,
    WHITE,
    Sketch,
    blend,
    lettering,
    panel,
    put,
    row,
    tag,
    turned,
)
from ers_env.render.scene import FLIP_MS, LINGER_MS, REST_MS, RETURN_MS, Hand, Scene, eased
from ers_env.render.sprites import BLACK, PAPER, card_back, card_face, glove

SIZE = WIDTH, HEIGHT = 896, 608
STRIP = 60  # the height of the caption under the table
CENTRE = Vector2(WIDTH / 2, (HEIGHT - STRIP) / 2)
TOP_CARD = CENTRE + Vector2(40, -4)
PLATE = 172, 48
STACK_SCALE = 0.46
SHADE = "#0d3a2b"
IMPACTS = {"won": GOLD, "false": ALARM}


class Place(NamedTuple):
    """Where a seat's things lie."""

    plate: Vector2
    shoulder: Vector2  # under the plate
    stack: Vector2
    degrees: int  # the turn that makes an upright sprite face the pile


class Picture:
    """Draws one table. With a `viewer`, it hides what that seat may not see or be told."""

    def __init__(self, names: Sequence[str], viewer: int | None = None) -> None:
        self.names, self.viewer = names, viewer
        self.places = [_place(seat / len(names)) for seat in range(len(names))]
        self.canvas = Surface(SIZE, depth=32)

    def draw(self, scene: Scene, now_ms: float | None = None) -> Surface:
        """The table at `now_ms`, by default at rest at its tick. The next call draws over it."""
        snapshot = scene.snapshot
        self._scene, self._snapshot = scene, snapshot
        self._now_ms = snapshot["time_ms"] if now_ms is None else now_ms
        hands = list(filter(self._shows, scene.hands.values()))
        self.canvas.blit(_table())
        for seat in range(len(self.names)):
            self._stack(seat)
        self._pile(settled=now_ms is None)
        arms = {hand.seat: hand for hand in sorted(hands, key=self._reach)}  # one for each seat
        for hand in arms.values():
            self._arm(hand)
        for seat in range(len(self.names)):
            self._plate(seat)
        self._pile_tags()
        for hand in {hand.seat: hand for hand in hands}.values():  # each seat's latest
            self._hand_tag(hand)
        self._caption()
        if snapshot["over"]:
            self._ending()
        return self.canvas

    def pixels(self, scene: Scene, now_ms: float | None = None) -> np.ndarray:
        data = bytearray(pygame.image.tobytes(self.draw(scene, now_ms), "RGB"))
        return np.frombuffer(data, np.uint8).reshape(HEIGHT, WIDTH, 3)

    def prepare(self) -> None:
        """Draw every card now, so that none is late when it first turns."""
        for rank, suit in product(RANKS, SUITS):
            card_face(rank, suit)

    def _shows(self, hand: Hand) -> bool:
        if self.viewer is None:
            return hand.sent_ms <= self._now_ms
        return hand.stop_ms <= round(self._now_ms)

    def _reach(self, hand: Hand) -> float:
        return hand.reach(self._now_ms)

    def _stack(self, seat: int) -> None:
        place, count = self.places[seat], len(self._snapshot["hands"][seat])
        back = turned(card_back(), place.degrees, STACK_SCALE)
        for layer in range(math.ceil(count / 4)):
            put(self.canvas, back, place.stack + layer * Vector2(0.5, -1.5))

    def _pile(self, settled: bool) -> None:
        snapshot, scene = self._snapshot, self._scene
        for layer in range(min(len(snapshot["burnt"]), 6)):
            burnt = turned(card_back(), 74 + layer * 23 % 37, 0.8)
            put(self.canvas, burnt, TOP_CARD + Vector2(30 + 2 * layer, 6))
        cards = list(map(card_face, snapshot["pile"], snapshot["suits"]["pile"]))
        if not cards:
            self._sweep()
            return
        # For a person who plays, cards do not slide: each must be readable at once, in one spot.
        still = settled or self.viewer is not None
        slide = 1 if still else eased(self._now_ms - scene.flipped_ms, FLIP_MS)
        for index, card in enumerate(cards):
            spot = _spot(index, len(cards))
            if index == len(cards) - 1:
                spot = spot.lerp(self.places[scene.flipper].stack, 0.3 * (1 - slide))
            else:
                spot = _spot(index, len(cards) - 1).lerp(spot, slide)
            put(self.canvas, turned(card, _tilt(index)), spot)

    def _sweep(self) -> None:
        """Draw the last pile as it moves to its winner's stack."""
        taken = self._snapshot["last_collection"]
        if not taken or self._now_ms - taken["time_ms"] >= REST_MS + RETURN_MS:
            return
        hand, place = self._scene.winning_hand, self.places[taken["seat"]]
        since_ms = self._now_ms - (hand.stop_ms if hand else taken["time_ms"])
        gone = eased(since_ms - REST_MS, RETURN_MS)
        cards = list(map(card_face, taken["top"], taken["suits"]))
        for index, card in enumerate(cards if gone < 1 else []):
            sprite = turned(card, _tilt(index), 1 - gone * (1 - STACK_SCALE))
            put(self.canvas, sprite, _spot(index, len(cards)).lerp(place.stack, gone))

    def _pile_tags(self) -> None:
        snapshot, tags = self._snapshot, []
        if snapshot["pile"]:
            tags.append(tag(captions.counted(len(snapshot["pile"]), "card"), WHITE, SHADE))
        if snapshot["burnt"]:
            tags.append(tag(f"{len(snapshot['burnt'])} burnt", "#ffb38a", SHADE))
        if challenge := snapshot["challenge"]:
            chances = captions.counted(challenge["chances"], "chance")
            tags.append(tag(f"{chances} left", GOLD, SHADE))
        if tags:
            put(self.canvas, row(*tags), CENTRE + Vector2(0, 90))
        if snapshot["patterns"] and self.viewer is None:
            names = [each.upper() if each in PATTERNS else each for each in snapshot["patterns"]]
            made = captions.pattern_names(names)
            put(self.canvas, tag(made, BLACK, GOLD, 15), CENTRE + Vector2(0, -96))

    def _palm(self, hand: Hand) -> Vector2:
        shoulder = self.places[hand.seat].shoulder
        landing = TOP_CARD.move_towards(shoulder, 22) + Vector2(0, 12)
        return shoulder.lerp(landing, self._reach(hand))

    def _arm(self, hand: Hand) -> None:
        shoulder, palm = self.places[hand.seat].shoulder, self._palm(hand)
        if palm.distance_to(shoulder) < 1:
            return
        ahead = (palm - shoulder).normalize()
        wrist, side = palm.move_towards(shoulder, 32), ahead.rotate(90)
        colour = SEAT_COLOURS[hand.seat]
        for width, shadow in (1, 0.85), (0.9, 0.3), (0.55, 0.15):
            wide, narrow = 20 * width * side, 15 * width * side
            sleeve = [shoulder + wide, wrist + narrow, wrist - narrow, shoulder - wide]
            shade = blend(colour, BLACK, shadow)
            pygame.draw.polygon(self.canvas, shade, sleeve)
            pygame.draw.aalines(self.canvas, shade, True, sleeve)
        since_ms = self._now_ms - hand.stop_ms
        if hand.outcome in IMPACTS and 0 <= since_ms < REST_MS:
            share = since_ms / REST_MS
            radius, line = 46 + 34 * share, math.ceil(7 * (1 - share))
            pygame.draw.aacircle(self.canvas, IMPACTS[hand.outcome], palm, radius, line)
        grown = round(min(1, 0.5 + palm.distance_to(shoulder) / 100), 1)
        put(self.canvas, turned(glove(colour), round(ahead.angle_to((0, -1))), grown), palm)

    def _hand_tag(self, hand: Hand) -> None:
        since_ms, place = self._now_ms - hand.stop_ms, self.places[hand.seat]
        if hand.outcome == "false" and 0 <= since_ms < LINGER_MS:
            put(self.canvas, tag("false slap", WHITE, ALARM), place.stack)
        elif hand.outcome == "won" and 0 <= since_ms < LINGER_MS:
            words = "blind slap!" if hand.blind else "slap!"
            put(self.canvas, tag(words, BLACK, GOLD), place.stack)
        elif hand.blind and since_ms < 0 and self._reach(hand) > 0.2:
            side = (place.plate - CENTRE).normalize().rotate(90)
            below = side * math.copysign(1, side.y)  # clear of the cards' ranks
            beside = self._palm(hand) + Vector2(68 * below.x, 50 * below.y)
            put(self.canvas, tag("blind", SEAT_COLOURS[hand.seat], PANEL, 15), beside)

    def _plate(self, seat: int) -> None:
        snapshot, centre = self._snapshot, self.places[seat].plate
        moves_next = seat == snapshot["flip_owner"] and not snapshot["over"]
        states = {
            "winner": seat == snapshot["winner"],
            "out": seat in snapshot["out"],
            "collects" if snapshot["collect_next"] else "flips": moves_next,
            "locked": seat in snapshot["locked_out"],
        }
        state = next((state for state, holds in states.items() if holds), "")
        lit = state in ("winner", "collects", "flips")
        colour = GREY if state == "out" else SEAT_COLOURS[seat]
        put(self.canvas, panel(*PLATE, PANEL, GOLD if lit else RIM, 12), centre)
        left, top = centre - Vector2(PLATE) / 2 + (12, 6)
        self.canvas.blit(lettering(self.names[seat], 15, colour, BOLD, PLATE[0] - 24), (left, top))
        count = captions.counted(len(snapshot["hands"][seat]), "card")
        self.canvas.blit(lettering(count, 14), (left, top + 19))
        if state:
            word = lettering(state, 13, GOLD if lit else GREY, BOLD)
            self.canvas.blit(word, (left + PLATE[0] - 24 - word.width, top + 20))

    def _caption(self) -> None:
        snapshot, middle = self._snapshot, HEIGHT - STRIP / 2
        time = lettering(captions.clock(snapshot["time_ms"]), 15, GREY)
        self.canvas.blit(time, time.get_rect(midright=(WIDTH - 20, middle)))
        if taken := snapshot["last_collection"]:
            hand, seat = self._scene.winning_hand, taken["seat"]
            fresh = not snapshot["pile"]
            cards = map(card_face, taken["top"], taken["suits"])
            name = lettering(self.names[seat], 17, SEAT_COLOURS[seat], BOLD, 190)
            how = captions.how_taken(taken, blind=hand is not None and hand.blind)
            words = lettering(how, 17, WHITE if fresh else GREY, width=670 - name.width)
            line = row(*(_corner(card) for card in cards), gap=3)
            self.canvas.blit(line, line.get_rect(midright=(130, middle)))
            line = row(name, words)
            self.canvas.blit(line, line.get_rect(midleft=(144, middle)))

    def _ending(self) -> None:
        title, holders = captions.standing(self._snapshot, self.names)
        words = lettering(holders, 24, GOLD, BOLD, 330)
        put(self.canvas, panel(max(200, words.width + 40), 84, PANEL, GOLD, 16), CENTRE)
        put(self.canvas, lettering(title, 15), CENTRE + Vector2(0, -20))
        put(self.canvas, words, CENTRE + Vector2(0, 12))


def _place(share: float) -> Place:
    """Place the seats clockwise from the bottom, on a shape between an ellipse and a box."""
    on_circle = Vector2(0, 1).rotate(360 * share)
    x, y = (math.copysign(abs(each) ** 0.72, each) for each in on_circle)
    stack = Vector2(208 * x, 156 * y)
    return Place(
        plate=CENTRE + Vector2(350 * x, 236 * y),
        shoulder=CENTRE + Vector2(292 * x, 236 * y),
        stack=CENTRE + stack,
        degrees=round(stack.angle_to((0, 1))),
    )


def _spot(index: int, count: int) -> Vector2:
    """Place a card of the pile. The top four and the first show corners, as patterns use them."""
    depth = count - 1 - index
    left = 27 * min(depth, 3)
    if depth > 3:
        left += 2 * min(depth - 3, 8)  # only an edge shows
        left += 26 if index == 0 else 0
    return TOP_CARD - Vector2(left, 0)


def _tilt(index: int) -> int:
    return (1, -2, 0, 2, -1)[index % 5]


@cache
def _corner(card: Surface) -> Surface:
    """A card's rank and suit, on a small tile."""
    tile = panel(26, 44, PAPER, PAPER, 5).copy()
    corner = card.subsurface([KEPT * each for each in (6, 9, 23, 42)])
    put(tile, pygame.transform.smoothscale_by(corner, 0.9 / KEPT), tile.get_rect().center)
    return tile


@cache
def _table() -> Surface:
    """The background: a wooden rail, and felt that is lit in the middle."""
    sketch = Sketch(WIDTH, HEIGHT, KEPT)
    sketch.box(NIGHT, (0, 0, WIDTH, HEIGHT))
    sketch.box(PANEL, (0, HEIGHT - STRIP, WIDTH, STRIP))
    rail = [(0, "#0a0e14"), (4, "#3d2616"), (6, "#6e4526"), (10, "#80532e"), (20, "#5a381f")]
    rings = [(24, "#c9a35c"), (25.5, "#0b3526"), (29, "#0e4532")]
    glow = [(32 + 6 * step, blend("#11503a", "#1f7d59", step / 28)) for step in range(29)]
    for inset, colour in [*rail, *rings, *glow]:
        box = (40 + inset, 22 + inset, WIDTH - 80 - 2 * inset, HEIGHT - STRIP - 44 - 2 * inset)
        sketch.box(colour, box, 230 - inset)
    table = Surface(SIZE, depth=32)
    table.blit(sketch.done())
    return table
