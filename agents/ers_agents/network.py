"""A trained actor, played in NumPy: an optional LSTM, then dense layers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ers_agents.card_memory import sigmoid
from ers_env import InputError, Policy, Public
from ers_env.actions import NUM_PLANS
from ers_env.layout import LEVELS

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}


@dataclass(eq=False)
class Network(Policy):
    """A trained network that plays as a policy.

    `tensors` has `dense.0.weight` (inputs, outputs), `dense.0.bias` and so on. It may have
    `lstm.weight` (inputs + units, 4 * units) and `lstm.bias`, with gates in PyTorch's order, and
    `bounds` (2, inputs), to which observations are clipped. The last layer scores actions or, with
    `decide="event"`, when to slap and perhaps when to flip.
    """

    tensors: Mapping[str, np.ndarray] = field(repr=False)
    observation: str
    activation: str = "tanh"
    sample: bool = False  # whether to draw each action, rather than play the likeliest
    hidden_fields: Sequence[str] = ()
    trained_on: Sequence[Mapping[str, Any]] = ()  # the options of its training tables
    training: Mapping[str, Any] = field(default_factory=dict)  # its run's settings and seed
    name: str = "network"
    decide: str = "tick"

    kind = "plain"  # policy files name the class by this
    _units = 0  # the size of its LSTM, if it has one

    def __post_init__(self) -> None:
        self._check_layers(LEVELS[self.observation].width)

    def _check_layers(self, width: int) -> None:
        if "bounds" in self.tensors and self.tensors["bounds"].shape != (2, width):
            raise InputError(f"its bounds are not those of {width} inputs")
        if "lstm.weight" in self.tensors:
            self._units = self.tensors["lstm.weight"].shape[-1] // 4
            width = self._check("lstm", width + self._units, 4 * self._units) // 4
        self._check_dense(width)

    def _check_dense(self, width: int) -> None:
        self._depth = sum(name.startswith("dense.") for name in self.tensors) // 2
        for layer in range(self._depth):
            width = self._check(f"dense.{layer}", width)
        allowed = (2, 3) if self.decide == "tick" else (NUM_PLANS, 2 * NUM_PLANS)
        if not self._depth or width not in allowed:
            raise InputError(f"its last layer must have {allowed[0]} or {allowed[1]} outputs")

    def uses(self) -> np.ndarray:
        """Return a flag for each input: whether the first layer gives it any weight."""
        first = self.tensors.get("embed.weight", self.tensors["dense.0.weight"])
        return np.abs(first).sum(axis=1) > 0

    def can_take(self, level: str) -> bool:
        """Whether training can go on at `level`. A plain network can be given more inputs."""
        is_higher = LEVELS[level].width > LEVELS[self.observation].width
        return level == self.observation or (is_higher and self.kind == "plain")

    def hidden_layers(self) -> list[int]:
        return [self.tensors[f"dense.{layer}.bias"].size for layer in range(self._depth - 1)]

    def start(self, public: Public) -> None:
        super().start(public)
        self._memory = np.zeros((2, public.num_ids, self._units), np.float32)
        # Skip inputs with no weight. Tick networks keep all, so that old results repeat exactly.
        first = self.tensors["dense.0.weight"]
        self._inputs = np.flatnonzero(first.any(axis=1)) if self.decide == "event" else slice(None)
        self._first = np.ascontiguousarray(first[self._inputs])

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        super().new_game(ids, seeds, decks)
        self._memory[:, ids] = 0

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        if self.decide == "event":
            return super().act(observations, ids)
        return self._choose(self._finite_logits(observations, ids), ids)

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        logits = self._finite_logits(observations, ids)
        slap_at = self._choose(logits[:, :NUM_PLANS], ids)
        if logits.shape[1] == NUM_PLANS:
            return slap_at
        return np.column_stack([slap_at, self._choose(logits[:, NUM_PLANS:], ids)])

    def _finite_logits(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            logits = self.logits(observations, ids)
        if not np.isfinite(logits).all():
            raise InputError("its sums are not finite: its weights are too large")
        return logits

    def _choose(self, logits: np.ndarray, ids: np.ndarray) -> np.ndarray:
        if not self.sample:
            return logits.argmax(axis=1)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)).cumsum(axis=1)
        return (odds[:, :-1] <= self.random(ids)[:, None] * odds[:, -1:]).sum(axis=1)

    def logits(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        if "bounds" in self.tensors:
            observations = observations.clip(*self.tensors["bounds"])
        return self._dense(self._remember(observations, ids) if self._units else observations)

    def _dense(self, values: np.ndarray) -> np.ndarray:
        values = values[:, self._inputs] @ self._first + self.tensors["dense.0.bias"]
        for layer in range(1, self._depth):
            values = self._apply(f"dense.{layer}", ACTIVATIONS[self.activation](values))
        return values

    def _remember(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        output, cell = self._memory[:, ids]
        gates = self._apply("lstm", np.hstack([observations, output]))
        write, keep, candidate, show = np.split(gates, 4, axis=1)
        cell = sigmoid(np, keep) * cell + sigmoid(np, write) * np.tanh(candidate)
        output = sigmoid(np, show) * np.tanh(cell)
        self._memory[:, ids] = output, cell
        return output

    def _apply(self, layer: str, values: np.ndarray) -> np.ndarray:
        return values @ self.tensors[f"{layer}.weight"] + self.tensors[f"{layer}.bias"]

    def _check(self, layer: str, inputs: int, outputs: int | None = None) -> int:
        """Check the shapes of a layer's tensors, and return its number of outputs."""
        weight, bias = (self.tensors.get(f"{layer}.{part}") for part in ("weight", "bias"))
        if weight is None or bias is None or weight.shape != (inputs, outputs or bias.size):
            raise InputError(f"its layer {layer} does not take {inputs} inputs")
        if bias.shape != weight.shape[1:]:
            raise InputError(f"its layer {layer} has a bias of the wrong shape")
        return bias.size
