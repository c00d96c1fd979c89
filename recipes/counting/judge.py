"""Teach the judge the nine patterns, from piles and the table's verdicts on them."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ers_agents.counting import JUDGE_SHAPES, beneath, judge
from ers_env import Options
from ers_env.engine.tables import Tables
from ers_env.layout import FLAGGED_PATTERNS
from ers_training.output.terminal import say

TABLES = 1024
UPDATES = 15_000
LEARNING_RATE = 0.02
TICKS_A_DEAL = 54
# Nobody slaps, and each tick is a move. Only aces end piles, so that many grow deep.
TABLE = Options(patterns=FLAGGED_PATTERNS, jokers=2, chances={"A": 4}, flip_ms=(100, 100))


def train_judge(seed: int, updates: int = UPDATES) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    weights = {
        name: torch.tensor(rng.normal(0, 0.1, shape), dtype=torch.float32, requires_grad=True)
        for name, shape in JUDGE_SHAPES.items()
    }
    optimiser = torch.optim.Adam(weights.values(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, updates)
    tables, mistakes = Tables(TABLES, TABLE, "raw"), []
    for update in range(updates):
        if update % TICKS_A_DEAL == 0:
            tables.deal(np.arange(TABLES), rng.integers(2**48, size=TABLES).tolist())
        seen = tables.layout.read(tables.step(np.zeros(tables.shape, np.int64), 1)[0][:, 0])
        rows, top = np.nonzero(seen["top_cards"][:, 0])
        made = torch.tensor(tables.patterns()[rows, None] >> np.arange(len(FLAGGED_PATTERNS)) & 1)
        logits = judge(torch, weights, torch.tensor(beneath(seen, 1)))[rows, :, top]
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(logits, made.float()).backward()
        optimiser.step()
        schedule.step()
        mistakes.append(((logits > 0) != made).any(axis=1).float().mean().item())
    say(f"judge: {np.mean(mistakes[-500:]):.6f} of piles misjudged")
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}
