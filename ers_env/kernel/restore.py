"""Starting a game in its middle, from a row: a state, or an observation at the `"known"` level.

Nobody has checked the row. A value out of range is read as 0, and the finished table must give the
same row back. So only what could make the rules loop or overflow needs a check of its own.
"""

import numpy as np

from ers_env.cards import MAX_CARDS, NUM_RANKS, SEEN, SUIT_STEP, SUITS
from ers_env.kernel.chance import below, draw_latency, ex_gaussian
from ers_env.kernel.clock import update_outlook
from ers_env.kernel.deal import prepare
from ers_env.kernel.jit import rule
from ers_env.kernel.lookahead import write_known
from ers_env.kernel.memory import remember_in_pile
from ers_env.kernel.observe import AT, IN_STATE, PER_CARD, PER_MS, write_state, write_view
from ers_env.kernel.rewards import worth
from ers_env.kernel.rules import flip
from ers_env.kernel.state import (
    DEAL_STREAM,
    ELIMINATE,
    LOCKOUT,
    NOBODY,
    TAU,
    Rules,
    Table,
    put_under_hand,
)
from ers_env.layout import LONGEST_MS, STATE

FITS = -1  # in place of the column at which a row is wrong
STATE_WIDTH, NUM_SUITS = STATE.width, len(SUITS)
LATENCY_TRIES = 1000


@rule
def restore(
    table: Table,
    seed: int,
    row: np.ndarray,
    latencies: np.ndarray,
    quantiles: np.ndarray,
    rules: Rules,
) -> int:
    """Set a zeroed table from `row`. Return a column that no game could give, or `FITS`."""
    prepare(table, seed, latencies, rules)
    fault = lay_cards(table, row, rules)
    if fault == FITS:
        fault = set_seats(table, row, rules)
    if fault == FITS:
        fault = set_clocks(table, row, quantiles, rules)
    for number in range(rules["num_players"] if fault == FITS else 0):
        update_outlook(table, number, rules)
        table["seats"][number]["paid"] = worth(table, number, rules) * rules["pay_for_cards"]
    return fault


@rule
def first_difference(
    table: Table, row: np.ndarray, leeway: np.ndarray, own: np.ndarray, rules: Rules
) -> int:
    """Write the table's row to `own`. Return the first column too far from `row`, or `FITS`."""
    for column in range(len(own)):
        own[column] = 0
    if is_state(row):
        write_state(table, own, rules)
    else:
        write_view(table, 0, own, rules)
        write_known(table, 0, own, rules)
    fits = True
    for column in range(len(own)):  # without a branch, this loop is many times faster
        fits &= abs(own[column] - row[column]) <= leeway[column]
    for column in range(0 if fits else len(own)):
        if not abs(own[column] - row[column]) <= leeway[column]:
            return column
    return FITS


@rule
def lay_cards(table: Table, row: np.ndarray, rules: Rules) -> int:
    state = is_state(row)
    pile, burnt = read_cards(row, AT.pile_count), read_cards(row, AT.burnt_count)
    total = pile + burnt
    for number in range(rules["num_players"]):
        total += read_cards(row, AT.card_counts + number)
    if not 1 <= total <= MAX_CARDS:
        return AT.card_counts
    if burnt and not (pile and rules["burn"]):
        return AT.burnt_count

    # The pile is flipped again, so that the rules work out its pattern, challenge and turn.
    table["turn"] = flagged_seat(row, IN_STATE.turn if state else AT.turn, 0, rules)
    last_at = IN_STATE.last_flipper if state else AT.last_flipper
    last = table["last_flipper"] = flagged_seat(row, last_at, table["turn"], rules)
    challenger = flagged_seat(row, AT.challenger, last, rules)
    for place in range(pile):
        at = (IN_STATE.pile if state else AT.known_pile) + place
        if table["challenger"] != NOBODY and table["chances_left"] == 0:
            return at
        number = table["turn"] = last if place == pile - 1 else challenger
        put_under_hand(table["seats"][number], add_card(table, read_rank(row, at), True))
        flip(table, number, rules)
        table["flips"] = table["event_count"] = 0
    if table["answered"] and last == challenger:
        return AT.challenger

    for place in range(burnt):
        at = (IN_STATE.burnt if state else AT.known_burnt) + place
        card = table["burnt"][place] = read_card(table, row, at, IN_STATE.burnt_seen + place)
        remember_in_pile(table, card, rules)
    table["burnt_count"] = burnt
    for number in range(rules["num_players"]):
        first = number * MAX_CARDS
        for place in range(first, first + read_cards(row, AT.card_counts + number)):
            at = (IN_STATE.hands if state else AT.known_hands) + place
            card = read_card(table, row, at, IN_STATE.hands_seen + place)
            put_under_hand(table["seats"][number], card)
    return FITS


