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
    "top_bottom": Example("top and bottom", "9 4 6 9", "the same rank as the pile's first card"),
    "tens": Example(
        "tens", "4 6", "two cards add up to ten (A is 1), even across one J, Q, K or A"
    ),
    "marriage": Example("a marriage", "K Q", "king and queen, in either order"),
    "divorce": Example("a divorce", "Q 4 K", "king and queen with a card between"),
    "three_in_a_row": Example("three in a row", "4 3 2", "ranks rise or fall by ones"),
    "four_in_a_row": Example("four in a row", "Q K A 2", "ranks rise or fall by ones"),
    "joker": Example("a joker", "*", "whenever one turns"),
}


def example_of(pattern: str, options: Options) -> Example:
    if pattern in EXAMPLES:
        return EXAMPLES[pattern]
    signs, cards = pattern.split("-"), " ".join(shapes.example(pattern, options.deck))
    *earlier, top = (_in_words(signs, place) for place in range(len(signs)))
    if not earlier:
        return Example(top, cards, "whenever one turns")
    return Example(pattern, cards, f"{', '.join(earlier)}, then {top}")


def _in_words(signs: list[str], place: int) -> str:
    """Say which card a shape needs at this place."""
    sign, first = signs[place], signs.index(signs[place])
    if sign not in shapes.WILD:
        return {"*": "a joker", "8": "an 8", "A": "an A"}.get(sign, f"a {sign}")
    return "any card" if first == place else f"the {('1st', '2nd', '3rd')[first]} rank again"
