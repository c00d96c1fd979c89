"""The rules in brief, for a person who is about to play."""

from typing import NamedTuple

from ers_env import Options, shapes


class Example(NamedTuple):
    title: str
    cards: str  # a pile that ends in the pattern, first laid first
    about: str


EXAMPLES = {
    "double": Example("a double", "7 7", "a pair in a row"),
    "sandwich": Example("a sandwich", "5 8 5", "a pair with a card between"),
    "top_bottom": Example("top and bottom", "9 4 6 9", "the pile's first rank again"),
    "tens": Example("tens", "4 6", "a sum of ten, even around J, Q, K or A"),
    "marriage": Example("a marriage", "K Q", "king and queen, in either order"),
    "divorce": Example("a divorce", "Q 4 K", "king and queen, a card apart"),
    "three_in_a_row": Example("three in a row", "4 3 2", "ranks rise or fall by ones"),
    "four_in_a_row": Example("four in a row", "Q K A 2", "ranks rise or fall by ones"),
    "joker": Example("a joker", "*", "whenever one turns"),
}


def example_of(pattern: str, options: Options) -> Example:
    if pattern in EXAMPLES:
        return EXAMPLES[pattern]
    wild = set(pattern.split("-")) & set(shapes.WILD)
    about = (
        "w, x, y, z: each is any one rank"
        if wild
        else "in this order"
        if "-" in pattern
        else "any suit"
    )
    return Example(pattern, " ".join(shapes.example(pattern, options.deck)), about)
