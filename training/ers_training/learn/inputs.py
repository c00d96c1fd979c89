"""From observations to what a network is trained on."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ers_agents.counting import MEMORY, CountingNetwork, Estimator
from ers_agents.network import Network
from ers_agents.recall import StackingNetwork
from ers_env import Options
from ers_env.cards import JOKER, LETTERS, MAX_SEATS, NUM_RANKS, RANKS
from ers_env.engine.tables import Tables
from ers_env.layout import LEVELS, TABLE_FIELDS, Layout
from ers_training.settings import Training

# From the "memory" level up, a network without a memory of its own gains nothing from these.
NOISE_AT_MEMORY = ("top_cards", "first_card", "landed", "collected", "last_latency")
ABOUT_LETTERS = ("challenger", "chances_left", "pile_letters", "own_letters")
SECRETS = 2 * len(LETTERS)

# Takes observations (tables, seats, width), those tables' indices, and whether they are new deals.
Reader = Callable[[np.ndarray, np.ndarray, bool], np.ndarray]


class Inputs:
    """What a network is given: some `columns` of an observation in `layout`, then any `secrets`.

    Tick steps take every column. Event steps take only those that can matter on the run's tables.
    The secrets are the counts from `Tables.letters`, which only an informed critic sees. A run that
    starts from a network that counts cards is trained on the `"memory"` level as that network
    estimates it. With a stack, the columns come once for each of the latest steps, newest first.
    """

    def __init__(self, kinds: list[Options], training: Training, start: Network | None) -> None:
        self.start, self._counts_cards = start, isinstance(start, CountingNetwork)
        self.layout = MEMORY if self._counts_cards else LEVELS[training.observation]
        self._level, self._stack = training.observation, training.stack
        self.secrets = SECRETS * training.informed_critic
        self._hidden = [self.layout.slices[name] for name in training.hide]
        self.columns = np.arange(self.layout.width)
        self.space = self.layout.space()
        if training.decide == "event":
            wanted = _useful_columns(self.layout, kinds, training)
            if start:
                wanted[np.flatnonzero(start.uses())] = True
            self.columns = np.flatnonzero(wanted)
            self.space = Box(0, np.inf, (self.width + self.secrets,))

    @property
    def width(self) -> int:
        """How many inputs the actor takes, which is all but the secrets."""
        return len(self.columns) * self._stack

    def places(self, field: str) -> np.ndarray:
        """Where in a row the columns of one field are."""
        where = self.layout.slices.get(field, slice(0, 0))
        return np.flatnonzero((self.columns >= where.start) & (self.columns < where.stop))

    def reader(self, tables: Tables, learners: int) -> Reader:
        """Make the function that turns observations into inputs, a row for each learner's seat."""
        estimator = None
        if self.start and self._counts_cards:
            estimator = Estimator(self.start.tensors, tables.num_tables * learners, tables.shape[1])

        latest = np.zeros((tables.num_tables * learners, self.width), np.float32)

        def read(observations: np.ndarray, which: np.ndarray, dealt: bool) -> np.ndarray:
            rows = observations.reshape(len(which) * learners, -1)
            ids = (which[:, None] * learners + np.arange(learners)).ravel()
            if estimator:
                estimator.forget(ids if dealt else ids[:0])
                rows = estimator.complete(rows, ids)
            for where in self._hidden:
                rows[:, where] = 0
            if len(self.columns) < self.layout.width:
                rows = rows.take(self.columns, axis=1)
            if self._stack > 1:
                earlier = latest[ids, : -len(self.columns)]
                rows = latest[ids] = np.hstack([rows, 0 * earlier if dealt else earlier])
            if self.secrets:
                rows = np.hstack([rows, tables.letters(which, learners).reshape(len(rows), -1)])
            return rows

        return read

    def network(
        self,
        tensors: dict[str, np.ndarray],
        kinds: list[Options],
        make: Callable[..., Network] | None = None,
        **about: Any,
    ) -> Network:
        """Build the network to export, with its first layer widened back to a whole observation."""
        first = "embed.weight" if "embed.weight" in tensors else "dense.0.weight"
        trained = tensors[first][: self.width].reshape(self._stack, len(self.columns), -1)
        weight = np.zeros((self._stack, self.layout.width, trained.shape[2]), np.float32)
        weight[:, self.columns] = trained
        for where in self._hidden:  # the run's start may have weights on hidden fields
            weight[:, where] = 0
        tensors[first] = np.vstack(list(weight))
        if self.start and self._counts_cards:
            tensors, make = {**self.start.tensors, **tensors}, CountingNetwork
        make = make or (StackingNetwork if self._stack > 1 else Network)
        about |= {"trained_on": [kind.as_dict() for kind in kinds], "decide": "event"}
        return make(tensors, self._level, "relu", **about)


def _useful_columns(layout: Layout, kinds: list[Options], training: Training) -> np.ndarray:
    wanted, seats = np.ones(layout.width, bool), max(kind.num_players for kind in kinds)
    differs = np.ptp(np.vstack([_first_observations(kind) for kind in kinds]), axis=0) > 0
    ranks = [any(rank in kind.ranks for kind in kinds) for rank in RANKS[:JOKER]]
    ranks.append(any(kind.jokers for kind in kinds))
    unused = set(training.hide)
    drawn = {
        "latency_mean": training.latency_range or training.varied_hands,
        "latency_deviation": training.varied_hands and training.varied_spread,
    }
    remembers = training.recurrent or training.stack > 1
    if layout.width >= MEMORY.width and (training.fewer_fields or not remembers):
        unused.update(NOISE_AT_MEMORY)
    if not any(letter in kind.ranks for kind in kinds for letter in kind.chances):
        unused.update(ABOUT_LETTERS)
    for name, field in layout.fields.items():
        columns = wanted[layout.slices[name]]
        if name in unused:
            columns[:] = False
        elif name in ("top_cards", "first_card"):
            columns.reshape(-1, NUM_RANKS)[:] = ranks
        elif name in TABLE_FIELDS and not drawn.get(name):
            columns[:] = differs[layout.slices[name]]
        elif name == "out":
            columns[:] = any(not k.slap_in or k.cardless_false_slap == "eliminate" for k in kinds)
        if field.shape[:1] == (MAX_SEATS,):
            columns.reshape(MAX_SEATS, -1)[seats:] = False
    return wanted


def _first_observations(options: Options) -> np.ndarray:
    tables, only = Tables(1, options), np.zeros(1, np.int64)
    tables.deal(only, [0])
    return tables.observe_first(only, options.num_players)[0]
