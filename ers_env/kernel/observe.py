"""A seat's view of a table, and the whole truth, as flat arrays."""

from collections import namedtuple
from typing import Any

import numpy as np

from ers_env.cards import JACK, JOKER, LETTERS, MAX_CARDS, MAX_SEATS, NUM_RANKS, RANK_BITS, SEEN
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.patterns import rank_at
from ers_env.kernel.state import NOBODY, SLAP, Rules, Seat, Table, card_at, next_seat
from ers_env.layout import CARDS, LEVELS, LONGEST_MS, MS, STATE, TOP_CARDS, Layout


def starts(layout: Layout) -> Any:
    """Return where each field starts, as a named tuple, which compiled code reads as constants."""
    return namedtuple("Starts", layout.slices)(*(at.start for at in layout.slices.values()))


AT, IN_STATE = starts(LEVELS["known"]), starts(STATE)
RAW_WIDTH, PATTERN_WIDTH, MEMORY_WIDTH, LOOKAHEAD_WIDTH, KNOWN_WIDTH = (
    layout.width for layout in LEVELS.values()
)
PER_CARD, PER_MS = CARDS.scale, MS.scale
NUM_LETTERS = len(LETTERS)


@hot
def seconds(ms: float) -> float:
    return min(ms, LONGEST_MS) * PER_MS


@hot
def flight_ms(table: Table, seat: Seat, rules: Rules) -> int:
    return (table["tick"] * rules["tick_ms"] - seat["sent_ms"]) * seat["flying"]


@hot
def place_of(number: int, observer: int, rules: Rules) -> int:
    """A seat's number, counted from the observer."""
    return number - observer + rules["num_players"] * (number < observer)


@hot
def update_view(table: Table, observer: int, view: np.ndarray, kept: bool, rules: Rules) -> None:
    """Fill `view`. If it is `kept` from the last tick and nothing happened, update only times."""
    if table["news"] or not kept:
        write_view(table, observer, view, rules)
        return
    for place in range(MAX_SEATS if table["old_news"] else 0):
        view[AT.landed + place] = view[AT.collected + place] = 0
    write_clocks(table, observer, view, rules)


@hot
def write_view(table: Table, observer: int, view: np.ndarray, rules: Rules) -> None:
    """Fill `view` up to the `"memory"` level. Its length says which level is wanted."""
    for index in range(RAW_WIDTH):
        view[index] = rules["blank_view"][index]
    write_pile(table, view)
    write_seats(table, observer, view, rules)
    write_clocks(table, observer, view, rules)

    own = table["seats"][observer]
    view[AT.latency_mean] = own["mean_seconds"]
    view[AT.latency_deviation] = own["deviation_seconds"]
    view[AT.last_latency] = seconds(own["last_latency_ms"])
    if len(view) >= PATTERN_WIDTH:
        write_slappable(table, view)
    if len(view) >= MEMORY_WIDTH:
        view[AT.next_chance] = table["next_chance"]
        view[AT.next_known] = table["next_known"]
        for letter in range(NUM_LETTERS):
            view[AT.pile_letters + letter] = table["pile_letters"][letter]
        for depth in range(TOP_CARDS):
            view[AT.own_letters + depth] = own["letters"][depth]


@hot
def write_slappable(table: Table, view: np.ndarray) -> None:
    view[AT.slappable] = table["matched"] != 0


@hot
def write_clocks(table: Table, observer: int, view: np.ndarray, rules: Rules) -> None:
    view[AT.age] = table["age"] * rules["tick_ms"] * PER_MS
    view[AT.flight] = seconds(flight_ms(table, table["seats"][observer], rules))


@hot
def pass_a_tick(view: np.ndarray, action: int, rules: Rules) -> None:
    """Make `view` what its seat would see after choosing `action`, if nothing happened."""
    flight, age = np.rint(view[AT.flight] / PER_MS), np.rint(view[AT.age] / PER_MS)
    leaves = action == SLAP and view[AT.locked_out] == 0 and view[AT.out] == 0
    view[AT.flight] = seconds(flight + rules["tick_ms"]) if flight > 0 or leaves else 0
    view[AT.age] = (age + rules["tick_ms"]) * PER_MS
    for place in range(MAX_SEATS):
        view[AT.landed + place] = view[AT.collected + place] = 0