@rule
def set_seats(table: Table, row: np.ndarray, rules: Rules) -> int:
    still_in = 0
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        may_leave = not rules["slap_in"] or rules["penalty"] == ELIMINATE
        may_lock = rules["penalty"] == LOCKOUT and table["pile_count"] > 0
        seat["out"] = row[AT.out + number] != 0 and may_leave and seat["count"] == 0
        seat["locked_out"] = row[AT.locked_out + number] != 0 and may_lock and seat["count"] == 0
        seat["landed"] = read(row, AT.landed + number, 1, rules["num_players"])
        still_in += not seat["out"]
    if table["pile_count"] == 0 and row[AT.age] == 0 and row[AT.collected + table["turn"]] != 0:
        table["collector"] = table["turn"]
        if table["seats"][table["turn"]]["count"] == table["deck_size"]:
            return AT.collected
    return FITS if still_in >= 2 else AT.out


@rule
def set_clocks(table: Table, row: np.ndarray, quantiles: np.ndarray, rules: Rules) -> int:
    """Set the gap and the hands in flight. The time is now 0, so those left at negative times."""
    state, tick_ms, longest = is_state(row), rules["tick_ms"], rules["longest_gap"]
    table["age"] = read(row, AT.age, PER_MS * tick_ms, longest - 1)
    shortest = longest if rules["manual"] else max(rules["shortest_gap"], table["age"] + 1)
    if state:
        table["gap"] = max(shortest, read(row, IN_STATE.gap, PER_MS * tick_ms, longest))
    else:
        table["gap"] = shortest + below(table["streams"], DEAL_STREAM, longest - shortest + 1)
    for number in range(rules["num_players"] if state else 1):
        seat = table["seats"][number]
        last_at = IN_STATE.last_latencies + number if state else AT.last_latency
        flight_at = IN_STATE.flights + number if state else AT.flight
        seat["last_latency_ms"], flight = read_ms(row, last_at), read_ms(row, flight_at)
        if flight == 0:
            continue
        if seat["out"] or seat["locked_out"] or table["collector"] != NOBODY:
            return flight_at
        seat["flying"], seat["sent_ms"] = True, -flight
        seat["blind"] = table["matched"] == 0 or flight > table["age"] * tick_ms
        if state:
            seat["due_ms"] = max(1, read_ms(row, IN_STATE.lands_in + number))
        else:
            seat["due_ms"] = draw_rest_of_flight(table, seat["latency"], flight, quantiles)
    return FITS


@rule
def draw_rest_of_flight(
    table: Table, latency: np.ndarray, flight: int, quantiles: np.ndarray
) -> int:
    """How much longer a hand takes, given that it has not landed after `flight` milliseconds."""
    for _ in range(LATENCY_TRIES):
        rest = draw_latency(table["streams"], DEAL_STREAM, latency, quantiles) - flight
        if rest > 0:
            return rest
    # So long a flight is in the latency's exponential tail. With no tail, the hand lands at once.
    return 1 + int(ex_gaussian(table["streams"], DEAL_STREAM, 0.0, 0.0, latency[TAU]))


@rule
def read_card(table: Table, row: np.ndarray, at: int, seen_at: int) -> int:
    """The card in a column. An observation has 0 there for an unseen card, which is then drawn."""
    if is_state(row):
        return add_card(table, read_rank(row, at), row[seen_at] != 0)
    if row[at] != 0:
        return add_card(table, read_rank(row, at), True)
    return add_card(table, draw_unseen_rank(table, row), False)


@rule
def draw_unseen_rank(table: Table, row: np.ndarray) -> int:
    """Draw evenly from the row's unseen cards that are not yet on the table."""
    left = 0
    for rank in range(NUM_RANKS):
        left += read(row, AT.unseen + rank, 1, MAX_CARDS) - int(np.int64(table["unseen"][rank]))
    drawn = below(table["streams"], DEAL_STREAM, left)
    for rank in range(NUM_RANKS):
        drawn -= read(row, AT.unseen + rank, 1, MAX_CARDS) - int(np.int64(table["unseen"][rank]))
        if drawn < 0:
            return rank
    return 0  # the row has too few unseen cards, so `first_difference` will refuse it


@rule
def add_card(table: Table, rank: int, seen: bool) -> int:
    """Count a card into the deck. Rows hold no suits, so each card gets its rank's next one."""
    card = rank + np.int64(table["deck"][rank]) % NUM_SUITS * SUIT_STEP
    table["deck"][rank] += 1
    table["deck_size"] += 1
    table["unseen"][rank] += not seen
    return int(card + SEEN * seen)


@rule
def flagged_seat(row: np.ndarray, at: int, otherwise: int, rules: Rules) -> int:
    for number in range(rules["num_players"]):
        if row[at + number] != 0:
            return number
    return otherwise


@rule
def is_state(row: np.ndarray) -> bool:
    return len(row) == STATE_WIDTH


@rule
def read(row: np.ndarray, at: int, scale: float, most: int) -> int:
    """Read a whole number from 0 to `most`. Any other value, NaN included, is read as 0."""
    value = np.float64(row[at]) * (1 / scale) + 0.5
    return int(value) if 0 <= value < most + 1 else 0


@rule
def read_cards(row: np.ndarray, at: int) -> int:
    return read(row, at, PER_CARD, MAX_CARDS)


@rule
def read_rank(row: np.ndarray, at: int) -> int:
    return max(0, read(row, at, PER_CARD, NUM_RANKS) - 1)


@rule
def read_ms(row: np.ndarray, at: int) -> int:
    return read(row, at, PER_MS, LONGEST_MS)
