"""Muon (Keller Jordan and others, 2024): momentum, made nearly orthogonal before each step.

PyTorch's own Muon works in bfloat16, which most processors are slow at, and needs version 2.9.
"""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

MOMENTUM = 0.9
ROUNDS, POLYNOMIAL = 4, (3.4445, -4.775, 2.0315)  # each round moves the singular values towards 1
AS_ADAM = 0.2  # the root mean square of a step, for a learning rate of 1


class Muon:
    def __init__(self, matrices: Iterable[Tensor]) -> None:
        self.matrices = list(matrices)
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            if matrix.grad is None:  # a core may freeze a weight, or not use it
                continue
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.sub_(direction, alpha=rate * AS_ADAM * max(matrix.shape) ** 0.5)

    def state(self) -> dict[str, np.ndarray]:
        return {f"muon/{number}": each.cpu().numpy() for number, each in enumerate(self.momenta)}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        for number, momentum in enumerate(self.momenta):
            momentum[:] = torch.tensor(arrays[f"muon/{number}"])


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    first, third, fifth = POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        higher = torch.addmm(square, square, square, beta=third, alpha=fifth)
        matrix = torch.addmm(matrix, higher, matrix, beta=first)
    return matrix
