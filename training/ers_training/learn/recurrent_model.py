"""`ers_agents.recall.RecurrentNetwork` in PyTorch, with a critic and a guess at the next card."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ers_agents.network import Network

# PyTorch's LSTM is three times as fast over a whole sequence as step by step, but cannot be reset
# within one. So one more input marks each deal, with this weight on the gates that write and keep.
# They shut completely, which leaves zeros in the cell and the output, and lets no gradient through.
SHUT = -1e4


class Memory(NamedTuple):
    """What the network carries from step to step, with a row for each seat that it plays."""

    output: Tensor
    cell: Tensor

    def rows(self, which: Tensor) -> "Memory":
        return Memory(*(part[which] for part in self))


class RecurrentModel(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, inputs: int, layers: list[int], units: int, heads: list[int]) -> None:
        """The first of `layers` comes before the LSTM. The first of `heads` scores the plans."""
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))
        self.embed = nn.Linear(inputs, layers[0])
        self.lstm: Any = nn.LSTM(layers[0] + 1, units)
        widths = [layers[0] + units, *layers[1:], sum(heads)]
        self.dense: Any = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.heads = heads
        with torch.no_grad():
            weight, _, bias, _ = self.lstm.parameters()
            weight[:, -1] = SHUT * (torch.arange(4 * units) < 2 * units)
            bias[units : 2 * units] += 1  # it starts by keeping most
            for parameter in self.dense[-1].parameters():
                parameter.zero_()

    def blank_memory(self, rows: int) -> Memory:
        return Memory(*self.mean.new_zeros(2, rows, self.lstm.hidden_size))

    def forward(self, inputs: Tensor, ages: Tensor, memory: Memory) -> tuple[list[Tensor], Memory]:
        """Each head's outputs for `inputs` (steps, rows, width). `ages` count steps since deals."""
        embedded = self.embed((inputs - self.mean) / self.deviation).relu()
        marked = torch.cat([embedded, (ages == 0)[..., None]], dim=2)
        outputs, (output, cell) = self.lstm(marked, (memory.output[None], memory.cell[None]))
        values = self.dense[0](torch.cat([embedded, outputs], dim=2))
        for layer in self.dense[1:]:
            values = layer(values.relu())
        return values.split(self.heads, dim=2), Memory(output[0], cell[0])

    def tensors(self) -> dict[str, np.ndarray]:
        """Those of the actor, for inputs as they come."""
        lstm, weight = self.lstm, self.embed.weight / self.deviation
        layers = {
            "embed": (weight, self.embed.bias - weight @ self.mean),
            "lstm": (
                torch.hstack([lstm.weight_ih_l0[:, :-1], lstm.weight_hh_l0]),
                lstm.bias_ih_l0 + lstm.bias_hh_l0,
            ),
        }
        for index, layer in enumerate(self.dense):
            outputs = self.heads[0] if layer is self.dense[-1] else None
            layers[f"dense.{index}"] = layer.weight[:outputs], layer.bias[:outputs]
        tensors = {}
        for name, (weight, bias) in layers.items():
            tensors[f"{name}.weight"] = weight.detach().cpu().numpy().T.copy()
            tensors[f"{name}.bias"] = bias.detach().cpu().numpy().copy()
        return tensors

    @torch.no_grad()
    def take_over(self, start: Network, columns: np.ndarray) -> None:
        """Play as `start` does, on these columns of its observations."""

        def layer_of(name: str) -> tuple[Tensor, Tensor]:
            weight, bias = (start.tensors[f"{name}.{part}"] for part in ("weight", "bias"))
            return self.mean.new_tensor(weight.T), self.mean.new_tensor(bias)

        weight, bias = layer_of("embed")
        self.embed.weight[:] = weight[:, columns] * self.deviation
        self.embed.bias[:] = bias + weight[:, columns] @ self.mean
        weight, self.lstm.bias_ih_l0[:] = layer_of("lstm")
        self.lstm.weight_ih_l0[:, :-1] = weight[:, : len(bias)]
        self.lstm.weight_hh_l0[:], self.lstm.bias_hh_l0[:] = weight[:, len(bias) :], 0
        for index, layer in enumerate(self.dense):
            weight, bias = layer_of(f"dense.{index}")
            outputs = min(len(bias), self.heads[0]) if layer is self.dense[-1] else len(bias)
            layer.weight[:outputs], layer.bias[:outputs] = weight[:outputs], bias[:outputs]
