"""One tick: hands leave, hands land, the pile moves."""

import numpy as np

from ers_env.kernel.chance import below, draw_latency
from ers_env.kernel.jit import hot, rule
from ers_env.kernel.memory import foresee_next_card, recall_own_letters
from ers_env.kernel.rules import move, next_move, slap
from ers_env.kernel.state import (
    FLIP,
    GAP_STREAM,
    LATENCY_STREAMS,
    LOT_STREAM,
    NOBODY,
    SENT,
    SLAP,
    Rules,
    Table,
    note,
)


@hot
def run_tick(
    table: Table, actions: np.ndarray, latencies: np.ndarray, quantiles: np.ndarray, rules: Rules
) -> None:
    """Play one tick. A seat's entry in `latencies` replaces a drawn latency, unless negative."""
    now = table["tick"] * rules["tick_ms"]
    end = now + rules["tick_ms"]
    table["tick"] += 1
    table["age"] += 1
    table["event_count"] = 0
    table["collector"] = NOBODY

    hands_due = False
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        seat["landed"] = 0
        if (actions[number] == SLAP) & ((seat["flying"] | seat["locked_out"] | seat["out"]) == 0):
            send_hand(table, number, now, latencies[number], quantiles)
        hands_due |= seat["flying"] & (seat["due_ms"] <= end)

    if hands_due:
        land_hands(table, end, rules)

    if table["collector"] != NOBODY:
        start_gap(table, rules)
    elif gap_ends(table, actions, rules):
        owner = table["owner"]
        move(table, rules)
        update_outlook(table, owner, rules)
        start_gap(table, rules)
    table["old_news"], table["news"] = table["news"], hands_due or table["age"] == 0
    table["over"] = table["winner"] != NOBODY or table["tick"] >= table["last_tick"]


@hot
def quiet_ticks(table: Table, rules: Rules) -> int:
    """How many of the coming ticks only move the clock, if every seat waits."""
    if table["tick"] == 0:  # the first tick pays the rewards for an uneven deal
        return 0
    quiet = min(table["gap"] - table["age"], table["last_tick"] - table["tick"]) - 1
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        if seat["flying"]:
            quiet = min(quiet, (seat["due_ms"] - 1) // rules["tick_ms"] - table["tick"])
    return quiet


@rule
def send_hand(table: Table, number: int, now: int, latency: int, quantiles: np.ndarray) -> None:
    seat = table["seats"][number]
    if latency < 0:
        latency = draw_latency(
            table["streams"], LATENCY_STREAMS + number, seat["latency"], quantiles
        )
    seat["flying"] = True
    seat["blind"] = table["matched"] == 0
    seat["sent_ms"] = now
    seat["due_ms"] = now + latency
    note(table, SENT, number, 0)


@rule
def land_hands(table: Table, end: int, rules: Rules) -> None:
    """Every hand due by `end` lands, earliest first. A collection withdraws the rest."""
    for place in range(1, rules["num_players"] + 1):
        number = earliest_hand(table, end, rules)
        if number == NOBODY:
            return
        seat = table["seats"][number]
        seat["flying"] = False
        seat["landed"] = place
        seat["last_latency_ms"] = seat["due_ms"] - seat["sent_ms"]
        slap(table, number, rules)
        update_outlook(table, number, rules)
        if table["collector"] != NOBODY:
            recall_own_letters(table, table["collector"], rules)


@rule
def earliest_hand(table: Table, end: int, rules: Rules) -> int:
    """The first hand due by `end`. Hands due in the same millisecond draw lots."""
    earliest, tied = NOBODY, 0
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        if seat["flying"] and seat["due_ms"] <= end:
            tied = tied + 1 if seat["due_ms"] == end else 1
            end = seat["due_ms"]
            if tied == 1 or below(table["streams"], LOT_STREAM, tied) == 0:
                earliest = number
    return earliest


@hot
def gap_ends(table: Table, actions: np.ndarray, rules: Rules) -> bool:
    allowed = rules["manual"] and table["age"] >= rules["shortest_gap"]
    return table["age"] >= table["gap"] or (allowed and actions[table["owner"]] == FLIP)


@rule
def start_gap(table: Table, rules: Rules) -> None:
    table["age"] = 0
    table["gap"] = rules["longest_gap"]
    if not rules["manual"]:
        choices = rules["longest_gap"] - rules["shortest_gap"] + 1
        table["gap"] -= below(table["streams"], GAP_STREAM, choices)


@rule
def update_outlook(table: Table, mover: int, rules: Rules) -> None:
    """Work out the next move and what is known of it, after seat `mover`'s cards have changed."""
    table["owner"], table["collect_next"] = next_move(table, rules)
    foresee_next_card(table, rules)
    recall_own_letters(table, mover, rules)
