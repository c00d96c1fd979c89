"""Networks of event steps that recall the game so far, with nothing about cards built in."""

from dataclasses import dataclass

import numpy as np

from ers_agents.network import ACTIVATIONS, Network
from ers_env import Public
from ers_env.layout import LEVELS


@dataclass(eq=False)
class StackingNetwork(Network):
    """Its `dense.0` takes the latest few observations, newest first, and zeros before the deal."""

    def __post_init__(self) -> None:
        width = LEVELS[self.observation].width
        self._shape = len(self.tensors["dense.0.weight"]) // width, width
        self._check_dense(self._shape[0] * width)

    def start(self, public: Public) -> None:
        super().start(public)
        self._latest = np.zeros((public.num_ids, *self._shape), np.float32)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self._latest[ids] = 0

    def logits(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        latest = np.concatenate([observations[:, None], self._latest[ids, :-1]], axis=1)
        self._latest[ids] = latest
        return self._dense(latest.reshape(len(ids), -1))


@dataclass(eq=False)
class RecurrentNetwork(Network):
    """A layer `embed` feeds the LSTM, and `dense.0` takes the outputs of both, in that order.

    The LSTM skips a game's first step, which shows no card: its output there is zeros.
    """

    def __post_init__(self) -> None:
        width = self._check("embed", LEVELS[self.observation].width)
        self._units = self.tensors["lstm.weight"].shape[-1] // 4
        self._check("lstm", width + self._units, 4 * self._units)
        self._check_dense(width + self._units)

    def hidden_layers(self) -> list[int]:
        return [self.tensors["embed.bias"].size, *super().hidden_layers()]

    def start(self, public: Public) -> None:
        super().start(public)
        self._ages = np.zeros(public.num_ids, np.int64)  # steps since the deal

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self._ages[ids] = 0

    def logits(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        embedded = ACTIVATIONS[self.activation](self._apply("embed", observations))
        later = np.flatnonzero(self._ages[ids])
        self._remember(embedded[later], ids[later])
        self._ages[ids] += 1
        return self._dense(np.hstack([embedded, self._memory[0, ids]]))
