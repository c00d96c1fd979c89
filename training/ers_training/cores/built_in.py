"""The cores that `ers_agents.recall` also plays in NumPy."""

import torch
from torch import Tensor, nn

# PyTorch's LSTM is three times as fast over a whole sequence as step by step, but cannot be reset
# within one. So one more input marks each deal, with this weight on the gates that write and keep.
# They shut completely, which leaves zeros in the cell and the output, and lets no gradient through.
SHUT = -1e4


class LSTM(nn.LSTM):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__(inputs + 1, units)
        weight, _, bias, _ = self.parameters()
        weight.data[:, -1] = SHUT * (torch.arange(4 * units) < 2 * units)
        bias.data[units : 2 * units] += 1  # it starts by keeping most

    def initial_state(self, rows: int) -> tuple[Tensor, ...]:
        return torch.zeros(2, rows, self.hidden_size).unbind()

    def forward(  # type: ignore[override]
        self, x: Tensor, starts: Tensor, state: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        marked = torch.cat([x, starts[..., None]], dim=2)
        outputs, (output, cell) = super().forward(marked, (state[0][None], state[1][None]))
        return outputs, (output[0], cell[0])

    def as_layer(self) -> tuple[Tensor, Tensor]:
        """One weight for its inputs and its last outputs, and one bias, as policy files have it."""
        on_inputs, on_outputs, bias, other_bias = self.parameters()
        return torch.hstack([on_inputs[:, :-1], on_outputs]), bias + other_bias

    @torch.no_grad()
    def take_layer(self, weight: Tensor, bias: Tensor) -> None:
        on_inputs, on_outputs, own_bias, other_bias = self.parameters()
        on_inputs[:, :-1], on_outputs[:] = weight.tensor_split([-self.hidden_size], dim=1)
        own_bias[:], other_bias[:] = bias, 0


class NoMemory(nn.Module):
    def initial_state(self, rows: int) -> tuple[()]:
        return ()

    def forward(self, x: Tensor, starts: Tensor, state: tuple[()]) -> tuple[Tensor, tuple[()]]:
        return x[..., :0], state
