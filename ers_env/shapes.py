"""Shapes: patterns that users write, such as `6-9` or `x-y-z-x`, top card last."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product

from ers_env.cards import RANKS
from ers_env.kernel.state import MAX_SHAPES
from ers_env.layout import PATTERNS, TOP_CARDS
from ers_env.parsing import InputError, items, refuse, shown, spelling, unknown, words

WILD = ("w", "x", "y", "z")  # each stands for any one rank, the same wherever it appears
SIGNS = (*RANKS, *WILD)
_SPELLINGS = {sign.lower(): sign for sign in SIGNS} | {"t": "10"}
_FORM = (
    f"a shape is 1 to {TOP_CARDS} cards joined by dashes, top card last, each a rank (2 to 10, T, "
    "J, Q, K, A, *) or one of w, x, y, z, as in 6-9 or x-y-z-x"
)


def parse_patterns(name: str, value: object) -> tuple[str, ...]:
    """The named patterns in the rules' order, and then the shapes."""
    if any(isinstance(each, list | tuple) for each in items(value)):  # ("6", "9") may mean 6-9
        raise refuse(name, "a flat list of names and shapes, such as ['double', '6-9']", value)
    named = {spelling(word) for word in words(value)}
    shapes = {_parse_shape(name, word) for word in words(value) if spelling(word) not in PATTERNS}
    if len(shapes) > MAX_SHAPES:
        raise InputError(f"{name} can have at most {MAX_SHAPES} shapes, not {len(shapes)}")
    return *(pattern for pattern in PATTERNS if pattern in named), *sorted(shapes)


def piles(shape: str, deck: Mapping[str, int]) -> Iterator[list[str]]:
    """Each way to make a shape from a deck's copies of each rank, first laid first."""
    cards = shape.split("-")
    letters = sorted(set(cards) & set(WILD))
    for ranks in product(deck, repeat=len(letters)):
        pile = [dict(zip(letters, ranks, strict=True)).get(card, card) for card in cards]
        if all(pile.count(rank) <= deck.get(rank, 0) for rank in pile):
            yield pile


def example(shape: str, deck: Mapping[str, int]) -> list[str]:
    """A pile that makes a shape, with different ranks for different letters if it can."""
    most = len(set(shape.split("-")))
    varied = (pile for pile in piles(shape, deck) if len(set(pile)) == most)
    return next(varied, None) or next(piles(shape, deck))


def check_deck_makes(shape: str, deck: Mapping[str, int]) -> None:
    if next(piles(shape, deck), None):
        return
    cause = f"it has too few copies of its ranks for all {shape.count('-') + 1} cards"
    for card, count in Counter(shape.split("-")).items():
        if card in WILD and count > max(deck.values()):
            cause = f"it needs {count} cards of one rank, and has at most {max(deck.values())}"
        elif card in RANKS and count > deck.get(card, 0):
            kind = "jokers" if card == "*" else f"cards of rank {card}"
            cause = f"it has {deck.get(card) or 'no'} {kind}, and needs {count}"
    raise InputError(
        f"this deck can never make the shape {shape}: {cause}. Change ranks, suits or jokers"
    )


def outlasts_challenges(pile: list[str], chances: Mapping[str, int]) -> bool:
    """Whether these cards can be flipped in a row, before a failed challenge takes the pile."""
    left = len(pile)
    for rank in pile:
        if left == 0:
            return False
        left = chances.get(rank, left - 1)
    return True


def _parse_shape(name: str, word: str) -> str:
    cards = re.split("[-–—−]", word.lower())  # word processors change dashes
    strangers = [card for card in cards if card not in _SPELLINGS]
    if len(strangers) == len(cards) and not re.search(r"\d", word):
        raise InputError(f"{unknown(f'name in {name}', word, PATTERNS)}; or a shape, such as 6-9")
    if strangers:
        cause = f"{shown(strangers[0])} is not a card" if strangers[0] else "a card is missing"
        raise InputError(f"in the shape {shown(word)} of {name}, {cause}: {_FORM}")
    if len(cards) > TOP_CARDS:
        raise InputError(f"the shape {shown(word)} of {name} has {len(cards)} cards: {_FORM}")
    return "-".join(_SPELLINGS[card] for card in cards)
