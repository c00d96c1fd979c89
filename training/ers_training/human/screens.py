"""What `ers play` draws over the table: the rules, remarks on the way, and the results."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pygame
from pygame import Surface

from ers_env import Options
from ers_env.render import captions
from ers_env.render.paint import BOLD, GOLD, GREY, PANEL, RIM, lettering, panel, put, tag
from ers_env.render.picture import HEIGHT, STRIP, WIDTH
from ers_training.human.live_game import LiveGame
from ers_training.human.presses import Presses, Reaction
from ers_training.human.rules import example_of

SHEET = pygame.Rect(128, 64, WIDTH - 256, HEIGHT - 148)
TEXT_WIDTH = SHEET.width - 64
BIN_MS = 25


def welcome(table: Surface, options: Options) -> Surface:
    examples = [example_of(pattern, options) for pattern in options.patterns]
    rules = {
        f"Slap {each.title}": f"{each.cards}  ({each.about})".replace("*", "★") for each in examples
    }
    rules["A false slap"] = f"burns {captions.counted(options.burn, 'card')}"
    if options.chances:
        rules["A challenge"] = f"starts when {_letters(options)} turns"
        rules["The next player"] = "must answer with such a card"
        chances = [f"{card} {count}" for card, count in options.chances.items()]
        rules["Chances to answer"] = ",  ".join(chances)
        rules["With no answer"] = "the challenger takes the pile"
    rules["Space"] = "slaps"
    if options.flip == "manual":
        rules["F"] = "flips your card early"
    rules["Esc"] = "ends the game"
    _sheet(table, "Take the pile before they do", "Press the space bar to start")
    pitch = min(40, 336 // len(rules))
    _facts(table, rules, SHEET.centery + 16 - pitch * len(rules) // 2, pitch)
    return table


def in_play(table: Surface, game: LiveGame, remark: str) -> Surface:
    options = game.replay.options
    left_ms = (options.max_cycles - game.snapshot["tick"]) * options.tick_ms
    if left_ms < 3_600_000:
        table.blit(lettering(f"{captions.clock(left_ms + 999)} left", 15, GREY), (12, 8))
    if challenge := game.snapshot["challenge"]:
        words = f"Challenge: only {_letters(options)} answers it"
        if not challenge["chances"]:
            words = "No answer: the challenger takes the pile"
        note = lettering(words, 15, GOLD)
        table.blit(note, note.get_rect(topright=(WIDTH - 12, 4)))
    if remark:
        note = tag(remark, GOLD, PANEL, 15)
        table.blit(note, note.get_rect(bottomleft=(10, HEIGHT - STRIP - 6)))
    return table


def results(
    table: Surface, game: LiveGame, presses: Presses, summary: Mapping[str, str], footer: str
) -> Surface:
    _sheet(table, ": ".join(captions.standing(game.snapshot, game.replay.names)), footer)
    _facts(table, summary, top=SHEET.top + 76, pitch=24)
    if presses.reactions:
        box = pygame.Rect(SHEET.left + 48, 290, SHEET.width - 96, 150)
        _dot_plot(table, presses.reactions, box)
    return table


def _letters(options: Options) -> str:
    *others, last = options.chances
    return f"{', '.join(others)} or {last}" if others else last


def _sheet(table: Surface, title: str, footer: str) -> None:
    table.fill((110, 110, 110), special_flags=pygame.BLEND_MULT)
    table.blit(panel(*SHEET.size, PANEL, RIM, 18), SHEET)
    put(table, lettering(title, 24, GOLD, BOLD, TEXT_WIDTH), (SHEET.centerx, SHEET.top + 40))
    put(table, lettering(footer, 16, GOLD, width=TEXT_WIDTH), (SHEET.centerx, SHEET.bottom - 28))


def _facts(table: Surface, facts: Mapping[str, str], top: int, pitch: int) -> None:
    column, size = SHEET.left + 210, min(17, pitch - 2)
    for line, (title, fact) in enumerate(facts.items()):
        label = lettering(title, size, GREY)
        table.blit(label, (column - 10 - label.width, top + pitch * line))
        room = SHEET.right - column - 24
        fitting = max(11, min(size, size * room // lettering(fact, size).width - 1))
        words, middle = lettering(fact, fitting, width=room), top + pitch * line + label.height // 2
        table.blit(words, words.get_rect(midleft=(column + 10, middle)))


def _dot_plot(table: Surface, reactions: Sequence[Reaction], box: pygame.Rect) -> None:
    """A dot for each reaction, stacked by time."""
    times = [reaction.reaction_ms for reaction in reactions]
    low = min(200, min(times) // 100 * 100)
    high = max(700, max(times) // 100 * 100 + 100)

    def across(ms: float) -> float:
        return box.left + box.width * (ms - low) / (high - low)

    pygame.draw.line(table, RIM, box.bottomleft, box.bottomright, 2)
    for ms in range(low, high + 1, 100 if high - low <= 800 else 200):
        put(table, lettering(f"{ms} ms", 12, GREY), (across(ms), box.bottom + 14))
    tallest = max(Counter(ms // BIN_MS for ms in times).values())
    rise = min(15, box.height / tallest)
    heights = Counter[int]()
    for reaction in sorted(reactions, key=lambda reaction: not reaction.won):
        column = reaction.reaction_ms // BIN_MS
        centre = across((column + 0.5) * BIN_MS), box.bottom - 10 - rise * heights[column]
        pygame.draw.aacircle(table, GOLD if reaction.won else GREY, centre, 6)
        heights[column] += 1
    for line, (words, colour) in enumerate([("● won", GOLD), ("● too late", GREY)]):
        table.blit(lettering(words, 13, colour), (box.right - 60, box.top - 14 + 18 * line))
