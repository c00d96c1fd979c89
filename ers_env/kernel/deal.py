"""The start of a game."""

import math

import numpy as np

from ers_env.cards import RANK_BITS
from ers_env.kernel.chance import below, mix
from ers_env.kernel.clock import start_gap, update_outlook
from ers_env.kernel.jit import rule
from ers_env.kernel.observe import seconds
from ers_env.kernel.rules import clear_pile
from ers_env.kernel.state import (
    DEAL_STREAM,
    MU,
    NOBODY,
    SIGMA,
    TAU,
    Rules,
    Table,
    next_seat,
    put_under_hand,
)


@rule
def deal(
    table: Table, seed: int, given: np.ndarray, first: int, latencies: np.ndarray, rules: Rules
) -> None:
    """Deal on a zeroed table. `given` has rows of (seat, card), or none to shuffle a deck."""
    prepare(table, seed, latencies, rules)
    drawn = below(table["streams"], DEAL_STREAM, rules["num_players"])
    table["turn"] = table["last_flipper"] = drawn if first == NOBODY else first
    if len(given) == 0:
        deal_shuffled_deck(table, rules)
    for row in range(len(given)):
        give(table, given[row, 0], given[row, 1])
    update_outlook(table, table["turn"], rules)
    start_gap(table, rules)


@rule
def prepare(table: Table, seed: int, latencies: np.ndarray, rules: Rules) -> None:
    """Give a zeroed table what any game starts with: its random streams and its latencies."""
    table["seed"] = seed
    for stream in range(len(table["streams"])):
        table["streams"][stream] = mix(mix(np.uint64(seed), 1), stream + 1)
    table["winner"] = table["collector"] = table["taken_by"] = NOBODY
    table["last_tick"] = rules["max_cycles"]
    table["news"] = True
    clear_pile(table)
    for number in range(rules["num_players"]):
        seat = table["seats"][number]
        for part in range(len(seat["latency"])):
            seat["latency"][part] = latencies[number, part]
        mu, sigma, tau = seat["latency"][MU], seat["latency"][SIGMA], seat["latency"][TAU]
        seat["mean_seconds"] = seconds(mu + tau)
        seat["deviation_seconds"] = seconds(math.sqrt(sigma * sigma + tau * tau))


@rule
def deal_shuffled_deck(table: Table, rules: Rules) -> None:
    deck, size = table["pile"], rules["deck_size"]  # shuffle in the pile's array, which is empty
    for place in range(size):
        other = below(table["streams"], DEAL_STREAM, place + 1)
        deck[place] = deck[other]
        deck[other] = rules["deck"][place]
    number = table["turn"]
    for place in range(size):
        give(table, number, int(deck[place]))
        number = next_seat(number, rules)


@rule
def give(table: Table, number: int, card: int) -> None:
    put_under_hand(table["seats"][number], card)
    table["unseen"][card & RANK_BITS] += 1
    table["deck"][card & RANK_BITS] += 1
    table["deck_size"] += 1
