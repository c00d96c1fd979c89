"""The situations in which an event step can begin, and a hybrid's choice in each.

A hybrid's number has a bit for each situation, which is set where it plays as agent A and clear
where it plays as B. These loops are compiled, as they run at every choice of every game.
"""

import numpy as np

from ers_env.cards import MAX_SEATS
from ers_env.kernel.chairs import STEP_TICKS
from ers_env.kernel.fields import flag, ms, total
from ers_env.kernel.jit import entry, rule
from ers_env.kernel.observe import AT
from ers_env.kernel.state import SLAP, Record, record
from ers_env.kernel.tally import CARDS_BURNT, SLAPS, SLAPS_WON

SITUATIONS = {  # Each name comes with the words that describe it in a sentence.
    "on_sight": "when the pile can be slapped",
    "known_pattern": "when the next card is known to make a pattern",
    "challenged": "when the agent must flip against a challenge",
    "unseen_card": "when the next card has never been seen",
    "other": "when none of the named situations applies",
}
ON_SIGHT, KNOWN_PATTERN, CHALLENGED, UNSEEN_CARD, OTHER = range(len(SITUATIONS))
HYBRIDS = np.arange(2 ** len(SITUATIONS))
ALL_B, ALL_A = 0, len(HYBRIDS) - 1

# What one hybrid has done in one situation. A hand's outcome counts where the hand was sent.
HABITS = record("steps", "hands", "sent_ms", "won", "burnt")
HYBRID_SEAT = record(
    "hybrid",
    "situation",  # in which the present step began
    "ticks",  # run in that step
    "would_send_ms",  # the `age` at which its latest choice sends a hand, if it does
    "sent_in",  # the situation in which its latest hand was sent
    *("hands", "won", "burnt"),  # its tally's counts, when they were last read
)


@rule
def situation_of(view: np.ndarray) -> int:
    if flag(view, AT.slappable):
        return ON_SIGHT
    if flag(view, AT.next_known) and view[AT.next_chance] == 1:
        return KNOWN_PATTERN
    if flag(view, AT.collect_next):
        return OTHER
    if flag(view, AT.flip_owner) and flag(view, AT.chances_left):
        return CHALLENGED
    return OTHER if flag(view, AT.next_known) else UNSEEN_CARD


@entry
def choose(
    seats: np.ndarray,
    ids: np.ndarray,
    views: np.ndarray,
    choices: np.ndarray,
    tallies: np.ndarray,
    habits: np.ndarray,
    by_event: bool,
    sees_late: bool,
    rulebook: np.ndarray,
) -> int:
    """Put each hybrid's choice in `choices[0]`, and count its habits.

    `choices` comes with A's and B's, each as an action and a 0, or as a plan to slap and to flip.
    Returns a bit for each situation in which the two differ in a way that could change the game.
    """
    rules, differ = rulebook[0], 0
    for row in range(len(ids)):
        seat, view, a, b = seats[ids[row]], views[row], choices[0, row], choices[1, row]
        count_hands(seat, tallies[ids[row] // rules["num_players"]], habits)
        news = ms(view, AT.age) == 0 or total(view, AT.landed, MAX_SEATS) > 0
        if by_event or news or seat["ticks"] == STEP_TICKS:
            seat["situation"], seat["ticks"] = situation_of(view), 0
            habits[seat["hybrid"], seat["situation"]]["steps"] += 1
        seat["ticks"] += 1

        if rules["manual"]:
            differs = a[0] != b[0] or a[1] != b[1]
        else:
            busy = flag(view, AT.flight) or flag(view, AT.locked_out) or flag(view, AT.out)
            differs = a[0] != b[0] if by_event else (a[0] == SLAP) != (b[0] == SLAP)
            differs &= sees_late or not busy
        differ |= int(differs) << seat["situation"]
        if not seat["hybrid"] >> seat["situation"] & 1:
            a[0], a[1] = b[0], b[1]
        seat["would_send_ms"] = ms(view, AT.age) + by_event * (a[0] - 1) * rules["tick_ms"]
    return differ


@rule
def count_hands(seat: Record, tally: Record, habits: np.ndarray) -> None:
    """Count what came of the seat's last choice. An event may have cut a plan short."""
    counts, own = tally["counts"][tally["agent"]], habits[seat["hybrid"]]
    if counts[SLAPS] > seat["hands"]:
        seat["sent_in"] = seat["situation"]
        own[seat["sent_in"]]["hands"] += 1
        own[seat["sent_in"]]["sent_ms"] += seat["would_send_ms"]
    own[seat["sent_in"]]["won"] += counts[SLAPS_WON] > seat["won"]
    own[seat["sent_in"]]["burnt"] += counts[CARDS_BURNT] > seat["burnt"]
    seat["hands"], seat["won"] = counts[SLAPS], counts[SLAPS_WON]
    seat["burnt"] = counts[CARDS_BURNT]
