"""The rules in brief, for a person who is about to play."""

from typing import NamedTuple


class Example(NamedTuple):
    cards: str  # a pile that ends in the pattern, first laid first
    about: str


EXAMPLES = {
    "double": Example("7 7", "two of one rank in a row"),
    "sandwich": Example("5 8 5", "two of one rank with a card between"),
    "top_bottom": Example("9 4 6 9", "the rank of the pile's first card"),
    "tens": Example("4 6", "a sum of ten, as are A 9 and 3 K 7"),
    "marriage": Example("K Q", "a king and a queen, in either order"),
    "divorce": Example("Q 4 K", "a king and a queen with a card between"),
    "three_in_a_row": Example("4 3 2", "three ranks that rise or fall by ones"),
    "four_in_a_row": Example("Q K A 2", "four ranks that rise or fall by ones"),
    "joker": Example("*", "any joker"),
}
