"""When each baseline slaps. A rule reads its seat's observation, and never the table."""

import numpy as np

from ers_env.cards import JACK, MAX_SEATS
from ers_env.kernel.chance import uniform
from ers_env.kernel.fields import cards, flag, is_letter, landing_ms, ms, shown_rank, total
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.observe import AT
from ers_env.kernel.patterns import NO_RANK
from ers_env.kernel.state import ELIMINATE, Chair, Rules
from ers_env.layout import TOP_CARDS


@hot
def lands_after_flip(view: np.ndarray, rules: Rules) -> bool:
    """Whether a hand sent now outlasts the longest gap, by a quarter of its own deviation."""
    landing = landing_ms(view) - ms(view, AT.latency_deviation) / 4
    return landing > rules["longest_ms"] and not flag(view, AT.collect_next)


@hot
def random(chair: Chair) -> bool:
    waiting_chance = chair["parameters"][0]
    return uniform(chair["stream"], 0) >= waiting_chance


@hot
def reflex(view: np.ndarray) -> bool:
    return flag(view, AT.slappable)


@rule
def sloppy(chair: Chair, view: np.ndarray) -> bool:
    if ms(view, AT.age) > 0:  # it judges each card once
        return chair["tempted"] and reflex(view)
    miss, fooled = chair["parameters"][0], chair["parameters"][1]
    top = shown_rank(view, 0)
    near_miss = top != NO_RANK and (
        abs(top - shown_rank(view, 1)) == 1 or top == shown_rank(view, 3)
    )
    chance = 1 - miss if reflex(view) else near_miss * fooled
    chair["tempted"] = uniform(chair["stream"], 0) < chance
    return chair["tempted"]


@rule
def risk(chair: Chair, view: np.ndarray, rules: Rules) -> bool:
    min_pile, after_letter = chair["parameters"][0], chair["parameters"][1]
    if after_letter:  # there is a challenger whenever the pile holds a letter card
        worth_it = total(view, AT.challenger, MAX_SEATS) > 0
    else:
        worth_it = cards(view, AT.pile_count) >= min_pile
    return reflex(view) or (worth_it and lands_after_flip(view, rules))


@rule
def gambler(view: np.ndarray, rules: Rules) -> bool:
    ready = not flag(view, AT.flight) and lands_after_flip(view, rules)
    return reflex(view) or (ready and worth_a_gamble(view, rules))


@rule
def worth_a_gamble(view: np.ndarray, rules: Rules) -> bool:
    """Weigh the pile against a burn. The weights were tuned against three `reflex` seats."""
    own, pile = cards(view, AT.card_counts), cards(view, AT.pile_count)
    odds = rules["num_patterns"] / 2  # relative to the default table's two patterns
    if own == 0:
        return rules["penalty"] != ELIMINATE and odds * pile >= 12
    prize = float(pile + cards(view, AT.burnt_count))
    for depth in range(TOP_CARDS):
        rank = shown_rank(view, depth)
        if is_letter(rank) and flag(view, AT.chances + rank - JACK):
            prize += 4.5
    if flag(view, AT.challenger):  # under its own challenge, a burnt card is likely to come back
        prize += 12.5 if view[AT.chances_left] == 1 else 3.5
    # Keep float32 here: its rounding settles ties, and a baseline's play must never change.
    price = np.float64(np.float32(21) - np.float32(own) / np.float32(7)) + 9 * (own <= 3)
    return odds * prize > price * rules["burn"]


@hot
def counter(view: np.ndarray, rules: Rules) -> bool:
    return reflex(view) or (view[AT.next_chance] == 1 and lands_after_flip(view, rules))
