"""Stable-Baselines3: PPO on event steps, against three reflex players, saved as a policy file."""

import argparse
from pathlib import Path

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from ers_env import WAIT
from ers_training import evaluate
from ers_training.learn import make_vec_env, save_policy


def main(steps: int, games: int, seed: int, out: Path) -> None:
    torch.set_num_threads(1)
    env = VecNormalize(make_vec_env(256, decide="event"), gamma=0.97, epsilon=1e-2)
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=32,
        batch_size=1024,
        n_epochs=2,
        learning_rate=lambda left: 0.003 * max(left, 0),  # the last rollout runs over
        gamma=0.97,
        gae_lambda=0.7,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )
    # Ten plans in eleven slap. With even odds it would burn its hand, and then learn nothing.
    model.policy.action_net.get_parameter("bias").data[WAIT] = 4

    def report(when: str) -> None:
        save_policy(model, out)
        result = evaluate(out, against="reflex", games=games)["results"][0]
        print(
            "{}: {:.3f} [{:.3f}, {:.3f}]".format(when, result["win_rate"], *result["win_rate_ci"])
        )

    report("before")
    model.learn(steps)
    report("after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/sb3_ppo.safetensors")
    main(**vars(parser.parse_args()))
