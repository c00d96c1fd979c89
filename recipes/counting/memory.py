"""Teach the card memory to name the top cards of every hand, on ever larger decks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ers_agents import card_memory
from ers_agents.card_memory import UNKNOWN, Controls, Event, State
from ers_env import Options
from ers_env.cards import JOKER, NUM_RANKS
from ers_env.engine.game_setup import Setup
from ers_env.engine.tables import Tables
from ers_env.layout import STATE, TOP_CARDS, Seen
from ers_training.output.terminal import say

IGNORED = -100  # a label that cross_entropy skips
QUICK_TABLE = {"flip_ms": (400, 600), "latency_ms": "100/50/50"}
UPDATES = 25  # updates on each set of fresh games


class Lesson(NamedTuple):
    deck: int
    events: int  # how many events of each game are learnt from
    games: int  # games in each update
    sets: int
    learning_rate: float
    burns: tuple[int, ...] = (1,)  # each set draws one
    # Whether the loss covers UNKNOWN cards and the tally. At first, they hinder learning.
    asks_all: bool = True


BURNS = (1, 1, 2, 3)
# If the first decks ask about unseen cards, it learns slowly or settles on shortcuts. With less
# time on small decks, or a higher rate for the weights that read a store, it loses all burnt cards.
LESSONS = (
    Lesson(10, 40, 16, 32, 0.01, asks_all=False),
    Lesson(16, 60, 12, 24, 0.01, asks_all=False),
    Lesson(20, 80, 8, 16, 0.01, BURNS),
    Lesson(32, 130, 6, 10, 0.007, BURNS),
    Lesson(52, 250, 4, 10, 0.004, BURNS),
    Lesson(52, 400, 4, 6, 0.0015, BURNS),
    Lesson(52, 400, 4, 4, 0.0004, BURNS),
)


class Games(NamedTuple):
    """Arrays of shape (games, events, ...)."""

    events: Event
    hands: np.ndarray  # each hand's top cards: a rank, UNKNOWN, or IGNORED after the game's end
    on_table: np.ndarray  # the seen cards of each rank, face up or burnt


def train_memory(seed: int, lessons: tuple[Lesson, ...] = LESSONS) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    weights = {
        name: torch.tensor(values, dtype=torch.float32, requires_grad=True)
        for name, values in first_weights(rng).items()
    }
    optimiser = torch.optim.Adam([{"params": each} for each in weights.values()], betas=(0.9, 0.98))
    for lesson in lessons:
        # Each kind of weight has its own rate. Gates must move far. Amounts multiply counts, so a
        # larger deck needs finer steps. A read that sharpens too soon misses cards further away.
        scales = {"gates": 3, "amounts": 8 / lesson.deck, "tally": 0.1, "read": 0.1}
        for name, group in zip(weights, optimiser.param_groups, strict=True):
            group["lr"] = lesson.learning_rate * scales.get(name.rpartition(".")[2], 1)
        recall = []
        for games in batches(lesson, rng):
            scores, tallies = read_games(weights, games.events)
            hands = torch.tensor(games.hands)
            seen = (hands != IGNORED) & (hands != UNKNOWN)
            asked = hands if lesson.asks_all else hands.where(seen, IGNORED)
            miscount = (tallies - torch.tensor(games.on_table))[hands[:, :, 0, 0] != IGNORED]
            loss = cross_entropy(scores.flatten(0, -2), asked.flatten())
            loss += lesson.asks_all * miscount.square().mean()
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            recall.append((scores.argmax(-1) == hands)[seen].float().mean().item())
        say(f"memory: {lesson.deck} cards, {np.mean(recall[-100:]):.3f} of seen cards recalled")
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def first_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Draw small weights, biased so that stores keep much, pass on little and read broadly."""
    weights = {name: rng.normal(0, 0.02, shape) for name, shape in card_memory.SHAPES.items()}
    weights["memory.shared.gates"][-1, 0] += 1.5
    weights["memory.seat.gates"][-1, [0, 3]] += [3, -3]
    weights["memory.read"] -= 2 + card_memory.FREQUENCIES[: card_memory.WAVES] / 2
    return weights


