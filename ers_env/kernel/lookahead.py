"""The levels above `"memory"`: the remembered cards, as they lie and played forward.

A line is what would become of the pile if nobody slapped it, after the observer has made 0 to 3
false slaps. In a digging line, a seat on its last chance also slaps falsely if that uncovers a
letter card. The game's own rules play each line, on a scratch copy of the table.
"""

import numpy as np

from ers_env.cards import JACK, MAX_CARDS, NUM_RANKS, RANK_BITS, SEEN
from ers_env.kernel.fields import ms
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.memory import known_chances
from ers_env.kernel.observe import (
    AT,
    KNOWN_WIDTH,
    MEMORY_WIDTH,
    NUM_LETTERS,
    PER_CARD,
    any_card_seen,
    place_of,
    rank_from_one,
)
from ers_env.kernel.rules import move, next_move, pay_for_false_slap
from ers_env.kernel.state import Rules, Seat, Table, card_at
from ers_env.layout import LINE_ENDS, LINES, STEP_TICKS, TOP_CARDS

NUM_ENDS, NUM_BURNS = len(LINE_ENDS), LINES[1]
OBSERVER_COLLECTS, RIVAL_COLLECTS, PATTERN, UNSEEN_CARD = range(NUM_ENDS)
TRIANGLE_REACH = 6**0.5  # how many of its deviations a triangular distribution spans on each side


@hot
def write_remembered(
    table: Table, observer: int, view: np.ndarray, scratch: np.ndarray, rules: Rules
) -> None:
    """Fill `view` above the `"memory"` level, except for `lands_after`."""
    for index in range(MEMORY_WIDTH, len(view)):
        view[index] = 0
    for number in range(rules["num_players"]):
        at = AT.top_letters + place_of(number, observer, rules) * TOP_CARDS
        for depth in range(TOP_CARDS):
            view[at + depth] = table["seats"][number]["letters"][depth]
    write_lines(table, observer, view, scratch, rules)
    if len(view) >= KNOWN_WIDTH:
        write_known(table, observer, view, rules)


@hot
def write_lines(
    table: Table, observer: int, view: np.ndarray, scratch: np.ndarray, rules: Rules
) -> None:
    for slaps in range(NUM_BURNS):
        plain, digging = slaps, NUM_BURNS + slaps
        if slaps and table["seats"][observer]["count"] <= (slaps - 1) * rules["burn"]:
            copy_line(view, digging - 1, digging)  # this slap finds no card left to burn
            copy_line(view, plain - 1, plain)
            continue
        scratch[0] = table
        if write_line(scratch[0], observer, digging, view, rules):
            scratch[0] = table
            write_line(scratch[0], observer, plain, view, rules)
        else:
            copy_line(view, digging, plain)


@rule
def write_line(table: Table, observer: int, line: int, view: np.ndarray, rules: Rules) -> bool:
    """Play a line on `table`, which it changes, and say whether any seat dug."""
    may_dig, slaps = divmod(line, NUM_BURNS)
    own, held = table["seats"][observer], table["seats"][observer]["count"]
    for _ in range(slaps):
        if own["count"] > 0:
            table["event_count"] = 0  # a line can have more events than a tick has room for
            pay_for_false_slap(table, observer, rules)
    flips, own_flip, dug = 0, 0, False
    while True:
        table["event_count"] = 0
        owner, collects = table["owner"], table["collect_next"] = next_move(table, rules)
        if collects:
            end = OBSERVER_COLLECTS if owner == observer else RIVAL_COLLECTS
            break
        seat = table["seats"][owner]
        last_chance = table["chances_left"] == 1 and (flips > 0 or owner != observer)
        if may_dig and last_chance and uncovers_a_letter(seat, rules):
            pay_for_false_slap(table, owner, rules)
            dug = True
        if not card_at(seat, 0) & SEEN:
            end = UNSEEN_CARD
            break
        move(table, rules)
        flips += 1
        if owner == observer and own_flip == 0:
            own_flip = flips
        if table["matched"]:
            end = PATTERN
            break

    view[AT.line_end + line * NUM_ENDS + end] = 1
    view[AT.line_flips + line] = flips * PER_CARD
    view[AT.line_own_flip + line] = own_flip * PER_CARD
    view[AT.line_cards + line] = (table["pile_count"] + table["burnt_count"]) * PER_CARD
    for letter in range(NUM_LETTERS):
        view[AT.line_letters + line * NUM_LETTERS + letter] = table["pile_letters"][letter]
    for depth in range(own["count"] - held, 0):  # the buffer still holds the cards that left
        card = card_at(own, depth)
        if known_chances(card, rules):
            view[AT.line_own_letters + line * NUM_LETTERS + (card & RANK_BITS) - JACK] += 1
    return dug


