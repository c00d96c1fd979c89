"""A table's whole truth as plain JSON values: for tests, teaching and pictures."""

from collections.abc import Iterable
from typing import Any, TypedDict

from ers_env.cards import rank_name, suit_name
from ers_env.kernel.state import EVENTS, NOBODY, OUTCOMES, Seat, Table
from ers_env.layout import PATTERNS
from ers_env.options import Options


class Flight(TypedDict):
    sent_ms: int
    due_ms: int
    blind: bool  # it left while the pile could not be slapped


class Challenge(TypedDict):
    seat: int
    chances: int


class Suits(TypedDict):
    hands: list[list[str]]
    pile: list[str]
    burnt: list[str]


class Collection(TypedDict):
    seat: int
    time_ms: int
    cards: int
    top: list[str]
    suits: list[str]
    patterns: list[str]  # empty if the pile was not won by a slap
    margin_ms: int | None  # how far the winning hand was ahead of the next


class Snapshot(TypedDict):
    seed: int
    tick: int
    time_ms: int
    age_ms: int
    gap_ms: int
    hands: list[list[str]]  # ranks, top first
    pile: list[str]  # first laid first
    burnt: list[str]
    suits: Suits
    patterns: list[str]
    turn: int
    flip_owner: int
    collect_next: bool
    challenge: Challenge | None
    in_flight: list[Flight | None]
    locked_out: list[int]
    out: list[int]
    flips: int
    collections: int
    last_collection: Collection | None
    winner: int | None
    over: bool
    events: list[dict[str, Any]]  # each has a `kind`, a `seat`, and keys that depend on the kind


def take_snapshot(table: Table, options: Options) -> Snapshot:
    seats = list(table["seats"][: options.num_players])
    hands = [(seat["cards"].tolist() * 2)[seat["top"] :][: seat["count"]] for seat in seats]
    pile = table["pile"][: table["pile_count"]].tolist()
    burnt = table["burnt"][: table["burnt_count"]].tolist()
    challenge = Challenge(seat=int(table["challenger"]), chances=int(table["chances_left"]))
    return {
        "seed": int(table["seed"]),
        "tick": int(table["tick"]),
        "time_ms": int(table["tick"]) * options.tick_ms,
        "age_ms": int(table["age"]) * options.tick_ms,
        "gap_ms": int(table["gap"]) * options.tick_ms,
        "hands": [_ranks(hand) for hand in hands],
        "pile": _ranks(pile),
        "burnt": _ranks(burnt),
        "suits": {
            "hands": [_suits(hand) for hand in hands],
            "pile": _suits(pile),
            "burnt": _suits(burnt),
        },
        "patterns": _patterns(table["matched"], options),
        "turn": int(table["turn"]),
        "flip_owner": int(table["owner"]),
        "collect_next": bool(table["collect_next"]),
        "challenge": None if table["challenger"] == NOBODY else challenge,
        "in_flight": [_hand(seat) if seat["flying"] else None for seat in seats],
        "locked_out": [number for number, seat in enumerate(seats) if seat["locked_out"]],
        "out": [number for number, seat in enumerate(seats) if seat["out"]],
        "flips": int(table["flips"]),
        "collections": int(table["collections"]),
        "last_collection": _last_collection(table, options),
        "winner": None if table["winner"] == NOBODY else int(table["winner"]),
        "over": bool(table["over"]),
        "events": describe_events(table),
    }


def describe_events(table: Table) -> list[dict[str, Any]]:
    """What the last tick did, in order."""
    events = []
    for code, number, detail in table["events"][: table["event_count"]].tolist():
        kind = EVENTS[code]
        event: dict[str, Any] = {"kind": kind, "seat": number}
        if kind in ("sent", "landed", "withdrawn"):
            event |= _hand(table["seats"][number])
        if kind == "landed":
            event["outcome"] = OUTCOMES[detail]
        elif kind == "flipped":
            event |= {"rank": rank_name(detail), "suit": suit_name(detail)}
        elif kind in ("burnt", "collected"):
            event["cards"] = detail
        events.append(event)
    return events


def _last_collection(table: Table, options: Options) -> Collection | None:
    if table["taken_by"] == NOBODY:
        return None
    top = [card for card in table["taken_top"].tolist()[::-1] if card]  # a seen card is never 0
    return {
        "seat": int(table["taken_by"]),
        "time_ms": int(table["taken_tick"]) * options.tick_ms,
        "cards": int(table["taken_count"]),
        "top": _ranks(top),
        "suits": _suits(top),
        "patterns": _patterns(table["taken_with"], options),
        "margin_ms": None if table["taken_margin_ms"] < 0 else int(table["taken_margin_ms"]),
    }


def _hand(seat: Seat) -> Flight:
    return Flight(
        sent_ms=int(seat["sent_ms"]), due_ms=int(seat["due_ms"]), blind=bool(seat["blind"])
    )


def _patterns(mask: int, options: Options) -> list[str]:
    names = (*PATTERNS, *options.shapes) if mask else ()
    return [name for bit, name in enumerate(names) if mask >> bit & 1]


def _ranks(cards: Iterable[int]) -> list[str]:
    return [rank_name(card) for card in cards]


def _suits(cards: Iterable[int]) -> list[str]:
    return [suit_name(card) for card in cards]
