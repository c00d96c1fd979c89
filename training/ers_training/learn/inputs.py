"""From observations to what a network is trained on."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ers_agents.counting import MEMORY, CountingNetwork, Estimator
from ers_agents.network import Network
from ers_env import Options
from ers_env.cards import LETTERS, MAX_SEATS
from ers_env.engine.tables import Tables
from ers_env.layout import LEVELS, TABLE_FIELDS, Layout
from ers_training.settings import Training

# The "memory" fields say all that matters of these. They would only slow learning down.
NOISE_AT_MEMORY = ("top_cards", "first_card", "landed", "collected", "last_latency")
SECRETS = 2 * len(LETTERS)

# Takes observations (tables, seats, width), those tables' indices, and whether they are new deals.
Reader = Callable[[np.ndarray, np.ndarray, bool], np.ndarray]


class Inputs:
    """A row of inputs has the `columns` of an observation in `layout`, and then any `secrets`.

    Tick steps take every column. Event steps take only those that can matter on the run's tables.
    The secrets, for an informed critic alone, are `Tables.letters`. A run that starts from a
    network that counts cards is trained on the `"memory"` level as that network estimates it.
    """

    def __init__(self, kinds: list[Options], training: Training, start: Network | None) -> None:
        self.start, self._counts_cards = start, isinstance(start, CountingNetwork)
        self.layout = MEMORY if self._counts_cards else LEVELS[training.observation]
        self._level = training.observation
        self.secrets = SECRETS * training.informed_critic
        self._hidden = [self.layout.slices[name] for name in training.hide]
        self.columns = np.arange(self.layout.width)
        self.space = self.layout.space()
        if training.decide == "event":
            wanted = _useful_columns(self.layout, kinds, training)
            self.columns = np.flatnonzero(wanted | (start.uses() if start else False))
            self.space = Box(0, np.inf, (len(self.columns) + self.secrets,))

    def reader(self, tables: Tables, learners: int) -> Reader:
        """Its rows are those of each table's first few seats, table by table."""
        estimator = None
        if self.start and self._counts_cards:
            estimator = Estimator(self.start.tensors, tables.num_tables * learners, tables.shape[1])

        def read(observations: np.ndarray, which: np.ndarray, dealt: bool) -> np.ndarray:
            rows = observations.reshape(len(which) * learners, -1)
            if estimator:
                ids = (which[:, None] * learners + np.arange(learners)).ravel()
                estimator.forget(ids if dealt else ids[:0])
                rows = estimator.complete(rows, ids)
            for where in self._hidden:
                rows[:, where] = 0
            if len(self.columns) < self.layout.width:
                rows = rows.take(self.columns, axis=1)
            if self.secrets:
                rows = np.hstack([rows, tables.letters(which, learners).reshape(len(rows), -1)])
            return rows

        return read

    def network(
        self, tensors: dict[str, np.ndarray], kinds: list[Options], **about: Any
    ) -> Network:
        """An event policy of ReLU layers, whose `dense.0` was trained on these inputs."""
        trained = tensors["dense.0.weight"][: len(self.columns)]
        tensors["dense.0.weight"] = np.zeros((self.layout.width, trained.shape[1]), np.float32)
        tensors["dense.0.weight"][self.columns] = trained
        about |= {"trained_on": [kind.as_dict() for kind in kinds], "decide": "event"}
        if self.start and self._counts_cards:
            return CountingNetwork({**self.start.tensors, **tensors}, self._level, "relu", **about)
        return Network(tensors, self._level, "relu", **about)


def _useful_columns(layout: Layout, kinds: list[Options], training: Training) -> np.ndarray:
    wanted, seats = np.ones(layout.width, bool), max(kind.num_players for kind in kinds)
    differs = np.ptp(np.vstack([_first_observations(kind) for kind in kinds]), axis=0) > 0
    for name, field in layout.fields.items():
        columns = wanted[layout.slices[name]]
        if name in training.hide or (layout is MEMORY and name in NOISE_AT_MEMORY):
            columns[:] = False
        elif name in TABLE_FIELDS and not (name == "latency_mean" and training.latency_range):
            columns[:] = differs[layout.slices[name]]
        elif name == "out":
            columns[:] = any(not k.slap_in or k.cardless_false_slap == "eliminate" for k in kinds)
        if field.shape == (MAX_SEATS,):
            columns[seats:] = False
    return wanted


def _first_observations(options: Options) -> np.ndarray:
    tables, only = Tables(1, options), np.zeros(1, np.int64)
    tables.deal(only, [0])
    return tables.observe_first(only, options.num_players)[0]