@hot
def uncovers_a_letter(seat: Seat, rules: Rules) -> bool:
    """Whether the top card is no seen letter card, but a false slap would bring one there."""
    if seat["count"] <= rules["burn"] or known_chances(card_at(seat, 0), rules):
        return False
    return known_chances(card_at(seat, rules["burn"]), rules) > 0


@hot
def copy_line(view: np.ndarray, source: int, line: int) -> None:
    for at in (AT.line_flips, AT.line_cards, AT.line_own_flip):
        view[at + line] = view[at + source]
    for end in range(NUM_ENDS):
        view[AT.line_end + line * NUM_ENDS + end] = view[AT.line_end + source * NUM_ENDS + end]
    for at in (AT.line_letters, AT.line_own_letters):
        for letter in range(NUM_LETTERS):
            view[at + line * NUM_LETTERS + letter] = view[at + source * NUM_LETTERS + letter]


@rule
def write_lands_after(view: np.ndarray) -> None:
    """Fill in each plan's chance of landing after the gap, averaged over the possible gaps."""
    tick, age, longest = ms(view, AT.tick), ms(view, AT.age), ms(view, AT.longest_gap)
    shortest = max(ms(view, AT.shortest_gap), age + tick)
    landing = age + ms(view, AT.latency_mean) - 0.5  # a hand that ties with the flip lands first
    per_ms = 1 / max(TRIANGLE_REACH * ms(view, AT.latency_deviation), 0.5)
    total, gaps = 0.0, (longest - shortest) // tick + 1
    for gap in range(gaps):
        total += triangular_cdf((landing - shortest - gap * tick) * per_ms)
    for plan in range(STEP_TICKS):
        view[AT.lands_after + plan] = min(max(total / gaps, 0.0), 1.0)
        # For a hand that leaves a tick later, the sum gains one term and loses another.
        total += triangular_cdf((landing + tick - shortest) * per_ms)
        total -= triangular_cdf((landing - longest) * per_ms)
        landing += tick


@hot
def triangular_cdf(value: float) -> float:
    """The chance that a draw from the triangular distribution on [-1, 1] is below `value`."""
    value = min(max(value, -1.0), 1.0)
    return 0.5 + value - value * abs(value) / 2


@rule
def write_known(table: Table, observer: int, view: np.ndarray, rules: Rules) -> None:
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        at = AT.known_hands + place_of(number, observer, rules) * MAX_CARDS
        for depth in range(seat["count"]):
            view[at + depth] = known_rank(card_at(seat, depth))
    for place in range(table["pile_count"]):
        view[AT.known_pile + place] = known_rank(table["pile"][place])
    for place in range(table["burnt_count"]):
        view[AT.known_burnt + place] = known_rank(table["burnt"][place])
    for rank in range(NUM_RANKS):
        view[AT.unseen + rank] = table["unseen"][rank]
    view[AT.turn + place_of(table["turn"], observer, rules)] = 1
    view[AT.last_flipper + place_of(table["last_flipper"], observer, rules)] = any_card_seen(table)


@hot
def known_rank(card: int) -> float:
    return rank_from_one(card) if card & SEEN else 0.0