def read_games(weights: card_memory.Weights, events: Event) -> tuple[torch.Tensor, torch.Tensor]:
    """The memory's scores and tallies after each event."""
    games, _, seats, _ = events.flags.shape
    controls = card_memory.control(torch, weights, Event(*map(torch.tensor, events)))
    state = State(*map(torch.tensor, card_memory.blank_state(games, seats)))
    scores, tallies = [], []
    for now in zip(*(each.unbind(1) for each in controls), strict=True):
        state = card_memory.step(torch, weights, state, Controls(*now))
        scores.append(state.scores)
        tallies.append(state.tally)
    return torch.stack(scores, 1), torch.stack(tallies, 1)


def batches(lesson: Lesson, rng: np.random.Generator) -> Iterator[Games]:
    for _ in range(lesson.sets):
        events, *labels = play_games(lesson.games * UPDATES, lesson, rng)
        for rows in np.split(np.arange(lesson.games * UPDATES), UPDATES):
            yield Games(Event(*(each[rows] for each in events)), *(each[rows] for each in labels))


def play_games(games: int, lesson: Lesson, rng: np.random.Generator) -> Games:
    """Quick games among 2 to 4 seats of uneven keenness, some of which slap wildly."""
    deck, events = lesson.deck, lesson.events
    seats, burn = int(rng.integers(2, 5)), rng.choice(lesson.burns)
    options = Options.parse(QUICK_TABLE | {"num_players": seats, "burn": burn})
    tables = Tables(games, options, "pattern")
    for table in range(games):
        given = np.stack([np.arange(deck) % seats, rng.permutation(52)[:deck] % JOKER], axis=1)
        tables.deal(np.array([table]), [int(rng.integers(2**48))], Setup(given, first=0))
    keen, wild = rng.random((games, seats)) ** 2, 0.6 / deck * rng.random((games, 1))

    views = np.zeros((games, events, tables.layout.width), np.float32)
    hands = np.full((games, events, seats, TOP_CARDS), IGNORED)
    on_table = np.zeros((games, events, NUM_RANKS), np.float32)
    filled, before = np.zeros(games, np.int64), np.zeros((games, seats + 2))
    view = tables.observe_first(np.arange(games), 1)[:, 0]
    while ((filled < events) & ~tables.over).any():
        seen = tables.layout.read(view)
        counts = card_memory.count_cards(seen, seats)
        new = np.flatnonzero((counts != before).any(axis=1) & (filled < events))
        at, truth = (new, filled[new]), STATE.read(tables.state()[new])
        views[at], hands[at], on_table[at] = view[new], top_cards(truth, seats), piles(truth)
        filled[new] += 1
        before = counts
        slaps = rng.random((games, seats)) < np.where(seen["slappable"][:, None], keen, wild)
        view = tables.step(slaps.astype(np.int64), observers=1)[0][:, 0]

    seen = tables.layout.read(views)
    earlier = np.pad(card_memory.count_cards(seen, seats)[:, :-1], [(0, 0), (1, 0), (0, 0)])
    return Games(card_memory.describe(seen, earlier), hands, on_table)


def top_cards(truth: Seen, num_seats: int) -> np.ndarray:
    top = np.s_[:, :num_seats, :TOP_CARDS]
    return np.where(truth["hands_seen"][top], truth["hands"][top].astype(int) - 1, UNKNOWN)


def piles(truth: Seen) -> np.ndarray:
    seen = np.hstack([truth["pile"], truth["burnt"] * truth["burnt_seen"]])  # ranks from 1
    return (seen[:, :, None] == 1 + np.arange(NUM_RANKS)).sum(axis=1)
