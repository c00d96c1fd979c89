"""What happens to the cards: a slap, a move, a collection. A seat's `number` counts from 0."""

from ers_env.cards import RANK_BITS, SEEN
from ers_env.kernel.jit import rule
from ers_env.kernel.memory import remember_in_pile
from ers_env.kernel.patterns import patterns_made_by
from ers_env.kernel.state import (
    BURNT,
    COLLECTED,
    ELIMINATE,
    EMPTY,
    FALSE,
    FLIPPED,
    LANDED,
    LOCKED_OUT,
    LOCKOUT,
    NOBODY,
    OUT,
    WITHDRAWN,
    WON,
    Rules,
    Table,
    next_seat,
    note,
    put_under_hand,
    take_top_card,
)
from ers_env.layout import TOP_CARDS


@rule
def slap(table: Table, number: int, rules: Rules) -> None:
    """A hand is judged by the pile as it lies when the hand lands."""
    if table["pile_count"] == 0:
        note(table, LANDED, number, EMPTY)
    elif table["matched"]:
        note(table, LANDED, number, WON)
        collect(table, number, rules)
    else:
        note(table, LANDED, number, FALSE)
        pay_for_false_slap(table, number, rules)


@rule
def pay_for_false_slap(table: Table, number: int, rules: Rules) -> None:
    """A seat with cards burns some. A seat without pays by the house rule."""
    seat = table["seats"][number]
    if seat["count"] > 0:
        burnt = min(rules["burn"], seat["count"])
        for _ in range(burnt):
            card = take_top_card(seat)
            table["burnt"][table["burnt_count"]] = card
            table["burnt_count"] += 1
            remember_in_pile(table, card, rules)
        if burnt:
            note(table, BURNT, number, burnt)
    elif rules["penalty"] == LOCKOUT:
        seat["locked_out"] = True
        note(table, LOCKED_OUT, number, 0)
    elif rules["penalty"] == ELIMINATE:
        leave(table, number)
        survivor = first_still_in(table, number, rules)
        if first_still_in(table, next_seat(survivor, rules), rules) == survivor:
            collect(table, survivor, rules)


@rule
def next_move(table: Table, rules: Rules) -> tuple[int, bool]:
    """Return the seat that moves when the gap ends, and whether it collects rather than flips."""
    seats, challenger, number = table["seats"], table["challenger"], table["turn"]
    if challenger != NOBODY:
        forfeited = rules["forfeit"] and table["answered"] and seats[number]["count"] == 0
        if table["chances_left"] == 0 or forfeited:
            return first_still_in(table, challenger, rules), True
    for _ in range(rules["num_players"]):
        if number == challenger:
            return first_still_in(table, challenger, rules), True
        if seats[number]["count"] > 0:
            return number, not rules["slap_in"] and outlasts_all(table, number, rules)
        number = next_seat(number, rules)
    return first_still_in(table, table["last_flipper"], rules), True


@rule
def outlasts_all(table: Table, found: int, rules: Rules) -> bool:
    """Whether all other seats still in were skipped for lack of cards, on the way to `found`."""
    number = next_seat(found, rules)
    while number != table["turn"]:
        if not table["seats"][number]["out"]:
            return False
        number = next_seat(number, rules)
    return True


@rule
def move(table: Table, rules: Rules) -> None:
    """The flip owner collects or flips."""
    if table["collect_next"]:
        collect(table, table["owner"], rules)
        return
    while table["turn"] != table["owner"]:
        if not rules["slap_in"]:
            leave(table, table["turn"])
        table["turn"] = next_seat(table["turn"], rules)
    flip(table, table["owner"], rules)


@rule
def flip(table: Table, number: int, rules: Rules) -> None:
    """A letter card makes a challenge. Another card uses a chance, or passes the turn."""
    card = take_top_card(table["seats"][number])
    rank = card & RANK_BITS
    if not card & SEEN:
        table["unseen"][rank] -= 1
    table["matched"] = patterns_made_by(rank, table, rules)
    table["pile"][table["pile_count"]] = card | SEEN
    table["pile_count"] += 1
    remember_in_pile(table, card | SEEN, rules)
    table["flips"] += 1
    table["last_flipper"] = number
    note(table, FLIPPED, number, card)

    if rules["chances"][rank] > 0:
        table["challenger"] = number
        table["chances_left"] = rules["chances"][rank]
        table["answered"] = False
        table["turn"] = next_seat(number, rules)
    elif table["challenger"] != NOBODY:
        table["chances_left"] -= 1
        table["answered"] = True
    else:
        table["turn"] = next_seat(number, rules)


@rule
def collect(table: Table, number: int, rules: Rules) -> None:
    """The pile goes under the hand unshuffled, to come out again bottom card first."""
    seat = table["seats"][number]
    record_collection(table, number, rules)
    for place in range(table["burnt_count"] - 1, -1, -1):
        put_under_hand(seat, table["burnt"][place])
    for place in range(table["pile_count"]):
        put_under_hand(seat, table["pile"][place])
    clear_pile(table)
    table["turn"] = number
    for other in range(rules["num_players"]):
        withdraw(table, other)
        if table["seats"][other]["count"] == 0 and not rules["slap_in"]:
            leave(table, other)
    if seat["count"] == table["deck_size"]:
        table["winner"] = number


@rule
def clear_pile(table: Table) -> None:
    table["pile_count"] = table["burnt_count"] = table["matched"] = table["chances_left"] = 0
    table["challenger"] = NOBODY
    table["answered"] = False
    for letter in range(len(table["pile_letters"])):
        table["pile_letters"][letter] = 0


@rule
def record_collection(table: Table, number: int, rules: Rules) -> None:
    """Record who takes the pile, on which patterns, and how far ahead of the next hand."""
    seat = table["seats"][number]
    table["collections"] += 1
    table["collector"] = table["taken_by"] = number
    table["taken_tick"] = table["tick"]
    table["taken_count"] = table["pile_count"] + table["burnt_count"]
    table["taken_with"] = table["matched"] if seat["landed"] else 0
    for depth in range(TOP_CARDS):
        place = table["pile_count"] - 1 - depth
        table["taken_top"][depth] = table["pile"][place] if place >= 0 else 0
    table["taken_margin_ms"] = -1
    for other in range(rules["num_players"]):
        margin = table["seats"][other]["due_ms"] - seat["due_ms"]
        racing = table["taken_with"] != 0 and table["seats"][other]["flying"]
        if racing and not 0 <= table["taken_margin_ms"] <= margin:
            table["taken_margin_ms"] = margin
    note(table, COLLECTED, number, table["taken_count"])


@rule
def withdraw(table: Table, number: int) -> None:
    """A seat's hand comes back at no cost, and its lockout ends."""
    seat = table["seats"][number]
    if seat["flying"]:
        note(table, WITHDRAWN, number, 0)
    seat["flying"] = seat["locked_out"] = False


@rule
def leave(table: Table, number: int) -> None:
    if not table["seats"][number]["out"]:
        withdraw(table, number)
        table["seats"][number]["out"] = True
        note(table, OUT, number, 0)


@rule
def first_still_in(table: Table, number: int, rules: Rules) -> int:
    while table["seats"][number]["out"]:
        number = next_seat(number, rules)
    return number
