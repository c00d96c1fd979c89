"""Networks of event steps that recall the game so far, with nothing about cards built in."""

from dataclasses import dataclass

import numpy as np

from ers_agents.card_memory import softmax
from ers_agents.network import ACTIVATIONS, Network
from ers_env import InputError, Public
from ers_env.layout import LEVELS
from ers_env.parsing import whole

MAX_WINDOW = 1024
BUILT_IN_CORES = ("lstm", "none")


class CoreError(InputError):
    """A fault in a core's code, and not in the file of its weights."""


@dataclass(eq=False)
class StackingNetwork(Network):
    """A network that takes the latest few observations, newest first, padded with zeros."""

    kind = "stacking"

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
    """A network whose layer `embed` feeds a core. `dense.0` takes both outputs, in order.

    The LSTM skips a game's first step, which shows no card: its output there is zeros.
    With a layer `attention`, `dense.0` also takes what that finds in the game's latest steps.
    """

    core: str = "lstm"

    kind = "recurrent"

    def __post_init__(self) -> None:
        width = self._check("embed", LEVELS[self.observation].width)
        width += self._check_core(width)
        self._heads = self.window = self._found = 0
        if "attention.weight" in self.tensors:
            heads, window = self.tensors["attention.sizes"].tolist()
            self._heads = whole("its number of heads", heads, 1, MAX_WINDOW)
            self.window = whole("its window", window, 1, MAX_WINDOW)
            self._found = self.tensors["attention.bias"].size // (3 * self._heads) * self._heads
            self._check("attention", width, 3 * max(1, self._found))
        self._check_dense(width + self._found)

    def _check_core(self, inputs: int) -> int:
        """Check the core's tensors, and return its number of outputs."""
        if self.core == "lstm":
            self._units = self.tensors["lstm.weight"].shape[-1] // 4
            self._check("lstm", inputs + self._units, 4 * self._units)
        return self._units

    def hidden_layers(self) -> list[int]:
        return [self.tensors["embed.bias"].size, *super().hidden_layers()]

    def start(self, public: Public) -> None:
        super().start(public)
        self._ages = np.zeros(public.num_ids, np.int64)  # steps since the deal
        if self.window:  # each head's keys and values; a step's place is its age, wrapped round
            shape = public.num_ids, self._heads, self.window, self._found // self._heads
            self._keys, self._values = np.zeros((2, *shape), np.float32)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self._ages[ids] = 0

    def logits(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        embedded = ACTIVATIONS[self.activation](self._apply("embed", observations))
        values = np.hstack([embedded, self._recall(embedded, ids)])
        if self.window:
            values = np.hstack([values, self._attend(values, ids)])
        self._ages[ids] += 1
        return self._dense(values)

    def _recall(self, embedded: np.ndarray, ids: np.ndarray) -> np.ndarray:
        if self._units:
            later = np.flatnonzero(self._ages[ids])
            self._remember(embedded[later], ids[later])
        return self._memory[0, ids]

    def _attend(self, values: np.ndarray, ids: np.ndarray) -> np.ndarray:
        projected = self._apply("attention", values).reshape(len(ids), self._heads, 3, -1)
        queries, ages = projected[:, :, 0], self._ages[ids]
        self._keys[ids, :, ages % self.window] = projected[:, :, 1]
        self._values[ids, :, ages % self.window] = projected[:, :, 2]
        scores = (self._keys[ids] @ queries[..., None])[..., 0] / queries.shape[2] ** 0.5
        scores = np.where(np.arange(self.window) <= ages[:, None, None], scores, -np.inf)
        return (softmax(np, scores)[:, :, None] @ self._values[ids]).reshape(len(ids), -1)