@hot
def write_pile(table: Table, view: np.ndarray) -> None:
    count = table["pile_count"]
    for depth in range(min(count, TOP_CARDS)):
        view[AT.top_cards + depth * NUM_RANKS + rank_at(table, depth)] = 1
    if count > 0:
        view[AT.first_card + rank_at(table, count - 1)] = 1
    view[AT.pile_count] = count * PER_CARD
    view[AT.burnt_count] = table["burnt_count"] * PER_CARD
    view[AT.collect_next] = table["collect_next"]
    view[AT.chances_left] = table["chances_left"]


@hot
def write_seats(table: Table, observer: int, view: np.ndarray, rules: Rules) -> None:
    number = observer
    for place in range(rules["num_players"]):
        seat = table["seats"][number]
        view[AT.card_counts + place] = seat["count"] * PER_CARD
        view[AT.out + place] = seat["out"]
        view[AT.locked_out + place] = seat["locked_out"]
        view[AT.landed + place] = seat["landed"]
        number = next_seat(number, rules)
    view[AT.flip_owner + place_of(table["owner"], observer, rules)] = 1
    if table["challenger"] != NOBODY:
        view[AT.challenger + place_of(table["challenger"], observer, rules)] = 1
    if table["collector"] != NOBODY:
        view[AT.collected + place_of(table["collector"], observer, rules)] = 1


@rule
def write_state(table: Table, state: np.ndarray, rules: Rules) -> None:
    """Fill a zeroed `state`: seat 0's view, then all that it cannot see."""
    write_view(table, 0, state, rules)
    for place in range(table["pile_count"]):
        state[IN_STATE.pile + place] = rank_from_one(table["pile"][place])
    for place in range(table["burnt_count"]):
        state[IN_STATE.burnt + place] = rank_from_one(table["burnt"][place])
        state[IN_STATE.burnt_seen + place] = table["burnt"][place] & SEEN != 0
    state[IN_STATE.turn + table["turn"]] = 1
    state[IN_STATE.last_flipper + table["last_flipper"]] = any_card_seen(table)
    state[IN_STATE.gap] = table["gap"] * rules["tick_ms"] * PER_MS
    state[IN_STATE.elapsed] = min(1.0, table["tick"] / table["last_tick"])
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        for depth in range(seat["count"]):
            card, place = card_at(seat, depth), number * MAX_CARDS + depth
            state[IN_STATE.hands + place] = rank_from_one(card)
            state[IN_STATE.hands_seen + place] = card & SEEN != 0
        left_ms = seat["due_ms"] - table["tick"] * rules["tick_ms"]
        state[IN_STATE.flights + number] = seconds(flight_ms(table, seat, rules))
        state[IN_STATE.lands_in + number] = seconds(left_ms * seat["flying"])
        state[IN_STATE.last_latencies + number] = seconds(seat["last_latency_ms"])
        for part in range(3):
            state[IN_STATE.latencies + 3 * number + part] = seconds(seat["latency"][part])


@rule
def write_letters(table: Table, number: int, letters: np.ndarray) -> None:
    """Count the J, Q, K and A, seen or not, in a seat's hand (row 0) and on the table (row 1)."""
    seat = table["seats"][number]
    for depth in range(seat["count"]):
        count_letter(card_at(seat, depth), letters[0])
    for place in range(table["pile_count"]):
        count_letter(int(table["pile"][place]), letters[1])
    for place in range(table["burnt_count"]):
        count_letter(int(table["burnt"][place]), letters[1])


@hot
def count_letter(card: int, counts: np.ndarray) -> None:
    rank = np.int64(card) & RANK_BITS
    if JACK <= rank < JOKER:
        counts[rank - JACK] += 1


@hot
def rank_from_one(card: int) -> float:
    return ((np.int64(card) & RANK_BITS) + 1) * PER_CARD


@rule
def any_card_seen(table: Table) -> bool:
    unseen = np.int64(0)
    for rank in range(NUM_RANKS):
        unseen += np.int64(table["unseen"][rank])
    return bool(unseen < table["deck_size"])
