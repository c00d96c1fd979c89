"""Example piles for a page's rules and lessons. They are made from the table's own deck, and the
kernel plays each one to check that it shows what it is meant to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, permutations, product
from typing import Any, NamedTuple

import numpy as np

from ers_env import Options, shapes
from ers_env.cards import JOKER, RANKS, SUITS
from ers_env.replay import Replay
from ers_training.human.rules import example_of


class Pile(NamedTuple):
    """Cards that two seats turn, and the hands that make them come out in this order."""

    ranks: tuple[str, ...] = ()
    cards: tuple[str, ...] = ()  # with their suits
    hands: tuple[tuple[str, ...], ...] = ((), ())
    patterns: tuple[tuple[str, ...], ...] = ()  # the patterns that each card makes
    turn: int = 0


def examples(options: Options) -> dict[str, Any]:
    """A pile for each pattern, one that makes none, and a challenge that is answered once. What
    this deck cannot make is left out."""
    dealer = _Dealer(options)
    patterns = [
        example_of(name, options)._asdict() | _packed(pile)
        for name in options.patterns
        if (pile := dealer.pattern(name))
    ]
    plain, challenge = dealer.plain(), dealer.challenge()
    return {
        "patterns": patterns,
        "plain": plain and _packed(plain),
        "challenge": challenge and _packed(challenge),
    }


def _packed(pile: Pile) -> dict[str, Any]:
    return {"cards": pile.cards, "hands": pile.hands, "sudden": not any(pile.patterns[:-1])}


class _Dealer:
    def __init__(self, options: Options) -> None:
        self.copies, self.deck = options.deck, list(options.deck)
        self.letters = [rank for rank in self.deck if rank in options.chances]
        seats: dict[str, Any] = {"num_players": 2, "latency_ms": 0, "sight_ms": 0}
        clock: dict[str, Any] = {"flip": "auto", "flip_ms": options.tick_ms, "max_cycles": 99}
        self.options = replace(options, **seats, **clock)

    def pattern(self, name: str) -> Pile | None:
        usual, is_shape = example_of(name, self.options).cards.split(), name in self.options.shapes
        others = shapes.piles(name, self.copies) if is_shape else self._like(usual)
        piles = map(self.lay, chain([usual], others))
        return next((pile for pile in piles if pile and name in pile.patterns[-1]), None)

    def plain(self) -> Pile | None:
        piles = map(self.lay, chain(self._like(["6", "9"]), self._like(["6"])))
        return next((pile for pile in piles if pile and not pile.patterns[-1]), None)

    def challenge(self) -> Pile | None:
        """Lay a challenge that is answered on its last chance, and then one that is not."""
        plain = [rank for rank in self.deck[1::2] + self.deck[::2] if rank not in self.letters]
        pile: Pile | None = Pile()
        for order, unanswered in ("QKJA", -1), ("JQKA", 0):
            pile = pile and self._add_any(pile, sorted(self.letters, key=order.index))
            for _ in range(self.options.chances[pile.ranks[-1]] + unanswered if pile else 0):
                pile = pile and self._add_any(pile, sorted(plain, key=pile.ranks.count))
        return pile

    def lay(self, ranks: Sequence[str]) -> Pile | None:
        pile: Pile | None = Pile()
        for rank in ranks:
            pile = pile and self._add(pile, rank)
        return pile

    def _like(self, usual: Sequence[str]) -> Iterator[Sequence[str]]:
        """Yield piles like `usual`: first shifted to each rank, and then with any ranks at all."""
        for step in range(JOKER):
            yield [r if r == "*" else RANKS[(RANKS.index(r) + step) % JOKER] for r in usual]
        places = list(dict.fromkeys(usual))
        if len(places) < 4:  # Four different ranks are a row, and the shifts have tried every row.
            count = len(places)
            for ranks in chain(permutations(self.deck, count), product(self.deck, repeat=count)):
                yield [ranks[places.index(rank)] for rank in usual]

    def _add_any(self, pile: Pile, ranks: Sequence[str]) -> Pile | None:
        """Add the first of `ranks` that makes no pattern or, if all do, the first of them."""
        longer = [each for rank in ranks if (each := self._add(pile, rank))]
        return min(longer, key=lambda each: bool(each.patterns[-1]), default=None)

    def _add(self, pile: Pile, rank: str) -> Pile | None:
        """Flip `rank` onto the pile. Return None if none is left, or a challenge ends first."""
        used, copies = pile.ranks.count(rank), self.copies.get(rank, 0)
        if used >= copies:
            return None
        card = rank + SUITS[((*pile.ranks, rank).index(rank) + used) % copies]
        hands = tuple(hand + (card,) * (seat == pile.turn) for seat, hand in enumerate(pile.hands))
        with_spares = [[*hand, rank] for hand in hands]  # so that nobody has run out
        tables = Replay(self.options, 0, ("", ""), with_spares, 0).deal()
        for _ in range(len(pile.ranks) + 1):
            tables.step(np.zeros(tables.shape, np.int64), 0)
        now = tables.snapshot()
        if len(now["pile"]) <= len(pile.ranks):
            return None
        patterns = (*pile.patterns, tuple(now["patterns"]))
        return Pile((*pile.ranks, rank), (*pile.cards, card), hands, patterns, now["flip_owner"])
