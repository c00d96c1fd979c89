"""Independent PPO on the race: a separate learner in each seat, graded exactly as they learn.

It trains with and without an entropy bonus. Then it trains one learner against some fixed
strategies, and reports how much of the exact best response's gain that finds.
"""

import argparse
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor, nn
from torch.distributions import Bernoulli

from ers_env import InputError, race
from ers_env.files import whole_file
from ers_env.layout import Seen
from ers_training.output.targets import PLOT, check_target

TICKS, TICK_MS = 9, 100  # those of the default race
RACES, GRADE_EVERY = 2048, 4  # races in a round, and rounds between two grades
EPOCHS, MINIBATCHES, LEARNING_RATE, CLIP, VALUE_WEIGHT = 2, 4, 0.002, 0.2, 0.05
ENTROPY, ENTROPY_LEFT = 0.03, 0.3  # its weight at first, and the share of that at the end
Strategy = Callable[[Seen], np.ndarray]


class Learner:
    """A strategy that learns by PPO. Each choice is credited with its race's whole reward."""

    def __init__(self) -> None:
        # Its two outputs are the logit of a slap, and the value.
        self.network = nn.Sequential(nn.Linear(2 + 4 * TICKS, 64), nn.Tanh(), nn.Linear(64, 2))
        self.optimiser = torch.optim.Adam(self.network.parameters(), fused=True)

    @torch.no_grad()
    def __call__(self, seen: Seen) -> np.ndarray:
        inputs, which = features(seen)
        return self.network(inputs)[which, 0].sigmoid().numpy()

    def learn(
        self, seen: Seen, slaps: Tensor, rewards: Tensor, rate: float, entropy: float
    ) -> None:
        inputs, which = features(seen)
        with torch.no_grad():
            logits, values = self.network(inputs)[which].T
            old_log_probs, advantages = Bernoulli(logits=logits).log_prob(slaps), rewards - values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        self.optimiser.param_groups[0]["lr"] = rate
        shuffled = torch.cat([torch.randperm(len(which)) for _ in range(EPOCHS)])
        for rows in shuffled.chunk(EPOCHS * MINIBATCHES):
            logits, values = self.network(inputs)[which[rows]].T
            choice = Bernoulli(logits=logits, validate_args=False)
            ratio = (choice.log_prob(slaps[rows]) - old_log_probs[rows]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.min(ratio * advantages[rows], clipped * advantages[rows])
            loss = VALUE_WEIGHT * (values - rewards[rows]) ** 2 - gain - entropy * choice.entropy()
            self.optimiser.zero_grad()
            loss.mean().backward()
            self.optimiser.step()


def features(seen: Seen) -> tuple[Tensor, Tensor]:
    """The network's inputs for each distinct observation, of which there are few, and which one
    each row has. A flag for the tick is added, as the best choice changes sharply between ticks."""
    codes = seen["age"] + 1000 * seen.observations[:, 2:] @ 2.0 ** np.arange(3 * TICKS)
    _, first, which = np.unique(codes, return_index=True, return_inverse=True)
    now = seen["age"][first, None] == TICK_MS * np.arange(TICKS)
    return torch.from_numpy(np.hstack([seen.observations[first], now])), torch.from_numpy(which)


def train(
    learners: list[Learner], rivals: list[Strategy], rounds: int, entropy: float, seed: int
) -> Iterator[int]:
    """Seat two learners, or one and a fixed rival. Each learns alone. Yields the rounds done."""
    tables, rng = race.batch(RACES, autoreset=False), np.random.default_rng(seed)
    for done in range(rounds):
        views, over, history = tables.reset(None if done else seed), np.zeros(RACES, bool), []
        rewards = np.zeros((RACES, 2), np.float32)
        while not over.all():
            chooses = (tables.layout.read(views)["flight"] == 0) & ~over[:, None]
            slaps = np.zeros_like(chooses)
            for seat, player in enumerate([*learners, *rivals]):
                chances = player(tables.layout.read(views[chooses[:, seat], seat]))
                slaps[chooses[:, seat], seat] = rng.random(len(chances)) < chances
            history.append((views, chooses, slaps))
            views, paid, over, _, _ = tables.step(slaps)
            rewards += paid

        views, chooses, slaps = map(np.stack, zip(*history, strict=True))
        left = 1 - done / rounds
        for seat, learner in enumerate(learners):
            tick, table = chooses[..., seat].nonzero()
            learner.learn(
                tables.layout.read(views[tick, table, seat]),
                torch.from_numpy(slaps[tick, table, seat]).float(),
                torch.from_numpy(rewards[table, seat]),
                LEARNING_RATE * left,
                entropy * (ENTROPY_LEFT + (1 - ENTROPY_LEFT) * left),
            )
        yield done + 1


def self_play(rounds: int, entropy: float, seed: int) -> tuple[list[Learner], np.ndarray]:
    """The two learners, and rows of the races played and the exploitability by then."""
    torch.manual_seed(seed)
    learners, curve = [Learner(), Learner()], []
    for done in train(learners, [], rounds, entropy, seed):
        if (rounds - done) % GRADE_EVERY == 0:
            curve.append((done * RACES, race.exploitability(*learners)))
    return learners, np.array(curve)


def learned_gain(rival: Strategy, rounds: int, seed: int) -> float:
    """The exact reward of a learner's likeliest actions, after it has trained against `rival`."""
    torch.manual_seed(seed)
    learner = Learner()
    deque(train([learner], [rival], rounds, ENTROPY, seed), maxlen=0)
    return race.value(lambda seen: learner(seen) > 0.5, rival)


def slap_from(ms: float) -> Strategy:
    return lambda seen: seen["age"] >= ms


def report_responses(trained: Learner, rounds: int, seed: int) -> None:
    rivals = {f"from {ms} ms": slap_from(ms) for ms in (300, 400, 500)}
    rivals |= {"on sight": slap_from(np.inf), "a trained learner": trained}
    budgets, unbeatable = (max(1, rounds // 80), max(1, rounds // 4)), race.solve().strategies[0]
    print(f"\n{'gain against':17} {'exact':>6}", *(f"{n * RACES:>10,} races" for n in budgets))
    for name, rival in rivals.items():
        exact = 2 * race.exploitability(unbeatable, rival)  # the mean of this gain and of 0
        gains = [learned_gain(rival, budget, seed) for budget in budgets]
        shares = [f"{gain:7.3f} {max(0, gain) / exact:8.0%}" for gain in gains]
        print(f"{name:17} {exact:6.3f}", *shares, flush=True)


def draw(curves: dict[float, dict[int, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), dpi=110, layout="constrained")
    best_fixed = min(
        race.exploitability(slap_from(ms)) for ms in range(0, TICKS * TICK_MS, TICK_MS)
    )
    for axes, entropy in zip(figure.subplots(1, 2, sharey=True), curves, strict=True):
        for seed, curve in curves[entropy].items():
            axes.semilogy(curve[:, 0] / 1000, curve[:, 1], linewidth=1.2, label=f"seed {seed}")
        axes.axhline(best_fixed, color="grey", linestyle=":", label="the best fixed time")
        axes.set_title("with an entropy bonus" if entropy else "with none")
        axes.set_xlabel("thousands of races")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("exact exploitability, in cards")
    figure.axes[1].legend(frameon=False, loc="lower right", ncols=2)
    with whole_file(path) as draft:
        figure.savefig(draft)


def main(rounds: int, seeds: Sequence[int], plot: Path) -> None:
    torch.set_num_threads(1)
    curves: dict[float, dict[int, np.ndarray]] = {ENTROPY: {}, 0: {}}
    trained = []
    for entropy, seed in product(curves, seeds):
        began = time.process_time()
        learners, curves[entropy][seed] = self_play(rounds, entropy, seed)
        trained.append(learners[1])
        later = np.array_split(curves[entropy][seed][::-1, 1], 2)[0]
        print(
            f"entropy {entropy:<4} seed {seed}: exploitability {later[0]:.3f} at the end, "
            f"and {later.min():.3f} to {later.max():.3f} in the second half "
            f"({time.process_time() - began:.0f} s of CPU)",
            flush=True,
        )
    draw(curves, plot)
    report_responses(trained[0], rounds, seeds[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=800, help=f"of {RACES:,} races each")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--plot", type=Path, default=Path("independent_ppo.png"), metavar="FILE")
    args = parser.parse_args()
    if args.rounds < 1 or min(args.seeds) < 0:
        parser.error("--rounds must be at least 1, and each of --seeds at least 0")
    try:
        check_target("--plot", args.plot, PLOT)
    except InputError as error:
        parser.error(str(error))
    main(**vars(args))
