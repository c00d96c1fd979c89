"""Three memories for the recurrent learner. Copy one, change it, and train it:

ers train --task CardCount10-v0 --predict --core examples/cores.py:MinGRU
ers train --task CardCount10-v0 --predict --core examples/cores.py:GRU:units=64

In `forward`, `x` is (steps, rows, inputs) and `starts` is (steps, rows), true at a game's first
step. A row is one seat at one table.
"""

import torch
from torch import Tensor, nn


class GRU(nn.Module):
    """The gated recurrent unit: Cho and others, "Learning Phrase Representations using RNN
    Encoder-Decoder for Statistical Machine Translation" (2014)."""

    def __init__(self, inputs: int, units: int = 128) -> None:
        super().__init__()
        self.cell, self.units = nn.GRUCell(inputs, units), units

    def initial_state(self, rows: int) -> Tensor:
        return torch.zeros(rows, self.units)

    def forward(self, x: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        outputs = []
        for step, start in zip(x, starts, strict=True):
            state = self.cell(step, state * ~start[:, None])
            outputs.append(state)
        return torch.stack(outputs), state


class MinGRU(nn.Module):
    """A GRU whose gate sees only the input: Feng and others, "Were RNNs All We Needed?" (2024)."""

    def __init__(self, inputs: int, units: int = 128) -> None:
        super().__init__()
        self.gate, self.candidate = nn.Linear(inputs, units), nn.Linear(inputs, units)
        self.units = units

    def initial_state(self, rows: int) -> Tensor:
        return torch.zeros(rows, self.units)

    def forward(self, x: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        gate = self.gate(x).sigmoid()
        keeps, writes = (1 - gate) * ~starts[..., None], gate * self.candidate(x)
        outputs = []
        for keep, write in zip(keeps, writes, strict=True):
            state = keep * state + write
            outputs.append(state)
        return torch.stack(outputs), state


class LRU(nn.Module):
    """The linear recurrent unit, whose complex state turns and fades at each step: Orvieto and
    others, "Resurrecting Recurrent Neural Networks for Long Sequences" (2023).

    It outputs the state's real and imaginary parts, so the learner's next layer is the paper's
    output matrix. At first each unit keeps between `least` and `most` of its size in a step.
    """

    def __init__(
        self, inputs: int, units: int = 64, least: float = 0.7, most: float = 0.99
    ) -> None:
        super().__init__()
        size = torch.empty(units).uniform_(least**2, most**2).sqrt()
        self.log_fading = nn.Parameter((-size.log()).log())
        self.log_angle = nn.Parameter((torch.pi * (1 - torch.rand(units))).log())
        self.log_gain = nn.Parameter((1 - size**2).sqrt().log())
        self.write, self.units = nn.Linear(inputs, 2 * units, bias=False), units

    def initial_state(self, rows: int) -> Tensor:
        return torch.zeros(rows, self.units, dtype=torch.complex64)

    def forward(self, x: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        turn = torch.complex(-self.log_fading.exp(), self.log_angle.exp()).exp()
        writes = self.write(x).unflatten(2, (-1, 2)) * self.log_gain.exp()[:, None]
        outputs = []
        for write, start in zip(torch.view_as_complex(writes), starts, strict=True):
            state = turn * state * ~start[:, None] + write
            outputs.append(state)
        return torch.view_as_real(torch.stack(outputs)).flatten(2), state
