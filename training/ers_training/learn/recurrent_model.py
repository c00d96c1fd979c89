"""`ers_agents.recall.RecurrentNetwork` in PyTorch, with a critic and a guess at the next card."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ers_agents.network import Network
from ers_training.cores.built_in import LSTM
from ers_training.cores.core import Core, State

HEADS, HEAD_WIDTH = 2, 32  # the attention layer's sizes


class Memory(NamedTuple):
    """What the network carries from step to step, with a row for each seat that it plays."""

    state: State  # the core's own state
    past: Tensor  # (rows, heads, window, key and value). A step is kept at age % window

    def rows(self, which: Tensor) -> "Memory":
        """A copy of some of its rows."""
        return Memory(tuple(part[which] for part in self.state), self.past[which])


class RecurrentModel(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(
        self,
        inputs: int,
        layers: list[int],
        make_core: Callable[[int], Core],
        window: int,
        outputs: list[int],
    ) -> None:
        """Build the layers. The first of `layers` feeds the core. `window` is attention's span.

        `outputs` are the sizes of the parts of its output, of which the first scores the plans.
        """
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))
        self.embed = nn.Linear(inputs, layers[0])
        self._recall = make_core(layers[0])
        self.core = self._recall.module
        width, found = layers[0] + self._recall.width, HEADS * HEAD_WIDTH if window else 0
        self.attention = nn.Linear(width, 3 * found) if window else None
        widths = [width + found, *layers[1:], sum(outputs)]
        self.dense: Any = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.window, self.outputs = window, outputs
        for parameter in self.dense[-1].parameters():
            nn.init.zeros_(parameter)

    def blank_memory(self, rows: int) -> Memory:
        state = tuple(part.to(self.mean.device) for part in self._recall.blank(rows))
        return Memory(state, self.mean.new_zeros(rows, HEADS, self.window, 2 * HEAD_WIDTH))

    def inner_weights(self) -> list[nn.Parameter]:
        """The real matrices of every layer but the last."""
        return [w for w in self.parameters() if w.ndim == 2 and w.is_floating_point()][:-1]

    def forward(self, inputs: Tensor, ages: Tensor, memory: Memory) -> tuple[list[Tensor], Memory]:
        """The outputs for `inputs` (steps, rows, width), whose `ages` count steps since deals.

        In play, which is one step without gradients, it writes in `memory.past` as well.
        """
        embedded = self.embed((inputs - self.mean) / self.deviation).relu()
        outputs, state = self._recall(embedded, ages == 0, memory.state)
        values = torch.cat([embedded, outputs], dim=2)
        if self.attention:
            found = self._attend(self.attention(values), ages, memory.past)
            values = torch.cat([values, found], dim=2)
        values = self.dense[0](values)
        for layer in self.dense[1:]:
            values = layer(values.relu())
        return values.split(self.outputs, dim=2), Memory(state, memory.past)

    def _attend(self, projected: Tensor, ages: Tensor, past: Tensor) -> Tensor:
        """What each step finds in the latest `window` steps of its own game, itself included."""
        by_head = projected.unflatten(2, (HEADS, -1)).permute(1, 2, 0, 3)
        queries, new = by_head.split([HEAD_WIDTH, 2 * HEAD_WIDTH], dim=3)
        steps, places = (torch.arange(n, device=ages.device) for n in (len(ages), self.window))
        if len(ages) == 1 and not torch.is_grad_enabled():
            past[torch.arange(len(past)), :, ages[0] % self.window] = new[:, :, 0]
            visible = places <= ages.T[..., None]
        else:
            past = torch.cat([past, new], dim=2)
            earlier = -1 - (ages[0, :, None] - 1 - places) % self.window
            moments = torch.hstack([earlier, steps.expand(len(past), -1)])
            ago = steps[:, None] - moments[:, None]
            visible = (ago >= 0) & (ago <= ages.T[..., None].clamp(max=self.window - 1))
        keys, values = past.chunk(2, dim=3)
        found = nn.functional.scaled_dot_product_attention(queries, keys, values, visible[:, None])
        return found.permute(2, 0, 1, 3).flatten(2)

    def tensors(self) -> dict[str, np.ndarray]:
        """Return the actor's weights, with the normalisation folded into the first layer."""
        weight = self.embed.weight / self.deviation
        layers, tensors = {"embed": (weight, self.embed.bias - weight @ self.mean)}, {}
        if isinstance(self.core, LSTM):
            layers["lstm"] = self.core.as_layer()
        else:
            tensors = self._recall.weights()
        for index, layer in enumerate(self.dense):
            outputs = self.outputs[0] if layer is self.dense[-1] else None
            layers[f"dense.{index}"] = layer.weight[:outputs], layer.bias[:outputs]
        if self.attention:
            layers["attention"] = self.attention.weight, self.attention.bias
            tensors["attention.sizes"] = np.array([HEADS, self.window], np.float32)
        for name, (weight, bias) in layers.items():
            tensors[f"{name}.weight"] = weight.detach().cpu().numpy().T.copy()
            tensors[f"{name}.bias"] = bias.detach().cpu().numpy().copy()
        return tensors

    @torch.no_grad()
    def take_over(self, start: Network, columns: np.ndarray) -> None:
        """Copy `start`'s weights for these columns, so that the model plays as it does."""

        def layer_of(name: str) -> tuple[Tensor, Tensor]:
            weight, bias = (start.tensors[f"{name}.{part}"] for part in ("weight", "bias"))
            return self.mean.new_tensor(weight.T), self.mean.new_tensor(bias)

        weight, bias = layer_of("embed")
        self.embed.weight[:] = weight[:, columns] * self.deviation
        self.embed.bias[:] = bias + weight[:, columns] @ self.mean
        if isinstance(self.core, LSTM):
            self.core.take_layer(*layer_of("lstm"))
        else:
            self._recall.take_weights(start.tensors)
        if self.attention:
            self.attention.weight[:], self.attention.bias[:] = layer_of("attention")
        for index, layer in enumerate(self.dense):
            weight, bias = layer_of(f"dense.{index}")
            outputs = min(len(bias), self.outputs[0]) if layer is self.dense[-1] else len(bias)
            layer.weight[:outputs], layer.bias[:outputs] = weight[:outputs], bias[:outputs]
