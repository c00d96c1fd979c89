"""Options, turned into the record that the kernel reads."""

import numpy as np

from ers_env.cards import LETTERS, RANKS, SUIT_STEP
from ers_env.engine.late_sight import delays
from ers_env.kernel.state import RULES
from ers_env.layout import FLAGGED_PATTERNS, LEVELS, PATTERNS, PENALTIES
from ers_env.options import Options
from ers_env.shapes import SIGNS


def make_rulebook(options: Options, reward: str) -> np.ndarray:
    shortest_ms, longest_ms = options.gap_ms
    deck, behind = make_deck(options), delays(options)
    rules = {
        "num_players": options.num_players,
        "patterns": sum(1 << bit for bit, name in enumerate(PATTERNS) if name in options.patterns),
        "num_patterns": len(options.patterns),
        "num_shapes": len(options.shapes),
        "deck_size": len(deck),
        "burn": options.burn,
        "penalty": PENALTIES.index(options.cardless_false_slap),
        "tick_ms": options.tick_ms,
        "shortest_gap": shortest_ms // options.tick_ms,
        "longest_gap": longest_ms // options.tick_ms,
        "shortest_ms": shortest_ms,
        "longest_ms": longest_ms,
        "max_cycles": options.max_cycles,
        "chances": [options.chances.get(rank, 0) for rank in RANKS],
        "forfeit": options.short_challenge == "forfeit",
        "slap_in": options.slap_in,
        "manual": options.flip == "manual",
        "pay_for_cards": reward == "cards",
        "blank_view": _blank_view(options),
    }
    rulebook = np.zeros(1, RULES)
    for name, value in rules.items():
        rulebook[name] = value
    rulebook["deck"][0, : len(deck)] = deck
    rulebook["delays"][0, : len(behind)] = behind
    for row, shape in zip(rulebook["shapes"][0], options.shapes, strict=False):
        cards = [SIGNS.index(card) for card in reversed(shape.split("-"))]
        row[: 1 + len(cards)] = len(cards), *cards
    return rulebook


def make_deck(options: Options) -> np.ndarray:
    """The cards before they are shuffled."""
    copies = {RANKS.index(rank): count for rank, count in options.deck.items()}
    return np.array([rank + suit * SUIT_STEP for rank in copies for suit in range(copies[rank])])


def _blank_view(options: Options) -> np.ndarray:
    """An observation with only the fields that never change."""
    fixed = {
        "num_players": options.num_players,
        "patterns": [name in options.patterns for name in FLAGGED_PATTERNS],
        "chances": [options.chances.get(letter, 0) for letter in LETTERS],
        "burn": options.burn,
        "tick": options.tick_ms,
        "shortest_gap": options.gap_ms[0],
        "longest_gap": options.gap_ms[1],
        "manual_flip": options.flip == "manual",
        "forfeit": options.short_challenge == "forfeit",
        "cardless_false_slap": [name == options.cardless_false_slap for name in PENALTIES],
        "slap_in": options.slap_in,
    }
    layout = LEVELS["memory"]
    view = np.zeros(layout.width, np.float32)
    for name, value in fixed.items():
        view[layout.slices[name]] = np.asarray(value) * layout.fields[name].unit.scale
    return view
