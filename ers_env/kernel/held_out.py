"""When each of the benchmark's held-out rivals slaps."""

import numpy as np

from ers_env.kernel.baselines import reflex
from ers_env.kernel.fields import cards, flag, is_letter, landing_ms, ms, shown_rank, total
from ers_env.kernel.jit import rule
from ers_env.kernel.observe import AT, NUM_LETTERS
from ers_env.kernel.state import Chair, Rules
from ers_env.layout import TOP_CARDS


@rule
def shark(view: np.ndarray, rules: Rules) -> bool:
    """Time slaps by the remembered cards. The constants were tuned against three `counter`s."""
    shortest, longest = rules["shortest_ms"], rules["longest_ms"]
    chance, own_flip = view[AT.next_chance], flag(view, AT.flip_owner)
    landing, deviation = landing_ms(view), ms(view, AT.latency_deviation)
    if reflex(view) and landing < longest + deviation:
        return True
    if chance == 1:
        # Aiming at the mean gap burns a card now and then, but wins the race far more often.
        flip_at = (max(shortest, ms(view, AT.age) + rules["tick_ms"]) + longest) / 2
        if rules["manual"] and own_flip:
            flip_at = shortest + deviation
        return landing > flip_at + deviation / 2
    if landing > longest:
        return chance > 0 and likes_the_odds(view, rules)
    answering = own_flip and flag(view, AT.chances_left)
    return answering and landing < shortest and can_dig_for_a_letter(view, rules)


@rule
def likes_the_odds(view: np.ndarray, rules: Rules) -> bool:
    own, letters = cards(view, AT.card_counts), total(view, AT.pile_letters, NUM_LETTERS)
    stake = cards(view, AT.pile_count) + cards(view, AT.burnt_count) + 1.5 * letters
    risk = 2.5 + 6 * flag(view, AT.own_letters) + 1.5 * (0 < own < 4)
    gain = np.float64(view[AT.next_chance] * np.float32(stake))
    return gain > risk * rules["burn"] - flag(view, AT.challenger)


@rule
def can_dig_for_a_letter(view: np.ndarray, rules: Rules) -> bool:
    """Whether its first letter card lies beyond the chances left, and a burn spares it."""
    for depth in range(TOP_CARDS):
        if flag(view, AT.own_letters + depth):
            return depth >= view[AT.chances_left] and depth >= rules["burn"]
    return False


@rule
def hothead(chair: Chair, view: np.ndarray, rules: Rules) -> bool:
    if cards(view, AT.pile_count) == 0 and ms(view, AT.age) == 0:
        chair["angry"] = chair["racing"] and not flag(view, AT.collected)
    chair["racing"] = reflex(view)
    rash = chair["angry"] and landing_ms(view) > rules["longest_ms"]
    return reflex(view) or (rash and is_letter(shown_rank(view, 0)))


@rule
def miser(view: np.ndarray, rules: Rules) -> bool:
    if reflex(view) and ms(view, AT.age) == 0:
        return True
    rich = view[AT.next_chance] == 1 and cards(view, AT.pile_count) >= 10
    return rich and landing_ms(view) - 1.5 * ms(view, AT.latency_deviation) > rules["longest_ms"]
