import torch


class Leaky(torch.nn.Module):
    def __init__(self, inputs, units=8):
        super().__init__()
        self.write, self.units = torch.nn.Linear(inputs, units), units

    def initial_state(self, rows):
        return torch.zeros(rows, self.units)

    def forward(self, x, starts, state):
        outputs = []
        for new, start in zip(self.write(x).tanh(), starts, strict=True):
            state = 0.9 * state * ~start[:, None] + 0.1 * new
            outputs.append(state)
        return torch.stack(outputs), state
