"""Card names, and the byte that stands for a card: its rank, its suit, whether it was seen."""

import re
from collections import Counter

from ers_env.parsing import InputError, items, plain, refuse, shown

RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "*")
SUITS = "shdc"
SUIT_SIGNS = "♠♥♦♣"
LETTERS = ("J", "Q", "K", "A")
JACK, QUEEN, KING, ACE, JOKER = range(9, 14)
NUM_RANKS = len(RANKS)
MAX_CARDS = 54
MAX_SEATS = 8

RANK_BITS = 15
SUIT_STEP = 16
SEEN = 64

# A suit's sign may carry the selector that makes it an emoji.
_CARD = re.compile(r"(10|[2-9tjqka*])([shdc♠♥♦♣♤♡♢♧]?)[\ufe0e\ufe0f]?")


def rank_name(card: int) -> str:
    return RANKS[card & RANK_BITS]


def suit_name(card: int) -> str:
    return SUITS[card // SUIT_STEP % len(SUITS)]


def parse_hands(hands: object, num_players: int) -> list[list[int]]:
    """Turn each hand's names into cards, top first. One without a suit gets its rank's next."""
    hands = plain(hands)
    if not isinstance(hands, list | tuple) or len(hands) != num_players:
        raise refuse("hands", f"a list of {num_players} hands, one for each seat", hands)
    dealt: Counter[int] = Counter()
    cards = [[_parse_card(name, dealt) for name in items(hand)] for hand in hands]
    if not 1 <= dealt.total() <= MAX_CARDS:
        raise InputError(f"hands must hold 1 to {MAX_CARDS} cards in all, not {dealt.total()}")
    return cards


def _parse_card(name: object, dealt: Counter[int]) -> int:
    found = _CARD.fullmatch(str(name).strip().lower())
    if not found:
        raise InputError(
            f"unknown card {shown(name)} in hands; allowed: 2 to 10 (or T), J, Q, K, A and * for "
            "a joker, with or without a suit (s, h, d, c or its sign)"
        )
    rank = RANKS.index(found[1].upper().replace("T", "10"))
    suit = (SUITS + SUIT_SIGNS + "♤♡♢♧").index(found[2]) if found[2] else dealt[rank]
    dealt[rank] += 1
    return rank + suit % len(SUITS) * SUIT_STEP
